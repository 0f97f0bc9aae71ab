import json

import pandas as pd
import pytest

from accentlab.corpora.reading import read_corpus
from accentlab.errors import InputError

ROWS = {
    "train": [
        {"file_name": "1.wav", "speaker_id": "007", "accent": "NA", "score": 1.5, "path": "/old/1.mp3"},
        {"file_name": "more/2.wav", "speaker_id": "008", "accent": None, "score": None, "path": "/old/2.mp3"},
    ],
    "validation": [{"file_name": "1.wav", "speaker_id": "009", "accent": "EU", "score": 2.5, "path": "/old/3.mp3"}],
}
WRITERS = {
    "csv": lambda table, file: table.to_csv(file, index=False),
    "jsonl": lambda table, file: table.to_json(file, orient="records", lines=True),
    "parquet": lambda table, file: table.to_parquet(file),
}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("inside", ["", "data/"])
def test_a_table_in_each_split(tmp_path, kind, inside):
    for split, rows in ROWS.items():
        (tmp_path / inside / split).mkdir(parents=True)
        WRITERS[kind](pd.DataFrame(rows), tmp_path / inside / split / f"metadata.{kind}")
    corpus = read_corpus(tmp_path)
    names = [f"{inside}{name}" for name in ("train/1.wav", "train/more/2.wav", "validation/1.wav")]
    assert [(clip.id, clip.path) for clip in corpus.clips] == [(name, str(tmp_path / name)) for name in names]
    assert (corpus.speakers, corpus.splits) == (["007", "008", "009"], ["train", "train", "devel"])
    assert corpus.columns == {"accent": ["NA", "", "EU"], "score": ["1.5", "", "2.5"]}


@pytest.mark.parametrize("kind", WRITERS)
def test_one_table_for_all_splits(tmp_path, kind):
    table = pd.DataFrame({"file_name": ["data/train/1.wav", "data/test/1.wav"], "label": ["a", "b"]})
    WRITERS[kind](table, file := tmp_path / f"metadata.{kind}")
    assert read_corpus(tmp_path).splits == read_corpus(file).splits == ["train", "test"]


def test_a_test_folder_without_a_table_is_blind(lay_out):
    corpus = read_corpus(lay_out({"train/metadata.csv": "file_name,label\n1.wav,a"}, "train/1.wav", "test/1.wav"))
    assert (corpus.splits, corpus.columns) == (["test", "train"], {"label": ["", "a"]})


def test_class_folders_with_tables_of_their_own_stay_class_folders(lay_out):
    tables = {f"{language}/metadata.csv": "file_name\n1.wav" for language in ("de", "tr")}
    assert read_corpus(lay_out(tables, "de/1.wav", "tr/1.wav")).columns == {"label": ["de", "tr"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train/metadata.jsonl": '{"file_name": "1.wav"}\n{"file_'}, "line 2 can't be read"),
        ({"train/metadata.jsonl": json.dumps({"name": "1.wav"})}, "needs a column `file_name`"),
        ({"train/metadata.parquet": "not Parquet"}, "can't be read as Parquet"),
        (dict.fromkeys(["train/metadata.csv", "other/metadata.csv"], "file_name\n1.wav"), "which split other"),
    ],
)
def test_what_cannot_be_read_gets_a_message(lay_out, files, message):
    with pytest.raises(InputError, match=message):
        read_corpus(lay_out(files))

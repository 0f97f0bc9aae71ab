"""The databases here are written by audformat itself."""

import audformat
import pandas as pd
import pytest

from accentlab.audio.clip import Clip
from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.errors import InputError

FILES = ["wav/a.wav", "wav/b.wav", "wav/c.wav"]


def add(db, name, index, split=None, **columns):
    db[name] = audformat.Table(index, split_id=split)
    for column, values in columns.items():
        db[name][column] = audformat.Column(scheme_id=column if column in db.schemes else None)
        db[name][column].set(values)


@pytest.fixture
def db():
    """Laid out like the published emodb, with a table of speakers and the sentences' texts in a scheme."""
    db = audformat.Database("example")
    db["speaker"] = audformat.MiscTable(pd.Index([3, 8], name="speaker"))
    db["speaker"]["sex"] = audformat.Column()
    db["speaker"]["sex"].set(["f", "m"])
    db.schemes["speaker"] = audformat.Scheme("int", labels="speaker")
    db.schemes["transcription"] = audformat.Scheme(labels={"a01": "Good day", "a02": "Good night"})
    db.schemes["emotion"] = audformat.Scheme(labels={"no": {"arousal": "low"}, "NA": {"arousal": "high"}})
    db.schemes["duration"] = audformat.Scheme("time")
    db.splits["fit"], db.splits["held"] = audformat.Split(type="train"), audformat.Split(type="dev")
    lengths = pd.to_timedelta([1.5, 2, 3], "s")
    index = audformat.filewise_index(FILES)
    add(db, "files", index, speaker=[3, 8, 8], transcription=["a01", "a02", "a02"], duration=lengths)
    return db


@pytest.mark.parametrize("storage", ["csv", "parquet"])
def test_tables_with_splits_give_the_clips_and_the_others_add_columns(db, storage, tmp_path):
    add(db, "gold.fit", audformat.filewise_index(FILES[:1]), "fit", emotion=["no"])
    add(db, "gold.held", audformat.filewise_index(FILES[1:2]), "held", emotion=["NA"])
    add(db, "rater", audformat.filewise_index(FILES), emotion=["no", "no", None])
    db.save(tmp_path, storage_format=storage)
    corpus = read_corpus(tmp_path)
    texts = {"wav/a.wav": "Good day", "wav/b.wav": "Good night"}
    assert corpus.clips == [Clip(name, str(tmp_path / name), text=text) for name, text in texts.items()]
    assert (corpus.speakers, corpus.splits, corpus.default_target) == (["3", "8"], ["train", "devel"], "emotion")
    assert (corpus.columns["emotion"], corpus.columns["rater.emotion"]) == (["no", "NA"], ["no", "no"])
    assert (corpus.columns["sex"], corpus.columns["arousal"]) == (["f", "m"], ["low", "high"])
    assert list(map(float, corpus.columns["duration"])) == [1.5, 2]
    assert list(corpus.left_out.values()) == [1]
    assert read_corpus(tmp_path / f"db.gold.held.{storage}").splits == ["train", "devel"]
    assert read_corpus(tmp_path / f"db.rater.{storage}").columns["emotion"] == ["no", "no", ""]


@pytest.mark.parametrize("storage", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("starts", "ends", "expected"),
    [
        (["0s", "61.25s", "0s"], ["0.5s", pd.NaT, pd.NaT], [(0, 0.5), (61.25, None), (None, None)]),
        (["0s", "0s", "0s"], [pd.NaT] * 3, [(None, None)] * 3),
    ],
)
def test_segments_take_the_columns_of_their_file(db, storage, starts, ends, expected, tmp_path):
    add(db, "turns", audformat.segmented_index(FILES, starts, ends), label=["x", None, "y"])
    db.save(tmp_path, storage_format=storage)
    corpus = read_corpus(tmp_path)
    found = sorted(zip(corpus.clips, corpus.speakers, corpus.columns["label"], strict=True), key=lambda row: row[0].id)
    assert [((clip.start, clip.end), *rest) for clip, *rest in found] == list(
        zip(expected, "388", ["x", "", "y"], strict=True)
    )
    assert list_clips([tmp_path / "db.yaml"]) == corpus.clips


def test_tables_that_disagree_need_a_choice(db, tmp_path):
    add(db, "first", audformat.filewise_index(FILES), emotion=["no", "no", "no"])
    add(db, "second", audformat.filewise_index(FILES), emotion=["no", "no", "NA"])
    db.save(tmp_path)
    with pytest.raises(InputError, match=r"disagree on arousal, emotion.*db\.second"):
        read_corpus(tmp_path)


def test_a_table_of_labels_without_a_split_is_not_dropped(db, tmp_path):
    add(db, "gold.fit", audformat.filewise_index(FILES[:1]), "fit", emotion=["no"])
    add(db, "gold.clean", audformat.filewise_index(FILES[1:]), emotion=["NA", "no"])
    db.save(tmp_path)
    with pytest.raises(InputError, match=r"gold\.clean has the columns"):
        read_corpus(tmp_path)


def test_no_code_from_a_database_runs(db, tmp_path):
    db.save(tmp_path, storage_format="pkl")
    with pytest.raises(InputError, match="pickled table is never opened"):
        read_corpus(tmp_path)
    db.save(tmp_path, storage_format="csv", update_other_formats=False)
    (tmp_path / "db.files.pkl").write_text(f"cos\nmkdir\n(V{tmp_path}/ran\ntR.")
    assert len(read_corpus(tmp_path)) == 3
    with (tmp_path / "db.yaml").open("a") as header:
        header.write(f"description: !!python/object/apply:os.mkdir ['{tmp_path}/ran']\n")
    with pytest.raises(InputError, match="not a database"):
        read_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()

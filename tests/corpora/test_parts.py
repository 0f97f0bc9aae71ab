"""No table or directory beside a corpus's splits is dropped, and the right columns give paths and labels."""

import openpyxl
import pytest

from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.errors import InputError


def format_table(*names):
    return "\n".join(["file_name,label", *(f"{name}.wav,x" for name in names)])


def format_kaldi(directory, name):
    return {f"{directory}/wav.scp": f"{name} /{name}.wav", f"{directory}/utt2spk": f"{name} {name}"}


def get_splits(corpus):
    return {clip.path.rpartition("/")[2][0]: split for clip, split in zip(corpus.clips, corpus.splits, strict=True)}


TABLES = {"train.csv": format_table("a"), "dev.csv": format_table("b")}
AUDIO_FOLDERS = {"train/metadata.csv": format_table("a"), "dev/metadata.csv": format_table("b")}
CLASS_FOLDERS = {"train/x/a.wav": "", "dev/x/b.wav": ""}
KALDI = format_kaldi("data/train", "a") | format_kaldi("data/dev", "b")


@pytest.mark.parametrize(
    "files",
    [
        TABLES | {"test_clean.csv": format_table("c")},
        TABLES | {"test.jsonl": '{"path": "c.wav"}', "train.json": '[{"path": "a.wav"}]'},
        TABLES
        | {"eval-other.tsv": "path\nc.wav", "all.csv": format_table(*"abc"), "train_small.csv": format_table("a")},
        TABLES | {"test.csv": "path\nc.wav", "metadata.csv": format_table(*"abc")},
        AUDIO_FOLDERS | {"test_clean/metadata.csv": format_table("c")},
        CLASS_FOLDERS | {"test_clean/x/c.wav": ""},
        {"train-100/x/a.wav": "", "dev-clean/x/b.wav": "", "test-clean/x/c.wav": ""},
        KALDI
        | format_kaldi("data/test_clean", "c")
        | format_kaldi("data/local/all", "a")
        | {"data/lang_test/G.fst": ""},
    ],
)
def test_a_further_split_is_read(lay_out, files):
    corpus = read_corpus(lay_out(files))
    assert (len(corpus), get_splits(corpus)) == (3, {"a": "train", "b": "devel", "c": "test"})
    assert set(corpus.columns.get("label", [])) <= {"x", ""}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (TABLES | {"invalidated.csv": format_table("c")}, "invalidated.csv"),
        (TABLES | {"cv_other.csv": format_table("c")}, "cv_other.csv"),
        (TABLES | {"train_old.csv": format_table("a", "c")}, "train_old.csv"),
        (TABLES | {"test.csv": "c.wav,x"}, "test.csv"),
        (TABLES | {"test.parquet": ""}, "test.parquet"),
        (TABLES | {"test/c.wav": ""}, "test"),
        (TABLES | {"extra/list.csv": format_table("c")}, "extra"),
        ({"train.csv": format_table("a"), "test/c.wav": ""}, "test"),
        ({"manifest.csv": format_table("a"), "test.csv": format_table("c")}, "test.csv"),
        ({"manifest.csv": format_table("a"), "more.csv": format_table("c")}, "more.csv"),
        ({"metadata.csv": format_table("a"), "more/metadata.csv": format_table("c")}, "more"),
        (AUDIO_FOLDERS | {"extra/c.wav": ""}, "extra"),
        (AUDIO_FOLDERS | {"train/more.csv": format_table("c")}, "more.csv"),
        ({"one/metadata.csv": format_table("a"), "two/c.wav": ""}, "two"),
        (CLASS_FOLDERS | {"holdout/x/c.wav": ""}, "holdout"),
        ({"x/train/a.wav": "", "x/dev/b.wav": "", "x/extra/c.wav": ""}, "extra"),
        (KALDI | {"data/test/utt2spk": "c c"}, "test"),
        (KALDI | format_kaldi("data/test/clean", "c"), "test"),
        (KALDI | {"data/test.csv": format_table("c")}, "test.csv"),
        (KALDI | format_kaldi("data/cv_other", "c"), "cv_other"),
        (format_kaldi("valid_train", "a") | format_kaldi("valid_other", "c"), "valid_other"),
        ({"lab/labels.csv": format_table("train_1"), "wav/train_1.wav": "", "wav_test/c.wav": ""}, "wav_test"),
    ],
)
def test_further_clips_that_are_not_read_are_named(lay_out, files, name):
    with pytest.raises(InputError, match=rf"(/|, |split ){name}(\. | is| in |, )"):
        read_corpus(lay_out(files))


def test_tables_of_features_beside_a_manifest_are_no_further_clips(lay_out):
    wide = "path," + ",".join(f"f{index}" for index in range(300)) + "\nother.wav"
    files = {"manifest.csv": format_table("a"), "features.csv": wide, "pitch.csv": "file,f0\n/old/a.flac,120"}
    assert read_corpus(lay_out(files)).columns == {"label": ["x"]}


def test_a_further_worksheet_is_named(tmp_path):
    workbook = openpyxl.Workbook()
    for worksheet, name in ((workbook.active, "a.wav"), (workbook.create_sheet("test"), "b.wav")):
        worksheet.append(["path", "label"])
        worksheet.append([name, "x"])
    workbook.save(tmp_path / "clips.xlsx")
    with pytest.raises(InputError, match=r"'test' has b\.wav"):
        read_corpus(tmp_path)


def test_classes_and_speakers_may_resemble_splits(lay_out):
    corpus = read_corpus(lay_out({}, "pre_test/val/1.wav", "post_training/ann/1.wav"))
    assert (corpus.splits, corpus.speakers) == (None, ["ann", "val"])


@pytest.mark.parametrize("parent", ["", "data/", "train/"])
@pytest.mark.parametrize("table", ["metadata.csv", "manifest.csv"])
def test_tables_in_sub_directories_give_the_labels(lay_out, parent, table):
    rows = {"batch1": "1.wav,ann,de", "batch2": "1.wav,bo,fr"}
    files = {f"{parent}{name}/{table}": f"file_name,speaker,label\n{row}" for name, row in rows.items()}
    corpus = read_corpus(lay_out(files, *(f"{parent}{name}/1.wav" for name in rows)))
    assert (corpus.speakers, corpus.columns) == (["ann", "bo"], {"label": ["de", "fr"], "directory": list(rows)})


def test_directories_give_the_labels_where_their_tables_have_none(lay_out):
    files = {f"{name}/metadata.csv": f"file_name,speaker,text\n1.wav,{name}1,hi" for name in ("de", "fr")}
    corpus = read_corpus(lay_out(files, "de/1.wav", "fr/1.wav"))
    assert (corpus.speakers, corpus.columns, corpus.clips[0].text) == (["de1", "fr1"], {"label": ["de", "fr"]}, "hi")


@pytest.mark.parametrize(
    ("table", "existing", "expected"),
    [
        ("metadata.csv", ["new.wav", "old.wav"], "new.wav"),
        ("metadata.csv", [], "new.wav"),
        ("metadata.csv", ["old.wav"], "old.wav"),
        ("manifest.csv", ["new.wav", "old.wav"], "old.wav"),
        ("manifest.csv", ["new.wav"], "new.wav"),
    ],
)
def test_the_path_column_is_the_one_that_names_the_files(lay_out, table, existing, expected):
    root = lay_out({table: "file_name,path,label\nnew.wav,old.wav,x"}, *existing)
    assert read_corpus(root).clips[0].path == list_clips([root / table])[0].path == str(root / expected)


@pytest.mark.parametrize("name", ["num_samples", "num_frames", "dur", "len", "fs", "warp", "spk_orig"])
def test_a_derived_kaldi_table_is_no_target(lay_out, name):
    files = format_kaldi("train", "a") | {f"train/utt2{name}": "a 16000"}
    assert read_corpus(lay_out(files)).columns == {}
    assert read_corpus(lay_out({"train/utt2accent": "a us"})).default_target == "accent"


def test_a_property_of_the_file_is_no_default_target(lay_out):
    assert read_corpus(lay_out({"a.csv": "path,duration\na.wav,3"})).default_target == "label"
    assert read_corpus(lay_out({"a.csv": "path,Duration - msec,accent\na.wav,3,us"})).default_target == "accent"

import datetime
import subprocess
import sys

import openpyxl
import pytest

from accentlab.corpora.further import merge
from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.corpora.scales import rescale
from accentlab.corpora.sheets.cells import number
from accentlab.corpora.target import read_target
from accentlab.errors import InputError
from accentlab.storage import archive

CLEAN = """path,speaker,start,end,label,score,text
wav/a b.wav,0003,0.5,1.25,Español,7.5,"Well, señor"
wav/josé.wav,000030012,2,3.5,NA,-2,it’s fine
"""
SEMICOLONS = """path;speaker;start;end;label;score;text
wav/a b.wav;0003;0,5;1,25;Español;7,5;Well, señor
wav/josé.wav;000030012;2;3,5;NA;-2;it’s fine
"""


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **options):
        (tmp_path / "manifest.csv").write_bytes(text.encode(encoding))
        return read_corpus(tmp_path / "manifest.csv", **options)

    return write_and_read


def labelled(labels, column="label", splits=None):
    rows = [f"{i}.wav;s{i};{splits[i] if splits else ''};{label}" for i, label in enumerate(labels)]
    return "\n".join([f"path;speaker;split;{column}", *rows])


def assert_is_the_clean_corpus(corpus, folder):
    assert [(c.id, c.path, c.start, c.end, c.text) for c in corpus.clips] == [
        ("wav/a b.wav@0.5-1.25", f"{folder}/wav/a b.wav", 0.5, 1.25, "Well, señor"),
        ("wav/josé.wav@2.0-3.5", f"{folder}/wav/josé.wav", 2, 3.5, "it’s fine"),
    ]
    assert corpus.speakers == ["0003", "000030012"]
    assert read_target(corpus, "label").values.tolist() == ["Español", "NA"]
    assert read_target(corpus, "score").values.tolist() == [7.5, -2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n") + "# checked in May\n",
        CLEAN.replace("wav/", ".\\wav\\"),
        CLEAN.replace("path,speaker,start,end,label", "File Name,Speaker ID,Start (s),End (s),LABEL"),
        CLEAN.replace("0.5,1.25", "0:00.5,0:00:01.25"),
        CLEAN.replace("start,end", "start_ms,end_ms").replace("0.5,1.25", "500,1250").replace("2,3.5", "2000,3500"),
        "Audio\nCollected by us, in 2020\n\n" + CLEAN,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", " ; "),
        SEMICOLONS.replace(";", "\t"),
    ],
    ids=range(12),
)
def test_a_manifest_reads_the_same_however_it_was_saved(read, tmp_path, text, encoding):
    assert_is_the_clean_corpus(read(text, encoding), tmp_path)


@pytest.mark.parametrize("label", ["−2", "ë", "日本語", "Ž", "—", "😀", "°"])
def test_utf8_is_not_mistaken_for_windows_1252(read, label):
    assert read(labelled([label, "b"])).columns["label"] == [label, "b"]


def test_a_workbook_keeps_shown_zeros_and_times(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("data")
    sheet.append(["Title"])
    sheet.append(CLEAN.splitlines()[0].split(","))
    sheet.append(["wav/a b.wav", 3, 0.5, 1.25, "Español", 7.5, "Well, señor"])
    sheet.append(["wav/josé.wav", "000030012", datetime.time(0, 0, 2), 3.5, "NA", -2, "it’s fine"])
    sheet["B3"].number_format = "0000"
    book.save(tmp_path / "clips.xlsx")
    assert_is_the_clean_corpus(read_corpus(tmp_path), tmp_path)


def test_an_unquoted_tsv_keeps_its_quotation_marks(read):
    corpus = read('client_id\tpath\tsentence\nx\ta.mp3\t"Stop\ny\tb.mp3\t"No," she said\n')
    assert [clip.text for clip in corpus.clips] == ['"Stop', '"No," she said']


@pytest.mark.parametrize("delimiter", ["\t", "|"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "columns", [("path", "sentence", "locale"), ("locale", "sentence", "path"), ("path", "sentence")]
)
def test_a_quotation_that_a_later_row_closes_swallows_no_row(read, columns, newline, delimiter):
    sentences = ['"Stop here.', "Then go.", 'That is all."']
    rows = [{"path": f"clip{index}", "sentence": text, "locale": "en"} for index, text in enumerate(sentences)]
    lines = [delimiter.join(columns), *(delimiter.join(row[name] for name in columns) for row in rows)]
    assert [clip.text for clip in read(newline.join(lines) + newline).clips] == sentences


def test_a_quoted_tsv_cell_may_hold_a_line_break_or_a_tab(read):
    corpus = read('path\ttext\na.wav\t"one\ntwo"\nb.wav\t"say\t""no"""\n')
    assert [clip.text for clip in corpus.clips] == ["one two", 'say "no"']


@pytest.mark.parametrize(("text", "encoding"), [("привет", "cp1251"), ("你好世界", "gbk")])
def test_another_code_page_is_refused_in_a_manifest_but_not_in_a_readme(read, tmp_path, text, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(f"path,text\na.wav,{text}\n", encoding)
    (tmp_path / "README.txt").write_bytes(text.encode(encoding))
    (tmp_path / "manifest.csv").write_text("path\na.wav\n")
    assert len(read_corpus(tmp_path)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("path,label\n", "no clips"),
        ("path,label\na.wav,7,5\n", "line 2 has 3 cells"),
        ("path,label,\na.wav,7,5\n", "line 2 has 3 cells"),
        ('path,text\na.wav,"open\nb.wav,x\n', "line 2: a quotation mark"),
        ("path,label,Label\na.wav,x,y\n", "more than one column"),
        ("path,label\na.wav,x\n,y\n", "line 3 has no path"),
        ("path,speaker\na.wav,x\nb.wav,\n", "line 3 has no speaker"),
        ("path,split\na.wav,trian\n", "Did you mean 'train'"),
        ("path,start,end\na.wav,2,1\n", "not after its start"),
        ("path,start\na.wav,soon\n", "start is 'soon'"),
        ("id,path\n1,a.wav\n1,b.wav\n", "Different clips have the id '1'"),
        ("path,text,phones\na.wav,we call,W IY\n", "a group for each word"),
        ("path,text,phones,phone_scores\na.wav,we,W IY,2\n", "each of the 2 phones"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_ids_are_unique_and_survive_reordering(read):
    rows = ["x/a.wav,1,train", "y/a.wav,2,train", "x/a.wav,3,test"]
    for order in (rows, rows[::-1]):
        corpus = read("\n".join(["path,label,split", *order]))
        found = dict(zip(corpus.columns["label"], [clip.id for clip in corpus.clips], strict=True))
        assert found == {"1": "x/a.wav", "2": "y/a.wav", "3": "x/a.wav#2"}


def test_the_speaker_is_a_column_a_pattern_or_the_clip(read):
    text = "path,Actor,label\nd/ann_1.wav,A,x\nd/bo_1.wav,a ,y\n"
    assert read(text).speakers is None
    assert read(text, speaker="actor").speakers == ["A", "A"]
    assert read(text, speaker=r"^([^_]+)_").speakers == ["ann", "bo"]
    assert read(text, speaker="clip").speakers == ["d/ann_1.wav", "d/bo_1.wav"]
    assert read("ID,path\n7,a.wav\n7,b.wav\n", speaker="ID").speakers == ["7", "7"]
    for speaker, message in [
        ("acter", "Did you mean 'Actor'"),
        ("(ann)", "nothing in bo_1.wav"),
        ("(a)(b)", "one group"),
    ]:
        with pytest.raises(InputError, match=message):
            read(text, speaker=speaker)


def test_phones_lose_their_tags_and_keep_their_scores(read):
    corpus = read("path,text,phones,phone_scores\na.wav,we call,W_B IY1_E | k ao0 l,2 1.5 | 0 1 2\nb.wav,hi,,\n")
    assert [clip.phones for clip in corpus.clips] == [("W IY", "K AO L"), None]
    assert corpus.phone_scores == [[2, 1.5, 0, 1, 2], None]
    assert corpus.take([1]).phone_scores == [None]


@pytest.mark.parametrize(
    ("cell", "value"), [("1,200.5", 1200.5), ("1.200,5", 1200.5), ("1\xa0200", 1200), ("1e-2", 0.01), ("nan", None)]
)
def test_numbers(cell, value):
    assert number(cell) == value


@pytest.mark.parametrize(
    ("column", "labels", "values", "noted"),
    [
        ("label", ["Spanish", "spanish ", "Spanish", "no"], ["Spanish", "Spanish", "Spanish", "no"], ""),
        ("label", ["None", "=1+1", "<script>"], ["None", "=1+1", "<script>"], ""),
        ("label", ["0", "1", "1.0"], ["0", "1", "1"], "target_kind: numbers"),
        ("label", ["01", "02"], ["01", "02"], "target_kind: numbers"),
        ("label", ["1 2", "3 4"], ["1 2", "3 4"], ""),
        ("L1", ["1", "2", "3"], ["1", "2", "3"], "target_kind: numbers"),
        ("label", list(range(30)), list(range(30)), "target_kind: classes"),
        ("Mean Rating", ["1", "5"], [1, 5], "target_kind: classes"),
        ("label", ["1", "2,5"], [1, 2.5], ""),
    ],
)
def test_the_kind_of_target(read, column, labels, values, noted):
    target = read_target(read(labelled(labels, column)))
    assert target.values.tolist() == values
    assert noted in target.note and bool(noted) == bool(target.note)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["1.5", "2.5", "n/a"], r"'n/a' \(2.wav\)"),
        (["85%", "90%"], "plain numbers"),
        (["1,234", "2.5"], "ambiguous"),
        (["950", "1,234"], "decimals or thousands"),
        ([1, 2, 3, 4, 5], "may be scores or class codes.*target_kind: numbers"),
        (list(range(24)) * 2, "may be scores or class codes"),
        (["a", ""], "no value for 1.wav"),
    ],
)
def test_faulty_labels_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read_target(read(labelled(labels)))


def test_test_labels_decide_neither_kind_nor_spelling(read):
    splits = ["train", "dev", "test", "test", "test"]
    target = read_target(read(labelled(["usa", "uk", "USA", "USA", "?"], splits=splits)))
    assert target.values.tolist() == ["usa", "uk", "usa", "usa", ""]
    assert target.known.tolist() == [True, True, True, True, False]
    assert not read_target(read(labelled(["1", "2", "1.5", "2.5", "3.5"], splits=splits))).numeric


@pytest.mark.parametrize("last", [False, True])
def test_thousands_of_further_columns(read, last):
    names = [f"pcm_fftMag_spectralRollOff_sma_de[{number}]_percentile" for number in range(6369)]
    names += ["band1-10", "band11-0", "F0", "f0"]
    order = slice(None, None, -1 if last else 1)
    rows = [["path", "label", *names], ["a.wav", "x", *map(str, range(len(names)))]]
    corpus = read("\n".join(",".join(row[order]) for row in rows))
    assert corpus.columns == {"label": ["x"]} | {name: [str(number)] for number, name in enumerate(names)}
    with pytest.raises(InputError, match="could be any of"):
        corpus.column_name("Band 110")


def test_further_corpora_are_mapped_onto_one_scale_and_kept_apart(read, tmp_path):
    main = read(labelled([2, 8], "total", ["train", "test"]))
    other = read(labelled([1, 4, "?"], "grade", ["train", "devel", "test"]))
    both = merge(main, other, name="x", target="total", scale=[0, 10], other_scale=[5, 1], unrelated_ids=True)
    assert read_target(both).values.tolist() == [2, 8, 10, 2.5]
    assert both.speakers == ["s0", "s1", "x:s0", "x:s1"]
    assert both.splits == ["train", "test", "train", "train"]
    assert both.training_only == [False, False, True, True]
    archive.save(both, tmp_path / "saved")
    assert archive.load(tmp_path / "saved") == both
    assert rescale(other, "grade", source=[0, 4], onto=[0, 1], split="devel").columns["grade"] == ["1", "1", ""]
    with pytest.raises(InputError, match="outside its scale"):
        merge(main, other, name="x", target="total", scale=[0, 10], other_scale=[0, 1])
    with pytest.raises(InputError, match="both scales"):
        merge(main, other, name="x", target="total", other_scale=[1, 5])


def test_clips_to_predict_are_named_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("b.WAV", "sub/a.m4a", "._b.WAV", "notes.md"):
        (tmp_path / "in" / name).touch()
    (tmp_path / "in/list.csv").write_text("path,start,end,speaker\n./b.WAV,0,1,\n./b.WAV,1,2,x\n")
    clips = list_clips(["./gone.wav", "in/", "in/list.csv"])
    assert [clip.id for clip in clips] == ["./gone.wav", "in/b.WAV", "in/sub/a.m4a", "./b.WAV", "./b.WAV"]
    assert (clips[-1].path, clips[-1].start) == (str(tmp_path / "in/b.WAV"), 1)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("storage.digests", "numpy"), ("corpora.reading", "soundfile"), ("corpora.validation", "av")],
)
def test_nothing_heavy_is_imported(module, unwanted):
    heavy = {"sklearn", "torch", "pandas", "scipy", "openpyxl", unwanted}
    code = f"import sys, accentlab.{module}; sys.exit(bool({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import json
from pathlib import Path

import numpy as np
import pytest

from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.errors import InputError
from accentlab.features import ImportedFeatures


def test_class_folders_with_speakers_in_sub_folders(lay_out):
    root = lay_out({"README.txt": "Hello"}, "angry/ann/1.wav", "calm/ann/1.wav", "calm/bo/2.FLAC", "__MACOSX/x/1.wav")
    (root / "calm/loop").symlink_to(root)
    corpus = read_corpus(root)
    assert [clip.id for clip in corpus.clips] == ["angry/ann/1.wav", "calm/ann/1.wav", "calm/bo/2.FLAC"]
    assert (corpus.speakers, corpus.columns["label"]) == (["ann", "ann", "bo"], ["angry", "calm", "calm"])


def test_class_folders_in_split_folders_with_a_blind_test_split(lay_out):
    root = lay_out({}, "set/train/de/a_1.wav", "set/train/fr/b_1.wav", "set/val/de/c_1.wav", "set/test/d_1.wav")
    corpus = read_corpus(root, speaker="(.)_")
    assert corpus.splits == ["test", "train", "train", "devel"]
    assert (corpus.speakers, corpus.columns["label"]) == (list("dabc"), ["", "de", "fr", "de"])


def test_a_recording_outside_the_class_folders_is_not_dropped(lay_out):
    with pytest.raises(InputError, match="no class folder: stray"):
        read_corpus(lay_out({}, "de/1.wav", "fr/1.wav", "stray.wav"))


def test_a_manifest_a_split_with_bare_file_names(lay_out):
    tables = {"train.csv": "path,label\na.mp3,x", "dev.tsv": "File\tLabel\nb.mp3\ty", "test.csv": "path\nc.mp3"}
    corpus = read_corpus(root := lay_out(tables, "clips/a.mp3"))
    assert (corpus.splits, corpus.columns) == (["devel", "test", "train"], {"Label": ["y", "", "x"]})
    assert corpus.clips[0].path == str(root / "clips/b.mp3")


def test_several_manifests_need_a_choice(lay_out):
    with pytest.raises(InputError, match="several manifests"):
        read_corpus(lay_out({"a.csv": "path\na.wav", "b.csv": "path\nb.wav"}))


def test_kaldi_folders(lay_out):
    files = {
        "data/train/wav.scp": "r1 audio/r 1.wav\n",
        "data/train/segments": "001 r1 0 1.5\n002 r1 1.5 -1\n",
        "data/train/utt2spk": "001 07\n002 08\n",
        "data/train/utt2lang": "001 no\n002 de\n",
        "data/train/utt2dur": "001 1.5\n",
        "data/train/spk2gender": "07 f\n08 m\n",
        "data/train/text": "001\thello  there\r\n",
        "data/eval92/wav.scp": "003 /elsewhere/3.wav\n",
        "data/eval92/utt2spk": "003 09\n",
    }
    corpus = read_corpus(root := lay_out(files, "audio/r 1.wav"))
    assert corpus.clips == [
        Clip("001", f"{root}/audio/r 1.wav", 0, 1.5, "hello there"),
        Clip("002", f"{root}/audio/r 1.wav", 1.5),
        Clip("003", "/elsewhere/3.wav"),
    ]
    assert (corpus.speakers, corpus.splits) == (["07", "08", "09"], ["train", "train", "test"])
    assert corpus.columns == {"lang": ["no", "de", ""], "gender": ["f", "m", ""]}
    assert corpus.default_target == "lang"
    assert read_corpus(root / "data/train").splits is None


def kaldi_folders(**folders):
    """Each folder's utterances are the letters of its text. Each has a speaker and a recording of that name."""
    lines = {"wav.scp": "{0} /{0}.wav\n", "utt2spk": "{0} {0}\n"}
    return {
        f"data/{name}/{file}": "".join(map(line.format, letters))
        for name, letters in folders.items()
        for file, line in lines.items()
    }


@pytest.mark.parametrize(
    ("folders", "train", "devel", "test"),
    [
        ({"train": "abcd", "train_dev": "a", "train_nodev": "bcd", "test": "e"}, "bcd", "a", "e"),
        ({"train": "abcd", "train_dev": "a", "eval2000": "e"}, "bcd", "a", "e"),
        ({"train_no_dev": "bcd", "train_dev": "a"}, "bcd", "a", ""),
        ({"train": "abc", "train_tr90": "ab", "train_cv10": "c"}, "ab", "c", ""),
        ({"train": "abc", "train_100k": "ab", "train_nodup": "ac", "train_hires": "abc", "dev": "d"}, "abc", "d", ""),
        ({"train_si84": "a", "train_si284": "ab", "test_dev93": "c", "test_eval92": "d"}, "ab", "c", "d"),
        ({"train_clean_100": "a", "train_other_500": "b", "train_960": "ab", "dev_other": "c"}, "ab", "c", ""),
        ({"train": "ab", "dev": "c", "train_dev": "abc", "all": "abcd", "test": "d"}, "ab", "c", "d"),
        ({"valid_train": "a", "valid_dev": "b", "valid_test": "c"}, "a", "b", "c"),
        ({"tr05_real": "a", "dt05_real": "b", "et05_real": "c"}, "a", "b", "c"),
        ({"train_et": "a", "dev_tr": "b", "test_tr": "c"}, "a", "b", "c"),
        ({"train": "ab", "test": "bc"}, "ab", "", "bc"),  # A mistake, which the check of the speakers refuses.
    ],
)
def test_kaldi_folders_that_were_cut_from_one_another(lay_out, folders, train, devel, test):
    corpus = read_corpus(lay_out(kaldi_folders(**folders)))
    speakers = np.array(corpus.speakers)
    assert ["".join(sorted(speakers[corpus.in_split(s)])) for s in ("train", "devel", "test")] == [train, devel, test]


def test_perturbed_copies_of_a_kaldi_folder_are_passed_over(lay_out):
    copies = {
        "data/train_sp/wav.scp": "sp0.9-a sox /a.wav -t wav - speed 0.9 |\na /a.wav\n",
        "data/train_sp_hires/wav.scp": "sp0.9-a sox /a.wav -t wav - speed 0.9 vol 2 |\n",
        "data/train_reverb/wav.scp": "rev1-b /reverberant/b.wav\n",
        "data/train_reverb/utt2uniq": "rev1-b b\n",
    }
    corpus = read_corpus(lay_out(kaldi_folders(train="ab", train_more="c", test="d") | copies))
    assert corpus.speakers == list("abcd")


def test_a_kaldi_folder_of_no_known_split_is_not_dropped(lay_out):
    with pytest.raises(InputError, match=r"which split .*callhome"):
        read_corpus(lay_out(kaldi_folders(train="a", test="b", callhome="c")))


def test_a_command_in_wav_scp_is_refused(lay_out):
    with pytest.raises(InputError, match="never run"):
        read_corpus(lay_out({"wav.scp": "u1 sox a.sph -t wav - |\n", "utt2spk": "u1 s\n"}))


@pytest.mark.parametrize("phones", [["W", "IY0"], "W IY0"])
def test_speechocean(lay_out, phones):
    word = {"text": "WE", "phones": phones, "phones-accuracy": [2, 1.8], "stress": 10}
    scores = {"0011": {"total": 8, "accuracy": 7, "fluency": 9, "prosodic": 6, "completeness": 1.0, "words": [word]}}
    files = {"resource/scores.json": json.dumps(scores), "resource/text-phone": "0021.0\tHH_B AY1_E\n"}
    for split, speaker, age, text in [("train", "001", 6, "WE"), ("test", "002", 20, "HI")]:
        tables = {"wav.scp": f"1 WAVE/{speaker}.WAV", "utt2spk": f"1 {speaker}", "text": f"1 {text}"}
        tables |= {"spk2age": f" {age}", "spk2gender": " f"}
        files |= {f"{split}/{name}": speaker + rest for name, rest in tables.items()}
    corpus = read_corpus(root := lay_out(files))
    assert corpus.clips[0] == Clip("0011", f"{root}/WAVE/001.WAV", text="WE", phones=("W IY",))
    assert (corpus.clips[1].phones, corpus.phone_scores) == (("HH AY",), [[2, 1.8], None])
    assert (corpus.columns["age_group"], corpus.columns["sex"]) == (["child", "adult"], ["f", "f"])
    target = read_target(corpus)
    assert (target.name, target.numeric, target.values[0], target.known.tolist()) == ("total", True, 8, [True, False])


@pytest.mark.parametrize(
    "tables",
    [
        {"lab/ComParE2016_Nativeness.tsv": "file_name\tL1\tprompt\ntrain_1.wav\tGER\tP1\ndevel_1.wav\tFRE\tP2\n"},
        {"lab/ComParE2015.tsv": "file_name,L1\ntrain_1,GER\ndevel_1,FRE\n"},
        {"lab/labels.csv": "file_name,label\ntrain_1.wav,GER\ndevel_1.wav,FRE\ntest_1.wav,?\n"},
        {
            "lab/train.csv": "filename,accent,age\ntrain_1.wav,GER,3\n",
            "lab/devel.csv": "filename,accent,age\ndevel_1.wav,FRE,4\n",
            "lab/test.csv": "filename,accent,age\ntest_1.wav,?,?\n",
        },
    ],
)
def test_compare_layouts(lay_out, tables):
    features = ["arff/ComParE2016_Task.ComParE.train.arff", "features/ComParE2019_Task.BoAW-125.devel.csv"]
    corpus = read_corpus(root := lay_out(tables, "wav/train_1.wav", "wav/devel_1.wav", "wav/test_1.wav", *features))
    assert [clip.id for clip in corpus.clips] == ["devel_1.wav", "test_1.wav", "train_1.wav"]
    assert (corpus.layout, corpus.speakers, corpus.splits) == ("compare", None, ["devel", "test", "train"])
    assert read_target(corpus).values.tolist() == ["FRE", "", "GER"]
    assert corpus.feature_files == {"ComParE": [str(root / features[0])], "BoAW-125": [str(root / features[1])]}
    (root / "wav/train_2.wav").touch()
    with pytest.raises(InputError, match=r"lists train_2\.wav"):
        read_corpus(root)


def imported(root, name, *clips):
    return ImportedFeatures([str(root / name)]).transform(Clips([Clip(clip, f"/wav/{clip}") for clip in clips]))


ARFF = """@relation x
@attribute name string
@attribute frameTime numeric
@attribute F0 numeric
@attribute 'mfcc[1]' numeric
@attribute sleepiness numeric

@data
% a comment
'a.wav',0,1.5e+00,2,7
'b.wav',0,3,4,?
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.arff", ARFF),
        ("f.csv", "name;frameTime;F0;mfcc[1]\n'a.wav';0;1.5;2\n'b.wav';0;3;4\n"),
        ("f.csv", "'a.wav';1,5;2\r\n'b.wav';3;4\r\n"),
        ("f.csv", "a,1.5,2\nb,3,4\n"),
        ("f.csv", "filename,0,1,label\na.wav,1.5,2,1\nb.wav,3,4,0\nother.wav,0,0,0\n"),
    ],
)
def test_imported_features_are_joined_by_name_without_their_labels(lay_out, name, text):
    table = imported(lay_out({name: text}), name, "b.wav", "a.flac")
    np.testing.assert_array_equal(table.values, np.float32([[3, 4], [1.5, 2]]), strict=True)
    assert len(table.names) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2\n", r"No row for b\.wav"),
        ("", r"No row for a\.wav"),
        ("a,1,2\nb,1\n", "cut off"),
        ("a,1,2\nb,1,nan\n", "not a number"),
        ("a.wav,1,nan\nb.wav,1,2\n", "not a number"),
        ("a,1,2\nb,1,2\na,3,4\n", "second, different row"),
    ],
)
def test_faulty_feature_files_are_refused(lay_out, text, message):
    with pytest.raises(InputError, match=message):
        imported(lay_out({"f.csv": text}), "f.csv", "a.wav", "b.wav")


def test_a_readme_is_no_manifest(lay_out):
    root = lay_out({"README.txt": "Audio\nRecorded in 2020\n"}, "de/1.wav", "fr/1.wav")
    assert read_corpus(root).layout == "folders"


def test_accented_file_names_from_macos_are_found(lay_out):
    root = lay_out({"manifest.csv": "path\njos\u00e9.wav"}, "jose\u0301.wav")
    assert Path(read_corpus(root).clips[0].path).exists()


def test_a_lone_quotation_mark_in_a_large_tsv(lay_out):
    rows = 'path\ttext\na.wav\tHe said, "go\n' + "".join(f"{row}.wav\tsome words\n" for row in range(10_000))
    assert len(read_corpus(lay_out({"a.tsv": rows}))) == 10_001

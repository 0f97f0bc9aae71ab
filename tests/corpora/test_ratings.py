"""Several rows for one clip, and the spelling of groups."""

import pytest

from accentlab.corpora import choice
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.errors import InputError
from accentlab.report.breakdowns import group_clips


@pytest.fixture
def read_ratings(lay_out):
    def write_and_read(ratings, column="label", **options):
        """`ratings` has a list for each recording."""
        rows = [
            f"{clip}.wav,s{clip},r{rater},{rater + 1}.5,{value}"
            for clip, values in enumerate(ratings)
            for rater, value in enumerate(values)
        ]
        return read_corpus(lay_out({"a.csv": "\n".join([f"path,speaker,rater,time,{column}", *rows])}), **options)

    return write_and_read


@pytest.mark.parametrize("speaker", [None, "clip"])
def test_scores_of_one_recording_are_averaged(read_ratings, speaker):
    corpus = read_ratings([[1, 2, 4.5], [4, "", "NA"], [2, 3]], speaker=speaker)
    assert [clip.id for clip in corpus.clips] == ["0.wav", "1.wav", "2.wav"]
    assert read_target(corpus).values.tolist() == [2.5, 4, 2.5]
    assert "rater" not in corpus.columns
    assert list(corpus.left_out.values()) == [5]


def test_whole_numbers_are_averaged_or_voted_on_by_their_kind(read_ratings):
    ratings = [[1, 1, 4], [2, 5, 5], [3]]
    corpus = read_ratings(ratings)
    assert read_target(corpus, kind="numbers").values.tolist() == [2, 4, 3]
    assert read_target(corpus, kind="classes").values.tolist() == ["1", "5", "3"]
    assert choice.of_classes(corpus, "label", [1, 3]).columns["label"] == ["1", "3"]
    with pytest.raises(InputError, match="may be scores or class codes"):
        read_target(corpus)
    assert read_ratings(ratings, "rating").columns["rating"] == ["2", "4", "3"]


def test_a_word_among_scores_is_not_outvoted(read_ratings):
    with pytest.raises(InputError, match="unsure"):
        read_target(read_ratings([[4, 4, "unsure"], [1.5, 2]]))


def test_classes_need_a_majority(read_ratings):
    corpus = read_ratings([["us", "US", "wales"], ["england", "wales"], ["wales"]])
    with pytest.raises(InputError, match=r"has a majority: 1\.wav \(ratings: england \| wales\)"):
        read_target(corpus)
    kept = choice.labelled(corpus, "label")
    assert (read_target(kept).values.tolist(), kept.left_out[choice.NO_MAJORITY]) == (["US", "wales"], 1)
    merged = choice.of_classes(corpus, "label", ["us", {"uk": ["england", "wales"]}])
    assert read_target(merged).values.tolist() == ["us", "uk", "uk"]


def test_skip_unlabelled_keeps_scores_that_differ(read_ratings):
    corpus = choice.labelled(read_ratings([[1, 2], [3, 5], ["NA"]]), "label", "numbers")
    assert read_target(corpus, kind="numbers").values.tolist() == [1.5, 4]


def test_phone_and_word_scores_are_averaged_under_the_first_id(lay_out):
    table = "id,path,text,phones,phone_scores,word_scores\nr2,a.wav,we,W IY,2 1,10\nr1,a.wav,we,W IY,1 0,7\n"
    corpus = read_corpus(lay_out({"a.csv": table}))
    assert (corpus.clips[0].id, corpus.phone_scores, corpus.word_scores) == ("r1", [[1.5, 0.5]], [[8.5]])


def test_rows_with_different_texts_are_no_ratings(lay_out):
    with pytest.raises(InputError, match=r"differ in the text.*line 2.*line 3"):
        read_corpus(lay_out({"a.csv": "path,text,score\na.wav,one,1\na.wav,two,2"}))


def test_groups_and_speakers_have_one_spelling(lay_out):
    rows = ["a.wav,Ann,F", "b.wav,ann,f", "c.wav,7,M", "d.wav,7.0,m", "e.wav,07,male", "f.wav,Ann,F"]
    corpus = read_corpus(lay_out({"a.csv": "\n".join(["path,speaker,sex", *rows])}))
    assert corpus.columns["sex"] == ["F", "F", "male", "male", "male", "F"]
    assert corpus.speakers == ["Ann", "Ann", "7", "7", "07", "Ann"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [(["F", "f", "M", "m ", "F", "M"], {"F": 3, "M": 3}), (["25", "25.0", "3"], {"3": 1, "25": 2})],
)
def test_breakdowns_merge_spellings(values, expected):
    assert {name: mask.sum() for name, mask in group_clips(values).items() if mask.any()} == expected

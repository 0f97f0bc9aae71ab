"""Segment times, channels and tracks, in a corpus and in a manifest of clips to predict."""

import json

import pytest

from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.errors import InputError


@pytest.fixture(params=["read_corpus", "list_clips"])
def read_clips(request, tmp_path):
    def write_and_read(header, *rows, paths=("a.wav", "a.wav")):
        lines = [f"path;{header}", *(f"{path};{row}" for path, row in zip(paths, rows, strict=True))]
        (table := tmp_path / "manifest.csv").write_text("\n".join(lines))
        return read_corpus(table).clips if request.param == "read_corpus" else list_clips([table])

    return write_and_read


def get_times(clips):
    return [(clip.start, clip.end) for clip in clips]


@pytest.mark.parametrize(
    "lines",
    [
        *((header, "1;4", "4;8.2") for header in ["onset;offset", "xmin;xmax", "tmin;tmax", "from;to", "t1;t2"]),
        *((header, "1;4", "4;8.2") for header in ["start_time;end_time", "segStart;segEnd", "time_begin;time_end"]),
        *((header, "1;3", "4;4.2") for header in ["start;duration", "offset;duration", "Onset (s);dur", "beg;length"]),
        ("end;duration", "4;3", "8.2;4.2"),
        ("offset;end", "1;4", "4;8.2"),
        ("onset;offset;duration", "1;4;3", "4;8.2;4.2"),
        ("start;end;duration", "1;4;60", "4;8.2;60"),
        ("start;end;duration", "1;4;3", "4;;4.2"),
        ("start_ms;duration_ms", "1000;3000", "4000;4200"),
        ("start;end", "1000 ms;4 sec", "PT4S;P0DT0H0M8.2S"),
        ("start;end", "0 days 00:00:01;0 days 00:00:04", "0 days 00:00:04;0 days 00:00:08.200000"),
        ("start_sample;end_sample;sample_rate", "8000;32000;8000", "64000;131200;16000"),
        ("Begin Time - ss.msec;End Time - ss.msec", "1.0;4.0", "4.0;8.2"),
        ("Begin Time - msec;End Time - msec", "1000;4000", "4000;8200"),
        ("Begin Time - hh:mm:ss.ms;Duration - hh:mm:ss.ms", "00:00:01.000;00:00:03.000", "00:00:04.000;00:00:04.200"),
        ("Begin Time - PAL;End Time - PAL", "00:00:01:00;00:00:04:00", "00:00:04:00;00:00:08:05"),
        ("Begin Time - PAL;Begin Time - msec;End Time - ss.msec", "00:00:01:00;1000;4", "00:00:03:24;4000;8.2"),
    ],
    ids=lambda lines: lines[0],
)
def test_time_columns_of_other_tools(read_clips, lines):
    assert get_times(read_clips(*lines)) == [(1, 4), (4, 8.2)]


def test_ntsc_timecode_drops_frames(read_clips):
    clips = read_clips("Begin Time - NTSC;End Time - NTSC", "00:01:00:02;00:10:00:00", paths=["a.wav"])
    assert get_times(clips)[0] == pytest.approx((60.06, 600), abs=0.001)


@pytest.mark.parametrize("missing", ["", "NaT", "nan", "NA", "-1"])
def test_a_missing_end_is_the_end_of_the_recording(read_clips, missing):
    assert get_times(read_clips("start;end", "0;4", f"4;{missing}")) == [(0, 4), (4, None)]


@pytest.mark.parametrize(
    "lines",
    [
        ("duration", "3.5", "4"),
        ("start_time;duration", "2021-03-04 10:00:00;3.5", "2021-03-05 11:30:00;4"),
        ("date;timestamp", "04.03.2021;1614852000", "05.03.2021;1614952000"),
        ("onset;age_of_onset;from;to", "p;5;Spain;UK", "st;12;Peru;UK"),
    ],
    ids=lambda lines: lines[0],
)
def test_columns_that_describe_whole_files_cut_nothing(read_clips, lines, caplog):
    assert get_times(read_clips(*lines, paths=["a.wav", "b.wav"])) == [(None, None)] * 2
    assert not caplog.text


def test_times_of_a_part_of_each_file_are_logged(read_clips, caplog):
    clips = read_clips("vowel_start_ms;vowel_end_ms", "170;500", "120;480", paths=["a.wav", "b.wav"])
    assert get_times(clips) == [(None, None)] * 2
    assert "'vowel_start_ms', 'vowel_end_ms'" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("word_start;word_end", "0;4", "4;8"), "unused column 'word_start'"),
        (("von;bis", "0;4", "4;8"), "unused column 'von'"),
        (("part", "0-4", "4-8"), "unused column 'part'"),
        (("time", "0:00", "0:04"), "unused column 'time'"),
        (("duration", "4", "5"), "unused column 'duration'"),
        (("speaker;side", "ann;A", "bo;B"), "differ in the speaker"),
        (("start;bis", "0;4", "4;8"), "no column gives their end"),
        (("start;word_end", "0;4", "4;8"), "not used to cut the audio: 'word_end'"),
        (("start_cs;end_cs", "0;400", "400;800"), "not used to cut the audio"),
        (("start_frame;end_frame", "0;400", "400;800"), "counts frames"),
        (("offset", "0", "4"), "start or its end"),
        (("start;offset;duration", "0;2;4", "4;5;4"), "different ends"),
        (("start_time;begin_time;end", "0;1;4", "4;5;8"), "different times"),
        (("start_ms;end_ms", "1,000;4,000", "4,000;8,200"), "decimals or thousands"),
        (("channel", "A", "C"), "channel is 'C'"),
        (("channel", "ch1", "ch2"), "counted from 0"),
        (("track", "-1", "0"), "track is '-1'"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_unusable_time_and_channel_columns_are_refused(read_clips, lines, message):
    with pytest.raises(InputError, match=message):
        read_clips(*lines)


def test_one_clip_may_be_scored_against_several_texts(lay_out, caplog):
    clips = list_clips([lay_out({"a.csv": "path,text\na.wav,ship\na.wav,sheep"}) / "a.csv"])
    assert [clip.text for clip in clips] == ["ship", "sheep"]
    assert "same audio is in several rows" in caplog.text


def test_rows_that_differ_only_in_the_speaker_stay_separate_and_are_logged(read_clips, caplog):
    assert len(read_clips("speaker", "ann", "bo")) == 2
    assert "same audio is in several rows" in caplog.text


def test_nemo_manifests(lay_out):
    def format_lines(path):
        rows = [{"audio_filepath": path, "offset": offset, "duration": 4, "label": "x"} for offset in (0, 4)]
        return "\n".join(map(json.dumps, rows))

    root = lay_out({"train_manifest.json": format_lines("a.wav"), "dev_manifest.jsonl": format_lines("b.wav")})
    assert get_times(list_clips([root / "train_manifest.json"])) == [(0, 4), (4, 8)]
    corpus = read_corpus(root)
    assert (get_times(corpus.clips), corpus.splits) == ([(0, 4), (4, 8)] * 2, ["devel", "devel", "train", "train"])


def test_each_table_of_a_corpus_has_its_own_column_names(lay_out):
    tables = {
        "train.csv": "path,start,end,speaker,text\na.wav,1,4,ann,hi",
        "test.csv": "file,offset,duration,speaker_id,sentence\nb.wav,1,3,bo,ho",
    }
    corpus = read_corpus(lay_out(tables))
    assert [(clip.start, clip.end, clip.text) for clip in corpus.clips] == [(1, 4, "ho"), (1, 4, "hi")]
    assert corpus.speakers == ["bo", "ann"]


@pytest.mark.parametrize("values", [("0", "1"), ("A", "b"), ("Left", "right"), ("L", "R"), ("0.0", "1.0")])
def test_channels_of_one_file_are_different_clips(read_clips, values):
    first, second = read_clips("Channel", *values)
    assert (first.channel, second.channel) == (0, 1)


def test_a_corpus_s_ids_name_the_track_and_the_channel(tmp_path):
    (table := tmp_path / "manifest.csv").write_text("path,track,channel\na.mp4,,0\na.mp4,,1\na.mp4,1,")
    assert [clip.id for clip in read_corpus(table).clips] == ["a.mp4:channel0", "a.mp4:channel1", "a.mp4:track1"]


def test_a_blank_track_or_channel_is_the_default(read_clips):
    first, second = read_clips("track;channel", "2;both", ";1", paths=["a.mp4", "a.mp4"])
    assert (first.track, first.channel, second.track, second.channel) == (2, None, None, 1)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("channel", ["telephone", "studio"]),
        ("channel", ["4", "101"]),
        ("track", ["read", "free"]),
        ("track", ["1", "7"]),
    ],
)
def test_a_channel_or_track_that_means_something_else_stays_a_column(lay_out, column, values):
    corpus = read_corpus(lay_out({"a.csv": f"path,{column}\na.wav,{values[0]}\nb.wav,{values[1]}"}))
    assert [(clip.channel, clip.track) for clip in corpus.clips] == [(None, None)] * 2
    assert corpus.columns == {column: values}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"wav.scp": "r call.wav", "segments": "u1 r 0 4 0\nu2 r 0 4 1"}, [0, 1]),
        ({"wav.scp": "u1 call.wav\nu2 call.wav", "reco2file_and_channel": "u1 call A\nu2 call B"}, [0, 1]),
        ({"wav.scp": "u1 x.wav\nu2 y.wav", "reco2file_and_channel": "u1 x 2\nu2 y 1"}, [1, 0]),
        ({"wav.scp": "u1 x-A.wav\nu2 x-B.wav", "reco2file_and_channel": "u1 x A\nu2 x B"}, [None, None]),
        ({"wav.scp": "r call.wav", "segments": "u1 r 0 4\nu2 r 4 8", "reco2file_and_channel": "r call B"}, [1, 1]),
    ],
)
def test_kaldi_channels(lay_out, files, expected):
    corpus = read_corpus(lay_out(files | {"utt2spk": "u1 ann\nu2 bo"}))
    assert [clip.channel for clip in corpus.clips] == expected

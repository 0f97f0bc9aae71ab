"""A clip with a `channel` behaves like a mono file of that channel, from inspection to the commands."""

import csv
import io
import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from accentlab.analysis.analyser import Analyser, Recording
from accentlab.audio import espeak
from accentlab.audio.altered import AlteredClip
from accentlab.audio.bandwidth import unaltered
from accentlab.audio.clip import RATE, Clip
from accentlab.audio.decoding import decode, load_clip
from accentlab.cli import predict, score
from accentlab.cli.outputs import output_files
from accentlab.corpora.copies import make_copies
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.following import Following
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import check_audio, check_labels
from accentlab.errors import InputError
from accentlab.models.prediction import Prediction
from accentlab.phones.copies import random_for
from accentlab.report.excerpts import Excerpts
from accentlab.scoring.labels import Rated
from accentlab.scoring.variety import passage
from accentlab.storage import fingerprints


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Inspected clips: `channels` of a stereo file, its `mix`, and a mono file of each channel in `mono`."""
    directory = tmp_path_factory.mktemp("call")
    texts = ["Six spoons of fresh snow peas, and five thick slabs of blue cheese.", "Dogs are sitting by the door."]
    samples = np.column_stack([np.pad(espeak.synthesise(text), (0, 6 * RATE))[: 6 * RATE] / 2 for text in texts])
    paths = [str(directory / name) for name in ("call.wav", "0.wav", "1.wav")]
    for path, signal in zip(paths, [samples, *samples.T], strict=True):
        soundfile.write(path, signal, RATE)
    clips = [Clip("call.wav", paths[0], channel=channel) for channel in (0, 1, None)]
    clips = inspect_audio(clips + [Clip("mono", path) for path in paths[1:]]).clips
    return SimpleNamespace(channels=clips[:2], mix=clips[2], mono=clips[3:])


def make_passage(clip):
    return passage([Rated(clip, np.zeros(1), np.zeros(1))] * 2, np.random.default_rng(0)).clip.content


CONSUMERS = {
    "speech": lambda clip: clip.speech,
    "samples": lambda clip: Recording(clip).samples,
    "whole": lambda clip: Recording(clip).whole,
    "augmented": lambda clip: Recording(AlteredClip.of(clip, "noise", 1, 4000)).samples,
    "unaltered": lambda clip: load_clip(unaltered(AlteredClip.of(clip, bandwidth=4000))),
    "excerpt": lambda clip: Excerpts(embed=True).opening(clip).address,
    "passage": make_passage,
}


@pytest.mark.parametrize("name", CONSUMERS)
def test_a_channel_equals_a_mono_file_of_it(call, name):
    for selected, mono in zip(call.channels, call.mono, strict=True):
        np.testing.assert_equal(CONSUMERS[name](selected), CONSUMERS[name](mono))


@pytest.mark.parametrize("file_format", ["FLAC", "MP3"])  # One for each reader.
def test_a_channel_is_neither_mixed_nor_inverted(file_format):
    tone = np.sin(np.arange(RATE) / 10) / 2
    soundfile.write(file := io.BytesIO(), np.column_stack([tone, -tone / 2]), RATE, format=file_format)
    for channel, expected in enumerate([tone, -tone / 2]):
        assert np.abs(decode(file.getvalue(), channel=channel) - expected).mean() < 0.01


def test_missing_channels_and_tracks_are_listed_with_other_unusable_files(call):
    clips = [replace(call.mix, channel=2), replace(call.mix, channel=-1), replace(call.mix, track=1)]
    with pytest.raises(InputError, match="5 of 6 clips") as raised:
        inspect_audio([*clips, replace(call.mono[0], channel=1), Clip("", "missing.wav"), call.channels[1]])
    for expected in [
        "call.wav [channel 2]: has no channel 2 (it has channels 0 to 1)",
        "has no channel -1",
        "call.wav [track 1]: has no track 1 (it has only track 0)",
        "0.wav [channel 1]: has no channel 1 (it has only channel 0)",
        "missing.wav: no such file",
    ]:
        assert expected in str(raised.value)


def test_channels_are_cached_separately(call, tmp_path, monkeypatch):
    monkeypatch.setattr("accentlab.storage.digests.SETTLE_SECONDS", 0)
    for clip in [call.mix, *call.channels] * 2:
        assert inspect_audio([clip], cache=tmp_path / "cache.sqlite").clips == [clip]


def test_keys_and_seeds_depend_on_the_channel_and_the_track(call):
    clips = [replace(call.mix, channel=channel, track=track) for channel in (None, 0, 1) for track in (None, 0, 1)]
    keys = {clip.audio_key for clip in clips} | {AlteredClip.of(clip, "noise").audio_key for clip in clips}
    assert len(keys) == 18 and {key.partition(":")[0] for key in keys} == {call.mix.digest}
    assert len({random_for(Recording(clip), 1).random() for clip in clips}) == 9
    assert len({make_copies([clip], np.array([0]), most=1)[0][0].seed for clip in clips}) == 9
    assert (call.mix.whole().audio_key, call.mix.signal_digest) == (f"{call.mix.digest}:None:None:", call.mix.digest)


def test_a_change_to_the_decoder_invalidates_cached_results(call, tmp_path, monkeypatch):
    class CustomAnalyser(Analyser):
        pass

    monkeypatch.setattr("accentlab.storage.digests.SETTLE_SECONDS", 0)
    cache, old_key, scan = tmp_path / "cache.sqlite", CustomAnalyser().key, fingerprints._scan
    inspect_audio([call.mix], cache=cache)
    monkeypatch.setattr("accentlab.audio.examination.find_speech", lambda samples: ())
    assert not inspect_audio([call.mix], cache=cache).clips[0].no_speech
    monkeypatch.setattr(fingerprints, "_scan", lambda path: ("", set()) if path.stem == "timeline" else scan(path))
    assert inspect_audio([call.mix], cache=cache).clips[0].no_speech
    assert CustomAnalyser().key != old_key


@pytest.mark.parametrize(("channel", "message"), [(1, None), (0, r"overlaps .*\[channel 0\]"), (None, "overlaps")])
def test_segments_overlap_only_if_they_share_a_channel(call, channel, message):
    segments = [(0, 1, 0)] * 6 + [(0.5, 1.5, channel)]
    clips = [
        Clip(str(row), call.mix.path, start, end, channel=index) for row, (start, end, index) in enumerate(segments)
    ]
    corpus = Corpus(clips, None, ["train"] * 6 + ["devel"], {"label": list("abababa")})
    arguments = corpus, inspect_audio(clips), check_labels(corpus, read_target(corpus))
    if message is None:
        assert check_audio(*arguments) is None
    else:
        with pytest.raises(InputError, match=message):
            check_audio(*arguments)


@pytest.mark.parametrize(
    ("path", "channel", "source", "expected"),
    [("call.wav", 1, "", {"b"}), ("call.wav", None, "", {"a", "b"}), ("call.mp3", 0, "right", {"a", "b"})],
)
def test_a_training_only_clip_follows_the_speakers_who_may_be_in_it(path, channel, source, expected):
    clips = [
        Clip("left", "call.wav", channel=0),
        Clip("right", "call.wav", channel=1),
        Clip("x", path, channel=channel),
    ]
    corpus = Corpus(clips, ["a", "b", "x"], training_only=[False, False, True], sources=["", "", source])
    assert Following.of(corpus).ties == [({"x"}, expected)]


def test_output_files_name_the_track_and_the_channel(call, tmp_path):
    clips = [call.mix, *call.channels, replace(call.channels[1], track=0, start=1.5)]
    names = [file.stem for file in output_files(clips, tmp_path, ".TextGrid")]
    assert names == ["call", "call_channel0", "call_channel1", "call_track0_channel1_1.5"]


def test_predict_prints_the_channel(call, monkeypatch, capsys):
    model = SimpleNamespace(classes=None, predict=lambda clips: [Prediction(clip.id, 1.0) for clip in clips])
    monkeypatch.setattr(predict.Model, "load", lambda *args, **kwargs: model)
    predict.run([*call.channels, call.mix], None, None, [], None, "clip", None)
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert rows.fieldnames == ["path", "prediction", "channel", "unfamiliar"]
    assert [row["channel"] for row in rows] == ["0", "1", ""]


def test_score_names_and_plays_the_channel(call, tmp_path, monkeypatch, capsys):
    items, scorer = [], SimpleNamespace(score_clips=lambda clips, **kwargs: [{} for _ in clips])
    monkeypatch.setattr(score.Scorer, "load", lambda: scorer)
    monkeypatch.setattr("accentlab.cli.inputs.list_clips", list)
    monkeypatch.setattr(score, "assessment_page", lambda page_items: items.extend(page_items) or "page")
    score.run(call.channels, None, [], 0.5, True, tmp_path / "page.html", None, None)
    assert [json.loads(line)["channel"] for line in capsys.readouterr().out.splitlines()] == [0, 1]
    assert [name for name, *_ in items] == ["call.wav [channel 0]", "call.wav [channel 1]"]
    np.testing.assert_array_equal(items[1][1], Recording(call.mono[1]).whole)

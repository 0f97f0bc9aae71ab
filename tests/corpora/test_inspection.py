import hashlib
import os
from pathlib import Path

import joblib
import numpy as np
import pytest
import soundfile

from accentlab.audio import espeak, examination
from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import check_audio, check_labels
from accentlab.errors import InputError
from accentlab.storage import archive, digests


def bursts(seconds, seed=0):
    time = np.arange(int(seconds * 16000)) / 16000
    return (np.random.default_rng(seed).normal(0, 3000, len(time)) * np.sin(9 * time) ** 2).astype(np.int16)


def write(path, samples):
    soundfile.write(path, samples, 16000)
    return Clip(path.name, str(path))


@pytest.fixture
def decoded(monkeypatch):
    """The stretches that get decoded. New files are cached at once."""
    calls, decode = [], examination.decode
    monkeypatch.setattr(
        examination, "decode", lambda *stretch, **kwargs: calls.append(stretch) or decode(*stretch, **kwargs)
    )
    monkeypatch.setattr(digests, "SETTLE_SECONDS", 0)
    return calls


def test_one_message_lists_all_that_is_unusable(tmp_path, decoded):
    good = write(tmp_path / "good.wav", bursts(1))
    write(tmp_path / "header.wav", bursts(0))
    soundfile.write(tmp_path / "long.wav", np.zeros(7300), 1)
    (tmp_path / "empty.wav").touch()
    (tmp_path / "page.wav").write_text("<html>Not found</html>")
    (tmp_path / "folder.wav").mkdir()
    reasons = {"gone": "no such file", "empty": "empty", "header": "empty", "page": "not audio", "long": "longer than"}
    reasons["folder"] = "not a file"
    clips = [Clip(name, str(tmp_path / f"{name}.wav")) for name in reasons] + [good, Clip("late", good.path, 0.5, 9)]
    with pytest.raises(InputError) as raised:
        inspect_audio(clips)
    assert all(f"{name}.wav: {reason}" in str(raised.value) for name, reason in reasons.items())
    assert "good.wav: the segment from 0.5 to 9 s is not within the recording's 1.00 s" in str(raised.value)
    assert not any("long" in Path(path).name for path, *_ in decoded)
    found = inspect_audio(clips, skip_unreadable=True)
    assert (found.kept.tolist(), len(found.skipped), [clip.id for clip in found.clips]) == ([6], 7, ["good.wav"])
    archive.save(found.clips, tmp_path / "saved")
    assert archive.load(tmp_path / "saved") == found.clips


def test_silence_and_clicks_are_kept_and_marked(tmp_path):
    sounds = {"silent.wav": np.zeros(16000), "click.wav": bursts(0.02), "speech.wav": espeak.synthesise("Hello")}
    found = inspect_audio([write(tmp_path / name, samples) for name, samples in sounds.items()])
    assert found.no_speech == [True, True, False]
    assert list(map(bool, found.sample_digests)) == [False, True, True]


def test_a_file_is_decoded_once_until_it_is_replaced(tmp_path, decoded):
    path, cache = tmp_path / "a.wav", tmp_path / "cache/stat.sqlite"
    clips = [Clip("", write(path, bursts(3)).path, start, start + 1.1) for start in range(3)]
    first = inspect_audio(clips, cache=cache)
    assert [clip.duration for clip in first.clips] == [1.1, 1.1, 1.0]
    assert inspect_audio(clips, cache=cache).clips == first.clips
    assert len(decoded) == 1
    assert digests.file_digest(path, cache) == first.clips[0].digest
    before = path.stat()
    write(path, bursts(3, seed=1))
    while path.stat().st_ctime_ns == before.st_ctime_ns or path.stat().st_mtime_ns != before.st_mtime_ns:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert inspect_audio(clips, cache=cache).clips[0].digest == digests.file_digest(path, cache) == digest


def test_segments_of_an_over_long_file_are_decoded_in_stretches(tmp_path, decoded, monkeypatch):
    path = write(tmp_path / "a.flac", bursts(10)).path
    clips = [Clip("", path, start, end) for start, end in [(0, 1), (1, 2.5), (7, 8), (9, None)]]
    whole = inspect_audio(clips)
    monkeypatch.setattr(examination, "STRETCH_SECONDS", 3)
    parts = inspect_audio([*clips, Clip("", path, 20, 21), Clip("", path)], skip_unreadable=True, max_seconds=5)
    assert (parts.clips, parts.sample_digests) == (whole.clips, whole.sample_digests)
    assert (path, 0, 2.5) in decoded
    assert "recording's 10.00 s" in parts.skipped[0][1] and "longer than" in parts.skipped[1][1]


def test_workers_change_nothing(tmp_path):
    clips = [write(tmp_path / f"{seed}.wav", bursts(0.2, seed)) for seed in range(20)]
    with joblib.parallel_config(n_jobs=3):
        assert inspect_audio(clips).clips == [inspect_audio([clip]).clips[0] for clip in clips]


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (
            ("copy.flac", None, None, "s5", "devel"),
            r"0\.wav \(train, speaker s0\) has the same samples as .*copy\.flac",
        ),
        (("copy.flac", None, None, "s1", "train"), "has the same samples as"),
        (("0.wav", 0.5, 0.8, "s5", "devel"), r"overlaps .*0\.wav from 0\.5 s \(devel"),
        (("copy.flac", None, None, "s0", "train"), None),
        (("0.wav", 0.5, 0.8, "s1", "train"), None),
        (("silent.wav", None, None, "s5", "devel"), None),
    ],
)
def test_the_same_speech_on_two_sides_is_refused(tmp_path, added, message):
    name, start, end, speaker, split = added
    clips = [write(tmp_path / f"{seed}.wav", bursts(1, seed)) for seed in range(6)]
    clips[3] = write(tmp_path / "silent.wav", np.zeros(16000))
    write(tmp_path / "copy.flac", bursts(1))
    corpus = Corpus(
        [*clips, Clip("added", str(tmp_path / name), start, end)],
        [*(f"s{number}" for number in range(6)), speaker],
        [*["train"] * 4, "devel", "devel", split],
        {"label": list("abababa")},
    )
    arguments = corpus, inspect_audio(corpus.clips), check_labels(corpus, read_target(corpus))
    if message is None:
        assert check_audio(*arguments) is None
    else:
        with pytest.raises(InputError, match=message):
            check_audio(*arguments)


def test_the_skipped_clip_is_the_unusable_segment_of_its_file(tmp_path):
    path = write(tmp_path / "a.wav", bursts(2)).path
    clips = [Clip("first", path, 0, 1), Clip("outside", path, 5, 6), Clip("last", path, 1, 2)]
    assert [clip.id for clip, _ in inspect_audio(clips, skip_unreadable=True).skipped] == ["outside"]

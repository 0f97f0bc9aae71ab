"""Channels, bandwidths, and clips that are heard through them."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal

from accentlab.analysis.analyser import Recording
from accentlab.audio import espeak
from accentlab.audio.altered import AlteredClip, heard_seconds
from accentlab.audio.bandwidth import narrowed, shared_bandwidth
from accentlab.audio.channels import by_telephone, in_noise, in_room
from accentlab.audio.decoding import LEVEL, RATE
from accentlab.corpora.inputs import read_audio


@pytest.fixture(scope="module")
def speech():
    return espeak.synthesise("Six spoons of fresh snow peas, and five thick slabs of blue cheese.")


def recorded(speech, rate, folder):
    soundfile.write(file := folder / f"{rate}.wav", soxr.resample(np.pad(speech, RATE), RATE, rate) / 2, rate)
    return read_audio(file)[0]


def decibels(samples, low, high):
    hertz, power = signal.welch(samples, RATE, nperseg=1024)
    return 10 * np.log10(power[(hertz > low) & (hertz < high)].mean())


@pytest.mark.parametrize("seed", range(3))
def test_each_channel_does_what_the_report_says(seed):
    random = np.random.default_rng(seed)
    white = LEVEL * random.standard_normal(2 * RATE, np.float32)
    assert 5 <= 20 * np.log10(LEVEL / (in_noise(white, random) - white).std()) <= 20
    line = by_telephone(white, random)
    assert decibels(line, 500, 3000) > max(decibels(line, 20, 90) + 10, decibels(line, 4200, 8000) + 50)
    click = np.eye(1, RATE, 4000, np.float32)[0]
    energy = in_room(click, random) ** 2
    assert energy[4400:].sum() > 0.003 * energy.sum() > 30 * energy[4000 + int(0.62 * RATE) :].sum()


@pytest.mark.parametrize(("rate", "bandwidth"), [(8000, 4000), (11025, 5500), (16000, None), (44100, None)])
def test_a_corpus_has_the_bandwidth_of_its_sample_rate(speech, rate, bandwidth, tmp_path):
    assert shared_bandwidth([recorded(speech, rate, tmp_path)]) == bandwidth


def test_a_corpus_of_mixed_rates_has_the_widest(speech, tmp_path):
    narrow, wide = (recorded(speech, rate, tmp_path) for rate in (8000, 16000))
    assert shared_bandwidth([narrow] * 7 + [wide] * 3) is None
    assert shared_bandwidth([narrow] * 30 + [wide]) == 4000
    assert shared_bandwidth([replace(narrow, speech=())]) is None


def test_only_audio_that_is_too_wide_is_cut(speech, tmp_path):
    narrow, wide = (recorded(speech, rate, tmp_path) for rate in (8000, 16000))
    assert narrowed(narrow, 4000) is narrow and narrowed(wide, None) is wide
    cut, whole = Recording(narrowed(wide, 4000)).samples, Recording(wide).samples
    assert abs(len(cut) - len(whole)) <= 1 and heard_seconds(narrowed(wide, 4000)) == heard_seconds(wide)
    assert decibels(cut, 4200, 8000) < decibels(whole, 4200, 8000) - 40
    assert decibels(cut, 300, 3400) == pytest.approx(decibels(whole, 300, 3400), abs=0.5)


def test_the_key_follows_the_alteration_and_starts_with_the_recording(speech, tmp_path):
    clip = recorded(speech, 16000, tmp_path)
    forms = [("noise", 1, None), ("noise", 2, None), ("room", 1, None), ("noise", 1, 4000)]
    keys = {AlteredClip.of(clip, *form).audio_key for form in forms} | {clip.audio_key}
    assert len(keys) == 5 and {key.partition(":")[0] for key in keys} == {clip.digest}  # `prune` goes by that.
    np.testing.assert_array_equal(*(Recording(AlteredClip.of(clip, "noise", 1)).samples for _ in range(2)))

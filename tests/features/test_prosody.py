import numpy as np
import pytest
from scipy.signal import lfilter

from accentlab.analysis.analyser import Analyser, Recording
from accentlab.audio.clip import Clip
from accentlab.features.acoustic.pitch import PitchTrack
from accentlab.features.phonetic.prosody import GROUPS, Prosody


def voice(pitch, harmonics=range(1, 8)):
    phase = 2 * np.pi * np.cumsum(pitch) / 16000
    return sum(0.05 * np.sin(harmonic * phase) / harmonic for harmonic in harmonics)


def track(samples):
    return Recording(Clip("", ""), samples=samples.astype(np.float32))[PitchTrack()]


@pytest.mark.parametrize("harmonics", [[1], range(1, 8), range(2, 8)], ids=["sine", "buzz", "no_fundamental"])
@pytest.mark.parametrize("hertz", [65, 110, 233, 410, 580])
def test_pitch_of_tones(hertz, harmonics):
    np.testing.assert_allclose(track(voice(np.full(8000, hertz), harmonics))["pitch"][3:-3], hertz, rtol=0.005)


def test_noise_and_silence_are_unvoiced():
    noise = np.random.default_rng(0).normal(0, 0.05, 8000)
    result = track(np.concatenate([noise, voice(np.full(8000, 200), [1]), np.zeros(8000)]))
    assert not result["pitch"][:48].any()
    assert result["pitch"][52:98].all()
    assert not result["pitch"][102:].any()
    np.testing.assert_allclose(result["energy"][[75, 125]], [10 * np.log10(0.05**2 / 2), -90], atol=0.3)


def test_a_noisy_glide_agrees_with_the_truth_and_with_opensmile():
    truth = np.geomspace(100, 260, 32000)
    samples = lfilter([0.2], [1, -1.7, 0.8], voice(truth)) + np.random.default_rng(0).normal(0, 0.005, 32000)
    pitch = track(samples)["pitch"]
    np.testing.assert_allclose(pitch[5:-5], truth[80::160][5:-5], rtol=0.01)
    opensmile = pytest.importorskip("opensmile")
    theirs = opensmile.Smile(feature_level="lld")(samples.astype(np.float32), 16000)[0, 0]
    np.testing.assert_allclose(pitch[8:183], theirs[5:180], rtol=0.02)


class Given(Analyser):
    name = "en"

    def __init__(self, key, **arrays):
        self.label, self._arrays = key, {name: np.array(values) for name, values in arrays.items()}

    def analyse(self, recording):
        return self._arrays


def test_worked_example():
    """Pseudo-words at frames 10 to 30 (two phones) and 50 to 90 (three), on a pitch that steps up an octave."""
    edges = [0, 10, 20, 30, 50, 60, 70, 90, 100]
    tokens = Given("tokens", phones=[0, 1, 2, 0, 3, 1, 2, 0], starts=edges[:-1], ends=edges[1:])
    contours = Given("track", pitch=[0.0] * 15 + [100.0] * 25 + [200.0] * 60, energy=-np.arange(100) / 10)
    prosody = Prosody(tokenisers=[tokens], groups=list(GROUPS), track=contours)
    found = dict(zip(prosody.names(), prosody.analyse(Recording(Clip("", "")))["values"], strict=True))
    expected = {
        "rate_with_pauses": 5 / 0.8,
        "rate_without_pauses": 5 / 0.6,
        "ratios_silence": 0.25,
        "ratios_speech": 0.75,
        "ratios_silence_to_speech": 1 / 3,
        "pseudo_words_count": 2,
        "pseudo_words_duration_mean": 0.3,
        "pseudo_words_duration_slope": 0.2,
        "pseudo_words_phones_deviation": 0.5,
        "pseudo_words_pause_mean": 0.2,
        "energy_inside_max_mean": -3,
        "energy_inside_range_mean": 2.9,
        "energy_inside_slope_mean": -10,
        "energy_between_min_mean": -6,
        "energy_sentence_slope": -10,
        "pitch_inside_min_mean": 6,
        "pitch_inside_max_slope": 12,
        "pitch_between_max_mean": 12,
        "pitch_sentence_deviation": np.std([0] * 15 + [12] * 40),
    }
    assert {name: found[f"en_{name}"] for name in expected} == pytest.approx(expected)

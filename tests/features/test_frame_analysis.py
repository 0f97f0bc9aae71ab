"""Cepstra, linear prediction and the other values that are taken frame by frame."""

import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture

from accentlab.analysis.analyser import Recording
from accentlab.audio import plp
from accentlab.audio.clip import Clip
from accentlab.audio.spectra import linear_prediction
from accentlab.features.acoustic import spectral_shape
from accentlab.features.acoustic.audio_words import count_words
from accentlab.features.acoustic.autoencoder import cut_windows
from accentlab.features.ivectors import sdc
from accentlab.features.phonetic.phone_rows import middle_means

SPECTRA = np.random.default_rng(0).gamma(0.5, size=(5, 65))


def noise(length, level=0.05):
    return np.random.default_rng(length).normal(0, level, length).astype(np.float32)


def test_levinson_solves_the_normal_equations():
    for power, polynomial, error in zip(SPECTRA, *linear_prediction(SPECTRA, 10), strict=True):
        correlation = np.fft.irfft(power)[:11]
        np.testing.assert_allclose(polynomial[1:], -solve_toeplitz(correlation[:-1], correlation[1:]), atol=1e-7)
        assert error == pytest.approx(polynomial @ correlation)


def test_model_cepstra_are_the_transform_of_the_log_spectrum():
    polynomials, errors = linear_prediction(SPECTRA, 12)
    expected = np.fft.irfft(np.log(errors[:, None] / np.abs(np.fft.rfft(polynomials, 2048)) ** 2))[:, :7]
    np.testing.assert_allclose(plp.model_cepstra(polynomials, errors, 7), expected, atol=1e-8)


def test_rasta_is_the_published_filter_two_frames_earlier():
    bands = np.pad(noise(200).reshape(100, 2), ((4, 0), (0, 0)))
    expected = lfilter([0.2, 0.1, 0, -0.1, -0.2], [1, -0.94], bands, axis=0)
    np.testing.assert_allclose(plp.rasta(bands)[:-2], expected[2:], atol=1e-7)


def test_rasta_plp_follows_the_sound_and_ignores_the_channel():
    samples = np.concatenate([noise(8000), lfilter([0.3], [1, -1.3, 0.8], noise(8001)).astype(np.float32)])
    clean = plp.rasta_plp(samples, 7)
    filtered = plp.rasta_plp(lfilter([2, -1], [1], samples).astype(np.float32), 7)
    assert np.abs(filtered - clean).max() < 0.1 * np.abs(clean[53] - clean[47]).max()


def test_shifted_deltas_follow_their_definition():
    cepstra, speech = noise(280).reshape(40, 7), np.arange(40) % 3 != 1

    def at(time):
        return cepstra[np.clip(time, 0, 39)]

    expected = [np.hstack([at(t), *(at(t + 3 * i + 1) - at(t + 3 * i - 1) for i in range(7))]) for t in range(40)]
    np.testing.assert_array_equal(sdc.speech_frames({"cepstra": cepstra, "speech": speech}), np.array(expected)[speech])


def test_loud_frames_match_scikit_learns_two_gaussians():
    energy = np.concatenate([noise(300, 1) - 12, noise(700, 1.5) - 6]).astype(np.float64)
    model = GaussianMixture(2, tol=1e-6, random_state=0).fit(energy[:, None])
    assert np.mean(sdc.is_loud(energy) == (model.predict(energy[:, None]) == model.means_.argmax())) > 0.995


def test_padding_with_digital_silence_does_not_turn_background_into_speech():
    samples = np.concatenate([np.zeros(8000, np.float32), noise(8000, 1e-3), noise(8000)])
    result = Recording(Clip("", ""), samples=samples)[sdc.StaticCepstra()]
    assert not result["speech"][:98].any()
    assert result["speech"][101:].all()
    np.testing.assert_allclose(result["cepstra"].mean(axis=0), 0, atol=1e-4)


def test_line_spectral_pairs_are_the_angles_of_the_roots():
    polynomials, _ = linear_prediction(SPECTRA, 10)
    for polynomial, found in zip(polynomials, spectral_shape.line_spectral_pairs(polynomials), strict=True):
        padded = np.append(polynomial, 0)
        angles = np.angle(np.concatenate([np.roots(padded + padded[::-1]), np.roots(padded - padded[::-1])]))
        np.testing.assert_allclose(found, np.sort(angles[(angles > 1e-6) & (angles < np.pi - 1e-6)]), atol=1e-8)


def median_shape(samples):
    values = np.median(spectral_shape.spectral_shape(samples.astype(np.float32)), axis=0)
    return dict(zip(spectral_shape.NAMES, values, strict=True))


def test_formants_of_a_synthetic_vowel():
    samples, resonances = lfilter([1], [1, -0.95], np.arange(8000) % 160 == 0), (600, 1300, 2400, 3400)
    for hertz in (*resonances, 4500, 5500, 6500, 7500):
        samples = lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * hertz / 16000), 0.98**2], samples)
    shape = median_shape(samples)
    np.testing.assert_allclose([shape[f"formant{n}_frequency"] for n in (1, 2, 3, 4)], resonances, rtol=0.05)


def test_a_tone_is_strongest_at_its_note():
    shape = median_shape(0.1 * np.sin(2 * np.pi * 880 * np.arange(8000) / 16000))
    assert max((name for name in shape if name.startswith("semitone")), key=shape.get) == "semitone81"
    assert max((name for name in shape if name.startswith("chroma")), key=shape.get) == "chroma9"


def test_middle_means_take_the_frames_under_the_middle_fifth():
    means = middle_means(np.arange(40.0)[:, None] ** 2, np.array([0, 3, 13]), np.array([3, 13, 33]))
    np.testing.assert_allclose(means[:, 0], [1, (7**2 + 8**2) / 2, np.mean(np.arange(21, 25) ** 2)])


def test_word_counts_match_a_full_sort():
    frames, codebook = noise(6000).reshape(1500, 4), noise(120).reshape(30, 4)
    expected = np.bincount(cdist(frames, codebook).argsort()[:, :3].ravel(), minlength=30)
    np.testing.assert_array_equal(count_words(frames, codebook, 3), expected)


def test_windows_cover_the_spectrogram():
    frames = np.arange(7.0)[:, None]
    assert cut_windows(frames, 3)[:, :, 0].tolist() == [[0, 1, 2], [2, 3, 4], [4, 5, 6]]
    assert cut_windows(frames[:2], 3)[:, :, 0].tolist() == [[0, 1, -np.inf]]

import numpy as np
import pytest
import python_speech_features

from accentlab.audio import cepstra


def noise(length):
    return np.random.default_rng(0).normal(0, 0.05, length).astype(np.float32)


@pytest.mark.parametrize("length", [0, 159, 160, 1600, 1759, 160 * cepstra.BLOCK_FRAMES + 161])
def test_one_frame_for_each_whole_10_ms(length):
    assert cepstra.mfcc(noise(length), 7).shape == (length // 160, 7)


def test_blocks_join_as_one_call_of_the_library(monkeypatch):
    monkeypatch.setattr(cepstra, "BLOCK_FRAMES", 30)
    samples = noise(16000)
    dithered = np.pad(samples + cepstra.DITHER, 120)
    expected = python_speech_features.mfcc(dithered, winfunc=np.hamming)
    np.testing.assert_allclose(cepstra.mfcc(samples)[1:-1], expected[1:-1], atol=1e-3)


def test_a_click_is_loudest_in_its_own_frame():
    samples = np.zeros(16000, np.float32)
    samples[37 * 160 + 80] = 0.5
    assert cepstra.mfcc(samples)[:, 0].argmax() == 37


def test_deltas_match_the_library():
    frames = noise(60).reshape(20, 3)
    first = python_speech_features.delta(frames, 2)
    expected = np.hstack([frames, first, python_speech_features.delta(first, 2)])
    np.testing.assert_allclose(cepstra.with_deltas(frames), expected, atol=1e-7)

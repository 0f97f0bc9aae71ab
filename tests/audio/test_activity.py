import os

import numpy as np
import pytest
import soxr
import torch

from accentlab.audio import augmentation, espeak
from accentlab.audio.activity import find_speech
from accentlab.audio.clip import RATE, Clip
from accentlab.audio.decoding import decode
from accentlab.audio.silero import STEP, speech_probabilities

TIME = np.arange(4 * RATE) / RATE


def noise(count, level=1.0, seed=0):
    return augmentation.noise(count, np.random.default_rng(seed)) * np.float32(level)


def melody():
    pitch = 220 * 2 ** (np.array([0, 2, 4, 5, 7, 5, 4, 2, 0, 7]) / 12)[(TIME / 0.4).astype(int)]
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    return sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 7)) * np.exp(-5 * (TIME % 0.4))


NOT_SPEECH = {
    "digital silence": 0 * TIME,
    "an offset": 0 * TIME + 0.1,
    "nothing": TIME[:0],
    "20 ms": noise(320),
    "room tone": noise(len(TIME), 1e-3),
    "room tone in silence": np.pad(noise(RATE, 1e-3), RATE),
    "clicks": noise(len(TIME)) * (1e-3 + (TIME % 0.7 < 0.005)),
    "pulsing noise": noise(len(TIME)) * np.sin(4 * np.pi * TIME) ** 2,
    "hum": sum(np.sin(2 * np.pi * 100 * harmonic * TIME) / harmonic for harmonic in range(1, 9)),
    "a melody": melody(),
}


@pytest.fixture(scope="module")
def said():
    """A sentence with weak first and last sounds and no silence around it."""
    samples = espeak.synthesise("Think of the fifth")
    sounding = np.flatnonzero(np.abs(samples) > 0.003)
    return samples[sounding[0] : sounding[-1]]


@pytest.fixture(scope="module")
def in_a_room(said):
    return np.pad(said, RATE // 2) + noise(len(said) + RATE, 5e-4)


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_no_speech(name):
    assert find_speech(0.1 * NOT_SPEECH[name].astype(np.float32)) == ()


@pytest.mark.parametrize("voice", ["en-us", "en-us+f3", "en+m1", "es+f5"])
@pytest.mark.parametrize("text", ["cat", "Please call Stella"])
def test_speech_is_found_when_quiet_noisy_or_on_a_telephone(voice, text):
    samples = espeak.synthesise(text, voice=voice)
    noisy = samples + noise(len(samples), samples.std() / 3)
    assert all(map(find_speech, [samples * 1e-3, noisy, soxr.resample(soxr.resample(samples, 2, 1), 1, 2)]))


def test_weak_first_and_last_sounds_are_kept_and_the_room_is_not(said, in_a_room):
    ((first, end),) = find_speech(in_a_room)
    assert 0.3 * RATE < first <= 0.5 * RATE
    assert 0.499 * RATE <= end - len(said) < 0.7 * RATE


@pytest.mark.parametrize("level", [0, 1e-4, 5e-4, 3e-3])
@pytest.mark.parametrize(("before", "after"), [(8 * RATE, 1), (40_123, 77_777)])
def test_the_speech_does_not_move_with_the_padding(in_a_room, level, before, after):
    padded = np.concatenate([noise(before + 1, level, 1)[1:], in_a_room, noise(after + 1, level, 2)[1:]])
    assert (np.array(find_speech(padded)) - before).tolist() == np.array(find_speech(in_a_room)).tolist()


def test_silence_around_tightly_cut_speech_changes_nothing(said):
    assert np.array_equal(np.array(find_speech(np.pad(said, 33_333))) - 33_333, find_speech(said))


def test_a_long_pause_is_cut_to_a_second_and_times_keep_the_clips_clock(said):
    speech = find_speech(np.concatenate([said, np.zeros(8 * RATE, np.float32), said]))
    heard = sum(end - first for first, end in speech) / RATE
    assert len(speech) == 2 and heard - 2 * len(said) / RATE == pytest.approx(1, abs=0.15)
    clip = Clip("", "", speech=speech)
    assert (clip.time(0.2), clip.time(heard)) == pytest.approx((0.2, 8 + 2 * len(said) / RATE), abs=0.01)


def test_the_network_gives_what_its_makers_own_code_gives(said):
    threads = torch.get_num_threads()
    import silero_vad

    samples = np.tile(said, 20)[: 600 * STEP]
    theirs = silero_vad.load_silero_vad().audio_forward(torch.from_numpy(samples), RATE)[0].numpy()
    torch.set_num_threads(threads)  # Importing their package sets it to one.
    np.testing.assert_allclose(speech_probabilities(samples), theirs, atol=1e-3)


@pytest.mark.skipif("ACCENTLAB_CORPORA" not in os.environ, reason="needs the acted sentences of the anger corpus")
@pytest.mark.parametrize("take", ["03-02-02-01-06", "06-02-01-02-06", "06-02-02-02-06", "05-02-02-02-18"])
def test_shouting_is_speech(take):
    assert find_speech(decode(f"{os.environ['ACCENTLAB_CORPORA']}/anger/audio/03-01-{take}.opus"))

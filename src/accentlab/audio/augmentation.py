"""Random changes of voice, tempo and channel, for training models that must cope with children and telephones."""

import io

import av
import av.filter
import numpy as np
import soundfile
import soxr

from accentlab.audio.decoding import LEVEL, RATE, normalise


def change_tempo(samples: np.ndarray, factor: float) -> np.ndarray:
    """Faster (`factor` over 1) or slower at the same pitch."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    graph.push(frame)
    graph.push(None)
    parts = []
    while True:
        try:
            parts.append(graph.pull().to_ndarray()[0])
        except EOFError:
            return np.concatenate(parts)


def change_voice(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Pitch and formants from a tall man's to a child's, at a tempo from a learner's to a brisk one."""
    speed, tempo = random.uniform(0.88, 1.3), random.uniform(0.7, 1.1)
    return change_tempo(soxr.resample(samples, RATE * speed, RATE), tempo / speed)


def noise(count: int, random: np.random.Generator) -> np.ndarray:
    """Noise of unit variance, with a colour between white and brown."""
    size = 1 << (count - 1).bit_length()
    spectrum = np.fft.rfft(random.standard_normal(size, np.float32))
    coloured = np.fft.irfft(spectrum * (np.fft.rfftfreq(size, 1 / RATE) + 60) ** -random.uniform(0, 1))[:count]
    return (coloured / coloured.std()).astype(np.float32)


def through_codec(samples: np.ndarray, rate: int, container: str, codec: str) -> np.ndarray:
    """The samples after coding at `rate`, in one of libsndfile's formats, and decoding."""
    file = io.BytesIO()
    soundfile.write(file, soxr.resample(samples, RATE, rate).clip(-1, 1), rate, codec, format=container)
    file.seek(0)
    return soxr.resample(soundfile.read(file, dtype="float32")[0], rate, RATE)[: len(samples)]


def change_channel(samples: np.ndarray, random: np.random.Generator, *, telephone: float = 0.5) -> np.ndarray:
    """Noise at 10 to 40 dB below the speech, then a codec: at 8 kHz with probability `telephone`."""
    samples = samples + noise(len(samples), random) * np.float32(LEVEL * 10 ** (-random.uniform(10, 40) / 20))
    if random.random() < telephone:
        samples = through_codec(samples, 8000, "WAV", str(random.choice(["ULAW", "GSM610", "PCM_16"])))
    elif random.random() < 0.3:
        samples = through_codec(samples, RATE, "OGG", "OPUS")
    return normalise(samples)

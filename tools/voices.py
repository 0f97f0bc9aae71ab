"""Synthetic speech with the stress of some words moved, which no corpus holds enough of.

Piper's voices read phonemes, so they put the stress wherever it is marked.
"""

import json
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from accentlab.audio.decoding import RATE
from accentlab.encoders.hub import model_file
from accentlab.text import dictionary, ipa
from accentlab.text.lexicon import split_words

#: The shipped scorer learns from two voices, and is measured on a third.
TRAINING = ("en_US/ljspeech/medium/en_US-ljspeech-medium", "en_US/john/medium/en_US-john-medium")
MEASUREMENT = "en_GB/cori/high/en_GB-cori-high"
#: All three were trained on eSpeak NG's British symbols.
SYMBOLS = {"AA": "ɑː", "AE": "a", "AO": "ɔː", "ER": "ɜː", "ER0": "ə", "IY": "iː", "IY0": "i", "OW": "əʊ", "UW": "uː"}
#: Words that carry no stress in a sentence.
WEAK = "a an and are as at be but by for from had has he her his i in is it of on or she that the to was we were with"


@dataclass
class Utterance:
    """Its `words`, how each was `said`, and the indices of those whose stress was `moved`."""

    words: list[str]
    said: list[ipa.Pronunciation]
    moved: list[int]
    samples: np.ndarray


def moved_stress(phones: ipa.Pronunciation, chance: random.Random) -> ipa.Pronunciation | None:
    """The same phones with the main stress on another vowel. None without one main stress and another vowel."""
    others = [index for index, phone in enumerate(phones) if phone[-1] in "02"]
    if not others or sum(phone[-1] == "1" for phone in phones) != 1:
        return None
    chosen = chance.choice(others)
    return tuple(
        ipa.bare(phone) + str(int(index == chosen)) if ipa.is_vowel(phone) else phone
        for index, phone in enumerate(phones)
    )


def stress_drills(sentences: Sequence[str]) -> list[str]:
    """Texts that are rich in longer words: some of the sentences, rows of their words, and words alone."""
    chance, words = random.Random(0), {word.lower() for text in sentences for word in split_words(text)}
    longer = sorted(
        word for word in words if len(ways := dictionary.look_up(word)) == 1 and moved_stress(ways[0], chance)
    )
    rows = [[f"{chance.choice(WEAK.split())} {word}" for word in chance.sample(longer, 4)] for _ in range(200)]
    some = chance.sample([text.split()[:10] for text in sentences if len(text.split()) > 5], 160)
    return [*map(" ".join, rows + some), *chance.sample(longer, 400)]


def _phonemes(word: str, phones: ipa.Pronunciation) -> str:
    marks = {} if word.lower() in WEAK.split() else {"1": "ˈ", "2": "ˌ"}
    written = ""
    for phone, following in zip(phones, [*phones[1:], "#"], strict=True):
        if phone != "R" or ipa.is_vowel(following):
            symbol = SYMBOLS.get(phone) or SYMBOLS.get(ipa.bare(phone)) or ipa.symbol(phone)
            written += marks.get(phone[-1], "") + symbol + "ɹ" * (phone[:2] == "ER" and ipa.is_vowel(following))
        elif not written.endswith("ː"):
            written += "ə"
    return written


def read_aloud(voice: str, texts: Sequence[str], share: float) -> Iterator[Utterance]:
    """Each text, with the stress moved in `share` of its longer words. Words in no dictionary are left out."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(model_file("rhasspy/piper-voices", f"en/{voice}.onnx"), options)
    config = json.loads(model_file("rhasspy/piper-voices", f"en/{voice}.onnx.json").read_bytes())
    chance = random.Random(voice)
    for text in texts:
        words = [word for word in split_words(text) if dictionary.look_up(word.lower())]
        said, moved = [dictionary.look_up(word.lower())[0] for word in words], []
        for index, word in enumerate(words):
            # Where the dictionary has several entries, the moved stress might be another right one.
            other = len(dictionary.look_up(word.lower())) == 1 and moved_stress(said[index], chance)
            if other and chance.random() < share:
                said[index] = other
                moved.append(index)
        if words:
            symbols = "^_" + "_".join(" ".join(map(_phonemes, words, said)) + ".") + "_$"
            numbers = np.array([[number for symbol in symbols for number in config["phoneme_id_map"][symbol]]])
            scales = np.array([0.667, chance.uniform(0.9, 1.3), 0.8], np.float32)  # Timbre's noise, slowness, timing's.
            sound = network.run(None, {"input": numbers, "input_lengths": [numbers.size], "scales": scales})[0].ravel()
            yield Utterance(words, said, moved, soxr.resample(sound, config["audio"]["sample_rate"], RATE))

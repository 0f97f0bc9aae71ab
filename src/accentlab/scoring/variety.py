"""Single words and long passages, made from rated sentences, so that a scorer knows both in every kind of voice."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import soundfile

from accentlab.analysis.analyser import Arrays
from accentlab.audio import decoding
from accentlab.audio.clip import RATE, Clip
from accentlab.phones.copies import excerpt
from accentlab.scoring.labels import ASPECTS, Rated

#: The shortest and the longest pause between a passage's sentences, in seconds.
PAUSES = 0.1, 0.7


def single_word(rated: Rated, aligned: Arrays, inventory: list[str], random: np.random.Generator) -> Rated | None:
    """One of the clip's words on its own, if it has a clear one.

    Raters give most words of a middling sentence the top score, so the word's total lies halfway between the two.
    """
    if not (cut := excerpt(rated.clip, aligned, inventory, random)):
        return None
    clip, word = cut
    if rated.phones is None:
        return Rated(clip, rated.sentence, rated.words)
    score = np.minimum(rated.words[word], (rated.words[word] + rated.sentence) / 2)
    sentence = np.where(np.isin(ASPECTS, ["total", "accuracy"]), score, np.nan)
    return Rated(clip, sentence, rated.words[[word]], [rated.phones[word]])


def passage(sentences: Sequence[Rated], random: np.random.Generator) -> Rated:
    """One speaker's rated sentences, joined in one clip whose ratings are their means."""
    clips, parts = [rated.clip for rated in sentences], []
    for clip in clips:
        speech = decoding.load_clip(clip)
        # The pause is the clip's own last quiet moment, backwards and forwards.
        pause = np.resize(np.append(speech[:-801:-1], speech[-800:]), int(random.uniform(*PAUSES) * RATE))
        parts += [speech, pause]
    soundfile.write(file := io.BytesIO(), samples := np.concatenate(parts[:-1]), RATE, format="WAV")
    text, phones = " ".join(clip.text or "" for clip in clips), tuple(word for c in clips for word in c.phones or ())
    joined = Clip(clips[0].id, clips[0].id, text=text, phones=phones, content=file.getvalue())
    joined = replace(joined, digest=hashlib.sha256(file.getvalue()).hexdigest(), duration=len(samples) / RATE)
    return Rated(
        joined,
        np.mean([rated.sentence for rated in sentences], axis=0),
        np.concatenate([rated.words for rated in sentences]),
        [word for rated in sentences for word in rated.phones or ()],
    )

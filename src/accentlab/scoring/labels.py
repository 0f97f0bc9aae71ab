"""The ratings that a scorer learns from."""

from dataclasses import dataclass

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.sheets.cells import some
from accentlab.corpora.target import read_target
from accentlab.errors import InputError

ASPECTS = ("total", "accuracy", "fluency", "prosodic")
SENTENCE_TOP, PHONE_TOP = 10, 2


@dataclass
class Rated:
    """A clip with its ratings: of the `sentence`, of its `words`, and of each word's `phones`. NaN is unknown.

    A native's clip has no `phones`, for all of them count as right, and a single value for all its `words`.
    """

    clip: Clip
    sentence: np.ndarray
    words: np.ndarray
    phones: list[np.ndarray] | None = None

    @property
    def complete(self) -> bool:
        """Whether the sentence and its phones are rated."""
        return bool(self.phones) and bool(np.isfinite(self.sentence).all())


def read_ratings(corpus: Corpus) -> list[Rated]:
    """Each clip's ratings. Words needn't be rated, and test clips needn't at all."""
    phones, words = (scores or [None] * len(corpus) for scores in (corpus.phone_scores, corpus.word_scores))
    clips, test = corpus.clips, corpus.in_split("test")
    if bare := [clip.id for clip, scores, blind in zip(clips, phones, test, strict=True) if not (scores or blind)]:
        raise InputError(f"Training a scorer needs the columns `phones` and `phone_scores`, which {some(bare)} lack.")
    sentences = np.column_stack([read_target(corpus, aspect, "numbers").values for aspect in ASPECTS])
    for rows, top in ((sentences.tolist(), SENTENCE_TOP), (words, SENTENCE_TOP), (phones, PHONE_TOP)):
        if any(score < 0 or score > top for row in rows for score in row or ()):
            raise InputError(
                f"A scorer learns sentence and word scores of 0 to {SENTENCE_TOP} and phone scores of 0 to {PHONE_TOP}."
            )
    rated = []
    for clip, sentence, by_word, by_phone in zip(clips, sentences, words, phones, strict=True):
        ends = np.cumsum([len(word.split()) for word in clip.phones or ()], dtype=int)
        groups = np.split(np.array(by_phone), ends[:-1]) if by_phone else []
        rated.append(Rated(clip, sentence, np.array(by_word or [np.nan] * len(ends)), groups))
    return rated

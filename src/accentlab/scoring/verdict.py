"""What a scorer makes of the words that were read."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from accentlab.analysis.analyser import Arrays
from accentlab.phones.measures import MEASURES
from accentlab.scoring.labels import PHONE_TOP

#: A phone is marked where the probability that it is wrong exceeds 1 less this.
STRICTNESS = 0.5
#: A phone that is rated under this counts as wrong: nearer to "heavily accented" (1) than to "right" (2).
WEAK = 1.5
#: Neighbouring frames tell much the same, so a lead in log likelihood is divided by this before it gives a probability.
FRAME_OVERLAP = 4.0
#: A verdict's `weak`, `heard` and `probabilities`.
Marks = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass
class Verdict:
    """The `sentence`'s scores. All else has a row for each aligned phone, and comes straight from the networks.

    `heard` is an index into the inventory, or its size for no phone, and `probabilities` has a column for each of
    these. `heard_stress` is true for the vowel that had its word's main stress. `word_scores` run from 0 to 10, and
    are averaged over a word's phones.
    """

    sentence: np.ndarray
    scores: np.ndarray
    weak: np.ndarray
    heard: np.ndarray
    probabilities: np.ndarray
    heard_stress: np.ndarray | None = None
    word_scores: np.ndarray | None = None


def detected(probabilities: np.ndarray, phones: np.ndarray, strictness: float) -> Marks:
    """From a `Detector`'s probabilities. Another phone is heard only where it is likelier than the canonical one."""
    return probabilities[np.arange(len(phones)), phones] < strictness, probabilities.argmax(axis=1), probabilities


def from_scores(evidence: Arrays, scores: np.ndarray, inventory: int, strictness: float) -> Marks:
    """For a scorer that has only learnt scores: a low one makes a phone weak, and the recogniser says what it heard."""
    squashed = evidence["measures"][:, len(MEASURES) + inventory :][:, : inventory + 1]
    leads = np.sign(squashed) * np.expm1(np.abs(squashed))
    leads[np.arange(len(leads)), evidence["phones"]] = 0
    leads[:, -1] = np.maximum(leads[:, -1], leads[:, 0])  # Silence in a phone's place means that it was left out.
    leads[:, 0] = -np.inf
    weak = scores.clip(0) < np.interp(strictness, [0, STRICTNESS, 1], [0, WEAK, PHONE_TOP])
    return weak, leads.argmax(axis=1), softmax(leads / FRAME_OVERLAP, axis=1)

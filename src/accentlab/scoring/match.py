"""Whether a clip is a reading of its text at all. Raters only ever score attempts, so the networks can't know."""

import numpy as np

from accentlab.analysis.analyser import Arrays

#: The alignment's misfit up to which a clip is surely a reading, and from which it surely isn't.
READING, OTHER_TEXT = 0.35, 0.45
#: How much more misfit it takes to lower scores but the total and accuracy. Each tells only of its own sounds.
SURER = 0.07
#: The share of the scale that a wrong text can reach. The weakest real attempts sound like one, and raters give them
#: about this much.
MISMATCH = 0.25


def match(aligned: Arrays, margin: float = 0) -> float:
    """From 1 for a reading of the text, whole or in part, to 0 for another sentence."""
    return float(np.interp(aligned["misfit"][0] - margin, [READING, OTHER_TEXT], [1, 0]))


def is_reading(aligned: Arrays) -> bool:
    """Whether the clip is likelier a reading of its text than not."""
    return match(aligned) >= 0.5


def lowered(scores: np.ndarray, top: float, aligned: Arrays, margin: float = SURER) -> np.ndarray:
    """`scores` within 0 to `top`, and pulled down as far as the clip doesn't match its text."""
    scores = scores.clip(0, top)
    return scores - (1 - match(aligned, margin)) * np.maximum(scores - MISMATCH * top, 0)


def completeness(aligned: Arrays) -> float:
    """The share of the text's words that were read. What another sentence seems to have of them doesn't count."""
    return float(1 - aligned["omitted"].mean()) * min(1.0, 2 * match(aligned))


def sentence_scores(predicted: np.ndarray, top: float, aligned: Arrays) -> np.ndarray:
    """The sentence's scores, of which the first, the total, falls with the share of words that were left out."""
    scores = np.append(lowered(predicted[:2], top, aligned, 0), lowered(predicted[2:], top, aligned))
    scores[0] *= 1 - aligned["omitted"].mean()
    return scores

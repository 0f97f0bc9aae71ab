"""How well a scorer agrees with the raters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.metrics import pearson
from accentlab.scoring import match
from accentlab.scoring.labels import ASPECTS, PHONE_TOP, SENTENCE_TOP, Rated
from accentlab.scoring.verdict import WEAK, Verdict

#: Metadata columns with at most this many values get a breakdown of the figures.
MAX_GROUPS = 4


@dataclass
class Outcome:
    """A clip's scores as an assessment gives them, beside its ratings. `weak` has a value for each rated phone."""

    rated: Rated
    sentence: np.ndarray
    words: np.ndarray
    phones: np.ndarray
    weak: np.ndarray


def outcome(rated: Rated, found: Arrays, verdict: Verdict | None) -> Outcome:
    """From a clip's evidence, with its alignment's `omitted` and `misfit`. What wasn't aligned scores 0."""
    owners = np.repeat(np.arange(len(rated.words)), [len(word) for word in rated.phones or ()])
    made = Outcome(rated, np.zeros(len(ASPECTS)), np.zeros(len(rated.words)), np.zeros(len(owners)), owners < 0)
    if verdict and (read := np.isin(owners, found["words"])).sum() == len(verdict.scores):
        made.sentence = match.sentence_scores(verdict.sentence, SENTENCE_TOP, found)
        made.phones[read] = match.lowered(verdict.scores, PHONE_TOP, found)
        made.weak[read] = verdict.weak & match.is_reading(found)
        if verdict.word_scores is not None:
            made.words[found["words"]] = match.lowered(verdict.word_scores, SENTENCE_TOP, found)
    return made


def figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Correlations at each level, the total's errors, and how well `weak` finds the phones rated under `WEAK`."""
    truth, guess = np.array([one.rated.sentence for one in outcomes]), np.array([one.sentence for one in outcomes])
    found = {aspect: pearson(truth[:, column], guess[:, column]) for column, aspect in enumerate(ASPECTS)}
    words = np.concatenate([one.rated.words for one in outcomes])
    if (known := np.isfinite(words)).any():
        found["word"] = pearson(words[known], np.concatenate([one.words for one in outcomes])[known])
    phones = np.concatenate([word for one in outcomes for word in one.rated.phones or ()])
    found["phone"] = pearson(phones, np.concatenate([one.phones for one in outcomes]))
    wrong, weak, errors = phones < WEAK, np.concatenate([one.weak for one in outcomes]), guess[:, 0] - truth[:, 0]
    counts = {"precision": weak.sum(), "recall": wrong.sum(), "f1": (weak.sum() + wrong.sum()) / 2}
    return {
        "clips": len(outcomes),
        "pearson": {name: round(value, 4) for name, value in found.items()},
        "total_error": {"mean": round(errors.mean(), 3), "mean_absolute": round(np.abs(errors).mean(), 3)},
        "weak": {name: round(float((weak & wrong).sum() / max(count, 1)), 3) for name, count in counts.items()},
    }


def report(splits: Mapping[str, Mapping[int, Outcome]], columns: Mapping[str, list[str]]) -> dict[str, Any]:
    """Each split's figures, and those of its `groups`. The outcomes are by the clip's row in `columns`."""
    made: dict[str, Any] = {
        split: figures(list(chosen.values())) | {"groups": {}} for split, chosen in splits.items() if chosen
    }
    for name, values in columns.items():
        for value in sorted(set(values)) if 1 < len(set(values)) <= MAX_GROUPS else ():
            for split, chosen in splits.items():
                if group := [one for index, one in chosen.items() if values[index] == value]:
                    made[split]["groups"][f"{name}={value}"] = figures(group)
    return made

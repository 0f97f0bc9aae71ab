"""Mapping scores from one stated scale onto another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.sheets import cells
from accentlab.corpora.target import read_target
from accentlab.errors import InputError


def _ends(scale: Sequence[float] | None) -> tuple[float, float]:
    ends = [cells.number(str(end)) for end in scale] if isinstance(scale, Sequence) else []
    match ends:
        case [float(low), float(high)] if low != high and not isinstance(scale, str):
            return low, high
    raise InputError(
        f"Mapping labels needs both scales, the main `scale` too, each as [low, high] like [0, 10]. Got {scale}."
    )


def rescale(
    corpus: Corpus, column: str, *, source: Sequence[float], onto: Sequence[float] | None, split: str | None = None
) -> Corpus:
    """Map a column's numbers, or only those of one split, linearly from the scale `source` onto the scale `onto`.

    Both are stated, never estimated. A scale that runs the other way is written from high to low.
    """
    (low, high), (new_low, new_high) = _ends(source), _ends(onto)
    target = read_target(corpus, column, "numbers")
    chosen = target.known & (corpus.in_split(split) if split else True)
    if not chosen.any():
        raise InputError(f"A scale is set for the {split} split, but the corpus gives no such split with labels.")
    shares = (target.values - low) / (high - low)
    if len(outside := np.flatnonzero(chosen & (np.abs(shares - 0.5) > 0.5 + 1e-9))):
        values = cells.some(f"{target.values[index]:g} ({corpus.clips[index].id})" for index in outside)
        raise InputError(f"Column {target.name!r} has values outside its scale [{low:g}, {high:g}]: {values}.")
    mapped = np.where(chosen, new_low + shares * (new_high - new_low), target.values)
    written = [f"{value:.12g}" if known else "" for value, known in zip(mapped, target.known, strict=True)]
    return replace(corpus, columns=corpus.columns | {target.name: written})

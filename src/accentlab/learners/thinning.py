"""Capping the rows that a costly learner trains on."""

from dataclasses import replace

import numpy as np

from accentlab.learners.data import Rows


def thin(rows: Rows, limit: int | None, seed: int) -> Rows:
    """At most `limit` of `rows`, drawn at random, with the weights that they had."""
    if limit is None or len(rows) <= limit:
        return rows
    kept = np.sort(np.random.default_rng(seed).choice(len(rows), limit, replace=False))
    return replace(rows.take(kept), weights=rows.weights[kept] / rows.weights[kept].mean())

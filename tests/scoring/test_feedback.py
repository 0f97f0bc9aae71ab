"""A small part of the table in docs/scoring.md, on native speakers whom the shipped models haven't heard.

The limits leave room for so few clips, and for another machine's rounding.
"""

import importlib
import os
from pathlib import Path

import numpy as np
import pytest

from accentlab import Scorer

CORPORA = os.environ.get("ACCENTLAB_CORPORA")
pytestmark = pytest.mark.skipif(not CORPORA, reason="ACCENTLAB_CORPORA names no folder of corpora")


@pytest.fixture(scope="module")
def trial():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "tools")
        made = importlib.import_module("feedback").Trial(Scorer.load(), Path(CORPORA))
    made.sentences(8, ["crowd-english"])
    made.words(12)
    made.noises(8)
    return made


def pooled(rows, case):
    outcomes = [outcome for name, own in rows.items() if case in name for outcome in own]
    assert len(outcomes) >= 4, case
    return outcomes


@pytest.mark.parametrize(
    ("case", "least", "most"),
    [
        ("`heard` is right: sentences", 0.7, 1),
        ("`heard` is right: single words", 0.7, 1),
        ("Other phones marked beside it", 0, 0.04),
        ("Phones marked in a native's reading", 0, 0.04),
        (": named", 0.8, 1),
        (": other phones marked", 0, 0.03),
        ("Stress marked in natives' words", 0, 0.08),
        ("Another sentence", 1, 1),
        ("no speech", 1, 1),
    ],
)
def test_a_share_stays_within_its_limits(trial, case, least, most):
    assert least <= np.mean(pooled(trial.shares, case)) <= most


@pytest.mark.parametrize("kind", ["sentences", "single words"])
def test_natives_score_near_the_top(trial, kind):
    assert np.median(pooled(trial.totals, kind)) >= 9.2

"""The table of figures on copies, and the tie that copies break."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from accentlab.corpora import Copies
from accentlab.evaluation.results import Predictions
from accentlab.report.leaderboard import Leaderboard
from accentlab.report.robustness import trials
from accentlab.report.wording import outcome


def test_copies_break_a_tie_and_are_measured_by_kind(invent):
    results = invent(systems=1)
    first = results.contenders()[0]
    devel = first.splits["devel"]
    count, classes = len(devel.clips), np.array(results.classes)
    copies = Copies(np.tile(devel.clips, 2), np.repeat(["crop", "noise"], count), trained=True)
    guesses = np.random.default_rng(0).dirichlet(np.ones(len(classes)), count)

    def system(name, *scores):
        return replace(first, name=name, copies=Predictions(np.arange(2 * count), np.vstack(scores)))

    systems = [system("frail", guesses, guesses), system("sturdy", devel.scores, guesses)]
    board = Leaderboard(replace(results, systems=systems, copies=copies, copy_seconds=[2.0] * 2 * count))
    found = dict(trials(board))
    assert board.best.system.name == "sturdy" and list(found) == ["crop", "noise"]
    assert found["crop"].figure.value == pytest.approx(found["crop"].unaltered)
    guessed = balanced_accuracy_score(results.truth[devel.clips], classes[guesses.argmax(axis=1)])
    assert found["noise"].figure.value == pytest.approx(guessed) and guessed < found["noise"].unaltered


def test_a_tie_is_broken_on_the_copies_that_all_tied_systems_have(invent):
    results = invent(systems=1)
    first = results.contenders()[0]
    devel = first.splits["devel"]
    count = len(devel.clips)
    copies = Copies(np.tile(devel.clips, 2), np.repeat(["noise", "crop"], count), trained=True)
    right = (results.truth[devel.clips, None] == results.classes).astype(float)
    systems = [
        replace(first, name="reads_text", copies=Predictions(np.arange(count), devel.scores)),
        replace(first, name="acoustic", copies=Predictions(np.arange(2 * count), np.vstack([right, 1 - right]))),
    ]
    board = Leaderboard(replace(results, systems=systems, copies=copies))
    assert "Of these, acoustic is reported on, because it does best on altered copies" in outcome(board)

"""The generated sentences must be true of the results."""

import csv
import html
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from accentlab.evaluation.results import Predictions
from accentlab.report import wording
from accentlab.report.excerpts import Excerpts
from accentlab.report.leaderboard import Leaderboard
from accentlab.report.outputs import write_results
from accentlab.report.page import build_report


def render_text(results):
    page, _ = build_report(Leaderboard(results), Excerpts(embed=False))
    return " ".join(html.unescape(re.sub("<[^>]+>", "", page)).split())


def set_errors(results, system, split, error_count):
    """Make `system` right on all clips of `split` but the first `error_count`."""
    clips = system.splits[split].clips
    scores = (results.truth[clips, None] == results.classes).astype(float)
    scores[:error_count] = np.roll(scores[:error_count], 1, axis=1)
    system.splits[split] = Predictions(clips, scores)


@pytest.mark.parametrize("reference", ["baseline", "system_1"])
def test_a_tie_is_called_a_tie(invent, tmp_path, reference):
    results = invent(systems=2, reference=reference)
    results.systems += [replace(results.systems[1], name=name) for name in ("twin", "triplet")]
    write_results(results, tmp_path)
    for name in ("report.html", "leaderboard.txt", "tables/leaderboard.tex"):
        text = " ".join((tmp_path / name).read_text("utf-8").replace(r"\_", "_").split())
        assert "Tied for first on devel: system_1, twin and triplet." in text
        assert "Best on devel" not in text
    assert "because it is listed first" in render_text(results)
    summary = json.loads((tmp_path / "summary.json").read_bytes())
    assert (summary["best"], summary["tied_with_best"]) == ("system_1", ["twin", "triplet"])


@pytest.mark.parametrize("reference", ["baseline", "system_1", "system_2", "system_3"])
def test_a_lead_within_chance_is_not_called_clear(invent, reference):
    results = invent(systems=4, reference=reference)
    for system, error_count in zip(results.contenders(), [150, 150, 2, 1], strict=True):
        set_errors(results, system, "devel", error_count)
    text = wording.outcome(Leaderboard(results))
    assert text.startswith("Best on devel: system_3.")
    assert re.search(r"not clearly better (than system_2 on devel|or worse than the reference, system_2)", text)


def test_a_system_that_beats_the_best_one_on_test_is_named(invent):
    results = invent(systems=2, speakers=80, reference="system_1")
    set_errors(results, results.systems[0], "test", 0)
    set_errors(results, results.systems[1], "test", 50)
    assert "It is the reference itself. On test, baseline beats system_1" in wording.outcome(Leaderboard(results))


def test_p_values_are_labelled_as_corrected_and_as_bounds(invent, tmp_path):
    results = invent()
    write_results(results, tmp_path)
    comparison = json.loads((tmp_path / "summary.json").read_bytes())["comparisons"]["system_2"]["devel"]
    assert (comparison["p"], comparison["p_corrected"]) == (0.002, 0.008)
    assert comparison["p_is_upper_bound"] and comparison["p_corrected_is_upper_bound"]
    page = render_text(results)
    for text in (page, " ".join((tmp_path / "leaderboard.txt").read_text("utf-8").split())):
        assert "UAR, corrected p < 0.008)" in text
        assert not re.search(r"(?<!corrected) p [=<] ", text)
    assert "corrected p < 0.001" in page and "corrected p = 0.002" in page
    for name, heading, bound in [
        ("comparison", "Devel p", 0.002),
        ("sounds", "p", 0.001),
        ("separation-columns", "p", 0.005),
    ]:
        row = next(csv.DictReader((tmp_path / f"tables/{name}.csv").read_text("utf-8").splitlines()))
        assert (float(row[heading]), row[f"{heading} is upper bound"]) == (bound, "True")
        latex = (tmp_path / f"tables/{name}.tex").read_text("utf-8")
        assert rf"\textless{{}}{bound}" in latex
        assert re.search(r"orrected p (&|\\)", latex)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sounds": None, "config": {"sounds": False}}, "turned off by sounds: false"),
        ({"sounds": None, "config": {"sounds": "auto"}}, "With sounds: auto, this section is made only where"),
        ({"sounds": [], "sounds_clip_count": 0}, "heard no phone in the clips"),
        ({"config": {"robustness": False, "augment": True}}, "turned off by robustness: false"),
        ({"config": {"robustness": True}}, "No system was evaluated on enough altered copies"),
        ({"config": {"robustness": "auto", "augment": True}}, "No system was evaluated on enough altered copies"),
        ({"config": {"robustness": "auto", "augment": False}}, "set robustness: true"),
    ],
)
def test_an_empty_section_gives_its_true_reason(invent, options, expected):
    assert expected in render_text(invent(systems=1, clips=24, speakers=8, **options))


def test_each_split_has_its_own_chance_level(invent):
    results = invent(systems=1)
    results.known = (results.splits != "test") | np.isin(results.truth, results.classes[:2])
    text = render_text(results)
    assert "Chance UAR is 0.250 on devel and 0.500 on test." in text
    assert "devel chance" in text


def test_clips_are_not_called_speakers(invent):
    text = render_text(replace(invent(systems=2), speakers=None))
    assert "random halves of the clips" in text
    assert not re.search(r"halves of the speakers|from \d+ speakers", text)

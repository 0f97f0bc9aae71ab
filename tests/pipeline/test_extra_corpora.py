"""`extra_corpora` through the commands that users type."""

import csv

import numpy as np
import pytest
import soundfile


@pytest.fixture
def noisy(project):
    """A noisy copy of each clip of the project's corpus, with the same speaker. The first has lost its label."""
    (folder := project.home / "noisy").mkdir()
    random, lines = np.random.default_rng(0), ["path,speaker,label"]
    for number, row in enumerate(csv.DictReader((project.corpus / "manifest.csv").read_text().splitlines())):
        samples, rate = soundfile.read(project.corpus / row["path"])
        soundfile.write(folder / f"{number}.wav", samples + random.normal(0, 0.0005, len(samples)), rate)
        lines.append(f"{number}.wav,{row['speaker']},{row['label'] if number else ''}")
    (folder / "list.csv").write_text("\n".join(lines))
    return "../noisy/list.csv"


def test_noisy_copies_are_trained_on_and_leak_nothing(project, noisy):
    before, predicted = project.metrics()["a"], project.predictions("a.test")
    systems = {"a": {"features": ["mfcc"], "learner": "ridge"}}
    project.edit(
        extra_corpora=[{"path": noisy}], skip_unlabelled=True, systems=systems, fusions={}, pause_control=False
    )
    project.repro()
    for split, figures in project.metrics()["a"].items():
        assert figures["uar"] < min(before[split]["uar"] + 0.15, 0.9)  # With a leak, both are 1.
    after = project.predictions("a.test")
    assert len(after) == len(predicted) and after != predicted
    report = (project.folder / "results/report.html").read_text()
    assert "Clips left out for having no label: 1." in report
    assert "share a speaker or a recording with test: 36; they are not used" in report


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": ["label", "sex"]}, "one column's name"),
        ({"corpus": ["a.csv", "b.csv"]}, "the path of one manifest"),
        ({"extra_corpora": [{"path": "../my corpus", "unrelated_ids": "maybe"}]}, "true or false"),
        ({"extra_corpora": ["../nowhere.csv"]}, "doesn't exist"),
    ],
)
def test_configure_names_a_wrong_value(project, keys, message):
    project.edit(**keys)
    with pytest.raises(SystemExit, match=message):
        project.configure()

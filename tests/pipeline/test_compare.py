import csv
import json
import re

import pytest

from accentlab.errors import InputError
from accentlab.pipeline.revisions import pair_runs, read_run


def compare(project, capsys, *names):
    project.command("compare", *names, "--json")
    return json.loads(capsys.readouterr().out)


def rewrite(project, name, change):
    rows = list(filter(None, map(change, project.predictions(name))))
    file = project.folder / f"results/predictions/{name}.csv"
    file.unlink()
    with file.open("w", newline="") as opened:
        writer = csv.DictWriter(opened, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_two_systems_compare_as_in_the_report(project, capsys):
    devel = compare(project, capsys, "b", "a")["splits"]["devel"]
    reported = json.loads((project.folder / "results/summary.json").read_bytes())["comparisons"]["b"]["devel"]
    assert devel["difference"] | {"p": devel["p"]} == {key: reported[key] for key in ("value", "low", "high", "p")}
    assert devel["p_is_upper_bound"] == reported["p_is_upper_bound"]
    assert devel["a"] == project.metrics()["b"]["devel"]["uar"]
    assert devel["speakers"] == len({row["speaker"] for row in project.predictions("a.devel")}) < devel["clips"]


def test_systems_compare_across_commits_and_experiments(project, capsys):
    rewrite(project, "a.devel", lambda row: row | {"prediction": "nothing"})
    project.run("dvc", "commit", "--force", "report")
    project.run("dvc", "exp", "save", "--name", "broken")
    rewrite(project, "a.devel", lambda row: row | {"prediction": row["truth"]})
    devel = compare(project, capsys, "HEAD:a", "broken:a")["splits"]["devel"]
    assert (devel["a"], devel["b"]) == (project.metrics()["a"]["devel"]["uar"], 0)
    project.command("compare", "broken:a", "a")
    assert "On devel, broken:a is worse than a." in capsys.readouterr().out
    for name, message in {
        "HEAD:bot": "Did you mean 'HEAD:both'",
        "nope:a": "'nope'",
        "HEAD~:a": "finished run",
    }.items():
        with pytest.raises(InputError, match=message):
            read_run(project.folder, name)


def test_the_resampling_floor_is_printed_as_a_bound(project, capsys):
    rewrite(project, "a.devel", lambda row: row | {"prediction": row["truth"], "speaker": ""})
    rewrite(project, "b.devel", lambda row: row | {"prediction": "nothing", "speaker": ""})
    project.command("compare", "a", "b")
    output = " ".join(capsys.readouterr().out.split())
    assert re.search(r"devel .*?\] <0\.00\d ", output)
    assert re.search(r"random halves of the (speakers or )?clips", output)


def test_runs_are_paired_by_clip_and_say_where_they_differ(project):
    first, second = (read_run(project.folder, name) for name in ("a", "a"))
    rows = first.splits["devel"]
    # As 0.1 wrote them, in another order, and without the first clip.
    old = {clip: {key: rows[clip][key] for key in ("truth", "prediction")} for clip in list(rows)[:0:-1]}
    second.splits = {"devel": old}
    pairs, notes = pair_runs(first, second)
    assert list(pairs["devel"].first) == list(pairs["devel"].second)
    assert list(pairs["devel"].speakers) == [row["speaker"] for row in rows.values()][1:]
    assert f"Only the {len(rows) - 1} in both are compared" in notes[0]
    with pytest.raises(InputError, match="don't name the speakers"):
        pair_runs(second, second)
    old[list(rows)[1]]["truth"] = "other"
    with pytest.raises(InputError, match="different labels"):
        pair_runs(first, second)
    second.splits = {"devel": {"new": rows.popitem()[1]}}
    with pytest.raises(InputError, match="none in common"):
        pair_runs(first, second)

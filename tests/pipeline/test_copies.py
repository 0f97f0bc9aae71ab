"""`augment` and `robustness` through the commands, on a corpus of 8 kHz."""

import csv
import json
import shutil

import pytest
import soundfile
import soxr

import accentlab
from accentlab.pipeline import layout
from accentlab.storage import archive


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(scope="module")
def augmented(finished_project, project_class, tmp_path_factory):
    made = project_class(shutil.copytree(finished_project.home, tmp_path_factory.mktemp("copies") / "home"))
    clips = accentlab.read_corpus(made.corpus).clips
    for clip in clips:
        samples, rate = soundfile.read(clip.path)
        soundfile.write(clip.path, soxr.resample(samples, rate, 8000) / 2, 8000)
    lines = ["id,a,b", *(f"{clip.id},{number % 5},{number % 3}" for number, clip in enumerate(clips))]
    (made.folder / "mine.csv").write_text("\n".join(lines))
    systems = {"a": ["mfcc"], "b": ["mfcc", "table:mine.csv"]}
    made.edit(augment=True, systems={name: {"features": sets, "learner": "ridge"} for name, sets in systems.items()})
    made.repro()
    return made


def test_copies_are_trained_on_and_never_counted_as_clips(augmented, finished_project):
    task = archive.load(augmented.folder / layout.TASK)
    assert len(task.copies.of) > 30 and task.bandwidth == 4000
    for name in ("a.devel", "a.test", "b.devel", "both.devel"):
        assert [row["id"] for row in augmented.predictions(name)] == [
            row["id"] for row in finished_project.predictions(name)
        ]
    assert len(accentlab.load_features(augmented.folder, "mfcc")) == len(task.labels)


def test_the_report_tries_the_best_system_that_can_hear_copies(augmented, finished_project):
    rows = rows_of((augmented.folder / "results/tables/robustness.csv").read_text())
    assert len(rows) >= 3 and {row["System"] for row in rows} == {"a"}
    assert "A telephone line" in (augmented.folder / "results/report.html").read_text()
    assert "robustness: true" in (finished_project.folder / "results/report.html").read_text()


def test_the_model_predicts_test_clips_as_the_pipeline_did(augmented):
    expected = augmented.predictions("a.test")
    found = accentlab.Model.load(augmented.folder, system="a").predict(augmented.corpus / "manifest.csv")
    by_name = {one.id.rpartition("/")[2]: one for one in found}
    for row in expected:
        shares = {key[2:]: float(value) for key, value in row.items() if key[:2] == "p_"}
        assert by_name[row["id"].rpartition("/")[2]].probabilities == pytest.approx(shares, abs=2e-3)


def test_wideband_audio_is_heard_at_the_training_bandwidth(augmented, finished_project):
    model = accentlab.Model.load(augmented.folder, system="a")
    narrow, wide = (model.predict(one.corpus / "manifest.csv") for one in (augmented, finished_project))
    model.bandwidth = None
    uncut = model.predict(finished_project.corpus / "manifest.csv")
    assert sum(one.value == other.value for one, other in zip(narrow, wide, strict=True)) > 0.8 * len(wide)
    assert sum(one.unfamiliar for one in wide) < 0.1 * len(wide) < 0.9 * len(wide) < sum(o.unfamiliar for o in uncut)


def test_unfamiliar_is_the_last_column_and_evaluate_counts_it(finished_project, augmented, capsys):
    def printed(*arguments):
        finished_project.command(*arguments)
        return capsys.readouterr().out

    own, other = (str(one.corpus / "manifest.csv") for one in (finished_project, augmented))
    for options in ([], ["--by", "speaker"]):
        familiar, strange = (rows_of(printed("predict", corpus, *options)) for corpus in (own, other))
        assert list(strange[0])[-1] == "unfamiliar" and {row["unfamiliar"] for row in strange} == {"true"}
        assert sum(row["unfamiliar"] == "false" for row in familiar) >= 0.95 * len(familiar)
    found = json.loads(printed("evaluate", other, "--json"))
    assert found["unfamiliar"] == found["clips"]


def test_robustness_alone_changes_no_prediction(project):
    before = project.predictions("both.devel")
    project.edit(robustness=True)
    project.repro()
    assert [row["prediction"] for row in project.predictions("both.devel")] == [row["prediction"] for row in before]
    assert "No such copies" in (project.folder / "results/report.html").read_text()


@pytest.mark.parametrize(("key", "value"), [("augment", "crops"), ("robustness", "yes please"), ("max_copies", -1)])
def test_a_wrong_value_is_refused_in_configure(project, key, value):
    project.edit(**{key: value})
    with pytest.raises(SystemExit, match=key):
        project.configure()

"""params.yaml as users type it, and as DVC rewrites it."""

from pathlib import Path

import pytest

from accentlab.errors import InputError
from accentlab.learners import own_learner
from accentlab.pipeline.composition import compose_config
from accentlab.pipeline.overlays import INSTALLED, parse_params, read_params

SYSTEMS = "systems: {a: {features: [mfcc], learner: ridge}}\n"


def compose_text(text):
    return compose_config(parse_params(text.encode(), Path("params.yaml")), INSTALLED)


def test_missing_and_empty_sections_run_to_the_report(project):
    (project.folder / "params.yaml").write_text(
        "corpus: ../my corpus\nhold_out:\nextra_corpora:\nset:\n  feature:\n"
        "systems:\n  a:\n    features: [mfcc]\n    learner: ridge\n    set:\n"
        "  c:\n    features: [mfcc]\n    learner: sklearn.linear_model.RidgeClassifier\n    set:\n"
    )
    project.repro()
    assert set(project.metrics()) == {"a", "c"}


def test_dvc_s_error_for_an_empty_list_of_fusions_names_the_remedy(project):
    (project.folder / "params.yaml").write_text(f"corpus: ../my corpus\n{SYSTEMS}fusions:\n")
    output = project.run("dvc", "repro", fails=True)
    assert "'fusions'" in output and "write-{}-for-an-empty-section" in output


def test_a_class_named_no_survives_an_experiment_s_rewrite(project):
    manifest = project.corpus / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(",french,", ",no,").replace(",german,", ",yes,"))
    (project.folder / "params.yaml").write_text(f"corpus: ../my corpus\nclasses: ['no', 'yes']\nseed: 0\n{SYSTEMS}")
    project.run("dvc", "exp", "run", "-S", "seed=1", "-S", "classes=['yes','no']", "configure")
    assert "'no'" not in (project.folder / "params.yaml").read_text()
    assert read_params(project.folder / "params.yaml")["classes"] == ["yes", "no"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [("no", "no"), ("off", "off"), ("1e-5", 1e-5), ("010", 10), ("1:30", "1:30"), ("2024-05-01", "2024-05-01")],
)
def test_values_are_read_as_yaml_1_2(written, expected):
    assert parse_params(f"key: {written}".encode(), Path("params.yaml")) == {"key": expected}


def test_a_repeated_key_is_refused():
    with pytest.raises(InputError, match="duplicate key"):
        parse_params(b"seed: 1\nseed: 2\n", Path("params.yaml"))


def test_yes_and_no_still_set_a_switch():
    params, config = compose_text(
        f"{SYSTEMS}augment: yes\nsounds: Off\ntarget: no\nset: {{learner: {{ridge: {{class_weight: no}}}}}}"
    )
    assert (params["augment"], params["sounds"], params["target"]) == (True, False, "no")
    assert config["learner"]["ridge"]["class_weight"] is False


def test_no_switches_off_a_parameter_of_another_library_s_learner():
    learner = own_learner("sklearn.svm.SVC", {"shrinking": ["no", "yes"], "class_weight": "no"})
    assert (learner.grid, learner.class_weight) == ({"shrinking": [False, True]}, False)

import shutil

import pytest

from accentlab.errors import InputError
from accentlab.pipeline import composition
from accentlab.pipeline.template import TEMPLATE


@pytest.fixture
def compose(tmp_path):
    shutil.copy(TEMPLATE / "params.yaml", tmp_path)

    def composed(**own):
        """The configuration, with these files added to the project's conf/. `__` in a name is a slash."""
        for name, text in own.items():
            (file := tmp_path / "conf" / f"{name.replace('__', '/')}.yaml").parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return composition.compose_files(tmp_path / "params.yaml", tmp_path / "conf", tmp_path / "cache")[1]

    return composed


def replace(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_unchanged_files_are_not_composed_again(compose, monkeypatch):
    first = compose()
    monkeypatch.delattr(composition, "compose_config")
    assert compose() == first


def test_a_project_s_file_changes_only_its_own_keys_and_reaches_the_files_built_on_it(compose, tmp_path):
    before = compose()["learner"]
    after = compose(learner__svm="row_limit: 7")["learner"]
    assert after == before | {name: before[name] | {"row_limit": 7} for name in ("svm", "linear_svm")}
    replace(tmp_path / "params.yaml", "words: 200", "words: 201")
    assert compose()["feature"]["audio_words"]["words"] == 201


def test_a_new_file_can_build_on_an_installed_one(compose, tmp_path):
    replace(tmp_path / "params.yaml", "[mfcc]", "[mine]")
    config = compose(feature__mine="defaults: [mfcc, _self_]\nextractor: {coefficients: 5}")
    assert config["feature"]["mine"] == {"_target_": "accentlab.features.MfccStatistics", "coefficients": 5}


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"config": "encodr: {name: x}"}, "Did you mean 'encoder'"),
        ({"defaults": "fold: 3"}, "Did you mean 'folds'"),
        ({"feature__mfcc": "coefficients: 5"}, "under `extractor:`"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(compose, own, message):
    with pytest.raises(InputError, match=message):
        compose(**own)


def test_the_environment_is_read_on_every_run(compose, monkeypatch):
    for name in ("one", "another"):
        monkeypatch.setenv("ENCODER", name)
        assert compose(config="encoder:\n  name: ${oc.env:ENCODER}")["encoder"]["name"] == name

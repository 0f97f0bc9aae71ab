"""A user's function or subclass as a feature set, and what a saved file can make of their code."""

import hashlib
import json
import os
import re
import textwrap

import joblib
import numpy as np
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from accentlab.analysis import engine
from accentlab.analysis.engine import Clips
from accentlab.errors import InputError
from accentlab.features import FunctionCall, own_extractor
from accentlab.learners import own_learner
from accentlab.storage import archive, foreign
from accentlab.storage.own_code import Code, mistakes


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files of a project, which is the working directory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dvc.yaml").touch()

    def written(**files):
        for name, text in files.items():
            (file := tmp_path / f"{name.replace('__', '/')}.py").parent.mkdir(exist_ok=True)
            file.write_text("import numpy as np\n" + textwrap.dedent(text).lstrip("\n"))

    return written


@pytest.fixture
def clips(demo_clips):
    return Clips(demo_clips[:3])


def features(clips, name="mine.py:f", **settings):
    return own_extractor(name, settings).fit(clips).transform(clips)


def test_a_dict_names_its_columns_in_any_order_and_prints_stay_out_of_the_output(write, clips, capsys):
    write(
        mine="""
        calls = []
        def f(samples, rate, gain=1):
            print("called")
            calls.append(1)
            found = {"seconds": len(samples) / rate, "pair": [gain, 2]}
            return dict(reversed(found.items())) if len(calls) == 2 else found
        """
    )
    table = features(clips, gain=5)
    assert table.names == ["seconds", "pair_0", "pair_1"] and (table.values[:, 1:] == [5, 2]).all()
    assert (table.values[:, 0] > 0.5).all() and not capsys.readouterr().out


def test_the_hash_follows_the_files_that_it_imports_and_not_their_comments(write, clips):
    write(mine="def f(samples, rate):\n    from tools.scale import GAIN\n    return [GAIN]", unused="")
    write(tools__scale="from .base import GAIN", tools__base="GAIN = 2")
    first = Code.of("mine.py")
    write(unused="x = 1", tools__base="GAIN = 2  # Why.")
    assert Code.of("mine.py") == first and features(clips).values[0, 0] == 2
    write(tools__base="GAIN = 30")
    assert Code.of("mine.py") != first and features(clips).values[0, 0] == 30


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"^mine\.py, line 3, on \S+: ZeroDivisionError: division by zero\n    return 1 / 0$"),
        ("return np.zeros(3).reshape(2)", r"^mine\.py, line 3, on \S+: ValueError: cannot reshape"),
        ("import helper; return helper.g()", r"^helper\.py, line 3, on \S+: NameError"),
        ("return [1,", r"^mine\.py, line 3: SyntaxError"),
        ("raise SystemExit(0)", r"^mine\.py, line 3, on \S+: SystemExit"),
        ("return {'a': 1, 'b': np.nan}", r"gave NaN or infinity for \S+, in b\."),
        ("return [1e300]", "gave NaN or infinity"),
        ("return samples[::160]", r"gave \d+ numbers for \S+ and \d+ for another clip"),
        ("pass", "gave None"),
        ("return {}", "gave no numbers"),
        ("return np.fft.rfft(samples)[:3]", "must give real numbers"),
    ],
)
def test_a_mistake_is_named(write, clips, body, message):
    write(mine=f"def f(samples, rate):\n    {body}", helper="def g():\n    return nothing")
    with pytest.raises(InputError, match=message):
        features(clips)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(samples): ...", "is called with (samples, rate), but takes (samples)"),
        ("import absent", "mine.py, line 2: ModuleNotFoundError"),
        ("f = np.mean", "no function of your own"),
        ("class f: ...", "must inherit from"),
        ("from accentlab.features import ClipExtractor\nclass f(ClipExtractor): ...", "needs a method `names(self)`"),
    ],
)
def test_what_cannot_work_is_refused_before_any_audio(write, code, message):
    write(mine=code)
    with pytest.raises(InputError, match=re.escape(message)):
        own_extractor("mine.py:f", {})


SUBCLASS = """
import os
from sklearn.decomposition import PCA
from accentlab.analysis import Analyser
from accentlab.features import Extractor, Table
from helper import process

class Start(Analyser):
    def __init__(self, count):
        self._count = count
    def analyse(self, recording):
        return {"head": recording.samples[: self._count] * (8 // self._count), "process": np.array(process())}

class Reduced(Extractor):
    def __init__(self, count=8):
        self.source = Start(count)
    def analysers(self):
        return [self.source]
    def fit(self, clips):
        self._pca, self.seen = PCA(2).fit([found["head"] for found in clips.stream(self.source)]), {1, 2}
        return self
    def transform(self, clips):
        return Table(self._pca.transform([found["head"] for found in clips.stream(self.source)]), ["a", "b"])

def f(samples, rate):
    return [process()]
"""


def test_functions_and_subclasses_run_on_worker_processes(write, clips, monkeypatch):
    write(mine=SUBCLASS, helper="from os import getpid as process")
    monkeypatch.setattr(engine, "PARALLEL_SECONDS", 0)
    with joblib.parallel_config(n_jobs=2):
        assert os.getpid() not in features(clips).values
        source = own_extractor("mine.py:Reduced", {}).source
        assert os.getpid() not in [found["process"] for found in clips.stream(source)]
        with pytest.raises(InputError, match=r"^mine\.py, line 12: ZeroDivisionError"), mistakes():
            clips.analyse([type(source)(0)])


def test_a_subclass_is_saved_with_all_its_attributes(write, clips, tmp_path):
    write(mine=SUBCLASS, helper="from os import getpid as process")
    extractor = own_extractor("mine.py:Reduced", {}).fit(clips)
    assert extractor.source.key != own_extractor("mine.py:Reduced", {"count": 9}).source.key
    archive.save(extractor, tmp_path / "saved")
    loaded = archive.load(tmp_path / "saved", code=[tmp_path / "mine.py"])
    np.testing.assert_array_equal(loaded.transform(clips).values, extractor.transform(clips).values)
    assert loaded.seen == {1, 2}


ESTIMATOR = """
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.deprecation import deprecated

class Mean(RegressorMixin, BaseEstimator):
    def __init__(self, shift=0):
        self.shift = shift
    def fit(self, X, y):
        self.note_ = deprecated("a class of another library")
        return self
    def predict(self, X):
        return X[:, 0] + self.shift
"""


def test_a_user_s_estimator_is_searched_and_other_classes_in_it_must_be_listed(write, tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    write(mine=ESTIMATOR)
    with pytest.raises(InputError, match=r"sklearn\.utils\.deprecation\.deprecated.*TRUSTED_TYPES"):
        archive.save(own_learner("mine.py:Mean", {}).fit(X, X[:, 0]), tmp_path / "saved")
    write(mine=ESTIMATOR + "TRUSTED_TYPES = [deprecated]")
    archive.save(own_learner("mine.py:Mean", {"shift": [1, 0]}).fit(X, X[:, 0]), tmp_path / "saved")
    loaded = archive.load(tmp_path / "saved", code=[tmp_path / "mine.py"])
    np.testing.assert_allclose(loaded.predict(X), X[:, 0], atol=1e-5)


def test_a_file_from_elsewhere_runs_nothing_even_in_a_project(write, tmp_path):
    write(mine="open('ran', 'w').close()\nfrom os import system\ndef f(samples, rate): ...", other="")
    (tmp_path / "dvc.lock").write_text("md5: 0")
    archive.save(FunctionCall(Code.of("mine.py"), "system", {}), saved := tmp_path / "models/theirs.model")
    for named in [], [tmp_path / "other.py"]:
        with pytest.raises(InputError, match=r"needs the code in mine\.py \(hash \w{20}\)"):
            archive.load(saved, code=named)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="no function of your own"):
        archive.load(saved, code=[tmp_path / "mine.py"]).found()
    (tmp_path / "dvc.lock").write_text(
        json.dumps({"stages": {"train@a": {"outs": [{"md5": hashlib.md5(saved.read_bytes()).hexdigest()}]}}})
    )
    assert archive.load(saved).code.path == tmp_path / "mine.py"


def test_an_estimator_from_elsewhere_may_hold_only_known_types(tmp_path, monkeypatch):
    monkeypatch.setattr(foreign, "dumps", lambda value: (skops.io.dumps(value), []))
    archive.save(FunctionTransformer(json.dumps), tmp_path / "saved")
    with pytest.raises(InputError, match=r"names json\.dumps, which is no part of a model"):
        archive.load(tmp_path / "saved")

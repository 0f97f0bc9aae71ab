import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from accentlab.analysis.analyser import Recording
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.features.acoustic import smile
from accentlab.features.acoustic.descriptors import ComparEDescriptors
from accentlab.features.acoustic.functionals import ComparEFunctionals

opensmile = pytest.importorskip("opensmile")
TONE = np.sin(2 * np.pi * 200 * np.arange(16000) / 16000).astype(np.float32)


def analyse(analyser, samples):
    (array,) = Recording(Clip("", ""), samples=samples)[analyser].values()
    return dict(zip(analyser.names(), array.T, strict=True))


def test_functionals_are_the_packages_own():
    expected = opensmile.Smile().process_signal(0.1 * TONE, 16000).iloc[0].to_dict()
    assert len(expected) == 6373
    assert analyse(ComparEFunctionals(), 0.1 * TONE) == expected


def test_descriptors_are_the_packages_own():
    samples = 0.1 * TONE + np.random.default_rng(0).normal(0, 0.01, len(TONE)).astype(np.float32)
    np.testing.assert_array_equal(smile.run("lld", samples), opensmile.Smile(feature_level="lld")(samples, 16000)[0].T)


def test_a_temporary_folder_with_an_accent(tmp_path, monkeypatch):
    (tmp_path / "é").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "é"))
    assert smile.run("func", TONE).shape == (1, 6373)


def test_loud_audio_does_not_wrap_around():
    found = analyse(ComparEFunctionals(), 1.5 * TONE)
    assert found["pcm_zcr_sma_quartile2"] == pytest.approx(400 / 16000, rel=0.1)


def test_a_clip_too_short_for_opensmile_is_padded():
    assert np.isfinite(smile.run("func", TONE[:320])).all()


def test_descriptors_lie_on_the_frame_grid_across_pieces(monkeypatch):
    monkeypatch.setattr(smile, "PIECE_SECONDS", 1)
    samples = np.full(40_050, 1e-4, np.float32)
    samples[160 * 200 : 160 * 220] = 0.1 * TONE[:3200]
    found = analyse(ComparEDescriptors(), samples)
    for name in ("pcm_RMSenergy_sma", "pcm_zcr_sma"):
        assert np.average(np.arange(250), weights=found[name] - found[name].min()) == pytest.approx(209.5, abs=0.3)


def test_a_missing_package_names_the_extra(monkeypatch):
    smile.column_names.cache_clear()
    monkeypatch.setitem(sys.modules, "opensmile", None)
    with pytest.raises(InputError, match="`opensmile` extra"):
        ComparEFunctionals().names()


def test_an_installation_and_a_temporary_folder_under_a_name_with_an_accent(tmp_path):
    home = tmp_path / "josé"
    shutil.copytree(Path(opensmile.__file__).parent, home / "opensmile")
    np.save(tmp_path / "tone.npy", TONE)
    code = (
        "import numpy as np, opensmile; from accentlab.features.acoustic import smile;"
        "assert 'jos' in opensmile.__file__ and len(smile.column_names('lld')) == 65;"
        "np.save('found.npy', smile.run('func', np.load('tone.npy')))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(home), *sys.path]), "TMPDIR": str(home)}
    subprocess.run([sys.executable, "-c", code], env=environment, cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "found.npy"), smile.run("func", TONE))


def test_egemaps_equals_the_library_s_own_and_is_finite_on_silence():
    voice = (TONE + np.random.default_rng(0).normal(0, 0.01, len(TONE))).astype(np.float32) / 2
    theirs = opensmile.Smile(feature_set=opensmile.FeatureSet.eGeMAPSv02).process_signal(voice, 16000)
    assert smile.column_names("egemaps") == list(theirs.columns) and theirs.shape == (1, 88)
    np.testing.assert_array_equal(smile.run("egemaps", voice), theirs.to_numpy())
    assert np.isfinite(smile.run("egemaps", np.zeros(1600, np.float32))).all()

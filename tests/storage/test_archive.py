import hashlib
import json

import numpy as np
import pytest
import safetensors.numpy

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.models import Stacking
from accentlab.storage import archive


def forge(path, value, version=archive.FORMAT):
    content = json.dumps({"format": version, "value": value}).encode()
    parts = {archive.TREE: content, archive.CHECKSUM: hashlib.sha256(content).digest()}
    safetensors.numpy.save_file({name: np.frombuffer(part, np.uint8) for name, part in parts.items()}, path)


def test_values_come_back_whole(tmp_path):
    clip = Clip("é", "a.wav", 0.5, phones=("A", "B"))
    archive.save({"clip": clip, "text": np.array(["x", "yz"]), "turned": np.eye(2, 3).T}, tmp_path / "a")
    loaded = archive.load(tmp_path / "a")
    assert (loaded["clip"], loaded["text"].tolist()) == (clip, ["x", "yz"])
    np.testing.assert_array_equal(loaded["turned"], np.eye(3, 2))


@pytest.mark.parametrize("version", [1, archive.FORMAT])
@pytest.mark.parametrize(
    "name",
    ["os.system", "accentlab.storage.archive.Path", "accentlab.cli.main.main", "accentlab.phones.load_head", "a.Such"],
)
def test_a_file_can_name_nothing_but_a_model_s_parts(tmp_path, name, version):
    forge(tmp_path / "a", {"class": name, "state": {}}, version)
    with pytest.raises(InputError, match="no part of a model"):
        archive.load(tmp_path / "a")


def test_a_file_holds_public_names_and_format_1_s_are_translated(tmp_path):
    archive.save(Stacking(3.0), tmp_path / "a")
    assert b'"accentlab.models.Stacking"' in (tmp_path / "a").read_bytes()
    forge(tmp_path / "a", {"class": "accentlab.evaluation.fusion.Stacking", "state": {"shrinkage": 2}}, 1)
    assert isinstance(archive.load(tmp_path / "a"), Stacking)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({}, "lacks shrinkage"),
        ({"shrinkage": 1, "centre_": 0}, "lacks weights_"),
        ({"shrinkage": 1, "combine": 0}, "unknown field combine"),
    ],
)
def test_fields_are_checked_on_loading(tmp_path, state, message):
    forge(tmp_path / "a", {"class": "accentlab.models.Stacking", "state": state})
    with pytest.raises(InputError, match=message):
        archive.load(tmp_path / "a")


def test_no_changed_byte_changes_a_value_unnoticed(tmp_path):
    archive.save([np.arange(1.0, 9.0), 1234], tmp_path / "a")
    whole, refused = (tmp_path / "a").read_bytes(), 0
    for place, byte in enumerate(whole):
        for wrong in {0, byte ^ 1} - {byte}:
            (tmp_path / "a").write_bytes(whole[:place] + bytes([wrong]) + whole[place + 1 :])
            try:
                array, number = archive.load(tmp_path / "a")
            except InputError:
                refused += 1
            else:
                assert (array.tolist(), number) == (list(range(1, 9)), 1234)
    assert refused > len(whole)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    forge(tmp_path / "a", 1, archive.FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade"):
        archive.load(tmp_path / "a")

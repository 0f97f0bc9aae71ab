import json
import shutil

import pytest

from accentlab.encoders.finding import find
from accentlab.encoders.hub import WEIGHTS
from accentlab.pipeline import layout

TINY = "openai/whisper-tiny"


def test_configure_names_a_feature_set_that_needs_the_default_encoder(project):
    systems = {"a": {"features": ["encoder", "phone_frames"], "learner": "ridge"}}
    project.edit(systems=systems, fusions={}, set={"encoder": {"name": TINY}})
    with pytest.raises(SystemExit, match=f"'phone_frames' can't run on {TINY}"):
        project.configure()


def test_a_shallow_encoder_in_a_folder_is_pinned_without_its_path(project):
    folder = shutil.copytree(find(TINY).file(WEIGHTS).parent, project.home / "jane" / "tiny")
    systems = {"a": {"features": ["encoder"], "learner": "ridge"}}
    project.edit(systems=systems, fusions={}, set={"encoder": {"name": str(folder)}})
    project.configure()
    files = {file.stem: file.read_text() for file in (project.folder / layout.CONFIG).glob("*.json")}
    assert not any("jane" in text for text in files.values())
    (statistics,) = json.loads(files["encode"])["settings"]["analysers"]
    assert (statistics["encoder"]["name"], statistics["encoder"]["frame_layers"]) == ("./tiny", [])
    assert "_place_" not in files["report"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "hubert", "conv_stride": [5, 2, 2, 2, 2, 2, 1]}, "frame shift of 10 ms"),
        ({"model_type": "audio-spectrogram-transformer"}, "not supported"),
    ],
)
def test_configure_refuses_an_unsupported_encoder(config, message, project):
    (project.home / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    (project.home / WEIGHTS).write_bytes(b"never read")
    systems = {"a": {"features": ["encoder"], "learner": "ridge"}}
    project.edit(systems=systems, fusions={}, set={"encoder": {"name": str(project.home)}})
    with pytest.raises(SystemExit, match=message):
        project.configure()

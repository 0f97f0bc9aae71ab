"""The pinned precision, the cache keys and the saved models all name the precision that really runs."""

import json
import subprocess
import sys

import pytest
import torch

from accentlab import runtime
from accentlab.analysis.engine import Clips
from accentlab.encoders import encoder, int8, precision
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pinning import check_weights, pin
from accentlab.encoders.pooling import LayerStatistics
from accentlab.encoders.transcription import Transcript
from accentlab.errors import InputError

TINY = "openai/whisper-tiny"
pytestmark = pytest.mark.skipif("int8" not in precision.supported(gpu=False), reason="int8 needs an x86 processor")


@pytest.fixture(autouse=True)
def automatic_device(tmp_path, monkeypatch):
    monkeypatch.delenv("ACCENTLAB_DEVICE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    yield
    encoder.load_network.cache_clear()


def create_statistics(precision_name):
    return LayerStatistics(Encoder(**pin(TINY, precision="float32") | {"precision": precision_name}))


def mock_cuda_build(monkeypatch, *, is_available):
    monkeypatch.setattr(runtime, "torch_is_cpu_only", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_available)


@pytest.mark.parametrize(("is_available", "expected"), [(True, "float16"), (False, "int8")])
def test_torch_decides_whether_there_is_a_gpu(is_available, expected, monkeypatch):
    mock_cuda_build(monkeypatch, is_available=is_available)
    assert pin(TINY)["precision"] == expected
    assert pin(TINY, device="cpu")["precision"] == "int8"


@pytest.mark.skipif(not runtime.torch_is_cpu_only(), reason="a CUDA build is asked about GPUs")
def test_pinning_imports_no_cpu_only_torch_and_probes_int8_once():
    code = f"from accentlab.encoders.pinning import pin; print(pin({TINY!r})['precision'], 'torch' in sys.modules)"
    for setup in ("", "import accentlab.runtime; accentlab.runtime.run_in_subprocess = None; "):
        assert subprocess.check_output([sys.executable, "-c", f"import sys; {setup}{code}"]).split() == [
            b"int8",
            b"False",
        ]


@pytest.mark.parametrize("requested", ["auto", "int8", "float16"])
def test_an_unavailable_precision_is_pinned_as_float32(requested, monkeypatch):
    monkeypatch.setattr(int8, "works", lambda: False)
    with pytest.warns(UserWarning, match="runs in float32"):
        assert pin(TINY, precision=requested)["precision"] == "float32"


def test_only_whisper_is_pinned_as_int8(tmp_path, recwarn):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "wavlm", "num_hidden_layers": 2}))
    (tmp_path / "model.safetensors").write_bytes(b"never read")
    assert pin(str(tmp_path))["precision"] == "float32" and not recwarn
    with pytest.warns(UserWarning, match="wavlm architecture does not support int8"):
        assert pin(str(tmp_path), precision="int8")["precision"] == "float32"


def test_a_loaded_int8_model_uses_float32_keys_on_a_gpu(monkeypatch):
    loaded, expected = create_statistics("int8"), create_statistics("float32")
    mock_cuda_build(monkeypatch, is_available=True)
    with pytest.warns(UserWarning, match="the GPU does not support int8"):
        check_weights([loaded])
    assert loaded.key == expected.key


@pytest.mark.parametrize("transcribes", [False, True])
def test_float32_results_are_cached_under_the_float32_key(transcribes, demo_clips, monkeypatch):
    analyser, expected = create_statistics("int8"), create_statistics("float32")
    if transcribes:
        analyser, expected = Transcript(analyser.encoder, "en"), Transcript(expected.encoder, "en")
    clips, written_keys = Clips(demo_clips[:1]), []
    monkeypatch.setattr(clips.store, "put", lambda key, rows: written_keys.append(key))
    monkeypatch.setattr(int8, "works", lambda: False)
    with pytest.warns(UserWarning, match="the installed torch does not support int8"):
        clips.analyse([analyser])
    assert written_keys == [expected.key]


@pytest.mark.filterwarnings("ignore:The encoder runs in float32")
def test_a_worker_without_int8_returns_no_results(demo_clips, monkeypatch):
    monkeypatch.setattr(precision, "has_int8_kernels", lambda: True)  # What the client found.
    monkeypatch.setattr(int8, "works", lambda: False)
    with pytest.raises(InputError, match="can't run the encoder in int8"):
        Clips(demo_clips[:1]).analyse([create_statistics("int8")])


def test_a_worker_with_a_gpu_runs_int8_on_its_cpu(monkeypatch):
    mock_cuda_build(monkeypatch, is_available=True)
    assert [encoder.select_device(name).type for name in ("int8", "float16")] == ["cpu", "cuda"]

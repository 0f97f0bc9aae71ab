"""Loading the encoder and the decoder: under threads, on another torch, and for scripts that take many tokens."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from accentlab.analysis.analyser import Recording
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE
from accentlab.encoders import encoder, int8, transcription, whisper
from accentlab.encoders.precision import supported
from accentlab.errors import InputError

TINY = "openai/whisper-tiny"
SOUND = np.random.default_rng(0).normal(0, 0.1, 28 * RATE).astype(np.float32)


@pytest.fixture(autouse=True)
def nothing_loaded():
    encoder.load_network.cache_clear()
    yield
    encoder.load_network.cache_clear()


def encode(precision, layers=(4,)):
    tiny = encoder.Encoder(TINY, precision=precision, frame_layers=list(layers))
    return Recording(Clip("", ""), samples=SOUND[:RATE])[tiny]


def test_threads_that_start_together_load_the_encoder_once(monkeypatch):
    loads, load = [], whisper.WhisperEncoder
    monkeypatch.setattr(whisper, "WhisperEncoder", lambda *given: loads.append(time.sleep(0.1)) or load(*given))
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(encode, [supported(gpu=False)[0]] * 8))
    assert len(loads) == 1
    np.testing.assert_equal(results, [encode(supported(gpu=False)[0])] * 8)


@pytest.mark.parametrize("fault", ["missing", "signature", "meaning"])
def test_int8_gives_way_to_float32_where_torch_s_operators_differ(fault, monkeypatch):
    assert int8.works() or "int8" not in supported(gpu=False)
    real = torch.ops.onednn
    product = {"signature": lambda *given: real.qlinear_pointwise(*given[:-3]), "meaning": lambda *_: torch.ones(4, 8)}
    operators = {"qlinear_prepack": real.qlinear_prepack, "qlinear_pointwise": product.get(fault)}
    monkeypatch.setattr(torch.ops, "onednn", SimpleNamespace(**({} if fault == "missing" else operators)))
    monkeypatch.setattr(encoder, "supported", lambda gpu: ["int8", "float32"])
    with pytest.warns(UserWarning, match="runs in float32"):
        np.testing.assert_equal(encode("int8"), encode("float32"))


def test_no_frame_layers_are_needed_and_a_missing_one_is_named():
    assert encode("float32", [])["mean"].shape == (5, 384)
    with pytest.raises(InputError, match="layers 0 to 4"):
        encode("float32", [6])


@pytest.mark.parametrize("looping", [False, True])
def test_a_script_of_many_tokens_is_transcribed_whole_and_repetition_is_cut(looping, monkeypatch):
    """The stand-in decoder takes three tokens a letter, as Whisper does in Kannada."""

    def start(piece):
        return iter([0] * (1 + 3 * round(len(piece) / RATE * 12)) + [1])

    decoder = SimpleNamespace(follow=lambda drafts, tokens: 50 * torch.eye(2)[[next(draft) for draft in drafts]])
    script = "ಲಿ" * 200 if looping else "".join(np.random.default_rng(0).choice(list("ಕಗಚಜಟಡತದನಪಬಮ"), 400))
    settings = dict.fromkeys(["eos_token_id", "decoder_start_token_id", "no_timestamps_token_id"], 1)
    settings |= {"lang_to_id": {"<|kn|>": 0}, "task_to_id": {"transcribe": 0}}
    settings |= {"suppress_tokens": [], "begin_suppress_tokens": []}
    model = SimpleNamespace(start=start, decoder=decoder, settings=settings, text=lambda ids: script[: len(ids) // 3])
    monkeypatch.setattr(transcription, "_transcriber", lambda *_: model)
    hearing = SimpleNamespace(source=str, precision="float32")
    letters = len(transcription.transcribe(SOUND, hearing, "kn").replace(" ", ""))
    assert letters == pytest.approx((20 + 8 * 28) / 3 if looping else 12 * 28, abs=2)


def test_loops_compile_where_nothing_is_writable(tmp_path):
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).write_text("Not even root can make a folder in a file.")
    (tmp_path / "loop.py").write_text("from accentlab.jit import compiled\nprint(compiled()(lambda x: x + 1)(1))")
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("CACHE_DIR", "CACHE_HOME"))}
    environment["HOME"] = str(tmp_path / "home")
    assert subprocess.check_output([sys.executable, tmp_path / "loop.py"], env=environment, text=True) == "2\n"


@pytest.mark.skipif(not int8.works(), reason="this torch has no int8 kernels")
@pytest.mark.parametrize("narrow", [None, True])
def test_the_largest_int8_products_do_not_overflow(narrow):
    signs = torch.tensor([[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 0.0]]).repeat(8, 48)
    layer = int8.Int8Linear(signs, None, narrow=narrow)
    torch.testing.assert_close(layer(signs), signs @ signs.T, rtol=0.02, atol=0.5)


@pytest.mark.skipif(not int8.works(), reason="this torch has no int8 kernels")
def test_the_gelu_of_an_int8_layer_equals_torchs():
    inputs = torch.linspace(-20, 20, 1024)
    layer = int8.Int8Linear(torch.zeros(1024, 16), inputs, gelu=True)
    torch.testing.assert_close(layer(torch.ones(1, 16))[0], torch.nn.functional.gelu(inputs), rtol=0, atol=1e-4)

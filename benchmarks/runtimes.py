"""whisper-small in int8 for other runtimes, converted once from the weights that we run. Each has one thread."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch
import transformers
from peers import FOLDER, make_importable
from threadpoolctl import threadpool_limits

from accentlab.audio.decoding import RATE
from accentlab.shipped import ENCODER

make_importable("runtimes", "ctranslate2==4.9.5", "faster-whisper==1.2.1", "onnx", "openvino", "nncf")
# Or else OpenVINO, NNCF and ONNX Runtime report their use to their makers.
os.environ.update(CI="true", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1")

#: From samples to the last layer's frames.
Encode = Callable[[np.ndarray], np.ndarray]
_FRONT_END = transformers.WhisperFeatureExtractor()


def _mel(samples: np.ndarray) -> np.ndarray:
    return _FRONT_END(samples, sampling_rate=RATE, padding="longest", return_tensors="np").input_features


def ctranslate2_folder() -> Path:
    """The whole model, as faster-whisper reads it too."""
    from ctranslate2.converters import TransformersConverter

    if not (folder := FOLDER / "runtimes/ctranslate2").exists():
        TransformersConverter(ENCODER, copy_files=["tokenizer.json"]).convert(str(folder), quantization="int8")
    return folder


def ctranslate2_encoder() -> Encode:
    """It takes a clip's real length, as ours does."""
    import ctranslate2

    model = ctranslate2.models.Whisper(str(ctranslate2_folder()), compute_type="int8", intra_threads=1)
    return lambda samples: np.array(model.encode(ctranslate2.StorageView.from_array(_mel(samples).copy())))[0]


class _Unpadded(torch.nn.Module):
    """The encoder of transformers, less its demand for 30 s."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.WhisperModel.from_pretrained(ENCODER, attn_implementation="eager").encoder.eval()

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        model, gelu = self.model, torch.nn.functional.gelu
        frames = gelu(model.conv2(gelu(model.conv1(mel)))).transpose(1, 2)
        frames = frames + model.embed_positions.weight[: frames.shape[1]]
        for layer in model.layers:
            frames = layer(frames, None)
        return model.layer_norm(frames)


def float32_encoder() -> Encode:
    """The reference for all the others."""
    model = torch.inference_mode()(_Unpadded().forward)
    return lambda samples: model(torch.from_numpy(_mel(samples)))[0].numpy()


def _onnx_file() -> Path:
    if not (file := FOLDER / "runtimes/float32.onnx").exists():
        example, axes = (torch.zeros(1, 80, 400),), {"mel": {2: "time"}}
        torch.onnx.export(_Unpadded(), example, file, input_names=["mel"], dynamic_axes=axes, dynamo=False)
    return file


def openvino_encoder(examples: list[np.ndarray]) -> Encode:
    """With NNCF's quantisation for transformers, which fixes its scales on the examples."""
    import openvino

    core = openvino.Core()
    if not (file := FOLDER / "runtimes/int8.xml").exists():
        import nncf

        data = nncf.Dataset(examples, _mel)
        model = core.read_model(_onnx_file())
        model = nncf.quantize(model, data, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(examples))
        openvino.save_model(model, file)
    # It would choose bfloat16 by the processor's flags, and then find no kernel.
    held = {"INFERENCE_PRECISION_HINT": "f32"} if os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2" else {}
    model = core.compile_model(file, "CPU", {"INFERENCE_NUM_THREADS": 1} | held)
    return lambda samples: model(_mel(samples))[0][0]


def onnx_encoder() -> Encode:
    """With ONNX Runtime's own dynamic quantisation."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    if not (file := FOLDER / "runtimes/int8.onnx").exists():
        quantize_dynamic(_onnx_file(), file, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    return lambda samples: session.run(None, {"mel": _mel(samples)})[0][0]


def in_turns(sides: dict[str, Callable], items: Sequence) -> tuple[dict[str, float], dict[str, list]]:
    """Each side's processor time on one thread for all the items, and its results.

    After a try on the first item, the sides take turns, so that a machine's slow spells hit them all.
    """
    seconds, results = dict.fromkeys(sides, 0.0), {name: [] for name in sides}
    torch.set_num_threads(1)
    with threadpool_limits(1), torch.inference_mode():
        for work in sides.values():
            work(items[0])
        for item, (name, work) in product(items, sides.items()):
            start = time.process_time()
            results[name].append(work(item))
            seconds[name] += time.process_time() - start
    return seconds, results

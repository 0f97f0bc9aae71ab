"""Checkpoint formats, key prefixes and architectures, compared with transformers' own forward pass."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from accentlab.analysis.analyser import Recording
from accentlab.audio.clip import Clip
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pinning import pin
from accentlab.errors import InputError

SAMPLES = np.random.default_rng(0).normal(0, 0.1, 16_000).astype(np.float32)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


@pytest.fixture(autouse=True)
def user_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def create_model(model_type="wav2vec2", **settings):
    torch.manual_seed(0)
    if model_type == "whisper":
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
        settings = {f"{part}_{key}": size for part in ("encoder", "decoder") for key, size in sizes.items()}
        return transformers.WhisperModel(transformers.WhisperConfig(d_model=16, **settings)).eval()
    if model_type != "wav2vec2-bert":
        settings = {"conv_dim": [8] * 7} | settings
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(model_type, **SIZES | settings)).eval()


def save_checkpoint(directory, model, state=None, file_format="safetensors", shard_count=1):
    state = model.state_dict() if state is None else state
    model.config.save_pretrained(directory)
    name = "model.safetensors" if file_format == "safetensors" else "pytorch_model.bin"
    weight_map = {key: f"{index % shard_count}-{name}" if shard_count > 1 else name for index, key in enumerate(state)}
    for shard_name in set(weight_map.values()):
        shard = {key: value for key, value in state.items() if weight_map[key] == shard_name}
        if file_format == "safetensors":
            safetensors.torch.save_file(shard, directory / shard_name)
        else:
            torch.save(shard, directory / shard_name, _use_new_zipfile_serialization=file_format == "bin")
    if shard_count > 1:
        (directory / f"{name}.index.json").write_text(json.dumps({"weight_map": weight_map}))
    return directory


def encode(directory, samples=SAMPLES):
    encoder = Encoder(**pin(str(directory), frame_layers=[-1], precision="float32", device="cpu"))
    return Recording(Clip("", ""), samples=samples)[encoder]


def assert_equals_forward_pass(directory, model):
    samples = SAMPLES
    if model.config.model_type == "whisper":
        samples, model = np.tile(SAMPLES, 30), model.encoder
        extractor, padded = transformers.WhisperFeatureExtractor(), samples
    elif model.config.model_type == "wav2vec2-bert":
        extractor, padded = transformers.SeamlessM4TFeatureExtractor(), np.pad(samples, (120, 440), "reflect")
    else:
        extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=False)
        padded = np.pad((samples - samples.mean()) / samples.std(), (40, 360))
    inputs = extractor(padded, sampling_rate=16_000, return_tensors="pt")[extractor.model_input_names[0]]
    with torch.inference_mode():
        expected = torch.cat(model(inputs, output_hidden_states=True).hidden_states)[:, : len(samples) // 320]
    result = encode(directory, samples)
    np.testing.assert_allclose(result["mean"], expected.mean(1), atol=1e-4)
    np.testing.assert_allclose(result["deviation"], expected.std(1, correction=0), atol=1e-3)
    np.testing.assert_allclose(result["frames"][:, 0], expected[-1], atol=5e-3)


@pytest.mark.parametrize(
    "model_type", ["data2vec-audio", "hubert", "unispeech", "unispeech-sat", "wav2vec2-bert", "wav2vec2-conformer"]
)
def test_each_architecture_equals_transformers(model_type, tmp_path):
    model = create_model(model_type)
    model.save_pretrained(tmp_path)
    assert_equals_forward_pass(tmp_path, model)


@pytest.mark.parametrize("model_type", ["wavlm", "whisper"])
@pytest.mark.parametrize(
    ("file_format", "shard_count"), [("bin", 1), ("legacy bin", 1), ("bin", 3), ("safetensors", 3)]
)
def test_each_format_equals_transformers(model_type, file_format, shard_count, tmp_path):
    model = create_model(model_type)
    assert_equals_forward_pass(save_checkpoint(tmp_path, model, None, file_format, shard_count), model)


@pytest.mark.parametrize("model_type", ["wav2vec2", "whisper"])
@pytest.mark.parametrize("prefix", ["wav2vec2.", "module.", "model.encoder.", "_orig_mod.backbone."])
def test_prefixed_keys_load_the_real_weights(model_type, prefix, tmp_path):
    model = create_model(model_type)
    state = {prefix + key: value for key, value in model.state_dict().items()} | {"head.weight": torch.ones(2)}
    assert_equals_forward_pass(save_checkpoint(tmp_path, model, state), model)


def test_old_weight_norm_keys_and_no_mask_embedding_are_accepted(tmp_path):
    model = create_model("wavlm")
    state = {key: value for key, value in model.state_dict().items() if key != "masked_spec_embed"}
    for index, name in enumerate(["weight_g", "weight_v"]):
        module = "encoder.pos_conv_embed.conv"
        state[f"{module}.{name}"] = state.pop(f"{module}.parametrizations.weight.original{index}")
    assert_equals_forward_pass(save_checkpoint(tmp_path, model, state, "bin"), model)


def test_a_config_may_keep_only_the_lower_layers(tmp_path):
    model = create_model()
    shallow = save_checkpoint(tmp_path / "shallow", create_model(num_hidden_layers=1), model.state_dict())
    np.testing.assert_equal(encode(shallow)["mean"], encode(save_checkpoint(tmp_path / "full", model))["mean"][:2])


@pytest.mark.parametrize(
    ("model_type", "key", "value", "message"),
    [
        ("wav2vec2", "encoder.layers.1.attention.q_proj.weight", None, "are missing"),
        ("wav2vec2", "feature_projection.projection.weight", None, "no key ends in"),
        ("wav2vec2", "encoder.layer_norm.weight", torch.ones(3), "wrong shape"),
        ("wav2vec2", "feature_extractor.conv_layers.0.conv.bias", torch.ones(8), "not part of the model"),
        ("whisper", "encoder.layers.1.fc1.bias", None, "fc1.bias' is missing"),
    ],
)
def test_a_checkpoint_that_does_not_fit_its_config_is_refused(model_type, key, value, message, tmp_path):
    model = create_model(model_type)
    state = {name: tensor for name, tensor in (model.state_dict() | {key: value}).items() if tensor is not None}
    with pytest.raises(InputError, match=message):
        encode(save_checkpoint(tmp_path, model, state))


def test_a_checkpoint_with_two_models_is_refused(tmp_path):
    model = create_model()
    state = {f"{role}.{key}": value for role in ("student", "teacher") for key, value in model.state_dict().items()}
    with pytest.raises(InputError, match="several models"):
        encode(save_checkpoint(tmp_path, model, state, "bin"))


@pytest.mark.parametrize("model_type", ["wavlm", "whisper"])
def test_a_checkpoint_runs_no_code(model_type, tmp_path):
    class CreatesFile:
        def __reduce__(self):
            return Path.touch, (tmp_path / "marker",)

    model = create_model(model_type)
    with pytest.raises(InputError, match="could run code"):
        encode(save_checkpoint(tmp_path, model, model.state_dict() | {"extra": CreatesFile()}, "bin"))
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize("file_format", ["safetensors", "bin"])
def test_a_truncated_checkpoint_is_refused(file_format, tmp_path):
    (file,) = save_checkpoint(tmp_path, create_model(), None, file_format).glob("*model*")
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(InputError, match="is damaged"):
        encode(tmp_path)


def test_editing_the_config_changes_the_cache_key_but_not_the_weights_digest(tmp_path):
    before = Encoder(**pin(str(save_checkpoint(tmp_path, create_model()))))
    create_model(do_stable_layer_norm=True).config.save_pretrained(tmp_path)
    after = Encoder(**pin(str(tmp_path)))
    assert before.key != after.key and before.weights == after.weights


def test_a_pinned_format_is_still_used_after_another_is_added(tmp_path):
    directory = save_checkpoint(tmp_path / "encoder", create_model(), None, "bin")
    settings = pin(str(directory), device="cpu")
    shutil.copytree(save_checkpoint(tmp_path / "other", create_model("wavlm")), directory, dirs_exist_ok=True)
    assert Encoder(**settings).source().weights_file == "pytorch_model.bin"


@pytest.mark.parametrize(
    ("model_type", "settings", "message"),
    [
        ("wav2vec2", {"conv_stride": [5, 2, 2, 2, 2, 2, 1]}, "frame shift of 10 ms"),
        ("hubert", {"conv_stride": [5, 2, 2, 2, 2, 2, 4]}, "frame shift of 40 ms"),
        ("sew", {"conv_dim": [8] * 13}, "'sew', which is not supported"),
        ("wav2vec2-bert", {"feature_projection_input_dim": 80}, "feature_projection_input_dim"),
    ],
)
def test_another_frame_shift_is_refused_when_pinning(model_type, settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        pin(str(save_checkpoint(tmp_path, create_model(model_type, **settings))))


@pytest.mark.parametrize(
    ("model_type", "settings"), [("wav2vec2-bert", {}), ("wav2vec2", {"conv_kernel": [10, 3, 3, 3, 3, 5, 5]})]
)
def test_every_clip_length_gets_a_frame_every_20_ms(model_type, settings, tmp_path):
    save_checkpoint(tmp_path, create_model(model_type, **settings))
    for sample_count in (1600, 1759, 1760, 1919):
        result = encode(tmp_path, SAMPLES[:sample_count])
        assert len(result["frames"]) == (sample_count // 160 + 1) // 2
        np.testing.assert_allclose(result["mean"][-1], result["frames"][:, 0].mean(0, dtype=float), atol=2e-3)


@pytest.mark.parametrize("frame_count", [25, 100])
def test_a_network_with_the_wrong_frame_count_is_refused(frame_count, monkeypatch):
    monkeypatch.setattr(Encoder, "network", lambda self: lambda samples: [torch.zeros(frame_count, 4)])
    with pytest.raises(InputError, match=f"gave {frame_count} frames, expected 50"):
        Recording(Clip("", ""), samples=SAMPLES)[Encoder("mock", precision="float32", frame_layers=[])]

import numpy as np
import pytest
import torch
import transformers

from accentlab.analysis.analyser import Recording
from accentlab.analysis.engine import Clips
from accentlab.audio.decoding import RATE, load
from accentlab.audio.espeak import synthesise
from accentlab.encoders.decoder import WhisperDecoder
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.precision import processor_flags, supported
from accentlab.encoders.transcription import listen, transcribe
from accentlab.errors import InputError
from accentlab.phones import defaults
from accentlab.phones.pooling import PhoneMeans
from accentlab.phones.recogniser import PhonePosteriors
from accentlab.storage import archive

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def thirty_seconds(demo_clips):
    return np.concatenate([load(clip.path) for clip in demo_clips[:20]])[: 30 * RATE]


def test_a_saved_analyser_finds_its_results_without_a_second_encoder_pass(tmp_path):
    posteriors = defaults.tokeniser("en").posteriors
    means = PhoneMeans(posteriors, posteriors.encoder, 9)
    archive.save(means, tmp_path / "saved")
    assert archive.load(tmp_path / "saved").key == means.key


@pytest.mark.parametrize("by_heads", [False, True])
def test_the_encoder_equals_that_of_transformers(thirty_seconds, by_heads, monkeypatch):
    network = Encoder(TINY, precision="float32", frame_layers=[]).network()
    monkeypatch.setattr(network, "by_heads", by_heads)
    mel = transformers.WhisperFeatureExtractor()(thirty_seconds, sampling_rate=RATE, return_tensors="pt").input_features
    with torch.inference_mode():
        theirs = transformers.WhisperModel.from_pretrained(TINY).encoder(mel, output_hidden_states=True).hidden_states
        for ours, expected in zip(network(thirty_seconds), theirs, strict=True):
            assert (ours.cpu() - expected[0]).norm() < 1e-3 * expected.norm()


@pytest.mark.skipif("amx_bf16" not in processor_flags(), reason="other kernels may round by their share of a product")
def test_the_number_of_threads_changes_no_frame(thirty_seconds):
    network, threads, found = defaults.encoder().network(), torch.get_num_threads(), []
    with torch.inference_mode():
        for count in (1, 2):
            torch.set_num_threads(count)
            found.append(list(network(thirty_seconds[: 4 * RATE]))[-1])
    torch.set_num_threads(threads)
    assert found[0].equal(found[1])


@pytest.mark.parametrize("seconds", [3, 29.9])
def test_thinned_silence_gives_nearly_what_padding_to_thirty_seconds_does(thirty_seconds, seconds):
    network, samples = defaults.encoder().network(), thirty_seconds[: int(seconds * RATE)]
    with torch.inference_mode():
        whole = list(network(np.pad(samples, (0, 30 * RATE - len(samples)))))[-1][:150]
        frames, bias = network.padded(samples)
        thinned, bare = ((found[:150] - whole).norm() for found in (frames, list(network(samples[: 3 * RATE]))[-1]))
    assert thinned < 0.5 * bare
    assert bias.exp().sum().item() == pytest.approx(1500, abs=4)
    assert len(frames) < 50 * seconds + 210


@pytest.mark.parametrize("precision", supported(gpu=False))
def test_lower_precisions_stay_close_on_a_clip_of_several_windows(precision, thirty_seconds, demo_clips):
    recording = Recording(demo_clips[0], samples=np.tile(thirty_seconds, 2)[: 35 * RATE + 170])
    exact, rounded = (recording[Encoder(TINY, precision=p, frame_layers=[4])] for p in ("float32", precision))
    assert exact["frames"].shape == (1751, 1, 384)
    np.testing.assert_allclose(exact["mean"][4], exact["frames"][:, 0].mean(axis=0, dtype=float), atol=2e-3)
    assert np.abs((rounded["mean"] - exact["mean"]) / exact["deviation"]).mean() < 0.05


def test_another_kind_of_encoder_gives_frames_on_the_same_grid(tmp_path, demo_clips):
    config = transformers.Wav2Vec2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, conv_dim=[8] * 7)
    transformers.Wav2Vec2Model(config).save_pretrained(tmp_path)
    for length in (1600, 1759, 1760, 1919):
        recording = Recording(demo_clips[0], samples=load(demo_clips[0].path)[8000 : 8000 + length])
        frames = recording[Encoder(str(tmp_path), precision="float32", frame_layers=[-1])]["frames"]
        assert frames.shape == ((length // 160 + 1) // 2, 1, 32)


def test_a_head_refuses_an_encoder_that_it_does_not_fit(demo_clips):
    posteriors = PhonePosteriors(defaults.tokeniser("en").posteriors.head, defaults.encoder(TINY, [2]))
    with pytest.raises(InputError, match="whisper-small"):
        Clips(demo_clips[:1]).analyse([posteriors])


def test_the_decoder_equals_that_of_transformers():
    source, tokens = defaults.encoder(TINY, []).source(), [50258, 50259, 50359, 50363, 2205, 2446]
    frames = torch.randn(20, 384, generator=torch.manual_seed(0))[[*range(20), 19, 19]]
    model = transformers.WhisperForConditionalGeneration.from_pretrained(TINY)
    with torch.inference_mode():
        theirs = model(encoder_outputs=(frames[None],), decoder_input_ids=torch.tensor([tokens])).logits[0]
        decoder = WhisperDecoder(source.file("model.safetensors"), source.config(), "float32", torch.device("cpu"))
        draft = decoder.start(frames[:20], torch.tensor([[1.0] * 19 + [3.0]]).log())
        other = decoder.start(frames[5:12], torch.zeros(1, 7))
        steps = [[tokens[:2], tokens[first:end]] for first, end in [(0, 1), (1, 4), (4, 5), (5, 6)]]
        ours = torch.stack([decoder.follow([other, draft], step)[1] for step in steps])
    torch.testing.assert_close(ours, theirs[[0, 3, 4, 5]], atol=2e-3, rtol=1e-3)


def test_whisper_transcribes():
    said = transcribe(synthesise("Good morning, how are you today?"), defaults.encoder(TINY, []), "en")
    assert said.lower().count("morning") == 1


def test_recordings_that_are_transcribed_together_get_their_own_texts():
    encoder, texts = defaults.encoder(TINY, []), ["Thank you.", "Good morning, how are you today?", "Open the door."]
    recordings = [synthesise(text) for text in texts]
    together = [text for text, _ in listen(recordings, encoder, "en", least=0)]
    assert together == [transcribe(samples, encoder, "en") for samples in recordings]
    assert len(set(together)) == 3

"""Whisper's transcript of a recording that came without text."""

import json
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import HOP, RATE, frame_power
from accentlab.encoders.encoder import STRIDE, WINDOW, Encoder, load_network, runnable, select_device
from accentlab.encoders.hub import Source
from accentlab.errors import InputError
from accentlab.runtime import once

if TYPE_CHECKING:
    import torch

    from accentlab.encoders.decoder import Draft
    from accentlab.encoders.whisper import WhisperEncoder

SETTINGS, VOCABULARY = "generation_config.json", "tokenizer.json"
#: What transcription needs besides the encoder's files.
FILES = (SETTINGS, VOCABULARY)
SAMPLES = WINDOW * STRIDE
#: Few speakers of English pass this, but Hindi or Kannada does. Beyond it, decoding goes on only while the text is new.
TOKENS_A_SECOND = 8
#: The decoder has 448 positions, and its prompt takes four.
TOKENS = 444

Result = TypeVar("Result")
#: Decoding that pauses at each step, so that recordings can share it: it yields a draft with the tokens to add, and is
#: sent the logits of the next token.
Steps = Generator[tuple["Draft", list[int]], "torch.Tensor", Result]


class _Transcriber:
    """A Whisper model with its vocabulary and the settings that its makers give for decoding."""

    def __init__(self, source: Source, precision: str, device: "torch.device") -> None:
        from tokenizers import Tokenizer

        from accentlab.encoders.decoder import WhisperDecoder

        self.settings = json.loads(source.file(SETTINGS).read_bytes())
        self.tokeniser = Tokenizer.from_file(str(source.file(VOCABULARY)))
        self.network, weights = load_network(source, precision, device), source.file(source.weights_file)
        try:
            self.decoder = WhisperDecoder(weights, source.config(), runnable(precision, device), device)
        except KeyError as error:
            raise InputError(f"{weights} doesn't hold a Whisper decoder: {error} is missing.") from error

    def start(self, piece: np.ndarray) -> "Draft":
        """An empty transcript of the piece."""
        return self.decoder.start(*cast("WhisperEncoder", self.network).padded(piece))

    def text(self, tokens: list[int]) -> str:
        """What the tokens spell."""
        return self.tokeniser.decode(tokens).strip()


_transcriber = once(1)(_Transcriber)


def _first_piece(samples: np.ndarray, window: int) -> np.ndarray:
    """All the samples if they fit in `window`, or else those up to the quietest moment of its last third."""
    if len(samples) <= window:
        return samples
    start = window * 2 // 3
    power = np.convolve(frame_power(samples[start:window]), np.ones(20), "valid")
    return samples[: start + (int(power.argmin()) + 10) * HOP]


def _repeats(text: str) -> bool:
    """Whether the last dozen characters have come four times, as they do when the decoder is caught in a loop."""
    return text.count(text.rstrip("\N{REPLACEMENT CHARACTER}")[-12:]) >= 4  # A token may end within a character.


def _decode(model: _Transcriber, piece: np.ndarray, code: str, least: float) -> Steps[tuple[list[int], float]]:
    """The likeliest token at each step, and the language's probability. Under `least`, there are no tokens."""
    settings, draft = model.settings, model.start(piece)
    languages, end = settings["lang_to_id"], settings["eos_token_id"]
    logits = yield draft, [settings["decoder_start_token_id"]]
    probability = float((logits[languages[code]] - logits[list(languages.values())].logsumexp(0)).exp())
    if probability < least:
        return [], probability
    logits = yield draft, [languages[code], settings["task_to_id"]["transcribe"], settings["no_timestamps_token_id"]]
    logits[settings["begin_suppress_tokens"]] = -np.inf
    tokens: list[int] = []
    usual = 20 + TOKENS_A_SECOND * len(piece) // RATE
    while len(tokens) < TOKENS and not (len(tokens) >= usual and _repeats(model.text(tokens))):
        logits[settings["suppress_tokens"]] = -np.inf
        if (token := int(logits[: end + 1].argmax())) == end:  # Only special tokens come after the end's.
            break
        tokens.append(token)
        logits = yield draft, [token]
    return tokens, probability


def _decode_pieces(model: _Transcriber, samples: np.ndarray, code: str, least: float) -> Steps[tuple[str, float]]:
    """Up to 30 s at a time; less in a script that takes many tokens."""
    texts, window, mean, length = [], SAMPLES, 0.0, len(samples)
    while len(samples):
        tokens, probability = yield from _decode(model, piece := _first_piece(samples, window), code, least)
        if len(tokens) == TOKENS and len(piece) > SAMPLES // 4:
            window = max(len(piece) // 2, SAMPLES // 4)
        else:
            texts.append(model.text(tokens))
            mean += probability * len(piece) / length
            samples = samples[len(piece) :]
    return " ".join(filter(None, texts)), mean


def listen(
    recordings: Sequence[np.ndarray], encoder: Encoder, language: str, *, least: float
) -> list[tuple[str, float]]:
    """Each recording's text, by greedy decoding. They are decoded together, and each takes 30 to 150 MB meanwhile.

    Whisper translates speech in any other language. So a piece is left out if the probability of `language` is under
    `least`. That probability's mean over the recording comes with the text.
    """
    import torch

    model = _transcriber(encoder.source(), encoder.precision, select_device(encoder.precision))
    if (code := f"<|{language.replace('-', '_').partition('_')[0]}|>") not in model.settings.get("lang_to_id", ()):
        raise InputError(f"{encoder.name} can't transcribe {language!r}. Give a manifest with a `text` column.")
    runs, found = [_decode_pieces(model, samples, code, least) for samples in recordings], {}
    replies: dict[Steps, Any] = dict.fromkeys(runs)
    with torch.inference_mode():
        while replies:
            asked = {}
            for run, logits in replies.items():
                try:
                    asked[run] = run.send(logits)
                except StopIteration as end:
                    found[run] = end.value
            steps = zip(*asked.values(), strict=True)
            replies = dict(zip(asked, model.decoder.follow(*steps), strict=True)) if asked else {}
    return [found[run] for run in runs]


def transcribe(samples: np.ndarray, encoder: Encoder, language: str) -> str:
    """The text of speech that is known to be in `language`."""
    return listen([samples], encoder, language, least=0)[0][0]


class Transcript(Analyser):
    """Gives `text` as UTF-8 bytes."""

    uses_device = True

    def __init__(self, encoder: Encoder, language: str) -> None:
        self.encoder = encoder
        self.language = language

    def inputs(self) -> list[Analyser]:
        return []

    def resolve_precision(self) -> bool:
        """Resolve the precision of `encoder`, which is not among the inputs."""
        return self.encoder.resolve_precision()

    def check_precision(self) -> None:
        """Check the precision of `encoder`."""
        self.encoder.check_precision()

    def analyse(self, recording: Recording) -> Arrays:
        return {"text": np.frombuffer(transcribe(recording.samples, self.encoder, self.language).encode(), np.uint8)}

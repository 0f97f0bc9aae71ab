"""Training a tokeniser from native speech and its text, with no outside aligner.

Single Gaussians on MFCCs find the first alignments from a flat start. The network learns those, on clean and
augmented copies of every clip, and then realigns its own training data between rounds.
"""

import dataclasses
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from accentlab.analysis.analyser import Arrays
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import HOP
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.transcription import Transcript
from accentlab.errors import InputError
from accentlab.phones import viterbi
from accentlab.phones.alignment import graph_of
from accentlab.phones.copies import AugmentedCopy, excerpt
from accentlab.phones.flat_start import flat_start
from accentlab.phones.head import Head
from accentlab.phones.learning import IGNORED, learn, packed, unpacked
from accentlab.phones.recogniser import scaled_likelihoods
from accentlab.text import lexicon

#: Hidden widths and each layer's context: for a head on an encoder, and for the 2016 paper's model on MFCCs.
ON_ENCODER = [256] * 4, [0, 1, 1, 1, 0]
ON_MFCCS = [1000] * 5, [7, 0, 0, 0, 0, 0]
#: A phone needs this many occurrences to get a model of its own.
MIN_PHONE_COUNT = 6
#: Each round's share of the epochs, and its highest learning rate.
ROUNDS = (0.08, 2e-3), (0.12, 1.5e-3), (0.8, 1.5e-3)


def _stretched(labels: np.ndarray, speech: np.ndarray, count: int) -> np.ndarray:
    """The clean clip's labels on the time axis of a copy, whose samples `speech` hold the clip."""
    first, last = speech // HOP
    source = (np.arange(count) - first) * len(labels) // max(last - first, 1)
    return np.where((source >= 0) & (source < len(labels)), labels[source.clip(0, len(labels) - 1)], 1)


def _untrained(language: str, inventory: list[str], encoder: Encoder | None, sample: np.ndarray) -> Head:
    hidden, contexts = ON_ENCODER if encoder else ON_MFCCS
    states = len(inventory) * viterbi.STATES
    widths = [sample.shape[1], *hidden, states * (2 if encoder else 1)]
    shapes = [(widths[i + 1], widths[i] * (2 * context + 1)) for i, context in enumerate(contexts)]
    return Head(
        language,
        inventory,
        encoder=encoder.name if encoder else None,
        encoder_weights=encoder.weights if encoder else "",
        layers=list(encoder.frame_layers) if encoder else [],
        mean=sample.mean(0),
        scale=sample.std(0) + 1e-4,
        contexts=contexts,
        weights=[(torch.randn(shape) / shape[1] ** 0.5).numpy() for shape in shapes],
        biases=[np.zeros(shape[0], np.float32) for shape in shapes],
        log_priors=np.zeros(states, np.float32),
        residual=bool(encoder),
    )


def _continued(head: Head, start: Head | None) -> Head:
    """The head with the hidden layers of `start`, if that reads the same frames."""
    if not start or (start.encoder_weights, start.layers) != (head.encoder_weights, head.layers):
        return head
    weights, biases = [*start.weights[:-1], head.weights[-1]], [*start.biases[:-1], head.biases[-1]]
    return dataclasses.replace(head, mean=start.mean, scale=start.scale, weights=weights, biases=biases)


def with_text(clips: Clips, transcriber: Encoder, language: str) -> Clips:
    """The clips that have words, after Whisper has transcribed those without a text."""
    blank = clips.take([index for index, clip in enumerate(clips) if not clip.text])
    heard = (result["text"].tobytes().decode() for result in blank.stream(Transcript(transcriber, language)))
    filled = [clip if clip.text else dataclasses.replace(clip, text=next(heard)) for clip in clips]
    spoken = [clip for clip in filled if lexicon.split_words(clip.text or "")]
    return Clips(spoken, clips.store, progress=clips.progress)


def _graph(clip: Clip, head: Head) -> viterbi.Graph:
    return graph_of([found for _, found in lexicon.transcript(clip, head.language)], head.inventory)


def _realigned(head: Head, frames: np.ndarray, graph: viterbi.Graph) -> Arrays:
    """A new alignment. Its `outputs` are all ignored where the text fits badly, as after a wrong transcript."""
    scores = scaled_likelihoods(head.log_posteriors(unpacked(frames, head)), head)
    path = viterbi.best_path(scores, graph)
    outputs = path["outputs"]
    fits = len(outputs) and np.mean(scores.max(axis=1) - scores[np.arange(len(scores)), outputs]) < 1.0
    return path if fits else path | {"outputs": np.full(len(scores), IGNORED)}


def _versions(clips: Clips, head: Head, encoder: Encoder | None, seeds: Sequence[int]) -> list[tuple[int, Arrays]]:
    """Each clip's index and packed frames, under each seed in turn."""
    return [
        (index, copy | {"frames": packed(copy["frames"], head)})
        for seed in seeds
        for index, copy in enumerate(clips.stream(AugmentedCopy(encoder, seed)))
    ]


def train_head(
    clips: Clips,
    language: str,
    encoder: Encoder | None,
    *,
    copies: int = 3,
    epochs: float = 6,
    start: Head | None = None,
) -> Head:
    """A head for `language`, from transcribed `clips` and `copies` augmented versions of each.

    Training goes on from the hidden layers of `start`, a head for another language, if it fits the encoder.
    """
    torch.manual_seed(0)
    # The silence around the speech stays, for the head must learn what rooms sound like.
    clips = Clips([dataclasses.replace(clip, speech=None) for clip in clips], clips.store, progress=clips.progress)
    counts = Counter(phone for clip in clips for _, found in lexicon.transcript(clip, language) for phone in found[0])
    common = sorted(phone for phone, count in counts.items() if count >= MIN_PHONE_COUNT)
    if len(common) < 5:
        raise InputError("There is too little speech to train on. Ten minutes is about the least that works.")
    some = clips.take(range(0, len(clips), 1 + len(clips) // 200)).stream(AugmentedCopy(encoder, 0))
    sample = np.concatenate([copy["frames"][:300] for copy in some], dtype=np.float32)
    head = _untrained(language, ["sil", *(lexicon.ARPABET if language == "en" else common)], encoder, sample)
    head = _continued(head, start)
    graphs = [_graph(clip, head) for clip in clips]
    cepstra = (copy["frames"] for copy in clips.stream(AugmentedCopy(None, 0)))
    first = flat_start(list(cepstra), graphs, len(head.log_priors))

    versions = [(i, copy) for i, copy in _versions(clips, head, encoder, range(copies + 1)) if len(first[i])]
    frames, graphs = [copy["frames"] for _, copy in versions], [graphs[index] for index, _ in versions]
    labels = [_stretched(first[i], copy["speech"], (2 if encoder else 1) * len(copy["frames"])) for i, copy in versions]
    for number, (share, rate) in enumerate(ROUNDS):
        if number:
            paths = [_realigned(head, part, graph) for part, graph in zip(frames, graphs, strict=True)]
            labels = [path["outputs"] for path in paths]
        if number == 1 and encoder and copies:
            # An encoder's frames depend on the whole clip, so a word alone looks unlike the same word in a sentence.
            random, clean = np.random.default_rng(0), len(versions) // (copies + 1)
            cuts = [excerpt(clips.clips[versions[i][0]], paths[i], head.inventory, random) for i in range(clean)]
            words = Clips([cut[0] for cut in cuts if cut], clips.store, progress=clips.progress)
            for index, copy in _versions(words, head, encoder, range(2)):
                frames.append(copy["frames"])
                graphs.append(_graph(words.clips[index], head))
                labels.append(_realigned(head, frames[-1], graphs[-1])["outputs"])
        head = learn(head, frames, labels, epochs=share * epochs, rate=rate)
    return head

"""Forced alignment of a clip to its transcript, and each aligned phone's goodness of pronunciation."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.phones import viterbi
from accentlab.phones.recogniser import PhoneTokens
from accentlab.phones.text_graphs import graph_of, strict_graph
from accentlab.text import lexicon

__all__ = ["Alignment", "graph_of", "segment_means", "with_gop"]


class Alignment(Analyser):
    """Every word of the text in order, as segments that follow each other; none if the text can't fit the clip.

    A segment has its `phones`, `starts` and `ends`. `words` is the written word that it belongs to, and `parts` the
    spoken word, of which "1984" has three; both are -1 for a pause. `stress` is a vowel's expected stress (1 main,
    2 lesser, 0 none, otherwise -1), and `stressable` whether any pronunciation of the word has its main stress there.

    `gop` is Witt and Young's measure: the log likelihood of the free phone loop less that of the aligned phone,
    over the phone's frames, divided by their number. It is 0 for a perfect match, and grows from there.
    """

    stage = "align"
    reads_text = True

    def __init__(self, tokens: PhoneTokens) -> None:
        self.tokens = tokens

    def inputs(self) -> list[Analyser]:
        return [self.tokens, self.tokens.posteriors]

    def likelihoods(self, recording: Recording) -> np.ndarray:
        """The scaled log likelihoods (frames, states) that the segments were fitted to."""
        return self.tokens.likelihoods(recording)

    def analyse(self, recording: Recording) -> Arrays:
        scores = self.tokens.likelihoods(recording)
        graph = strict_graph(lexicon.script(recording.clip, self.tokens.name).choices, self.tokens.inventory)
        return with_gop(viterbi.best_path(scores, graph), scores, recording[self.tokens]["outputs"])


def with_gop(path: Arrays, scores: np.ndarray, free: np.ndarray) -> Arrays:
    """A path through a text's graph as `Alignment` gives it. `free` holds each frame's output in the phone loop."""
    frames, spoken = np.arange(len(path["outputs"])), path["parts"] >= 0
    gaps = scores[frames, free[frames]] - scores[frames, path["outputs"]]
    return {
        **{name: path[name] for name in ("outputs", "phones", "words", "starts", "ends", "stress")},
        "parts": np.where(spoken, np.searchsorted(np.unique(path["parts"][spoken]), path["parts"]), -1),
        "stressable": path["stressable"].astype(bool),
        "gop": np.abs(segment_means(gaps, path)),
    }


def segment_means(frames: np.ndarray, segments: Arrays) -> np.ndarray:
    """The mean of `frames` over each segment, in float32. Segments must follow each other up to the last frame."""
    if not len(segments["starts"]):
        return np.zeros((0, *frames.shape[1:]), np.float32)
    lengths = (segments["ends"] - segments["starts"]).astype(np.float32)
    return (np.add.reduceat(frames, segments["starts"], dtype=np.float32).T / lengths).T

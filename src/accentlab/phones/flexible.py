"""Alignment to a text that may not have been read as it stands."""

from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.phones import viterbi
from accentlab.phones.alignment import Alignment, with_gop
from accentlab.phones.departures import departure_graph, with_asides
from accentlab.phones.graphs import SILENCE, STATES
from accentlab.phones.insertions import KINDS, OTHER, sort_out, visits
from accentlab.text import lexicon

__all__ = ["KINDS", "FlexibleAlignment", "align"]

#: Doubt is the mean misfit of this share of the words, those that fit best. Under `CLEAR`, a speaker counts as clear.
TYPICAL, CLEAR = 0.6, 0.04
#: A reader has left the text if at least this many clear words are followed by as many with this mean misfit.
RUN, STRAYED = 3, 0.35
#: The misfit of a text that wasn't said, and the frames that an omitted word is taken to need.
UNRELATED, WORD_FRAMES = 0.6, 35
#: Each gap in the text counts as this many frames of unrelated speech, since skipping lets a search pick what fits.
GAP_FRAMES = 8
#: A text of up to this many phones is also compared with the phone loop's, phone by phone.
FEW_PHONES = 8


def _masked(scores: np.ndarray, insertions: np.ndarray) -> np.ndarray:
    """Overwrite `scores` so that the frames of each insertion are plainly a pause."""
    for start, end, _ in insertions:
        scores[start:end, :STATES], scores[start:end, STATES:] = 0, -30
    return scores


class _Misfit:
    """How far a path falls short of the phone loop: 0 not at all, and 1 as far as states taken at random do."""

    def __init__(self, scores: np.ndarray, free: np.ndarray, path: Arrays) -> None:
        frames = np.arange(len(scores))
        self.path, self.free, self.speech = path, free, (free >= STATES) | (path["outputs"] >= STATES)
        self.gaps = scores[frames, free] - scores[frames, path["outputs"]]
        self.scale = scores[frames, free] - scores.mean(axis=1)

    def over(self, frames: slice | np.ndarray) -> float:
        return float(np.clip(self.gaps[frames].sum() / max(self.scale[frames].sum(), 1e-6), 0, 1))

    def clear_choices(self) -> set[int]:
        """The choices that were plainly said."""
        return {visit.choice for visit in visits(self.path) if self.over(slice(visit.start, visit.end)) < CLEAR}

    def doubt(self) -> float:
        """The misfit of the words that fit best, or of a clear start where all that follows is about something else."""
        words = np.array([self.over(slice(visit.start, visit.end)) for visit in visits(self.path)])
        if not len(words):
            return UNRELATED
        sums, counts = words.cumsum()[:-1], np.arange(1, len(words))
        before, after = sums / counts, (words.sum() - sums) / counts[::-1]
        strays = (counts >= RUN) & (counts[::-1] >= RUN) & (before < CLEAR) & (after > STRAYED)
        return float(before[strays].min(initial=np.sort(words)[: int(np.ceil(TYPICAL * len(words)))].mean()))

    def whole(self, omitted: np.ndarray, insertions: np.ndarray) -> float:
        """Over all speech but the worst phone, as one wrong phone can be half of a short word.

        Other speech counts against the text only as far as it could stand for omitted words.
        """
        speech, spoken = self.speech.copy(), np.flatnonzero(self.path["words"] >= 0)
        if len(spoken) > 1:
            worst = spoken[np.add.reduceat(self.gaps, self.path["starts"])[spoken].argmax()]
            speech[self.path["starts"][worst] : self.path["ends"][worst]] = False
        other = sum(end - start for start, end, kind in insertions if kind == OTHER)
        gaps = np.count_nonzero(np.diff(omitted.astype(int), prepend=0) > 0)
        unrelated = min(other, WORD_FRAMES * omitted.sum()) + GAP_FRAMES * gaps
        misfit = np.average([self.over(speech), UNRELATED], weights=[speech.sum(), unrelated + 1e-6])
        if omitted.any() or len(spoken) > FEW_PHONES:
            return misfit
        # The search squeezes a wrong phone, and its frames then spoil its neighbours, which are the rest of the word.
        heard = [phone for phone, _ in groupby((self.free // STATES).tolist()) if phone != SILENCE]
        return min(misfit, 1 - SequenceMatcher(None, self.path["phones"][spoken].tolist(), heard).ratio())


def align(scores: np.ndarray, free: np.ndarray, script: lexicon.Script, inventory: list[str]) -> Arrays:
    """What `FlexibleAlignment` gives, from scaled log likelihoods and each frame's `free` output in the phone loop.

    A first search, which can only skip, tells how plainly the recogniser hears this speaker. The second allows every
    departure. If it takes any, a third aligns the words with the inserted speech hidden.
    """
    choices, insertions = script.choices, np.zeros((0, 3), np.int32)
    path = viterbi.best_path(scores, departure_graph(choices, inventory, 0, asides=False))
    doubt = (first := _Misfit(scores, free, path)).doubt()
    graph = departure_graph(choices, inventory, doubt, asides=True)
    found = visits(path := viterbi.best_path(with_asides(scores, free, inventory, doubt), graph))
    if [visit.choice for visit in found] != list(range(len(choices))):
        insertions, tried = sort_out(found, choices, free >= STATES, len(inventory), is_clear=doubt < CLEAR)
        if len(first.clear_choices() - tried) > RUN:
            # Where a text repeats itself, one misheard word can lead the search into the wrong copy.
            insertions, tried = insertions[:0], first.clear_choices()
        scores, free = _masked(scores.copy(), insertions), free.copy()
        for start, end, _ in insertions:
            free[start:end] = SILENCE
        path = viterbi.best_path(scores, departure_graph(choices, inventory, doubt, asides=False, tried=tried))
    omitted = ~np.isin(np.arange(len(script.words)), path["words"])
    misfit = np.array([_Misfit(scores, free, path).whole(omitted, insertions)], np.float32)
    return with_gop(path, scores, free) | {"insertions": insertions, "omitted": omitted, "misfit": misfit}


class FlexibleAlignment(Alignment):
    """Like `Alignment`, but the reader may skip words, stop early, repeat, restart, hesitate and say other things.

    A word that is `omitted` has no segments. `insertions` has the start, end and index in `KINDS` of each stretch of
    speech that isn't in the text, which the segments show as a pause. A poor attempt at a word is neither: it is
    aligned. English pronunciations may be British too. `misfit` holds one figure, which is near 0 for a native's
    reading and near 0.5 for another sentence.
    """

    def likelihoods(self, recording: Recording) -> np.ndarray:
        return _masked(self.tokens.likelihoods(recording), recording[self]["insertions"])

    def analyse(self, recording: Recording) -> Arrays:
        script = lexicon.script(recording.clip, self.tokens.name, british=True, max_words=None)
        scores, free = self.tokens.likelihoods(recording), recording[self.tokens]["outputs"]
        return align(scores, free, script, self.tokens.inventory)

"""What the recogniser and the signal say about each canonical phone of a clip."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import frame_power
from accentlab.phones.alignment import Alignment, segment_means
from accentlab.phones.rivals import rival_scores
from accentlab.phones.viterbi import STATES

#: How well a phone fits its stretch of the clip.
FIT = ("gop", "log_posterior", "posterior", "rival_lead")
#: The first columns of `measures`. After them come each phone's mean log posterior, and each rival's lead.
MEASURES = (
    *(*FIT, "duration", "relative_duration", "energy", "peak_energy"),
    *("starts_word", "ends_word", "pause_before", "pause_after", "sounds_before", "sounds_after"),
)
#: What is kept of the alignment.
SEGMENTS = ("phones", "words", "parts", "starts", "ends", "stress", "stressable")
#: About how badly silence fits a frame of speech, in GOP's units.
SPEECH_AS_SILENCE = 5.0


def _squashed(gaps: np.ndarray) -> np.ndarray:
    return np.sign(gaps) * np.log1p(np.minimum(np.abs(gaps), 200))


def fit_measures(aligned: Arrays, log_posteriors: np.ndarray, likelihoods: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each segment, by one recogniser's scores of its frames: the columns of `FIT` after the first; each phone's
    mean log posterior, and each rival's lead; and the phone that fits best, or the inventory's size for none.

    A rival's lead is how much better the clip fits with that phone, or last with none, in the segment's place.
    """
    phones, rows = aligned["phones"], np.arange(len(aligned["phones"]))
    states = np.exp(log_posteriors.astype(np.float32))
    posteriors = np.add.reduce([states[:, state::STATES] for state in range(STATES)])
    means = segment_means(np.log(posteriors + 1e-6), aligned)
    rivals = rival_scores(likelihoods, phones, aligned["starts"], aligned["ends"])
    gaps = rivals - rivals[rows, phones][:, None]
    heard = gaps.argmax(axis=1)
    gaps[rows, phones] = -np.inf
    own = [means[rows, phones], segment_means(posteriors, aligned)[rows, phones], _squashed(gaps.max(axis=1))]
    return np.column_stack(own), np.hstack([means, _squashed(gaps)]), heard


class PhoneMeasures(Analyser):
    """A row for each aligned phone: the alignment's `SEGMENTS`; `measures` of its fit, timing and energy; and the
    phone `heard` there (the inventory's size for none). Only an empty `phones` if none aligned.
    """

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment

    def inputs(self) -> list[Analyser]:
        return [self.alignment, self.alignment.tokens.posteriors]

    def analyse(self, recording: Recording) -> Arrays:
        aligned, tokens = recording[self.alignment], self.alignment.tokens
        phones, parts, starts, ends = (aligned[name] for name in ("phones", "parts", "starts", "ends"))
        spoken, rows = parts >= 0, np.arange(len(phones))
        if not spoken.any():
            return {"phones": phones[spoken]}

        log_posteriors = recording[tokens.posteriors]["log_posteriors"]
        fit, each, heard = fit_measures(aligned, log_posteriors, self.alignment.likelihoods(recording))
        seconds = (ends - starts) / 100
        pauses = np.where(spoken | (rows == 0) | (rows == rows[-1]), 0, seconds)
        energy = np.log(frame_power(recording.samples) + 1e-7)
        inserted = np.zeros(len(log_posteriors), np.float32)
        for start, end, _ in aligned.get("insertions", ()):
            inserted[start:end] = SPEECH_AS_SILENCE
        sounds = 100 * (aligned["gop"] + segment_means(inserted, aligned)) * seconds * ~spoken
        own = [
            aligned["gop"],
            fit,
            np.log(seconds),
            np.log(seconds / seconds[spoken].mean()),
            segment_means(energy, aligned),
            np.maximum.reduceat(energy, starts),
            np.diff(parts, prepend=-1) != 0,
            np.diff(parts, append=-1) != 0,
            # Pauses on each side, and how badly silence fits them: it does where the speaker added sounds.
            *(np.roll(np.log1p(10 * pauses), side) for side in (1, -1)),
            *(np.roll(np.log1p(sounds), side) for side in (1, -1)),
        ]
        return {
            **{name: aligned[name][spoken] for name in SEGMENTS},
            "heard": heard[spoken],
            "measures": np.column_stack([*own, each])[spoken].astype(np.float32),
        }

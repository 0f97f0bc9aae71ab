"""What training may know about the labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from accentlab.audio.altered import heard_seconds
from accentlab.corpora.copies import Copies
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.folds import speaker_folds
from accentlab.corpora.plan import Fit, Plan, groups_of
from accentlab.corpora.target import Target


@dataclass
class Task:
    """The target, the speakers and the fits. It holds no test label, so no stage that trains can read one."""

    target: str
    #: None for a numeric target.
    classes: list[str] | None
    labels: np.ndarray
    groups: np.ndarray
    fits: list[Fit]
    #: The length of each clip's speech, and then of each copy's. None takes all to be equally long.
    seconds: np.ndarray | None = None
    copies: Copies | None = None
    #: What the models are to cut new audio to, in hertz.
    bandwidth: int | None = None

    @classmethod
    def of(cls, corpus: Corpus, target: Target, plan: Plan) -> Self:
        """The task of a planned corpus."""
        labels = np.array(_hidden(target.values, plan.fits[-1].train).tolist())
        classes = None if target.numeric else np.unique(labels).tolist()
        seconds = np.array(list(map(heard_seconds, corpus.clips)))
        return cls(target.name, classes, labels, groups_of(corpus), plan.fits, seconds)

    def with_copies(self, count: int) -> Self:
        """The task over the clips and the first `count` copies. Each copy goes wherever its own clip does.

        So a copy is held out with its speaker, in the fits and in their inner folds. Copies that aren't to be trained
        on are only held out by the fits.
        """
        if not (self.copies and count):
            return self
        copies, own = replace(self.copies, of=self.copies.of[:count]), len(self.labels)

        def joined(rows: np.ndarray, *, wanted: bool = copies.trained) -> np.ndarray:
            return np.concatenate([rows, own + copies.following(rows)]) if wanted else rows

        fits = [
            replace(
                fit,
                train=joined(fit.train),
                held=joined(fit.held, wanted=True),
                inner=[(joined(train), joined(held)) for train, held in fit.inner],
            )
            for fit in self.fits
        ]
        every = np.concatenate([np.arange(own), copies.of])
        return replace(self, labels=self.labels[every], groups=self.groups[every], fits=fits, copies=None)

    def importance(self, count: int) -> np.ndarray | None:
        """How much the clips and the first `count` copies count in training: a crop by its share of its clip.

        At full weight, the many crops of long clips cost accuracy on those clips, and gain none on crops.
        """
        if not (self.copies and self.copies.trained and count) or self.seconds is None:
            return None
        own = len(self.labels)
        return np.concatenate([np.ones(own), self.seconds[own : own + count] / self.seconds[self.copies.of[:count]]])

    def labels_for(self, fit: Fit) -> np.ndarray:
        """The labels, with one stand-in for all that `fit` neither trains nor tunes on."""
        return _hidden(self.labels, np.concatenate([fit.train, *(held for _, held in fit.inner)]))

    @property
    def tunes_on_devel(self) -> bool:
        """Whether settings are chosen on the clips that the devel figure is measured on, as in the papers."""
        first = self.fits[0]
        return bool(np.isin(first.inner[0][1], first.held).any())

    def inner_fits(self, fit: Fit) -> list[Fit]:
        """Each inner fold of `fit` as a fit of its own, whose training side is cut into folds again."""
        may_be_held, fits = np.concatenate([held for _, held in fit.inner]), []
        for number, (train, held) in enumerate(fit.inner, start=1):
            pool = np.intersect1d(train, may_be_held)
            pool = pool if len(pool) > 1 else train
            # A lone speaker can only be cut into clips. The clips of `held` stay out of it either way.
            groups = self.groups if len(np.unique(self.groups[pool])) > 1 else np.arange(len(self.groups))
            count = min(max(2, len(fit.inner)), len(np.unique(groups[pool])))
            sides = (pool[rows] for _, rows in speaker_folds(self.labels[pool], groups[pool], count))
            folds = [(train[~np.isin(groups[train], groups[side])], side) for side in sides]
            fits.append(Fit(f"{fit.name}.{number}", fit.split, train, held, folds))
        return fits


def _hidden(labels: np.ndarray, visible: np.ndarray) -> np.ndarray:
    shown = np.full_like(labels, labels[visible[0]])
    shown[visible] = labels[visible]
    return shown

"""A system: feature sets and a learner, trained once for each fit of the plan."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.audio.altered import heard_seconds
from accentlab.audio.bandwidth import unaltered
from accentlab.corpora.plan import Fit
from accentlab.features import supervised
from accentlab.features.extractor import Extractor, Table
from accentlab.learners.base import Learner
from accentlab.models.caution import Caution
from accentlab.models.familiarity import Familiarity
from accentlab.models.inputs import Block, Joined, join
from accentlab.models.task import Task


@dataclass
class Outcome:
    """What one fit gave: `scores` for its held clips, and inner `validation` scores for all clips (NaN for none)."""

    scores: np.ndarray
    validation: np.ndarray
    setting: dict[str, Any]
    curves: list[dict[str, Any]] = field(default_factory=list)
    #: The scores of the held clips' copies, where the system can hear any. `validation` then has rows for copies too.
    copy_scores: np.ndarray | None = None


@dataclass
class System:
    """All that is needed to score new clips."""

    extractors: dict[str, Extractor]
    mappings: dict[str, supervised.Mapping]
    blocks: list[Block]
    learner: Learner
    #: None in a model of version 0.1.
    caution: Caution | None = None

    def analysers(self) -> list[Analyser]:
        """What it needs computed for each clip."""
        return [analyser for extractor in self.extractors.values() for analyser in extractor.analysers()]

    def list_extractors(self) -> list[Extractor]:
        """Return the extractors of its feature sets."""
        return list(self.extractors.values())

    def scores(self, clips: Clips) -> np.ndarray:
        """(clips, classes) probabilities, or (clips, 1) numbers."""
        return self.judge(clips)[0]

    def judge(self, clips: Clips) -> tuple[np.ndarray, np.ndarray]:
        """The same, and each clip's strangeness: above 0 if it is unlike the training audio, NaN if that is unknown."""
        plain = Clips(list(map(unaltered, clips)), clips.store)  # For sets that look a clip up, and hear nothing.
        tables = {name: one.transform(clips if one.analysers() else plain) for name, one in self.extractors.items()}
        tables |= {name: Table(mapping.apply(tables[name]), []) for name, mapping in self.mappings.items()}
        inputs = join(self.blocks, tables)
        scores = self.learner.predict_scores(inputs.values, owners=inputs.owners, clips=len(clips))
        if not self.caution:
            return scores, np.full(len(clips), np.nan)
        return self.caution.judge(scores, inputs, np.arange(len(clips)), np.array(list(map(heard_seconds, clips))))


def _held_scores(learner: Learner, inputs: Joined, held: np.ndarray) -> np.ndarray:
    if inputs.owners is None:
        parts = np.array_split(held, 1 + len(held) // 4096)
        return np.concatenate([learner.predict_scores(inputs.values[part]) for part in parts])
    rows = np.isin(inputs.owners, held)
    scores = learner.predict_scores(
        inputs.values[rows], owners=inputs.owners[rows], clips=int(held.max(initial=-1)) + 1
    )
    return scores[held]


def learnt_tables(
    task: Task, fit: Fit, extractors: Mapping[str, Extractor], tables: Mapping[str, Table]
) -> tuple[dict[str, supervised.Mapping], dict[str, Table]]:
    """What the sets that are made with labels learn in `fit`, and all `tables` as its learner is to see them."""
    mappings, ready = {}, dict(tables)
    for name, extractor in extractors.items():
        if isinstance(extractor, supervised.SupervisedExtractor):
            mappings[name], values = extractor.cross_fit(tables[name], task.labels_for(fit), task.groups, fit.train)
            ready[name] = Table(values, [])
    return mappings, ready


def _caution(task: Task, fit: Fit, inputs: Joined, validation: np.ndarray, seconds: np.ndarray, own: int) -> Caution:
    familiarity, scored = Familiarity.of(inputs, fit, seconds, own), np.isfinite(validation).all(axis=1)
    if task.classes is None:
        return Caution(familiarity)
    codes = np.searchsorted(task.classes, task.labels_for(fit)[scored])
    return Caution.of(familiarity, validation[scored], codes, seconds[scored], int(scored[:own].sum()))


def train_system(
    task: Task,
    extractors: dict[str, Extractor],
    tables: Mapping[str, Table],
    blocks_for: Callable[[Fit], Sequence[Block]],
    learner: Learner,
    copies: int = 0,
) -> tuple[System, list[Outcome]]:
    """The system of the final fit, and the outcome of every fit. Each fit sees only its own labels.

    `blocks_for` gives the columns of a fit. Where those are selected, it is asked for each of `Task.inner_fits` too.
    After the clips' rows, the `tables` have those of so many of the task's `copies`.
    """
    outcomes, own, full = [], len(task.labels), task.with_copies(copies)
    seconds = np.ones(own + copies) if task.seconds is None else task.seconds[: own + copies]
    for plain, fit in zip(task.fits, full.fits, strict=True):
        labels, blocks = full.labels_for(fit), list(blocks_for(plain))
        mappings, ready = learnt_tables(full, fit, extractors, tables)
        inputs, selected = join(blocks, ready), any(block.columns is not None for block in blocks)
        fitted = deepcopy(learner).fit(
            inputs.values,
            labels,
            groups=full.groups,
            owners=inputs.owners,
            blocks=inputs.widths,
            folds=fit.inner,
            train=fit.train,
            importance=task.importance(copies),
            fold_tables=[join(blocks_for(part), ready) for part in task.inner_fits(plain)] if selected else None,
        )
        caution = _caution(full, fit, inputs, fitted.validation_, seconds, own)
        tempered, _ = caution.judge(_held_scores(fitted, inputs, fit.held), inputs, fit.held, seconds[fit.held])
        scores, copy_scores = np.split(tempered, [len(plain.held)])
        validation = caution.temper(fitted.validation_, seconds)
        outcomes.append(Outcome(scores, validation, fitted.setting_, fitted.curves_, copy_scores if copies else None))
        del inputs  # Joined sets are a copy, and the next fit makes its own.
    del fitted.validation_  # A model that is passed on shouldn't tell how each training clip scored.
    return System(extractors, mappings, blocks, fitted, caution), outcomes

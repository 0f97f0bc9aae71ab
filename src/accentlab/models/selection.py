"""Feature selection, run anew for each fit and each of its inner folds, so that it never sees the clips that judge it.

A selection fits the clips that it was made on, even if the features are noise. With one selection for a whole fit, the
inner folds would overrate the system, and so mislead the choice of settings, calibration and fusion.
"""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from accentlab.corpora.plan import Fit
from accentlab.features.extractor import Extractor, Table
from accentlab.learners.data import Problem, prepare
from accentlab.models.inputs import Block, Joined, join
from accentlab.models.system import learnt_tables
from accentlab.models.task import Task
from accentlab.selection.genetic import GeneticSelector
from accentlab.selection.widening import best_growth, widened
from accentlab.storage import archive

Columns = dict[str, np.ndarray | None]
Curves = list[dict[str, Any]]


def _select_for(
    fit: Fit, task: Task, inputs: Joined, selector: GeneticSelector, checkpoints: Path | None
) -> tuple[Columns, Curves]:
    labels = task.labels_for(fit)
    shared: dict[str, Any] = {"groups": task.groups, "owners": inputs.owners, "train": fit.train}

    def evolve(part: Fit) -> GeneticSelector:
        """Selections that differ only in `widen` share their checkpoints, and so their searches."""
        checkpoint = checkpoints and checkpoints / archive.digest(
            [selector.get_params() | {"widen": None}, labels, part]
        )
        return deepcopy(selector).fit(inputs.values, labels, folds=part.inner, checkpoint=checkpoint, **shared)

    def problem(part: Fit) -> Problem:
        return prepare(inputs.values, labels, folds=[(part.train, part.held)], seed=selector.seed, **shared)

    parts = task.inner_fits(fit)
    if task.tunes_on_devel:  # The papers' protocol: one selection, on the clips that are reported.
        run = evolve(fit)
        return {part.name: run.support_ for part in (fit, *parts)}, run.curves_
    runs = [evolve(part) for part in parts]
    columns: Columns = {part.name: run.support_ for part, run in zip(parts, runs, strict=True)}
    # Where a row is a phone, a fold may have none.
    judged = {
        part.name: (problem(part), run.support_)
        for part, run in zip(parts, runs, strict=True)
        if selector.widen
        and all(inputs.owners is None or np.isin(side, inputs.owners).any() for side in (part.train, part.held))
    }
    growth, curves = best_growth(list(judged.values()), selector.seed) if judged else (1, [])
    if growth is None:
        return dict.fromkeys([fit.name, *columns]), runs[-1].curves_ + curves
    run = evolve(fit)
    columns |= {name: widened(support, one.folds[0].train, growth) for name, (one, support) in judged.items()}
    whole = prepare(inputs.values, labels, folds=fit.inner, seed=selector.seed, **shared).train
    return columns | {fit.name: widened(run.support_, whole, growth)}, run.curves_ + curves


def select(
    task: Task,
    extractors: Mapping[str, Extractor],
    tables: Mapping[str, Table],
    selector: GeneticSelector,
    *,
    checkpoints: Path | None = None,
) -> tuple[Columns, Curves]:
    """The columns of the joined `tables` that each fit and inner fit keeps, by its name, and the final fit's curves.

    None stands for all columns. A set that is made with labels is selected from as a learner will see it.
    """
    columns: Columns = {}
    for fit in task.fits:
        inputs = join([Block(list(tables))], learnt_tables(task, fit, extractors, tables)[1])
        kept, curves = _select_for(fit, task, inputs, selector, checkpoints)
        columns |= kept
    return columns, curves

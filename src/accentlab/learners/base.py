"""What all learners share: scaling, resampling, the search on inner folds, calibration and row voting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from accentlab.errors import InputError, unknown
from accentlab.learners.calibration import Calibration
from accentlab.learners.conventions import Predictor
from accentlab.learners.data import ClipFolds, Coding, FoldTable, Rows, check_owners, prepare
from accentlab.learners.scaling import Scaler, spans
from accentlab.learners.search import Search, Setting, Trial


class Learner(Predictor):
    """A model for classes or numbers that chooses its own settings on speaker-disjoint inner folds.

    A subclass writes `_fit_setting` and `_scores`, and `_settings` if it has something to search. Its `__init__`
    stores each argument under its own name, and may take `class_weight`, `sampling`, `seed` and `target_kind`.

    Optional hooks: `_score_path` scores all settings in one go on a fold, and may stop early on the held rows;
    `_fold_limit` uses fewer folds; `_search` replaces the whole loop, for a search that adapts as it goes.
    """

    target_: Coding
    scaler_: Scaler
    setting_: Setting
    calibration_: Calibration | None
    curves_: list[dict]
    #: Held-out scores of the training clips. A saved model leaves them out.
    validation_: Any = None

    class_weight: bool = True
    sampling: str | None = None
    seed: int = 0

    takes_numbers: ClassVar[bool] = True
    """False for a learner of classes only."""
    _gives_probabilities: ClassVar[bool] = False
    """Class scores are probabilities, to be used as they are. Otherwise they are calibrated as logits."""
    _resamples_itself: ClassVar[bool] = False
    """Training rows come without `sampling` applied, so that each member of an ensemble can call `resample`."""
    _plotted: ClassVar[tuple[str, ...]] = ()
    """The keys of a setting that get a curve. Their values are numbers or strings."""

    def _settings(self, train: Rows) -> list[Setting]:
        """The candidates, as dicts of plain values. Of two that do equally well, the earlier wins.

        train: the rows of the final fit, for candidates that depend on their number or width.
        """
        return [{}]

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        """Fit one model, into attributes that end in `_`. It is called for each inner fold, and last for all rows.

        setting: one of `_settings`.
        train: `train.features()` is a standardised (rows, columns) array, `train.target` holds class codes from 0 or
            standardised numbers, and `train.weights` a weight a row. `train.class_count` is 0 for numbers.
        """
        raise NotImplementedError

    def _scores(self, features: np.ndarray) -> np.ndarray:
        """The fitted model's raw scores: (rows, 1) standardised numbers, or (rows, classes) with higher for likelier.

        features: some standardised rows, as a float32 (rows, columns) array.
        There is a column even for a class that a fold lacks. Calibration turns the scores into probabilities.
        """
        raise NotImplementedError

    def _checked_scores(self, features: np.ndarray) -> np.ndarray:
        scores = np.asarray(self._scores(features), np.float64)
        scores = scores[:, None] if scores.ndim == 1 else scores
        wanted = (len(features), 1 if self.classes_ is None else len(self.classes_))
        if scores.shape != wanted or not np.isfinite(scores).all():
            found = "NaN or infinity" if scores.shape == wanted else f"the shape {scores.shape}"
            raise InputError(f"{type(self).__name__}'s scores have {found}. They must be {wanted} finite numbers.")
        return scores

    def _score_path(self, settings: list[Setting], train: Rows, held: Rows) -> Iterable[np.ndarray]:
        """Raw scores for `held` under each setting in turn. A path that ends early drops the remaining settings.

        To stop early, watch `held.target` and write the outcome into the setting, such as `setting["epochs"] = 12`:
        `_fit_setting` is given the chosen dict.
        """
        for setting in settings:
            self._fit_setting(setting, train)
            yield np.concatenate([self._checked_scores(features) for _, features in held.chunks()])

    def _fold_limit(self, train: Rows) -> int | None:
        """How many of the inner folds to use: 1 for a costly learner, None for all."""
        return None

    def _search(self, search: Search, train: Rows) -> None:
        """Call `search.judge` for each setting worth trying on `search.folds`."""
        settings = self._settings(train)
        paths = [list(self._score_path(settings, fold.train, fold.held)) for fold in search.folds]
        for setting, *scores in zip(settings, *paths, strict=False):
            search.judge(setting, scores)

    def _choose(self, search: Search) -> Trial:
        return search.best()

    @property
    def n_features_in_(self) -> int:
        """The number of columns that it was fitted on."""
        return len(self.scaler_.mean)

    def check_target(self, *, numeric: bool) -> None:
        """Refuse a kind of target that this learner can't learn."""
        if numeric and not self.takes_numbers:
            raise InputError(
                f"{type(self).__name__} learns classes, but the target is numeric. Use another learner, such as "
                "`boosting`, or set `target_kind: classes`."
            )

    def check_parameters(self) -> None:
        """Refuse parameters that can't be right, where that is clear without any training."""
        if self.sampling not in (None, "up", "down"):
            raise unknown("sampling", self.sampling, ["up", "down"])

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        groups: np.ndarray | None = None,
        owners: np.ndarray | None = None,
        blocks: Sequence[int] | None = None,
        folds: ClipFolds | None = None,
        train: np.ndarray | None = None,
        fold_tables: Sequence[FoldTable] | None = None,
        importance: np.ndarray | None = None,
    ) -> Self:
        """Choose a setting, then fit it.

        X: raw (rows, features): an array, which may be a read-only memory map, a list of rows or a DataFrame.
        y: a value a clip. Floats are numbers and anything else is classes, unless `target_kind` says otherwise.
        groups: each clip's speaker. By default each clip is its own.
        owners: each row's clip; a clip may own none. By default row i is clip i.
        blocks: widths of the joined feature sets, which are given equal total variance.
        folds: (training clips, held clips) pairs to choose on. By default three, speaker-disjoint, within `train`.
        train: the clips of the final fit. By default all.
        fold_tables: if the columns of `X` were selected with labels, a table for each of `folds` whose columns were
            selected without its held clips.
        importance: how much each clip counts in training, as a positive number. By default all count alike.
        """
        X, y, classes = self._training_data(X, y)
        task = prepare(
            X,
            y,
            groups=groups,
            owners=owners,
            blocks=blocks,
            folds=folds,
            train=train,
            fold_tables=fold_tables,
            importance=importance,
            seed=self.seed,
        )
        self.check_target(numeric=task.rows.numeric)
        self.target_, self.classes_, self.scaler_ = task.target, classes, task.rows.scaler
        sampling = None if self._resamples_itself else self.sampling

        def balanced(rows: Rows) -> Rows:
            return rows.balanced(class_weight=self.class_weight, sampling=sampling, seed=self.seed)

        final = balanced(task.train)
        inner = [replace(fold, train=balanced(fold.train)) for fold in task.folds[: self._fold_limit(final)]]
        search = Search(task, inner, calibrate=not self._gives_probabilities, biases=self.class_weight)
        try:
            self._search(search, final)
            if not search.trials:
                raise InputError(f"{type(self).__name__} has no setting to try. Give each of its lists a value.")
            best = self._choose(search)
            self._fit_setting(best.setting, final)
        finally:
            self._release()
        self.setting_, self.calibration_, self.validation_ = best.setting, best.calibration, best.validation
        self.curves_ = search.curves(self._plotted)
        return self

    def _release(self) -> None:
        """Drop whatever `_search` kept for `_fit_setting`."""

    def predict_scores(self, X: ArrayLike, *, owners: np.ndarray | None = None, clips: int | None = None) -> np.ndarray:
        """(clips, classes) probabilities, or (clips, 1) numbers. With `owners`: vote shares, or the rows' mean."""
        X = self._new_data(X)
        if owners is not None:
            owners = np.asarray(owners, np.int64)
            clips = int(owners.max(initial=-1)) + 1 if clips is None else clips
            check_owners(owners, len(X), clips)
        scores = np.empty((len(X), 1 if self.classes_ is None else len(self.classes_)))
        for span in spans(*X.shape):
            scores[span] = self._checked_scores(self.scaler_.apply(X, np.arange(span.start, span.stop)))
        if self.calibration_ is not None and len(X):
            scores = self.calibration_.apply(scores)
        return self.target_.clip_scores(scores, owners, len(X) if clips is None else clips)

    def predict(self, X: ArrayLike, *, owners: np.ndarray | None = None, clips: int | None = None) -> np.ndarray:
        """A class or a number for each clip."""
        scores = self.predict_scores(X, owners=owners, clips=clips)
        return scores[:, 0] if self.classes_ is None else self.classes_[scores.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike, *, owners: np.ndarray | None = None, clips: int | None = None) -> np.ndarray:
        """Probabilities, in the order of `classes_`."""
        scores = self.predict_scores(X, owners=owners, clips=clips)
        if self.classes_ is None:
            raise InputError("A model of a numeric target gives no class probabilities. Use `predict`.")
        return scores

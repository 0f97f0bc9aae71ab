"""Trying a finished model on a labelled corpus."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.further import label_column
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.sheets import cells
from accentlab.corpora.target import read_target, target_column
from accentlab.corpora.training_data import TrainingData
from accentlab.corpora.validation import check_limits
from accentlab.errors import InputError
from accentlab.evaluation.figures import Figures, confusion, decide, judge
from accentlab.models.model import Model


@dataclass
class TrainingOverlap:
    """The part of a corpus that a model was trained on."""

    #: The number of clips from recordings that were trained on, and the ids of the speakers who were.
    clip_count: int
    speakers: list[str]
    #: The number of clips that were left out of the metrics for either reason; 0 if they were evaluated too.
    excluded_count: int


@dataclass
class Trial:
    """How a model did."""

    #: The clips that were judged, inspected, and the column that their labels came from.
    corpus: Corpus
    column: str
    #: "train", "devel", "test" or "all", and the numbers of its clips that were left out, by the reason.
    split: str
    unlabelled: int
    unreadable: int
    #: The clips in which nobody speaks. They are judged like the rest, as they are in the pipeline's own figures.
    no_speech: int
    #: The clips that are unlike the training audio.
    unfamiliar: int
    figures: Figures
    #: For classes: their names, and the clips of each true class (rows) by prediction (columns).
    confusion: tuple[list[str], np.ndarray] | None
    #: The number of clips of each class that the model lacks. They count as wrong in `figures`.
    unknown_classes: dict[str, int]
    #: The figures without those clips, if there are both kinds.
    known_figures: Figures | None
    #: None if the training data is unknown.
    overlap: TrainingOverlap | None


def _labelled(model: Model, corpus: Corpus, column: str, split: str | None) -> tuple[np.ndarray, np.ndarray, str, int]:
    """The rows to judge and their labels, the split that they are, and how many of its clips have no label."""
    # Any clip may lack a label here, as those of a test split may.
    anywhere = replace(corpus, splits=["test"] * len(corpus))
    target = read_target(anywhere, column, "numbers" if model.classes is None else "classes")
    split = split or ("test" if (target.known & corpus.in_split("test")).any() else "all")
    chosen = np.ones(len(corpus), bool) if split == "all" else corpus.in_split(split)
    if not len(rows := np.flatnonzero(chosen & target.known)):
        raise InputError(f"The corpus has no {'' if split == 'all' else f'{split} '}clips with a label in {column!r}.")
    truth = target.values[rows]
    if model.classes is not None:
        truth = np.array(cells.one_spelling(truth.tolist(), deciding=model.classes))
    return rows, truth, split, int(chosen.sum()) - len(rows)


def evaluate(
    model: Model,
    corpus: Corpus,
    *,
    target: str | None = None,
    split: str | None = None,
    skip_unreadable: bool = False,
    training: TrainingData | None = None,
) -> Trial:
    """Judge `model` on `split`: by default the test split if that has labels, and otherwise all labelled clips.

    The labels are in the column `target`: by default the one named like the model's target, or else the corpus's own.
    Recordings and speakers in `training` are left out, unless `split` is given or no clip would remain.
    """
    has_explicit_split = split is not None
    column = label_column(corpus, model.target, target) if corpus.columns else target_column(corpus)
    rows, truth, split, unlabelled = _labelled(model, corpus, column, split)
    corpus = corpus.take(rows)
    check_limits(corpus.clips)
    audio = inspect_audio(corpus.clips, skip_unreadable=skip_unreadable)
    corpus, truth = replace(corpus.take(audio.kept), clips=audio.clips), truth[audio.kept]
    overlap = None
    if training:
        is_trained, speakers = training.match_recordings(audio), training.find_speakers(corpus.speakers or ())
        overlap = TrainingOverlap(int(is_trained.sum()), speakers, excluded_count=0)
        if speakers:
            is_trained |= np.isin(np.array(corpus.speakers), speakers)
        if not has_explicit_split and not is_trained.all():
            overlap.excluded_count = int(is_trained.sum())
            corpus, truth = corpus.take(np.flatnonzero(~is_trained)), truth[~is_trained]
    found, spoken = zip(*model.hear(corpus.clips), strict=True)
    scores, classes = np.array([answer.scores for answer in found]), model.classes

    def figures(kept: np.ndarray) -> Figures:
        return judge(truth[kept], scores[kept], classes, np.array(corpus.speakers)[kept] if corpus.speakers else None)

    known = np.ones(len(truth), bool) if classes is None else np.isin(truth, classes)
    return Trial(
        corpus,
        column,
        split,
        unlabelled,
        unreadable=len(audio.skipped),
        no_speech=spoken.count(False),
        unfamiliar=sum(bool(answer.unfamiliar) for answer in found),
        figures=figures(np.ones_like(known)),
        confusion=None if classes is None else confusion(truth, decide(scores, classes), classes),
        unknown_classes=dict(sorted(Counter(truth[~known].tolist()).items())),
        known_figures=figures(known) if known.any() and not known.all() else None,
        overlap=overlap,
    )

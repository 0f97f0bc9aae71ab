"""Further corpora that the finished models are only tested on."""

from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.further import label_column
from accentlab.corpora.inspection import Inspection
from accentlab.corpora.scales import rescale
from accentlab.corpora.sheets import cells
from accentlab.corpora.target import Target, read_target
from accentlab.corpora.training_data import TrainingData
from accentlab.corpora.validation import check_limits
from accentlab.errors import InputError
from accentlab.pipeline import layout, study
from accentlab.pipeline.saved_inspection import load_training_data
from accentlab.pipeline.stage import Config

#: The keys of params.yaml that also apply to a test corpus.
KEYS = ("speaker", "skip_unreadable", "skip_unlabelled", "classes", "scale", "target_kind")


def read_test_corpus(
    name: str, entry: Config, params: Config, main: Target, speakers: list[str] | None
) -> tuple[Corpus, Target]:
    """The labelled clips of every split, with labels on the `main` target's scale or in its spelling."""
    corpus = study.read_further(entry, params["speaker"], speakers or [], layout.store())
    column = label_column(corpus, main.name, entry["target"])
    corpus = study.chosen_clips(replace(corpus, splits=["test"] * len(corpus)), column, params, further=True)
    check_limits(corpus.clips)
    if entry["scale"]:
        corpus = rescale(corpus, column, source=entry["scale"], onto=params["scale"])
    known = read_target(corpus, column, "numbers" if main.numeric else "classes").known
    if not known.any():
        raise InputError(f"The test corpus {name!r} has no labels in column {column!r}.")
    target = read_target(corpus := corpus.take(np.flatnonzero(known)), column, "numbers" if main.numeric else "classes")
    if not main.numeric:
        classes = main.values[main.known].tolist()
        target = replace(target, values=np.array(cells.one_spelling(target.values.tolist(), deciding=classes)))
        if not set(classes) & set(target.values.tolist()):
            raise InputError(
                f"The test corpus {name!r} has none of the classes {cells.some(sorted(set(classes)))}: column "
                f"{column!r} holds {cells.some(np.unique(target.values))}. Set its `target`, or merge with `classes`."
            )
    return corpus, target


def check_speakers(name: str, entry: Config, corpus: Corpus, trained_on: Corpus) -> None:
    """Refuse speakers whom the models have heard."""
    shared = TrainingData(speakers=set(trained_on.speakers or ())).find_speakers(corpus.speakers or ())
    if shared and not entry["unrelated_ids"]:
        raise InputError(
            f"The test corpus {name!r} has speakers who are trained on: {cells.some(shared)}. Remove them, or if "
            "these are other people with the same ids, set `unrelated_ids: true` in its entry of `test_corpora`."
        )


def check_recordings(name: str, audio: Inspection) -> None:
    """Refuse a recording that the models have heard any part of, or the same samples in another file."""
    training = load_training_data(Path()) or TrainingData()
    if shared := [clip.id for clip in compress(audio.clips, training.match_recordings(audio))]:
        raise InputError(f"The test corpus {name!r} has recordings that are trained on: {cells.some(shared)}.")

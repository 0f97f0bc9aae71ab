"""`accentlab evaluate`."""

import argparse
import json
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from accentlab.checks import parse_switch
from accentlab.cli.inputs import model_arguments
from accentlab.corpora.choice import new_names
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.further import label_column
from accentlab.corpora.ratings import join_ratings, split_ratings
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.sheets.cells import folded, some
from accentlab.evaluation.figures import Figures
from accentlab.evaluation.intervals import CONFIDENCE
from accentlab.evaluation.measures import NAMES
from accentlab.evaluation.trial import TrainingOverlap, Trial, evaluate
from accentlab.models.finding import find_model
from accentlab.models.model import Model
from accentlab.pipeline import layout
from accentlab.pipeline.overlays import read_params
from accentlab.pipeline.saved_inspection import load_training_data
from accentlab.report.tables import Cell, Exhibit, plain, rounded
from accentlab.runtime import compute


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("corpus", type=Path, metavar="CORPUS", help="a manifest, or a folder in any layout")
    model_arguments(parser)
    parser.add_argument("--target", metavar="COLUMN", help="the labels (default: the column that was trained on)")
    parser.add_argument("--speaker", help="a column, or a pattern that finds the speaker in a file's name")
    parser.add_argument(
        "--split",
        choices=["train", "devel", "test", "all"],
        help="default: test if that has labels, or else all; less the recordings and speakers that were trained on",
    )
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def _renamed(corpus: Corpus, column: str, classes: Any) -> Corpus:
    """The labels under the names that the project's setting `classes` gave them."""
    names = {folded(old): new for old, new in new_names(classes).items()}
    labels = [
        join_ratings([names.get(folded(rating), rating) for rating in split_ratings(cell)])
        for cell in corpus.columns[column]
    ]
    return replace(corpus, columns=corpus.columns | {column: labels})


def _describe_overlap(overlap: TrainingOverlap | None) -> list[str]:
    if overlap is None:
        return [
            "Whether these clips or speakers were trained on "
            "can only be checked with the model's project, after `dvc repro` there."
        ]
    consequence = "so they are left out" if overlap.excluded_count else "so the figures are too high"
    notes = []
    if overlap.clip_count:
        notes.append(
            f"Warning: {overlap.clip_count:,} of these clips come from recordings that the model was trained on, "
            f"{consequence}."
        )
    if overlap.speakers:
        notes.append(
            f"Warning: the model was trained on {len(overlap.speakers):,} of these speakers "
            f"({some(overlap.speakers)}), {consequence}"
            + (
                ". If they are other people with the same ids, --split includes them."
                if overlap.excluded_count
                else ", unless they are other people with the same ids."
            )
        )
    return notes


def _notes(trial: Trial) -> list[str]:
    lacking = ", ".join(f"{name} ({count:,})" for name, count in trial.unknown_classes.items())
    notes = {
        f"The model lacks these classes, whose clips count as wrong: {lacking}.": lacking,
        f"Clips without speech, which are judged like the rest: {trial.no_speech:,}.": trial.no_speech,
        f"Clips that are unlike the training audio: {trial.unfamiliar:,}.": trial.unfamiliar > len(trial.corpus) / 10,
        f"Clips left out for having no label: {trial.unlabelled:,}.": trial.unlabelled,
        f"Clips left out for being unreadable: {trial.unreadable:,}.": trial.unreadable,
        "Clips stand in for speakers, so the intervals may be too narrow.": trial.figures.unit == "clips",
        "Synthetic speech: not evidence about real speakers.": trial.corpus.synthetic,
    }
    return _describe_overlap(trial.overlap) + [note for note, applies in notes.items() if applies]


def _figures(figures: Figures) -> dict[str, Any]:
    values = {name: rounded(interval.value) for name, interval in figures.intervals.items()}
    area = {} if figures.auc is None else {"auc": rounded(figures.auc)}
    return values | area | {"intervals": {name: plain(interval) for name, interval in figures.intervals.items()}}


def _json(model: Model, trial: Trial) -> dict[str, Any]:
    figures, speakers = trial.figures, trial.corpus.speakers
    return {
        "system": model.name,
        "target": trial.column,
        "split": trial.split,
        "clips": len(trial.corpus),
        "speakers": len(set(speakers)) if speakers else None,
        **_figures(figures),
        "confidence": CONFIDENCE,
        "resampled": figures.unit,
        "by_speaker": figures.pooled and _figures(figures.pooled),
        "confusion": trial.confusion and {"classes": trial.confusion[0], "counts": trial.confusion[1].tolist()},
        "unknown_classes": trial.unknown_classes,
        "known_classes_only": trial.known_figures and _figures(trial.known_figures),
        "no_speech": trial.no_speech,
        "unfamiliar": trial.unfamiliar,
        "unlabelled": trial.unlabelled,
        "unreadable": trial.unreadable,
        "trained_on": trial.overlap and {"clips": trial.overlap.clip_count, "speakers": trial.overlap.speakers},
        "trained_on_left_out": trial.overlap.excluded_count if trial.overlap else 0,
        "notes": _notes(trial),
    }


def _text(model: Model, trial: Trial) -> str:
    figures, speakers = trial.figures, trial.corpus.speakers
    clips = f"{len(trial.corpus):,} clips" + (f" of {len(set(speakers)):,} speakers" if speakers else "")
    part = "the whole corpus" if trial.split == "all" else f"the {trial.split} split"
    head = (
        f"{model.name} on {part}: {clips}, judged against the column {trial.column!r}. "
        f"Brackets hold {CONFIDENCE:.0%} intervals from resampling {figures.unit}."
    )
    kinds = {"By clip": figures, "By speaker": figures.pooled, "The model's classes only": trial.known_figures}
    columns = {title: found for title, found in kinds.items() if found}
    rows: list[list[Cell]] = [
        [NAMES[name], *(found.intervals[name] for found in columns.values())] for name in figures.intervals
    ]
    parts = [textwrap.fill(head, 100), Exhibit("", "", ["Measure", *columns], rows).text()]
    if trial.confusion and model.classes:
        names, counts = trial.confusion
        predicted = counts[:, [names.index(name) for name in model.classes]].tolist()
        rows = [[name, *row] for name, row in zip(names, predicted, strict=True) if any(row)]
        parts.append(Exhibit("", "", ["True \\ predicted", *model.classes], rows).text())
    return "\n\n".join([*parts, "\n".join(textwrap.fill(note, 100) for note in _notes(trial))]).rstrip()


def run(
    corpus: Path,
    system: str | None,
    model: Path | None,
    code: list[Path],
    target: str | None,
    speaker: str | None,
    split: str | None,
    as_json: bool,
) -> None:
    """Print a trained system's figures on a labelled corpus."""
    file = find_model(model, system).absolute()
    trained, labelled = Model.load(file, code=code), read_corpus(corpus, speaker=speaker)
    home = file.parent.parent
    project = home if file == home / layout.model(trained.name) and (home / "params.yaml").is_file() else None
    params = read_params(project / "params.yaml") if project else {}
    if labelled.columns and (classes := params.get("classes")):
        labelled = _renamed(labelled, label_column(labelled, trained.target, target), classes)
    with compute():
        trial = evaluate(
            trained,
            labelled,
            target=target,
            split=split,
            skip_unreadable=parse_switch(params.get("skip_unreadable"), default=False) is True,
            training=load_training_data(project) if project else None,
        )
    print(json.dumps(_json(trained, trial), indent=2) if as_json else _text(trained, trial))

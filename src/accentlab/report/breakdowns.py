"""Where one system goes wrong: by class, by speaker, by metadata and by clip."""

import re
from collections import Counter

import numpy as np

from accentlab.corpora.ratings import resolve_ratings
from accentlab.corpora.sheets.cells import normalize_group_values
from accentlab.evaluation.figures import calibration, confusion
from accentlab.evaluation.intervals import bootstrap
from accentlab.evaluation.measures import NAMES
from accentlab.evaluation.results import Judged, Results
from accentlab.report.tables import Cell, Exhibit, caveats, heading, mark

MAX_GROUPS = 20
MIN_GROUP_SPEAKERS, GROUP_RESAMPLES = 5, 400
WORST_CLIPS = 10
_WORST_A_SPEAKER = 2
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def confusion_sheet(results: Results, outcome: Judged) -> Exhibit:
    """The confusion matrix, with each class's recall."""
    classes, counts = confusion(outcome.truth, outcome.prediction, results.classes or [])
    rows: list[list[Cell]] = [
        [label, *row, row[index] / sum(row) if any(row) else None]
        for index, (label, row) in enumerate(zip(classes, counts.tolist(), strict=True))
    ]
    header = ["True class", *classes, f"Recall{mark(results, outcome.split)}"]
    title = f"Confusions of {outcome.system} on {outcome.split}"
    notes = caveats(results, tuned=outcome.split == "devel")
    return Exhibit(f"confusion-{outcome.split}", title, header, rows, "Columns are predictions.", notes)


def calibration_sheet(results: Results, measured: list[Judged]) -> Exhibit:
    """How often the decisions of each probability were right."""
    rows: list[list[Cell]] = [
        [outcome.split + mark(results, outcome.split), *row]
        for outcome in measured
        for row in calibration(outcome.truth, outcome.scores, results.classes or [])
    ]
    header = ["Split", "Clips", "Mean probability", "Share right"]
    caption = "Decisions are grouped by tenths of their probability. Every class has the same weight."
    return Exhibit("calibration", f"Calibration of {measured[0].system}", header, rows, caption, caveats(results))


def _commonest(labels: np.ndarray, owners: np.ndarray) -> np.ndarray:
    names, index = np.unique(labels, return_inverse=True)
    counts = np.zeros((owners.max() + 1, len(names)), np.int32)
    np.add.at(counts, (owners, index), 1)
    return names[counts.argmax(axis=1)]


def speaker_sheet(results: Results, outcome: Judged) -> Exhibit:
    """A row a speaker, worst first."""
    speakers, owners, sizes = np.unique(np.array(outcome.speakers), return_inverse=True, return_counts=True)
    truth, prediction, suffix = outcome.truth, outcome.prediction, mark(results, outcome.split)
    if results.classes is None:
        header = ["Mean truth", f"Mean prediction{suffix}", f"Mean absolute error{suffix}"]
        columns = [np.bincount(owners, values) / sizes for values in (truth, prediction, abs(prediction - truth))]
        order = np.lexsort((-sizes, -columns[2]))
    else:
        header = ["Commonest class", "Commonest prediction", f"Accuracy{suffix}"]
        right = np.bincount(owners, truth == prediction) / sizes
        columns = [_commonest(truth, owners), _commonest(prediction, owners), right]
        order = np.lexsort((-sizes, right))
    rows = [list(row) for row in zip(*(column[order].tolist() for column in (speakers, sizes, *columns)), strict=True)]
    title = f"{outcome.system} by {outcome.split} speaker, worst first"
    notes = caveats(results, tuned=outcome.split == "devel")
    return Exhibit(f"speakers-{outcome.split}", title, ["Speaker", "Clips", *header], rows, caveats=notes)


def group_clips(values: list[str]) -> dict[str, np.ndarray]:
    """A mask of clips for each value of a column. Many numbers make quartiles; of many texts, the rarest are pooled."""
    values = normalize_group_values([resolve_ratings(value, numeric=True) for value in values])
    column, counts = np.array(values, object), Counter(value for value in values if value)
    numeric = all(_NUMBER.fullmatch(value) for value in counts)
    groups: dict[str, np.ndarray] = {}
    if numeric and len(counts) > MAX_GROUPS:
        numbers = np.array([float(value or "nan") for value in values])
        edges = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75, 1], method="lower"))
        for low, high in zip([-np.inf, *edges[:-1]], edges, strict=True):
            inside = (numbers > low) & (numbers <= high)
            groups[f"{numbers[inside].min():g} to {high:g}"] = inside
    else:
        common = [value for value, count in counts.most_common(MAX_GROUPS) if count > 1 or len(counts) <= MAX_GROUPS]
        groups = {value: column == value for value in (sorted(common, key=float) if numeric else sorted(common))}
        if len(counts) > MAX_GROUPS:
            groups[f"({len(counts) - len(common):,} rarer values)"] = ~np.isin(column, [*common, ""])
    return groups | {"(empty)": column == ""}


def _group_figures(outcome: Judged, inside: np.ndarray, measures: list[str]) -> list[Cell]:
    truth, speakers = outcome.truth[inside], None if outcome.speakers is None else outcome.speakers[inside]
    if not len(truth):
        return [0, None, None]
    found = bootstrap(truth, outcome.prediction[inside], speakers, resamples=GROUP_RESAMPLES)
    enough = len(truth if speakers is None else np.unique(speakers)) >= MIN_GROUP_SPEAKERS
    cells: list[Cell] = [found[measure] if enough else found[measure].value for measure in measures]
    no_order = "spearman" in measures and (len(truth) < 3 or not np.ptp(truth))
    return [len(truth), None if no_order else cells[0], cells[1]]


def column_sheet(results: Results, column: str, measured: list[Judged], *, name: str) -> Exhibit:
    """A row for each group of one metadata column, with its figures on each split."""
    measures = ["spearman", "mean_error"] if results.classes is None else ["uar", "accuracy"]
    header = [column]
    for outcome in measured:
        header += [
            f"{outcome.split.capitalize()} clips",
            *(heading(results, outcome.split, NAMES[key]) for key in measures),
        ]
    rows = []
    for label, inside in group_clips(results.columns[column]).items():
        row: list[Cell] = [label]
        for outcome in measured:
            row += _group_figures(outcome, inside[outcome.clips], measures)
        if any(row[1::3]):
            rows.append(row)
    caption = (
        "A positive mean error says that the group is scored too high."
        if results.classes is None
        else "UAR averages over the classes that occur in the group."
    )
    caption += f" Groups of {MIN_GROUP_SPEAKERS} or more {'speakers' if results.speakers else 'clips'} have intervals."
    return Exhibit(name, f"{measured[0].system} by {column}", header, rows, caption, caveats(results))


def worst_clips(results: Results, outcome: Judged) -> tuple[list[int], Exhibit]:
    """The largest errors, or the errors least near to the true class: their clips' indices, and a row for each."""
    truth, prediction = outcome.truth, outcome.prediction
    if results.classes is None:
        figure, title = prediction - truth, "Error"
        order = np.argsort(-abs(figure), kind="stable")
    else:
        figure, title = (outcome.scores * (truth[:, None] == np.array(results.classes))).sum(axis=1), "P(truth)"
        order = np.argsort(figure, kind="stable")
    clips: list[int] = []
    rows: list[list[Cell]] = []
    seen: Counter[str] = Counter()
    for row in order[(truth != prediction)[order]]:
        clip = int(outcome.clips[row])
        speaker = [results.speakers[clip]] if results.speakers else []
        seen.update(speaker)
        if all(seen[name] <= _WORST_A_SPEAKER for name in speaker):
            clips.append(clip)
            rows.append(
                [results.clips[clip].id, *speaker, truth[row].item(), prediction[row].item(), float(figure[row])]
            )
        if len(clips) == WORST_CLIPS:
            break
    suffix = mark(results, outcome.split)
    header = ["Clip", *(["Speaker"] if results.speakers else []), "Truth", "Prediction", title + suffix]
    title = f"The worst {outcome.split} clips of {outcome.system}"
    caption = f"At most {_WORST_A_SPEAKER} a speaker." if results.speakers else ""
    return clips, Exhibit("worst-clips", title, header, rows, caption, caveats(results))

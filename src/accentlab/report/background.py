"""Tables about what went into a run: the corpus, its features, the systems and the software."""

from collections import Counter

import numpy as np

from accentlab.evaluation.permutation import ERROR_RATE
from accentlab.evaluation.results import Curve, Results
from accentlab.evaluation.separation import SHUFFLES
from accentlab.report.tables import Cell, Exhibit, PValue, caveats

TOP_EFFECTS = 15
#: The heading of the p-values in a table of findings.
CORRECTED_P = "Corrected p"
_EFFECT = "An effect is the share of a feature's variance that the target explains beyond chance."


def findings_method(results: Results) -> str:
    """What `p` means in a table of findings."""
    text = (
        f"Test clips are left out. p comes from shuffling the labels of {'speakers' if results.speakers else 'clips'},"
        f" and is corrected for all that was tried. Only rows where it is at most {ERROR_RATE} are shown."
    )
    return text if results.speakers else f"{text} Without speaker ids, a finding may be one speaker's habit."


def get_csv_names(headings: list[str]) -> dict[str, str]:
    """Return the CSV column name of each heading of a table of findings."""
    return {heading: "p" if heading == CORRECTED_P else heading for heading in headings}


def _split_masks(results: Results) -> dict[str, np.ndarray]:
    order = {"train": 0, "devel": 1, "test": 2}
    names = sorted(np.unique(results.splits).tolist(), key=lambda split: order.get(split, len(order)))
    return {name: results.splits == name for name in names}


def corpus_sheet(results: Results) -> Exhibit:
    """The size of each split."""
    durations, speakers = np.array([clip.duration for clip in results.clips]), np.array(results.speakers)
    rows: list[list[Cell]] = [
        [
            split,
            int(inside.sum()),
            len(np.unique(speakers[inside])) if results.speakers else "unknown",
            durations[inside].sum() / 3600,
            np.median(durations[inside]),
            int(inside[np.flatnonzero(results.no_speech)].sum()),
            int((inside & ~results.known).sum()),
        ]
        for split, inside in _split_masks(results).items()
    ]
    header = ["Split", "Clips", "Speakers", "Hours", "Median seconds", "Without speech", "Without label"]
    caption = f"Layout: {results.layout}. Clips skipped: {len(results.skipped):,}."
    return Exhibit("corpus", "The corpus", header, rows, caption, caveats(results, tuned=False, leak=False))


def target_sheet(results: Results) -> Exhibit:
    """The clips of each class, or the spread of the scores, in each split that has labels."""
    labels = {split: results.truth[inside & results.known] for split, inside in _split_masks(results).items()}
    labels = {split: truth for split, truth in labels.items() if len(truth)}
    rows: list[list[Cell]]
    if results.classes is None:
        header = ["Split", "Mean", "Deviation", "Lowest", "Median", "Highest"]
        summaries = (np.mean, np.std, np.min, np.median, np.max)
        rows = [[split, *(float(summary(truth)) for summary in summaries)] for split, truth in labels.items()]
    else:
        header = ["Class", *(f"{split.capitalize()} clips" for split in labels)]
        rows = [[name, *(int((truth == name).sum()) for truth in labels.values())] for name in results.classes]
    notes = caveats(results, tuned=False, leak=False)
    return Exhibit("target", f"The target, {results.target}", header, rows, caveats=notes)


def skipped_sheet(results: Results) -> Exhibit:
    """The clips that were left out."""
    return Exhibit("skipped", "Skipped clips", ["File", "Reason"], [[path, reason] for path, reason in results.skipped])


def no_speech_sheet(results: Results) -> Exhibit:
    """The clips in which no speech was found."""
    silent = np.flatnonzero(results.no_speech)
    rows: list[list[Cell]] = [[results.clips[index].id, str(results.splits[index])] for index in silent]
    return Exhibit(
        "no-speech",
        "Clips without speech",
        ["Clip", "Split"],
        rows,
        "They are trained on and evaluated like the others.",
    )


def effect_sheet(results: Results, kind: str) -> Exhibit:
    """The largest effects among the "phones", "groups" or "columns" of all feature sets."""
    effects = [(found.name, effect) for found in results.separations for effect in getattr(found, kind)]
    effects.sort(key=lambda pair: -pair[1].size)
    rows: list[list[Cell]] = []
    for features, effect in effects[:TOP_EFFECTS]:
        p_value = PValue.from_shuffles(effect.p_value, SHUFFLES)
        rows.append([effect.name, features, effect.size, effect.columns, effect.strongest, effect.direction, p_value])
    direction = "With the score it" if results.classes is None else "Highest in"
    noun, size = {
        "phones": ("Phone", "Effect"),
        "groups": ("Feature group", "Mean effect"),
        "columns": ("Feature", "Effect"),
    }[kind]
    header = [noun, "Feature set", size, "Features", "Strongest feature", direction, CORRECTED_P]
    if kind == "columns":
        header, rows = header[:3] + header[5:], [row[:3] + row[5:] for row in rows]
    title = f"{noun}s that {'follow the score' if results.classes is None else 'separate the classes'}"
    caption = f"{_EFFECT} {findings_method(results)}"
    if kind != "columns":
        caption += " The direction and p are those of the strongest feature."
    notes = caveats(results, tuned=False)
    return Exhibit(
        f"separation-{kind}", title, header, rows, caption, notes, key_column_count=2, csv_names=get_csv_names(header)
    )


def _choices(settings: list[dict]) -> str:
    """Each setting's values over the fits, such as "C: 0.1 (4 fits), 1"."""
    chosen: dict[str, Counter[str]] = {}
    for key, value in (item for setting in settings for item in setting.items()):
        chosen.setdefault(key, Counter())[f"{value:.4g}" if isinstance(value, float) else str(value)] += 1
    return "; ".join(
        f"{key}: " + ", ".join(f"{value} ({fits} fits)" if fits > 1 else value for value, fits in values.most_common())
        for key, values in chosen.items()
    )


def systems_sheet(results: Results) -> Exhibit:
    """What each system is, and what its searches chose."""
    rows: list[list[Cell]] = [
        [system.name, system.description, _choices(system.settings)] for system in results.systems
    ]
    return Exhibit("systems", "The systems", ["System", "What it is", "Chosen settings"], rows)


def named_curves(results: Results) -> list[tuple[str, Curve]]:
    """Every curve under its full title: feature selection first, then the systems' own."""
    own = [(f"{system.name}: {curve['title']}", curve) for system in results.contenders() for curve in system.curves]
    return [(curve["title"], curve) for curve in results.curves] + own


def curves_sheet(results: Results) -> Exhibit:
    """Every point of every curve."""
    rows: list[list[Cell]] = [
        [title, curve["x_label"], f"{x:g}" if isinstance(x, float) else str(x), name, y]
        for title, curve in named_curves(results)
        for name, values in curve["series"].items()
        for x, y in zip(curve["x"], values, strict=True)
    ]
    header = ["Curve", "Setting", "At", "Series", "Value"]
    return Exhibit("curves", "The points of the curves", header, rows, caveats=caveats(results), key_column_count=4)


def versions_sheet(results: Results) -> Exhibit:
    """The software that made the results."""
    return Exhibit("versions", "Versions", ["Software", "Version"], [list(item) for item in results.versions.items()])

"""Collecting the stages' outputs into the results that the report shows."""

import json
from dataclasses import replace

import numpy as np

from accentlab.evaluation.results import Predictions, Results, SystemResult
from accentlab.evaluation.separation import separations
from accentlab.models.system import Outcome
from accentlab.models.task import Task
from accentlab.pipeline import findings, layout, places
from accentlab.pipeline.composition import ENTRIES
from accentlab.pipeline.stage import Config
from accentlab.pipeline.tables import load_tables
from accentlab.storage import archive
from accentlab.storage.fingerprints import LIBRARIES, library_version


def _copies(outcomes: list[Outcome], task: Task) -> Predictions | None:
    """Of the devel clips' copies. A system that can't hear them all has the first ones."""
    pairs = [
        (task.copies.following(fit.held)[: len(outcome.copy_scores)], outcome.copy_scores)
        for fit, outcome in zip(task.fits, outcomes, strict=True)
        if task.copies and outcome.copy_scores is not None
    ]
    return Predictions(*map(np.concatenate, zip(*pairs, strict=True))) if pairs else None


def _system(name: str, description: str, outcomes: list[Outcome], task: Task) -> SystemResult:
    splits, fits = {}, task.fits
    for split in ("devel", "test"):
        pairs = [(fit.held, outcome.scores) for fit, outcome in zip(fits, outcomes, strict=True) if fit.split == split]
        clips, scores = map(np.concatenate, zip(*pairs, strict=True))
        if len(clips):
            splits[split] = Predictions(np.sort(clips), scores[np.argsort(clips)])
    settings = [outcome.setting for outcome in outcomes]
    return SystemResult(name, description, splits, settings, outcomes[-1].curves, copies=_copies(outcomes, task))


def _systems(params: Config, tasks: list[Task]) -> list[list[SystemResult]]:
    """For each seed's task, every system's predictions."""
    files = {}
    for kind in ("systems", "fusions"):
        inputs, method = ENTRIES[kind]
        for name, entry in params[kind].items():
            changes = "".join(f", {key} {value}" for key, value in entry["set"].items())
            files[name, f"{' + '.join(entry[inputs])}; {entry[method]}{changes}"] = layout.DATA / kind / name
    if (control := layout.CONTROL / "pauses").exists():
        files["pauses only", "the quietest tenth of each clip; ridge"] = control
    by_seed: list[list[SystemResult]] = [[] for _ in tasks]
    for (name, description), file in files.items():
        for systems, outcomes, own in zip(by_seed, archive.load(file)["outcomes"], tasks, strict=True):
            systems.append(replace(_system(name, description, outcomes, own), control=file == control))
    return by_seed


def _tested(tested: Config, main: Results) -> Results:
    """What the stages `prepare_test` and `evaluate` saved for one corpus."""
    corpus, every = tested["corpus"], np.arange(len(tested["truth"]))
    systems = [
        SystemResult(system.name, system.description, {"test": Predictions(every, tested["scores"][system.name])})
        for system in main.systems
        if system.name in tested["scores"]
    ]
    known, splits = np.ones(len(corpus), bool), np.array(corpus.splits)
    return Results(
        main.target,
        main.classes,
        corpus.clips,
        tested["truth"],
        known,
        splits,
        corpus.speakers,
        corpus.columns,
        systems,
    )


def gather(config: Config) -> Results:
    """The only place where predictions meet test labels."""
    params, task, repeats = config["params"], archive.load(layout.TASK), archive.load(layout.REPEATS)
    corpus, target, plan, skipped, no_speech = archive.load(layout.CORPUS)
    systems, *repeated = _systems(params, [task, *(repeat["task"] for repeat in repeats)])
    for file in layout.STEPS.glob("*/no_phones.json"):
        no_speech = np.logical_or(no_speech, np.isin(np.arange(len(corpus)), json.loads(file.read_bytes()))).tolist()
    tables = load_tables(findings.named_tables(config["tables"]))
    tables = {name: table for name, table in tables.items() if "trigram" not in table.names}
    sounds, sounds_from_text, sounds_clip_count = findings.load_sounds(corpus.clips)
    folds = np.full(len(corpus), "", object)
    for number, fit in enumerate(task.fits[:-1] if plan.devel_kind == "folds" else [], 1):
        folds[fit.held] = str(number)
    results = Results(
        target=target.name,
        classes=task.classes,
        clips=places.placed(corpus.clips),
        truth=target.values,
        known=target.known,
        splits=plan.splits,
        speakers=corpus.speakers if plan.by_speaker else None,
        columns=corpus.columns,
        systems=systems,
        reference=params["reference"],
        devel_kind=plan.devel_kind,
        folds=folds.tolist(),
        seed=params["seed"],
        optimistic=plan.optimistic,
        synthetic=corpus.synthetic,
        layout=corpus.layout,
        skipped=skipped,
        no_speech=no_speech,
        sounds=sounds,
        sounds_from_text=sounds_from_text,
        sounds_clip_count=sounds_clip_count,
        separations=separations(tables, findings.training_cases()) if tables else [],
        curves=[
            curve | {"title": f"{name}: {curve['title']}"}
            for name in params["selections"]
            for curve in archive.load(layout.SELECTIONS / name)["curves"]
        ],
        copies=task.copies,
        copy_seconds=task.seconds[len(corpus) :].tolist(),
        notes=[target.note] if target.note else [],
        config=params | {"encoders": config["encoders"]},
        versions={
            name: found for name in ("accentlab", "dvc", *LIBRARIES.values()) if (found := library_version(name))
        },
    )
    results.repeats = [
        replace(results, seed=results.seed + number, splits=repeat["splits"], systems=found, folds=[])
        for number, (repeat, found) in enumerate(zip(repeats, repeated, strict=True), 1)
    ]
    tests = {
        name: archive.load(layout.TEST_CORPORA / name) | archive.load(layout.TESTS / name)
        for name in params["test_corpora"]
    }
    notes = [*results.notes, *(note for tested in tests.values() for note in tested["notes"])]
    return replace(results, test_corpora={name: _tested(one, results) for name, one in tests.items()}, notes=notes)

"""The corpus and target that params.yaml describes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from accentlab.corpora import choice
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.further import label_column, merge
from accentlab.corpora.plan import FOLLOWERS, Plan
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.scales import rescale
from accentlab.corpora.sheets.cells import folded
from accentlab.corpora.target import Target, read_target, target_column
from accentlab.corpora.validation import check_labels, check_limits
from accentlab.errors import InputError
from accentlab.pipeline import layout
from accentlab.pipeline.corpus_keys import checked
from accentlab.pipeline.stage import Config

#: The keys of params.yaml that decide the splits.
PLAN_KEYS = ("folds", "inner_folds", "hold_out", "seed", "tune_on")
CORPUS_KEYS = (
    *("corpus", "target", "target_kind", "speaker", "skip_unreadable", "skip_unlabelled", "classes"),
    *("scale", "devel_scale", "extra_corpora"),
)


def _read(path: str, speaker: str | None, store: Path, further_paths: Sequence[str] = ()) -> Corpus:
    if path == "demo":
        from accentlab.corpora.layouts.demo import write_demo

        return read_corpus(write_demo(store / "demo"))
    main, *further = (layout.workspace() / Path(name).expanduser() for name in (path, *further_paths))
    return read_corpus(main, speaker=speaker, exclude=further)


def read_further(extra: Config, speaker: str | None, known: list[str], store: Path) -> Corpus:
    """A corpus whose entry sets no `speaker` gets the main one's, if that finds more of the `known` speakers."""
    readings = [_read(extra["path"], extra["speaker"], store)]
    if speaker not in (None, "clip") and not (extra["speaker"] or extra["unrelated_ids"]):
        with suppress(InputError):  # It has no such column, or no such file names.
            readings.append(_read(extra["path"], speaker, store))
    wanted = set(map(folded, set(known)))
    return max(readings, key=lambda found: len(wanted.intersection(map(folded, set(found.speakers or ())))))


def _kind(params: Config) -> str:
    return "numbers" if params["scale"] else "classes" if params["classes"] else params["target_kind"]


def chosen_clips(corpus: Corpus, column: str, params: Config, *, further: bool = False) -> Corpus:
    """What `skip_unlabelled` and `classes` leave of the main corpus, or of a `further` one."""
    if params["skip_unlabelled"]:
        corpus = choice.labelled(corpus, column, _kind(params))
    return choice.of_classes(corpus, column, params["classes"], further=further) if params["classes"] else corpus


def load_corpus(params: Config, store: Path) -> Corpus:
    """The main corpus and any further ones, on one label scale. No audio is opened. The demo is made in `store`."""
    params = checked(params)
    further_paths = [entry["path"] for entry in (*params["extra_corpora"], *params["test_corpora"].values())]
    corpus = _read(params["corpus"], params["speaker"], store, further_paths)
    target = target_column(corpus, params["target"])
    corpus = chosen_clips(corpus, target, params)
    check_limits(corpus.clips)
    if params["devel_scale"]:
        corpus = rescale(corpus, target, source=params["devel_scale"], onto=params["scale"], split="devel")
    for number, extra in enumerate(params["extra_corpora"], 1):
        other = read_further(extra, params["speaker"], corpus.speakers or [], store)
        column = label_column(other, target, extra["target"])
        corpus = merge(
            corpus,
            chosen_clips(other, column, params, further=True),
            name=f"extra{number}",
            target=target,
            other_target=column,
            scale=params["scale"],
            other_scale=extra["scale"],
            unrelated_ids=extra["unrelated_ids"],
        )
    return corpus


def _notes(corpus: Corpus, plan: Plan) -> list[str]:
    """What the settings and the rules kept from training."""
    notes = [f"Clips left out {reason}: {count:,}." for reason, count in corpus.left_out.items()]
    for split, fate in (("devel", "only the final model is trained on them"), ("test", "they are not used")):
        if count := int((plan.splits == FOLLOWERS[split]).sum()):
            notes.append(f"Further clips that share a speaker or a recording with {split}: {count:,}; {fate}.")
    return notes


def target_and_plan(corpus: Corpus, params: Config) -> tuple[Target, Plan]:
    """The labels and the fits, once it is clear that they can give an honest figure."""
    target = read_target(corpus, params["target"], _kind(params))
    plan = check_labels(corpus, target, **{key: params[key] for key in PLAN_KEYS})
    return replace(target, note=" ".join(filter(None, [target.note, *_notes(corpus, plan)]))), plan

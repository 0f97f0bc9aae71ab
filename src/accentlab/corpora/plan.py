"""Which clips each model is trained, tuned and judged on. The labels of a given test split play no part."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.folds import Fold, speaker_folds, speaker_sample
from accentlab.corpora.following import Following, own_clips
from accentlab.corpora.target import Target
from accentlab.errors import InputError, unknown

#: The split of a training-only clip, by the split of the speaker whom it follows. Only the final fit uses "refit".
FOLLOWERS = {"devel": "refit", "test": "unused"}


@dataclass
class Fit:
    """One model: trained on `train`, tuned on the pairs in `inner`, judged on `held`. All index the corpus."""

    name: str
    #: The figure that `held` counts towards: "devel" or "test".
    split: str
    train: np.ndarray
    held: np.ndarray
    inner: list[Fold]


@dataclass
class Plan:
    """A fit for the devel split or for each fold, and last the fit "final" on all that is not test."""

    #: A training-only clip is in "train", or in `FOLLOWERS` where its speaker is in devel or test.
    splits: np.ndarray
    fits: list[Fit]
    #: The clips that label-free models may be fitted on.
    background: np.ndarray
    #: "split" or "folds".
    devel_kind: str
    #: False where clips stand in for speakers.
    by_speaker: bool
    #: Whether settings are chosen on the clips that the devel figure is measured on.
    optimistic: bool


def groups_of(corpus: Corpus) -> np.ndarray:
    """What any fold must keep whole: each clip's speaker, or its id, or the speaker whom a further clip follows."""
    return Following.of(corpus).groups()


def assign_splits(corpus: Corpus, target: Target, *, hold_out: Mapping[str, float] | None, seed: int) -> np.ndarray:
    """Each clip's split: the given one, with the `hold_out` shares of the training speakers moved to devel and test."""
    shares = {"test": 0.0, "devel": 0.0} | dict(hold_out or {})
    splits, following = np.array(corpus.splits or ["train"] * len(corpus), "U6"), Following.of(corpus)
    groups, own = following.speakers, own_clips(corpus)
    speakers = left = len(np.unique(groups[own & (splits == "train")]))
    for split, share in shares.items():
        if split not in ("devel", "test"):
            raise unknown("split in hold_out", split, ["devel", "test"])
        if not isinstance(share, int | float) or not 0 <= share < 1:
            raise InputError(f"hold_out.{split} is {share!r}. Give a share of the speakers below 1, like 0.2.")
        if not share:
            continue
        if split in splits:
            raise InputError(f"The corpus has its own {split} split. Set hold_out.{split} to 0 in params.yaml.")
        count = max(1, round(share * speakers))
        if (left := left - count) < 2:
            raise InputError(f"hold_out leaves fewer than 2 of the {speakers} speakers to train on. Hold out less.")
        pool = np.flatnonzero(own & (splits == "train"))
        splits[pool[speaker_sample(target.values[pool], groups[pool], count, seed)]] = split
    for split, name in FOLLOWERS.items():
        splits[following.followers(np.flatnonzero(splits == split))] = name
    return splits


def _training_side(rows: np.ndarray, held: np.ndarray, following: Following) -> np.ndarray:
    """`rows` without `held` and all that follows its speakers."""
    return np.setdiff1d(rows, np.concatenate([held, following.followers(held)]), assume_unique=True)


def _inner_folds(
    train: np.ndarray, target: Target, groups: np.ndarray, following: Following, count: int, seed: int
) -> list[Fold]:
    """Folds of `train` that hold out own clips. The only speakers of a class stay on the training side."""
    values, pool, folds = target.values, train[following.own[train]], []
    count = min(count, len(np.unique(groups[pool])))
    for _, rows in speaker_folds(values[pool], groups[pool], count, seed) if count > 1 else []:
        held = pool[rows]
        side = _training_side(train, held, following)
        if not target.numeric and len(lost := train[~np.isin(values[train], np.unique(values[side]))]):
            held = held[~np.isin(following.speakers[held], list(following.leaders(lost)))]
            side = _training_side(train, held, following)
        if len(held):
            folds.append((side, held))
    if not folds:
        raise InputError(
            f"{len(np.unique(groups[pool]))} training speakers are too few: none can be set aside to choose a "
            "learner's settings on. Add speakers, at least three for each class."
        )
    return folds


def plan_fits(
    corpus: Corpus,
    target: Target,
    *,
    folds: int = 5,
    inner_folds: int = 3,
    hold_out: Mapping[str, float] | None = None,
    seed: int = 0,
    tune_on: str = "train",
) -> Plan:
    """The plan for a corpus that has passed `check_labels`. `hold_out` is like {"devel": 0.2, "test": 0.2}."""
    if tune_on not in ("train", "devel"):
        raise unknown("tune_on", tune_on, ["train", "devel"])
    splits, following = assign_splits(corpus, target, hold_out=hold_out, seed=seed), Following.of(corpus)
    groups, own = following.speakers, following.own
    numbered = np.unique(groups, return_inverse=True)[1]  # Far quicker to sort, again and again, than text.
    train, devel, test = (np.flatnonzero(splits == split) for split in ("train", "devel", "test"))

    def fit(name: str, split: str, rows: np.ndarray, held: np.ndarray, tuning: Fold | None) -> Fit:
        if tune_on == "devel" and tuning:
            return Fit(name, split, rows, held, [tuning])
        return Fit(name, split, rows, held, _inner_folds(rows, target, numbered, following, inner_folds, seed))

    if len(devel):
        sides = {"devel": (train, devel)}
    else:
        pool = train[own[train]]
        parts = (pool[rows] for _, rows in speaker_folds(target.values[pool], numbered[pool], folds, seed))
        sides = {f"fold{n}": (_training_side(train, held, following), held) for n, held in enumerate(parts, start=1)}
    fits = [fit(name, "devel", *pair, tuning=pair) for name, pair in sides.items()]
    final = np.flatnonzero(~np.isin(splits, ["test", FOLLOWERS["test"]]))
    fits.append(fit("final", "test", final, test, tuning=sides.get("devel")))
    return Plan(
        splits,
        fits,
        background=train,
        devel_kind="split" if len(devel) else "folds",
        by_speaker=any(groups[row] != corpus.clips[row].id for row in np.flatnonzero(own)),
        optimistic=tune_on == "devel",
    )

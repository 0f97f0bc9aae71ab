"""Every reason to refuse a corpus that could be read. `check_labels` needs no audio, so it can fail at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.following import Following, own_clips, speakers_of
from accentlab.corpora.inspection import Inspection
from accentlab.corpora.plan import Plan, assign_splits, plan_fits
from accentlab.corpora.sheets.cells import some
from accentlab.corpora.target import Target
from accentlab.errors import InputError

MAX_CLIPS = 500_000
MAX_CLASSES = 200
MAX_WORDS = 2_000
#: Segments that share less than this only touch: their times were rounded.
TOUCH_SECONDS = 0.011


def check_limits(clips: list[Clip]) -> None:
    """Refuse more clips, or longer transcripts, than the stated limits."""
    if len(clips) > MAX_CLIPS:
        raise InputError(f"There are {len(clips):,} clips, and the limit is {MAX_CLIPS:,}. Use a part of them.")
    if wordy := [clip.id for clip in clips if clip.text and len(clip.text.split()) > MAX_WORDS]:
        raise InputError(
            f"The transcript is longer than the limit of {MAX_WORDS:,} words for {some(wordy)}. "
            "Cut the recording into segments with `start` and `end`, each with its own text."
        )


def _check_speakers(corpus: Corpus) -> None:
    given = set(corpus.splits or ())
    if given and "train" not in {
        split for split, own in zip(corpus.splits or (), own_clips(corpus), strict=True) if own
    }:
        raise InputError(f"The corpus has no train split, only {' and '.join(sorted(given))}.")
    if corpus.speakers is None and len(given) < 2:
        raise InputError(
            "The corpus names no speakers and gives no splits, so a speaker could be both trained and judged on. "
            "In params.yaml, set `speaker` to a column's name, to a pattern that finds the speaker in a file's name "
            "(like '^([^_]+)_'), or to `clip` if each clip has a speaker of its own."
        )
    splits = defaultdict(set)
    for speaker, split, own in zip(corpus.speakers or (), corpus.splits or (), own_clips(corpus), strict=False):
        if own:
            splits[speaker].add(split)
    if both := [
        f"{speaker} ({', '.join(sorted(found))})" for speaker, found in sorted(splits.items()) if len(found) > 1
    ]:
        raise InputError(
            f"These speakers are in more than one split: {some(both, most=20)}. Keep each speaker in one split, or "
            "remove the splits and set `hold_out` in params.yaml."
        )


def _check_numbers(target: Target, splits: np.ndarray) -> None:
    for split in ("train", "devel"):
        if len(values := np.unique(target.values[splits == split])) == 1:
            raise InputError(
                f"The target {target.name!r} is constant: it is {values[0]:g} for every {split} clip. "
                "Choose another column, or add clips with other values."
            )


def _check_classes(target: Target, splits: np.ndarray, groups: np.ndarray) -> None:
    train = splits == "train"
    speakers = Counter(label for label, _ in set(zip(target.values[train].tolist(), groups[train], strict=True)))
    if len(speakers) == 1:
        raise InputError(
            f"The target {target.name!r} has only one class in training, {next(iter(speakers))!r}. It takes two."
        )
    if len(speakers) > MAX_CLASSES:
        raise InputError(
            f"The target {target.name!r} has {len(speakers)} classes, and the limit is {MAX_CLASSES}. "
            "In params.yaml, set `target_kind: numbers` if it holds scores, or keep fewer with `classes`."
        )
    for split in ("devel", "test"):
        if unseen := sorted(set(target.values[(splits == split) & target.known].tolist()) - speakers.keys()):
            raise InputError(
                f"These classes are in {split} but not in train, so they can't be learnt: {some(map(repr, unseen))}. "
                f"Correct their spelling (train has {some(sorted(speakers))}), add training clips, or choose "
                "the classes to keep with `classes` in params.yaml."
            )
    if "devel" not in splits and (lonely := sorted(label for label, count in speakers.items() if count == 1)):
        raise InputError(
            f"These classes have only one training speaker, who can't be both trained and judged on: "
            f"{some(map(repr, lonely))}. Correct their spelling, add speakers, or keep or merge chosen classes with "
            "`classes` in params.yaml."
        )


def check_labels(
    corpus: Corpus,
    target: Target,
    *,
    folds: int | str = 5,
    inner_folds: int = 3,
    hold_out: Mapping[str, float] | None = None,
    seed: int = 0,
    tune_on: str = "train",
) -> Plan:
    """Refuse labels, speakers and settings that can't give an honest figure. Returns what `plan_fits` would."""
    for name, value, least in (("folds", folds, 2), ("inner_folds", inner_folds, 2), ("seed", seed, 0)):
        if (name, value) != ("folds", "speakers") and (not isinstance(value, int) or value < least):
            other = ", or `speakers` to leave one speaker out at a time" * (name == "folds")
            raise InputError(f"`{name}` is {value!r}. It must be a whole number, {least} or more{other}.")
    check_limits(corpus.clips)
    _check_speakers(corpus)
    splits, groups = assign_splits(corpus, target, hold_out=hold_out, seed=seed), speakers_of(corpus)
    speakers = len(np.unique(groups[own_clips(corpus) & (splits == "train")]))
    if isinstance(folds, str):
        if "devel" in splits:
            raise InputError(
                "`folds: speakers` leaves one speaker out at a time, but this study is judged on a devel split. "
                "Remove that split from the corpus or from `hold_out`, or set `folds` to a number."
            )
        folds = max(speakers, 2)
    if "devel" not in splits and speakers < folds:
        raise InputError(
            f"There are fewer training speakers ({speakers}) than folds ({folds}). "
            "Lower `folds` in params.yaml, add speakers, or check that `speaker` names the right thing."
        )
    if target.numeric:
        _check_numbers(target, splits)
    else:
        _check_classes(target, splits, groups)
    plan = plan_fits(
        corpus, target, folds=folds, inner_folds=inner_folds, hold_out=hold_out, seed=seed, tune_on=tune_on
    )
    for fit in plan.fits:
        trained = set(target.values[fit.train].tolist())
        if len(trained) < (2 if target.numeric else len(set(target.values[plan.fits[-1].train].tolist()))):
            raise InputError(
                f"Too few speakers differ in {target.name!r}: with {some(np.unique(groups[fit.held]))} held out, "
                f"only {some(sorted(trained))} is left to train on. Add speakers, or change `folds` or `seed`."
            )
    return plan


def _rows_by(keys: Iterable[str]) -> Iterator[list[int]]:
    """The rows of each key that occurs more than once; "" is no key."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return (same for key, same in rows.items() if key and len(same) > 1)


def _overlapping(inspection: Inspection, sides: list[str]) -> Iterator[tuple[int, int]]:
    """Pairs of segments of one track that overlap, share a channel and lie on different sides.

    A clip without a `channel` is the mix, which shares each of them.
    """
    clips = inspection.clips
    pairs = zip(clips, inspection.sample_digests, strict=True)
    for rows in _rows_by(f"{clip.digest}:{inspection.get_track(clip)}" if sound else "" for clip, sound in pairs):
        furthest: dict[tuple[str, int | None], tuple[float, int]] = {}
        for start, row in sorted((clips[row].start or 0.0, row) for row in rows):
            channel = clips[row].channel
            for (side, other_channel), (end, earlier) in furthest.items():
                shares_channel = channel is None or other_channel in (None, channel)
                if side != sides[row] and shares_channel and end - start > TOUCH_SECONDS:
                    yield earlier, row
            key = sides[row], channel
            furthest[key] = max(furthest.get(key, (0.0, row)), (start + clips[row].duration, row))


def check_audio(corpus: Corpus, inspection: Inspection, plan: Plan) -> None:
    """Refuse speech that would be both trained and judged on. `corpus` holds only the clips that `inspection` kept."""
    sides = plan.splits.tolist()
    for fit in plan.fits:
        for row in fit.held if plan.devel_kind == "folds" and fit.split == "devel" else ():
            sides[row] = fit.name
    following = Following.of(corpus)
    own, names = following.own, following.speakers.tolist()
    speakers = np.where(own, names, "") if plan.by_speaker else [""] * len(corpus)
    followed = {name: leaders for tied, leaders in following.ties for name in tied}
    side_of = {names[row]: sides[row] for row in np.flatnonzero(own)}
    for row in np.flatnonzero(~own):
        sides[row] = side_of.get(names[row], sides[row])

    def kept_together(*pair: int) -> bool:
        first, second = sorted(pair)  # Own clips come first.
        return not own[second] and (not own[first] or names[first] in followed[names[second]])

    def describe(row: int) -> str:
        clip = inspection.clips[row]
        segment = "" if clip.start is None and clip.end is None else f" from {clip.start or 0:g} s"
        name = clip.path + clip.format_selection() + segment
        return f"{name} ({sides[row]}" + (f", speaker {speakers[row]})" if speakers[row] else ")")

    owners = list(zip(sides, speakers, strict=True))
    problems = dict.fromkeys(_overlapping(inspection, sides), "overlaps")
    for first, *others in _rows_by(inspection.sample_digests):
        problems |= {(first, row): "has the same samples as" for row in others if owners[row] != owners[first]}
    if problems := {pair: how for pair, how in problems.items() if not kept_together(*pair)}:
        lines = "".join(
            f"\n  {describe(one)} {how} {describe(other)}" for (one, other), how in list(problems.items())[:50]
        )
        more = f"\n  and {len(problems) - 50} more" if len(problems) > 50 else ""
        raise InputError(
            f"The same speech is in different splits or folds, or under different speakers:{lines}{more}\n"
            "Remove one of each pair, or give both the same speaker and split."
        )

"""Adding clips that are only trained on to a corpus. `following` then keeps each with its speaker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.following import own_clips, speakers_of
from accentlab.corpora.scales import rescale
from accentlab.corpora.sheets import cells
from accentlab.corpora.target import BLIND
from accentlab.errors import InputError


def add_training_clips(corpus: Corpus, added: Corpus) -> Corpus:
    """`corpus`, followed by the clips of `added`, which are trained on and never judged.

    Their ids must be new. An altered copy of a clip stays with it by keeping its path or speaker, or by naming its
    id in `added.sources`.
    """
    if taken := sorted({clip.id for clip in corpus.clips} & {clip.id for clip in added.clips}):
        raise InputError(f"These clips are added to the corpus twice: {cells.some(taken)}.")
    # Clips stand in for speakers only where the splits are given. Any other corpus without speakers is refused later.
    has_speakers = corpus.speakers or (added.speakers and len(set(corpus.splits or ())) > 1)
    return replace(
        corpus,
        clips=corpus.clips + added.clips,
        speakers=speakers_of(corpus).tolist() + speakers_of(added).tolist() if has_speakers else None,
        splits=corpus.splits and corpus.splits + ["train"] * len(added),
        columns={key: values + added.columns.get(key, [""] * len(added)) for key, values in corpus.columns.items()},
        synthetic=corpus.synthetic or added.synthetic,
        phone_scores=corpus.phone_scores and corpus.phone_scores + (added.phone_scores or [None] * len(added)),
        word_scores=corpus.word_scores and corpus.word_scores + (added.word_scores or [None] * len(added)),
        feature_files={key: files + added.feature_files.get(key, []) for key, files in corpus.feature_files.items()},
        training_only=(corpus.training_only or [False] * len(corpus)) + [True] * len(added),
        sources=(corpus.sources or [""] * len(corpus)) + (added.sources or [""] * len(added)),
        left_out=dict(Counter(corpus.left_out) + Counter(added.left_out)),
    )


def _names_speakers(corpus: Corpus) -> bool:
    """False without speaker ids, and with `speaker: clip`."""
    own = own_clips(corpus)
    return bool((speakers_of(corpus)[own] != np.array([clip.id for clip in corpus.clips], dtype=str)[own]).any())


def _namesakes(corpus: Corpus, other: Corpus) -> list[str]:
    """For each clip of `other`, an own clip from the only recording whose path ends as its does; or ""."""

    def endings(path: str) -> list[tuple[str, ...]]:
        *folders, name = PurePath(path).parts
        parts = (*folders, name.rpartition(".")[0] or name)  # A copy may be in another format.
        return [parts[-depth:] for depth in range(1, 5)]

    ids: dict[tuple[str, ...], str] = {}
    recordings = {clip.path: clip.id for clip, own in zip(corpus.clips, own_clips(corpus), strict=True) if own}
    for path, name in recordings.items():
        for ending in set(endings(path)):
            ids[ending] = "" if ending in ids else name
    return [next(filter(None, map(ids.get, endings(clip.path))), "") for clip in other.clips]


def _related(corpus: Corpus, other: Corpus) -> Corpus:
    """`other`, with its speakers spelt as in `corpus`. Where either names none, files' names stand in for ids."""
    if other.speakers:
        other = replace(other, speakers=cells.one_spelling(other.speakers, deciding=corpus.speakers))
    if _names_speakers(corpus) and _names_speakers(other):
        return other
    sources = _namesakes(corpus, other)
    if _names_speakers(corpus) and not other.speakers:
        paths = {clip.path for clip in corpus.clips}
        strays = [
            clip.id for clip, found in zip(other.clips, sources, strict=True) if not (found or clip.path in paths)
        ]
        if strays:
            raise InputError(
                f"A further corpus doesn't say who speaks in {cells.some(strays, most=3)}, so it may hold speakers who "
                "are judged. In its entry of `extra_corpora`, set `speaker` to a column or a file-name pattern, or "
                "set `unrelated_ids: true` if they are all other people."
            )
    return replace(other, sources=sources)


def label_column(other: Corpus, target: str, other_target: str | None) -> str:
    """The column `other_target`. By default, the one called like the main `target`, or else the corpus's own."""
    alike = cells.plain(target) in map(cells.plain, other.columns)
    return other.column_name(other_target or (target if alike else other.default_target))


def merge(
    corpus: Corpus,
    other: Corpus,
    *,
    name: str,
    target: str,
    other_target: str | None = None,
    scale: Sequence[float] | None = None,
    other_scale: Sequence[float] | None = None,
    unrelated_ids: bool = False,
) -> Corpus:
    """`corpus`, followed by a further corpus (all but its blind test clips), which will only be trained on.

    Its clips' ids start with `name:`, and with `unrelated_ids` so do its speakers. Its labels come from its
    `label_column` and, if `other_scale` is stated, are mapped from that onto `scale`.
    """
    target = corpus.column_name(target)
    column = label_column(other, target, other_target)
    if other_scale is not None:
        other = rescale(other, column, source=other_scale, onto=scale)
    other = other.take(np.flatnonzero(~(other.in_split("test") & np.isin(other.columns[column], BLIND))))
    if unrelated_ids:
        other = replace(other, speakers=other.speakers and [f"{name}:{speaker}" for speaker in other.speakers])
    else:
        other = _related(corpus, other)
    added = replace(
        other,
        clips=[replace(clip, id=f"{name}:{clip.id}") for clip in other.clips],
        columns=other.columns | {target: other.columns[column]},
        phone_scores=None,  # Theirs may be on another scale.
        word_scores=None,
    )
    return add_training_clips(corpus, added)

"""Rows that name the same audio: merge them as ratings of one clip, or refuse them as segments without times."""

import logging
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.ratings import combine_column, is_score_name
from accentlab.corpora.sheets import cells
from accentlab.corpora.sheets.sheet import LIKELY_TARGETS, Sheet
from accentlab.corpora.sheets.times import TIME_COLUMN_HINT, find_unused_time_columns, is_time_range
from accentlab.errors import InputError

logger = logging.getLogger(__name__)

MERGED_REASON = "as further rows of the same audio, whose ratings were combined"
_RATER_NAME = re.compile(r"(rater|listener|annotator|judge|worker|coder|grader|evaluator|labell?er)(?!ment)")
_DURATION_NAME = re.compile(r"dur(ation)?(s|secs?|seconds|ms)?")
#: A wider table holds features, and is not searched for a pair of time columns.
_MAX_INTERVAL_CANDIDATES = 12


def get_audio_key(clip: Clip) -> Hashable:
    """Return a key that is equal for clips with the same file, segment, channel and track."""
    return clip.path, clip.start or 0.0, clip.end, clip.channel, clip.track


def _group_rows(keys: Iterable[Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return list(groups.values())


def _find_rater_columns(names: Iterable[str]) -> list[str]:
    """Return the columns that identify or describe a rater. `rater_score` is a rating."""
    matching = [name for name in names if _RATER_NAME.match(cells.plain(name))]
    return [name for name in matching if not is_score_name(name) and not cells.plain(name).endswith(LIKELY_TARGETS)]


def _find_differing_rows(values: Sequence[str], groups: list[list[int]]) -> tuple[int, int] | None:
    """Return two rows of one group whose values differ. A blank differs from nothing."""
    for rows in groups:
        for first, second in pairwise(row for row in rows if values[row]):
            if values[first] != values[second] and cells.folded(values[first]) != cells.folded(values[second]):
                return first, second
    return None


def _find_interval_columns(sheet: Sheet, groups: list[list[int]]) -> list[str]:
    """Return columns of any name whose values are disjoint time intervals within each group of rows."""
    rows = [row for group in groups for row in group]
    times = {}
    for name, values in sheet.columns.items():
        if is_score_name(name) or cells.plain(name) in LIKELY_TARGETS or not _find_differing_rows(values, groups):
            continue
        if all(cells.number(values[row]) is None and is_time_range(values[row]) for row in rows):
            return [name]
        parsed = {row: time for row in rows if (time := cells.seconds(values[row])) is not None}
        if len(parsed) == len(rows):
            times[name] = parsed
    for start_name, end_name in permutations(list(times)[:_MAX_INTERVAL_CANDIDATES], 2):
        intervals = (sorted((times[start_name][row], times[end_name][row]) for row in group) for group in groups)
        boundaries = ([time for interval in group for time in interval] for group in intervals)
        if all(group == sorted(group) and group[0] < group[1] for group in boundaries):
            return [start_name, end_name]
    return []


def _refuse_differences(
    name: str, values: Sequence[str], groups: list[list[int]], clips: Sequence[Clip], sheet: Sheet
) -> None:
    if rows := _find_differing_rows(values, groups):
        first, second = rows
        raise InputError(
            f"The same audio ({clips[first].path}) is in several rows that differ in {name}: {values[first]!r} "
            f"({sheet.places[first]}) and {values[second]!r} ({sheet.places[second]}). {TIME_COLUMN_HINT} "
            "A column `channel` selects a channel. If the rows are ratings of one clip, make these values equal, or "
            "name the column `rater` if it says who rated."
        )


def _check_missing_times(clips: Sequence[Clip], sheet: Sheet, groups: list[list[int]]) -> None:
    """Refuse repeated rows that differ in a column of times. Different raters' rows may, as in a reaction time."""
    raters = [sheet.columns[name] for name in _find_rater_columns(sheet.columns)]
    by_rater = [
        [rows[index] for index in indices]
        for rows in groups
        for indices in _group_rows(tuple(values[row] for values in raters) for row in rows)
        if len(indices) > 1
    ]
    if not by_rater:
        return
    durations = [name for name in sheet.columns if _DURATION_NAME.fullmatch(cells.plain(name))]
    names = find_unused_time_columns(sheet) + durations + _find_interval_columns(sheet, by_rater[:200])
    for name in names:
        _refuse_differences(f"the unused column {name!r}", sheet.columns[name], by_rater, clips, sheet)


def _check_speakers(speakers: Sequence[str], clips: Sequence[Clip], sheet: Sheet, groups: list[list[int]]) -> None:
    """Refuse repeated rows of different speakers with their own texts or labels: they mean different speech."""
    id_columns = (sheet.name_of("id"), sheet.name_of("speaker"))
    columns = [values for name, values in sheet.columns.items() if name not in id_columns]
    columns.append([clip.text or "" for clip in clips])
    mixed = [rows for rows in groups if _find_differing_rows(speakers, [rows])]
    differing = [rows for rows in mixed if any(_find_differing_rows(values, [rows]) for values in columns)]
    _refuse_differences("the speaker", speakers, differing, clips, sheet)


def _log_repeated_rows(clips: Sequence[Clip], groups: list[list[int]]) -> None:
    names = cells.some(clips[rows[0]].id for rows in groups)
    logger.warning("The same audio is in several rows, and each row gets all of it: %s. %s", names, TIME_COLUMN_HINT)


def check_open_segments(clips: Sequence[Clip], sheet: Sheet, missing_role: str) -> None:
    """Refuse several segments of one file in a sheet that has no column for `missing_role` ("start" or "end")."""
    for rows in _group_rows((clip.path, clip.channel, clip.track) for clip in clips):
        if len({get_audio_key(clips[row]) for row in rows}) > 1:
            raise InputError(
                f"{sheet.places[rows[0]]}: {clips[rows[0]].path} has several segments, but no column gives their "
                f"{missing_role}, so each would reach the recording's own {missing_role}. {TIME_COLUMN_HINT} "
                f"Leave the column `{missing_role}` blank if that is intended."
            )


def check_repeated_rows(clips: Sequence[Clip], sheet: Sheet) -> None:
    """Check the clips of a manifest that is answered row by row, where one clip may be listed with several texts."""
    repeated = [rows for rows in _group_rows(map(get_audio_key, clips)) if len(rows) > 1]
    if not repeated:
        return
    _check_missing_times(clips, sheet, repeated)
    if speaker_column := sheet.name_of("speaker"):
        _check_speakers(sheet.columns[speaker_column], clips, sheet, repeated)
    _log_repeated_rows(clips, repeated)


def _average_scores(scores: list[list[float] | None] | None, groups: list[list[int]]) -> list | None:
    """Average each phone's or word's scores over the rows of each group."""
    if scores is None:
        return None
    ratings = ([row_scores for row in rows if (row_scores := scores[row])] for rows in groups)
    return [np.mean(rating, axis=0).tolist() if rating else None for rating in ratings]


def merge_repeated_rows(corpus: Corpus, sheet: Sheet, *, compare_speakers: bool) -> Corpus:
    """Return `corpus` with one clip for the rows of `sheet` that have the same audio, split and speaker."""
    clips = corpus.clips
    keys = list(zip(map(get_audio_key, clips), corpus.splits or [""] * len(clips), strict=True))
    if len(set(keys)) == len(keys):
        return corpus
    groups = _group_rows(keys)
    repeated = [rows for rows in groups if len(rows) > 1]
    _check_missing_times(clips, sheet, repeated)
    if corpus.speakers and compare_speakers:
        speakers = corpus.speakers
        _check_speakers(speakers, clips, sheet, repeated)
        # These stay separate clips, which `check_audio` refuses to train on unless they are silent.
        if shared := [rows for rows in repeated if _find_differing_rows(speakers, [rows])]:
            _log_repeated_rows(clips, shared)
            groups = _group_rows(zip(keys, speakers, strict=True))
            if not (repeated := [rows for rows in groups if len(rows) > 1]):
                return corpus
    _refuse_differences("the text", [clip.text or "" for clip in clips], repeated, clips, sheet)
    _refuse_differences("the phones", [" | ".join(clip.phones or ()) for clip in clips], repeated, clips, sheet)
    first_rows = [min(rows, key=lambda row: clips[row].id) for rows in groups]
    merged = corpus.take(first_rows)
    for index, rows in enumerate(groups):
        if len(rows) > 1:
            fullest = max((clips[row] for row in rows), key=lambda clip: (clip.phones or (), clip.text or ""))
            merged.clips[index] = replace(merged.clips[index], text=fullest.text, phones=fullest.phones)
    # A rater describes a row and not a clip. `rater1` and `rater2`, in a table with a row a clip, don't differ.
    dropped = [
        name for name in _find_rater_columns(corpus.columns) if _find_differing_rows(corpus.columns[name], repeated)
    ]
    logger.warning(
        "%d rows list the audio of %d clips. Each clip gets its rows' mean score or majority class, such as %s.",
        len(clips),
        len(groups),
        clips[repeated[0][0]].path,
    )
    return replace(
        merged,
        columns={
            name: combine_column(name, values, groups) for name, values in corpus.columns.items() if name not in dropped
        },
        phone_scores=_average_scores(corpus.phone_scores, groups),
        word_scores=_average_scores(corpus.word_scores, groups),
        left_out={MERGED_REASON: len(clips) - len(groups)},
    )

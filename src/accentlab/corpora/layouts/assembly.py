"""From a sheet, which any layout can be put into, to clips, speakers and splits."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import locate
from accentlab.corpora.layouts.repeated_rows import check_open_segments, get_audio_key, merge_repeated_rows
from accentlab.corpora.sheets import cells
from accentlab.corpora.sheets.channels import pop_stream_indices
from accentlab.corpora.sheets.sheet import LIKELY_TARGETS, Sheet
from accentlab.corpora.sheets.times import parse_time_column
from accentlab.errors import InputError, unknown

#: Matches the `plain` name of a column that tools derive from the audio file. It is never the default target.
FILE_PROPERTY_NAME = re.compile(
    r"(audio|file|wav)?(dur|duration|len|length|size)(s|secs?|seconds|ms)?|(n|num)(samples|frames|channels|bytes)"
    r"|duration(hhmmssms|ssmsec|msec|pal|ntsc)|sampl(e|ing)rate|sr|fs|channels|bitrate|bitdepth|md5|sha\d*"
)
#: A column with more distinct values is no grouping, and its spelling is left alone.
_MAX_GROUP_VALUES = 200


def _refuse_blanks(values: list[str], sheet: Sheet, what: str) -> None:
    if blank := [place for value, place in zip(values, sheet.places, strict=True) if not value]:
        others = f" (nor do {len(blank) - 1} more rows)" if len(blank) > 1 else ""
        raise InputError(f"{blank[0]} has no {what}{others}. Fill it in, or remove the row.")


def _times(sheet: Sheet, role: str) -> list[float | None]:
    if role not in sheet.columns:
        return [None] * len(sheet.places)
    times = parse_time_column(sheet, role, role)
    del sheet.columns[role]
    return times


def _phones(cell: str, text: str | None, place: str) -> tuple[str, ...] | None:
    words = tuple(" ".join(re.sub(r"\d|_[BIES]\b", "", word.upper()).split()) for word in cell.split("|"))
    if cell and (not all(words) or len(words) != len((text or "").split())):
        raise InputError(
            f"{place}: `phones` must have a group for each word of `text`, like `W IY | K AO L` for `we call`."
        )
    return words if cell else None


def _format_stream_suffix(channel: int | None, track: int | None) -> str:
    """Return the end of an id that distinguishes the tracks and channels of one file."""
    return ("" if track is None else f":track{track}") + ("" if channel is None else f":channel{channel}")


def clips_of(sheet: Sheet, folder: Path) -> list[Clip]:
    """The sheet's clips, named by their paths as written. The columns that describe them are taken out of it."""
    blank = [""] * len(sheet.places)
    paths = sheet.pop("path") or blank
    _refuse_blanks(paths, sheet, "path")
    missing_roles = [role for role in ("start", "end") if role not in sheet.columns]
    starts, ends = _times(sheet, "start"), _times(sheet, "end")
    channels, tracks = pop_stream_indices(sheet, "channel", paths), pop_stream_indices(sheet, "track", paths)
    texts = [" ".join(text.split()) or None for text in sheet.pop("text") or blank]
    clips = []
    for path, start, end, channel, track, text, phones, place in zip(
        paths, starts, ends, channels, tracks, texts, sheet.pop("phones") or blank, sheet.places, strict=True
    ):
        if end is not None and end <= (start or 0):
            raise InputError(f"{place}: the segment ends at {end:g} s, which is not after its start, {start or 0:g} s.")
        words = _phones(phones, text, place) if phones else None
        clips.append(Clip(path, locate(path, folder), start, end, text, words, channel=channel, track=track))
    if len(missing_roles) == 1:
        check_open_segments(clips, sheet, missing_roles[0])
    return clips


def _default_id(clip: Clip, prefix: str) -> str:
    name = clip.path.removeprefix(prefix) + _format_stream_suffix(clip.channel, clip.track)
    if clip.start is None and clip.end is None:
        return name
    return f"{name}@{clip.start or 0.0}-{clip.end or ''}"


def _with_ids(clips: list[Clip], sheet: Sheet, folder: Path) -> list[Clip]:
    """Give the clips ids that are unique, and that don't depend on the order of the rows."""
    given, prefix = sheet.pop("id") or [""] * len(clips), f"{folder}/"
    rows = defaultdict(list)
    for row, clip in enumerate(clips):
        rows[given[row] or _default_id(clip, prefix)].append(row)
    named = list(clips)
    for name, same in rows.items():
        if len(same) > 1:
            if len({get_audio_key(clips[row]) for row in same}) > 1:
                raise InputError(
                    f"Different clips have the id {name!r}: {sheet.places[same[0]]} and {sheet.places[same[-1]]}. "
                    "Make the ids unique, or rename the column if it means something else, such as `speaker`."
                )
            same.sort(key=lambda row: [clips[row].text or "", *(values[row] for values in sheet.columns.values())])
        for copy, row in enumerate(same, start=1):
            clip_id = name if copy == 1 else f"{name}#{copy}"
            if clip_id != clips[row].id:
                named[row] = replace(clips[row], id=clip_id)
    return named


def speakers_in_names(pattern: str, clips: list[Clip]) -> list[str]:
    """What the one group of `pattern` finds in each clip's file name."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"`speaker: {pattern}` is neither a column nor a regular expression ({error}).") from error
    if expression.groups != 1:
        raise InputError(f"The speaker pattern {pattern} needs exactly one group in brackets, like ^([^_]+)_")
    names = [Path(clip.path).name for clip in clips]
    speakers = [(match and match[1]) or "" for match in map(expression.search, names)]
    if missed := [name for name, speaker in zip(names, speakers, strict=True) if not speaker]:
        raise InputError(f"The speaker pattern {pattern} finds nothing in {cells.some(missed)}.")
    return speakers


def _normalize_columns(corpus: Corpus) -> None:
    """Apply `normalize_group_values` to every column of words that may group clips. Test clips decide no spelling."""
    for name, values in corpus.columns.items():
        distinct = set(values)
        if len(distinct) <= _MAX_GROUP_VALUES and any(value[:1].isalpha() for value in distinct):
            deciding = [value for value, split in zip(values, corpus.splits or (), strict=False) if split != "test"]
            corpus.columns[name] = cells.normalize_group_values(values, column=name, deciding=deciding)


def _choose_default_target(columns: list[str]) -> str:
    names = {cells.plain(name): name for name in columns}
    likely = [names[name] for name in LIKELY_TARGETS if name in names]
    candidates = likely[:1] or [name for name in columns if not FILE_PROPERTY_NAME.fullmatch(cells.plain(name))]
    return candidates[0] if len(candidates) == 1 else "label"


def _speakers(sheet: Sheet, clips: list[Clip], speaker: str | None) -> list[str] | None:
    if speaker == "clip":
        return [clip.id for clip in clips]
    names = {cells.plain(name): name for name in sheet.columns}
    if not speaker or (speaker == "speaker" and speaker not in names and sheet.name_of("speaker")):
        if not (speakers := sheet.pop("speaker")):
            return None
    elif "(" in speaker and speaker not in sheet.columns:
        speakers = speakers_in_names(speaker, clips)
    elif cells.plain(speaker) in names:
        speakers = sheet.columns.pop(names[cells.plain(speaker)])
    else:
        raise unknown("speaker column", speaker, [*sheet.columns, "clip"])
    _refuse_blanks(speakers, sheet, "speaker")
    return cells.one_spelling(cells.normalize_group_values(speakers))


def _splits(sheet: Sheet) -> list[str] | None:
    name = sheet.name_of("split") or ""
    meaning = {cell: cells.SPLITS.get(cells.plain(cell), "") for cell in set(sheet.columns.get(name, []))}
    if cells.plain(name) != "split" and not any(meaning.values()):
        return None  # A column called `set` or `subset` that means something else.
    if not (written := sheet.pop("split")):
        return None
    _refuse_blanks(written, sheet, "split")
    for cell, place in zip(written, sheet.places, strict=True):
        if not meaning[cell]:
            raise InputError(f"{place}: {unknown('split', cell, set(cells.SPLITS.values()))}")
    return [meaning[cell] for cell in written]


def _scores(cell: str, count: int, what: str, place: str) -> list[float] | None:
    written = cell.replace("|", " ").split()
    scores = [score for score in map(cells.number, written) if score is not None]
    if written and not len(scores) == len(written) == count:
        raise InputError(f"{place}: it takes one number for each of the {count} {what}, not {cell!r}.")
    return scores or None


def _phone_scores(cell: str, clip: Clip, place: str) -> list[float] | None:
    return _scores(cell, len(" ".join(clip.phones or ()).split()), "phones", place)


def _word_scores(cell: str, clip: Clip, place: str) -> list[float] | None:
    return _scores(cell, len((clip.text or "").split()), "words", place)


def assemble(sheet: Sheet, folder: Path, *, layout: str, speaker: str | None) -> Corpus:
    """The corpus that `sheet` describes, with paths relative to `folder`. This uses up the sheet."""
    if not sheet.places:
        raise InputError(f"The corpus in {folder} lists no clips.")
    if speaker and cells.plain(speaker) == "id" and (name := sheet.name_of("id")) and cells.plain(name) == "id":
        sheet.columns["speaker"], speaker = sheet.columns.pop(name), "speaker"
    clips = _with_ids(clips_of(sheet, folder), sheet, folder)
    speakers, splits, scores = _speakers(sheet, clips, speaker), _splits(sheet), sheet.pop("phone_scores")
    word_scores = sheet.pop("word_scores")
    corpus = Corpus(
        clips,
        speakers,
        splits,
        sheet.columns,
        layout,
        phone_scores=list(map(_phone_scores, scores, clips, sheet.places)) if scores else None,
        word_scores=list(map(_word_scores, word_scores, clips, sheet.places)) if word_scores else None,
    )
    _normalize_columns(corpus)
    corpus = merge_repeated_rows(corpus, sheet, compare_speakers=speaker != "clip")
    corpus.default_target = _choose_default_target(list(corpus.columns))
    return corpus

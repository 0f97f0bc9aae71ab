"""lhotse manifests: recordings with their supervisions, or cuts. Each supervision is a clip.

They are plain JSON, and are read as that: lhotse itself imports torch, and runs the commands that a manifest names.
"""

import re
from pathlib import Path
from typing import Any

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import base_folder, children, locate
from accentlab.corpora.layouts.assembly import assemble
from accentlab.corpora.layouts.parts import Part, join_parts, splits_in
from accentlab.corpora.sheets.cells import plain, some
from accentlab.corpora.sheets.records import JSON_SUFFIXES, Row, as_row, read_json
from accentlab.corpora.sheets.sheet import ROLES
from accentlab.errors import InputError

_KIND = re.compile("recordings|supervisions|cuts")
#: Times that differ by less than this many seconds differ only by rounding to samples.
_ROUNDING = 0.001
#: A `custom` value of such a name must not replace the channel that the manifest gives.
_RESERVED_NAMES = (*ROLES["channel"].split(), *ROLES["track"].split())

Item = dict[str, Any]


def _kind(path: Path) -> str:
    return (_KIND.findall(path.name) or [""])[-1] if path.name.endswith(JSON_SUFFIXES) else ""


def _twin(path: Path, kind: str) -> Path:
    """The manifest of another kind that belongs with this one."""
    return path.with_name(kind.join(path.name.rsplit(_kind(path), 1)))


def is_manifest(path: Path) -> bool:
    """Return whether a file has the name of a lhotse manifest."""
    return bool(_kind(path))


def _split_name(path: Path) -> tuple[str, str]:
    """Return the parts of a manifest's name before and after its kind, without the extension."""
    name = re.sub(r"\.jsonl?(\.gz)?$", "", path.name)
    prefix, _, suffix = name.rpartition(_kind(path)) if _kind(path) else ("", "", name)
    return prefix, suffix


def _get_part_name(path: Path) -> str:
    """Return what may name the split. In `cv-en_supervisions_other`, the prefix names the corpus."""
    prefix, suffix = _split_name(path)
    return suffix if suffix and not splits_in(prefix, short=False) else f"{prefix} {suffix}"


def find(root: Path) -> list[Path]:
    """One manifest for each part in `root` or in its usual sub-folder: supervisions with recordings, or else cuts."""
    for folder in (root, root / "manifests", root / "data/manifests"):
        files = list(filter(is_manifest, children(folder)))
        pairs = [path for path in files if _kind(path) == "supervisions" and _twin(path, "recordings") in files]
        parts: dict[tuple[str, str], Path] = {}
        for path in pairs + [path for path in files if _kind(path) == "cuts"]:
            parts.setdefault(_split_name(path), path)
        if parts and (unpaired := [path.name for path in files if _split_name(path) not in parts]):
            raise InputError(
                f"In {folder}, {some(unpaired)} lacks the recordings or the supervisions of the same name. Add them, "
                "move it elsewhere, or name only one manifest."
            )
        if parts:
            return list(parts.values())
    return []


def _channels(item: Item) -> list[int]:
    return channel if isinstance(channel := item.get("channel", 0), list) else [channel]


def _locate_channels(recording: Item, channels: list[int], manifest: Path) -> Row:
    """Return the `path` of the file that holds `channels`, and their `channel` in it: blank for all of its own."""
    place = f"{manifest}: the recording {recording['id']!r}"
    if changes := {change["name"] for change in recording.get("transforms") or ()} - {"Resample"}:
        raise InputError(f"{place} is altered by {', '.join(sorted(changes))}. Name the manifests from before that.")
    sources = [source for source in recording["sources"] if set(source["channels"]) & set(channels)]
    if kinds := {source["type"] for source in sources} - {"file"}:
        raise InputError(
            f"{place} comes from a source of type {kinds.pop()!r}. Commands are never run, and nothing is fetched: "
            "save the recordings as files, in any common format, and make the manifests from those."
        )
    if len(sources) != 1:
        raise InputError(f"{place} has the channels {channels} in {len(sources)} files, and a clip takes just one.")
    path, file_channels = str(sources[0]["source"]), list(sources[0]["channels"])
    if set(channels) == set(file_channels):
        return {"path": path, "channel": ""}
    if len(channels) > 1:
        raise InputError(f"{place} has the channels {file_channels}, and a clip takes one or all, not {channels}.")
    return {"path": path, "channel": str(file_channels.index(channels[0]))}


def _row(item: Item, recording: Item, start: float, end: float, manifest: Path) -> Row:
    custom = as_row(item.get("custom") or {})
    row = {f"custom.{key}" if plain(key) in _RESERVED_NAMES else key: value for key, value in custom.items()}
    row |= as_row({key: item[key] for key in ("id", "speaker", "text", "language", "gender") if key in item})
    whole = start < _ROUNDING and end > recording["duration"] - _ROUNDING
    times = {"start": "", "end": ""} if whole else {"start": f"{start:.6f}", "end": f"{end:.6f}"}
    return row | times | _locate_channels(recording, _channels(item), manifest)


def _of_supervisions(manifest: Path) -> list[Row]:
    recordings, rows = {item["id"]: item for item in read_json(_twin(manifest, "recordings"))}, []
    for item in read_json(manifest):
        if item["recording_id"] not in recordings:
            raise InputError(f"{manifest}: {item['id']} is of a recording that {_twin(manifest, 'recordings')} lacks.")
        rows.append(
            _row(item, recordings[item["recording_id"]], item["start"], item["start"] + item["duration"], manifest)
        )
    return rows


def _of_cuts(manifest: Path) -> list[Row]:
    rows = []
    for cut in read_json(manifest):
        if not cut.get("recording"):
            raise InputError(
                f"{manifest}: {cut['id']!r} is not a cut of one recording. Name lhotse manifests from before any "
                "mixing or padding, or write a CSV file with a column `path`."
            )
        # A supervision's times count from its cut's start, and may reach outside the cut.
        for item in cut.get("supervisions") or [cut | {"start": 0}]:
            start, end = max(item["start"], 0), min(item["start"] + item["duration"], cut["duration"])
            item = item | {"custom": (cut.get("custom") or {}) | (item.get("custom") or {})}
            channels = [channel for channel in _channels(cut | item) if channel in _channels(cut)]
            item["channel"] = channels or _channels(item)
            if end - start < item["duration"] - _ROUNDING:  # Only a part of its text is said here.
                item |= {"id": f"{cut['id']}/{item['id']}", "text": None}
            if end > start:
                rows.append(_row(item, cut["recording"], cut["start"] + start, cut["start"] + end, manifest))
    return rows


def _part(manifest: Path) -> Part:
    try:
        paired = _kind(manifest) in ("recordings", "supervisions")
        rows = _of_supervisions(_twin(manifest, "supervisions")) if paired else _of_cuts(manifest)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{manifest} is not a manifest as lhotse writes them ({error!r}).") from error
    # A relative path starts from wherever lhotse was run.
    base = base_folder([row["path"] for row in rows], list(manifest.parents)[:4])
    for row in rows:
        row["path"] = locate(row["path"], base)
    return Part(_get_part_name(manifest), str(manifest), rows)


def read(manifests: list[Path], *, speaker: str | None) -> Corpus:
    """The corpus of one manifest, or of several whose names give their splits."""
    sheet = join_parts([_part(manifest) for manifest in manifests])
    return assemble(sheet, manifests[0].parent, layout="lhotse", speaker=speaker)

"""Kaldi data folders: `wav.scp`, `utt2spk`, and optionally `text`, `segments`, `utt2NAME` and `spk2NAME`."""

import re
from collections import defaultdict
from pathlib import Path

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import base_folder, children, locate, read_text
from accentlab.corpora.layouts.assembly import FILE_PROPERTY_NAME, assemble
from accentlab.corpora.layouts.parts import Part, join_parts
from accentlab.corpora.sheets.cells import plain, some
from accentlab.corpora.sheets.channels import CHANNEL_INDICES
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError

#: The NAME, in `plain` form, of other `utt2NAME` and `spk2NAME` files that Kaldi and ESPnet derive. None is a label.
_DERIVED_NAME = re.compile(r"utts?|uniq|warp|reco(rding)?(id)?|wav|path|numspk|spk.+|.*shape")


def find(root: Path) -> list[Path]:
    """The data folders: `root` itself, or those in it or in its `data`; nothing if it is another layout."""
    for candidates in ([root], children(root), children(root / "data")):
        if found := [folder for folder in candidates if (folder / "wav.scp").is_file()]:
            return found
    return []


def read_pairs(path: Path) -> dict[str, str]:
    """The lines of a Kaldi table: a key, then the rest of the line."""
    pairs: dict[str, str] = {}
    for line in filter(None, map(str.strip, re.split(r"[\r\n]", read_text(path)))):
        key, *rest = line.split(maxsplit=1)
        if pairs.setdefault(key, "".join(rest)) != "".join(rest):
            raise InputError(f"{path} lists {key!r} twice, with different values.")
    return pairs


def _recordings(folder: Path) -> dict[str, str]:
    paths = read_pairs(folder / "wav.scp")
    if piped := [key for key, path in paths.items() if path.endswith("|") or re.search(r"\.ark:\d+$", path)]:
        raise InputError(
            f"{folder / 'wav.scp'} gives a command or an archive in place of a file for {some(piped)}. "
            "Commands are never run: write each recording's path. Any common format and sampling rate will do."
        )
    names = [path.strip("\"'") for path in paths.values()]
    base = base_folder(names, [folder.parent, folder, folder.parent.parent])
    return {key: name and locate(name, base) for key, name in zip(paths, names, strict=True)}


def _is_channel(field: str) -> bool:
    return field.isdecimal() or field.lower() in CHANNEL_INDICES


def _read_channels(folder: Path, paths: dict[str, str]) -> dict[str, str]:
    """Return each recording's channel index from `reco2file_and_channel`, unless its file holds that channel alone."""
    table = folder / "reco2file_and_channel"
    entries = {key: line.split() for key, line in read_pairs(table).items() if key in paths} if table.is_file() else {}
    first_number = 0 if any(fields[-1:] == ["0"] for fields in entries.values()) else 1  # NIST counts from 1.
    indices, paths_by_source, indices_by_path = {}, defaultdict(set), defaultdict(set)
    for key, fields in entries.items():
        if len(fields) != 2 or not _is_channel(fields[1]):
            raise InputError(f"{table}: {key} needs a file name and a channel (A, B, 1 or 2): {' '.join(fields)!r}")
        indices[key] = int(fields[1]) - first_number if fields[1].isdecimal() else CHANNEL_INDICES[fields[1].lower()]
        paths_by_source[fields[0]].add(paths[key])
        indices_by_path[paths[key]].add(indices[key])
    channels = {}
    for key, (source, channel) in entries.items():
        stem = Path(paths[key]).stem
        has_channel_name = stem != source and (stem == key or stem.lower().endswith(channel.lower()))
        is_extracted = has_channel_name or len(paths_by_source[source]) > 1  # Like sw02001-B.wav from sw02001.
        if len(indices_by_path[paths[key]]) > 1 or not is_extracted:
            channels[key] = str(indices[key])
    return channels


def _utterances(folder: Path) -> dict[str, dict[str, str]]:
    paths = _recordings(folder)
    recordings = {key: {"path": path} for key, path in paths.items()}
    for key, channel in _read_channels(folder, paths).items():
        recordings[key]["channel"] = channel
    if not (folder / "segments").is_file():
        return {key: recording | {"id": key} for key, recording in recordings.items()}
    rows = {}
    for key, line in read_pairs(folder / "segments").items():
        parts = line.split()
        if len(parts) not in (3, 4) or parts[0] not in recordings or not all(map(_is_channel, parts[3:])):
            raise InputError(
                f"{folder / 'segments'}: {key} needs a recording of wav.scp, a start, an end and optionally a channel: "
                f"{line!r}"
            )
        end = "" if re.fullmatch(r"-1(\.0*)?", parts[2]) else parts[2]  # Kaldi's "to the end of the recording".
        rows[key] = recordings[parts[0]] | {"id": key, "start": parts[1], "end": end}
        if len(parts) == 4:
            rows[key]["channel"] = parts[3]  # Counted from 0, as extract-segments does.
    return rows


def _is_derived(file_name: str) -> bool:
    name = plain(file_name.partition("2")[2])
    return bool(_DERIVED_NAME.fullmatch(name) or FILE_PROPERTY_NAME.fullmatch(name)) or file_name.endswith("~")


def _rows(folder: Path) -> list[dict[str, str]]:
    rows = _utterances(folder)
    tables = [path for path in children(folder) if path.is_file() and not path.suffix and not _is_derived(path.name)]
    for path in (path for path in tables if path.name == "text" or path.name.startswith("utt2")):
        name, values = "speaker" if path.name == "utt2spk" else path.name.removeprefix("utt2"), read_pairs(path)
        if name == "speaker" and (lost := sorted(values.keys() - rows.keys())):
            raise InputError(f"{path} lists utterances that wav.scp and segments give no audio for: {some(lost)}.")
        for key, row in rows.items():
            row.setdefault(name, values.get(key, ""))
    for path in (path for path in tables if path.name.startswith("spk2")):
        values = read_pairs(path)
        for row in rows.values():
            row.setdefault(path.name.removeprefix("spk2"), values.get(row.get("speaker", ""), ""))
    return list(rows.values())


def _is_altered_copy(folder: Path, others: list[Path]) -> bool:
    """Whether a folder like `train_sp` holds only perturbed versions of the utterances in the one it is named after."""

    def utterances(folder: Path) -> set[str]:
        return set(read_pairs(folder / ("segments" if (folder / "segments").is_file() else "wav.scp")))

    if not (sources := [other for other in others if folder.name.startswith(f"{other.name}_")]):
        return False
    ids, unique = utterances(folder), read_pairs(folder / "utt2uniq") if (folder / "utt2uniq").is_file() else {}
    originals = {re.sub(r"^sp\d\.\d+-", "", unique.get(key, key)) for key in ids}
    piped = any(path.endswith("|") for path in read_pairs(folder / "wav.scp").values())
    return (piped or originals != ids) and any(originals <= utterances(source) for source in sources)


def read_sheet(folders: list[Path]) -> Sheet:
    """The utterances of one folder, or of several whose names give their splits."""
    originals = [folder for folder in folders if not _is_altered_copy(folder, folders)]
    return join_parts([Part(folder.name, str(folder), _rows(folder)) for folder in originals])


def read(folders: list[Path], *, speaker: str | None) -> Corpus:
    """The corpus of what `find` found. Its default target is `utt2label`, or the only `utt2NAME`."""
    corpus = assemble(read_sheet(folders), folders[0].parent, layout="kaldi", speaker=speaker)
    own = [name for name in corpus.columns if any((folder / f"utt2{name}").is_file() for folder in folders)]
    if corpus.default_target not in corpus.columns and len(own) == 1:
        corpus.default_target = own[0]
    return corpus

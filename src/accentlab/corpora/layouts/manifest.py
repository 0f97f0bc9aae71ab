"""A manifest: a table with a row a clip, whose paths are absolute or relative to the table."""

import os
import re
from collections.abc import Collection, Hashable
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import base_folder, children, locate, sample_names
from accentlab.corpora.layouts.assembly import assemble, clips_of
from accentlab.corpora.layouts.parts import get_part_splits, make_unknown_split_error, splits_by_folder
from accentlab.corpora.layouts.repeated_rows import check_repeated_rows
from accentlab.corpora.sheets import records
from accentlab.corpora.sheets.cells import SPLITS, plain, some
from accentlab.corpora.sheets.sheet import ROLES, TABLE_SUFFIXES, Sheet, has_header, read_sheet, stream_sheet
from accentlab.corpora.sheets.stacking import stacked
from accentlab.corpora.sheets.times import check_unused_time_columns, normalize_time_columns
from accentlab.errors import InputError

#: A file of this name beside a manifest says that no person spoke the corpus.
SYNTHETIC_MARK = "SYNTHETIC.txt"
#: The names of a table that describes its whole directory, best first.
MAIN_STEMS = ("manifest", "metadata", "labels")
MANIFEST_SUFFIXES = (*TABLE_SUFFIXES, *records.JSON_SUFFIXES, ".parquet")
_AUDIO_DIRECTORIES = ("", "wav", "wavs", "audio", "clips")
#: A table with this many more columns than another in its directory holds features, and may run to gigabytes.
_MIN_FEATURE_COLUMNS = 200
_AUDIO_KEY_COLUMNS = ("path", "start", "end")


def is_manifest(path: Path) -> bool:
    """Return whether a file is a table with a column of paths, or JSON with such a key, as NeMo writes it."""
    if not path.name.endswith(records.JSON_SUFFIXES):
        return has_header(path)
    keys = set(map(plain, records.read_first_keys(path)))
    return not keys.isdisjoint(ROLES["path"].split()) and "supervisions" not in keys  # A lhotse cut has a `recording`.


def _select_path_column(sheet: Sheet, table: Path, directories: list[Path]) -> None:
    """Store the paths in `path`. Of several candidate columns, the first that names existing files is used.

    In a Hugging Face `metadata` table `file_name` comes first: its `path` is where a recording was copied from.
    """
    aliases = ["filename"] * (table.stem == "metadata") + ROLES["path"].split()
    names = sorted((name for name in sheet.columns if plain(name) in aliases), key=lambda n: aliases.index(plain(n)))
    if not names:
        if sheet.places:
            raise InputError(f"{table} needs a column `file_name` or `path`, with each recording's path from there.")
        return

    def has_files(name: str) -> bool:
        paths = (locate(cell, directory) for cell in sample_names(sheet.columns[name]) for directory in directories)
        return any(map(os.path.isfile, paths))

    chosen = next(filter(has_files, names), names[0]) if len(names) > 1 else names[0]
    paths = sheet.columns.pop(chosen)
    sheet.columns = {"path": paths} | {name: cells for name, cells in sheet.columns.items() if plain(name) != "path"}


def _list_audio_directories(table: Path) -> list[Path]:
    """Return the table's directory, and the usual ones in it, from which its relative paths may start."""
    return [table.parent.resolve() / name for name in _AUDIO_DIRECTORIES]


def read_table(table: Path) -> tuple[Sheet, Path]:
    """Return a table with the columns `path`, `start` and `end` normalized, and the directory that paths start from."""
    if table.name.endswith((*records.JSON_SUFFIXES, ".parquet")):
        objects = records.read_parquet(table) if table.suffix == ".parquet" else records.read_json(table)
        locations = [f"{table}, row {number}" for number in range(1, len(objects) + 1)]
        sheet = Sheet.of_rows(list(map(records.as_row, objects)), locations)
    else:
        sheet = read_sheet(table)
    directories = _list_audio_directories(table)
    _select_path_column(sheet, table, directories)
    normalize_time_columns(sheet)
    check_unused_time_columns(sheet)
    return sheet, base_folder(sheet.columns.setdefault("path", []), directories)


def resolve_paths(sheet: Sheet, directory: Path) -> Sheet:
    """Make the sheet's paths absolute, so that it can be compared or stacked with others, and return it."""
    sheet.columns["path"] = [name and locate(name, directory) for name in sheet.columns["path"]]
    return sheet


def find(folder: Path, excluded: Collection[Path] = ()) -> list[Path]:
    """A folder's manifests, without JSON copies of its other tables; nothing if it has none.

    An `excluded` table is left out, unless it is the only one or its name makes it the main table or a whole split.
    """
    tables = [path for path in children(folder) if is_manifest(path)]
    tables = [
        path for path in tables if path.resolve() not in excluded or plain(_get_stem(path)) in (*MAIN_STEMS, *SPLITS)
    ] or tables
    stems = {path.stem for path in tables if path.suffix.lower() in TABLE_SUFFIXES}
    return [path for path in tables if path.suffix.lower() in TABLE_SUFFIXES or _get_stem(path) not in stems]


def _get_stem(table: Path) -> str:
    return re.sub(r"\.\w+(\.gz)?$", "", table.name)


def _get_audio_keys(sheet: Sheet) -> list[Hashable]:
    """Return each row's path, times, channel and track."""
    names = [*_AUDIO_KEY_COLUMNS, sheet.name_of("channel") or "", sheet.name_of("track") or ""]
    return list(zip(*(sheet.columns.get(name, [""] * len(sheet.places)) for name in names), strict=True))


def _add_splits(main: Path, sheets: dict[Path, Sheet], splits: dict[Path, str]) -> Sheet | None:
    """Return the `main` table, with the `splits` of the tables that divide its rows; None if they list other rows."""
    sheet, keys = sheets[main], _get_audio_keys(sheets[main])
    assignments = {(key, split) for table, split in splits.items() for key in _get_audio_keys(sheets[table])}
    split_by_key = dict(assignments)
    if sheet.name_of("split") and split_by_key.keys() <= set(keys):
        return sheet
    if split_by_key.keys() != set(keys) or len(split_by_key) < len(assignments):
        return None
    sheet.columns["split"] = [split_by_key[key] for key in keys]
    return sheet


def _stack_splits(sheets: dict[Path, Sheet], splits: dict[Path, str]) -> Sheet:
    """Stack the tables that are named after splits. One that repeats rows of its split's other tables adds nothing."""
    seen: dict[str, set[Hashable]] = {split: set() for split in splits.values()}
    used = []
    for table in sorted(splits, key=lambda table: (plain(_get_stem(table)) not in SPLITS, -len(sheets[table].places))):
        sheet, split = sheets[table], splits[table]
        keys = set(_get_audio_keys(sheet))
        if keys <= seen[split] and plain(_get_stem(table)) not in SPLITS:
            continue
        if not keys.isdisjoint(seen[split]):
            names = some(other.name for other in splits if splits[other] == split)
            raise InputError(
                f"{table.parent} holds several manifests with the same {split} clips: {names}. Move one elsewhere, or "
                "name the one to use."
            )
        seen[split] |= keys
        sheet.columns["split"] = sheet.pop("split") or [split] * len(sheet.places)
        used.append(table)
    return stacked([sheets[table] for table in sorted(used)])


def _find_main_table(tables: list[Path]) -> Path | None:
    by_stem = ([table for table in tables if plain(_get_stem(table)) == stem] for stem in MAIN_STEMS)
    return next((found[0] for found in by_stem if len(found) == 1), None)


def _drop_feature_tables(tables: list[Path]) -> list[Path]:
    """Return `tables` without the much wider ones, unless their names make them the manifest or a whole split."""
    widths = {table: len(stream_sheet(table)[0]) for table in tables if table.suffix.lower() in TABLE_SUFFIXES}
    limit = min(widths.values(), default=0) + _MIN_FEATURE_COLUMNS
    return [
        table for table in tables if widths.get(table, 0) < limit or plain(_get_stem(table)) in (*MAIN_STEMS, *SPLITS)
    ]


def _has_further_recordings(sheet: Sheet, listed: set[str]) -> bool:
    """Return whether `sheet` names a recording beyond `listed`. A listed file's name under a stale path is none."""
    further = set(sheet.columns["path"]) - listed - {""}
    stems = {Path(path).stem for path in listed} if further else set()
    return any(Path(path).stem not in stems or Path(path).exists() for path in further)


def _join_tables(sheets: dict[Path, Sheet]) -> Sheet:
    """Return the rows of a directory's tables. A table that is not used lists no other recordings than these."""
    tables = list(sheets)
    named_splits = dict(zip(tables, get_part_splits([_get_stem(table) for table in tables]), strict=True))
    splits = {table: names[0] for table, names in named_splits.items() if len(set(names)) == 1}
    joined = None
    if main := _find_main_table(tables):
        joined = _add_splits(main, sheets, splits) if splits else sheets[main]
    if joined is None and len(set(splits.values())) > 1:
        joined = _stack_splits(sheets, splits)
    if joined is None:
        raise InputError(
            f"{tables[0].parent} holds several manifests: {some((table.name for table in tables), most=20)}. "
            "Name the one to use, or name each after its split, like train.csv and test.csv."
        )
    listed = set(joined.columns["path"])
    if unread := [table for table, sheet in sheets.items() if _has_further_recordings(sheet, listed)]:
        raise make_unknown_split_error(unread)
    return joined


def _read_tables(paths: list[Path]) -> tuple[Sheet, Path]:
    """Return what `read_table` does, for one table or for all those of a directory."""
    if len(paths) > 1:
        paths = _drop_feature_tables(paths)
    if len(paths) == 1:
        return read_table(paths[0])
    tables = {path: read_table(path) for path in paths}
    if main := _find_main_table(paths):
        directory = tables[main][1]
    else:
        names = [name for sheet, _ in tables.values() for name in sheet.columns["path"]]
        directory = base_folder(names, _list_audio_directories(paths[0]))
    sheets = {
        path: resolve_paths(sheet, base_folder(sheet.columns["path"], [directory, own_directory]))
        for path, (sheet, own_directory) in tables.items()
    }
    return _join_tables(sheets), directory


def read(paths: list[Path], *, speaker: str | None) -> Corpus:
    """The corpus of one manifest, or of all that `find` found."""
    sheet, directory = _read_tables(paths)
    if any(path.stem == "metadata" for path in paths) and not sheet.name_of("split"):  # A whole Hugging Face folder.
        splits = splits_by_folder([path.removeprefix(f"{directory}/") for path in sheet.columns["path"]])
        sheet.columns |= {"split": splits} if splits and len(set(splits)) > 1 else {}
    corpus = assemble(sheet, directory, layout="manifest", speaker=speaker)
    corpus.synthetic = paths[0].with_name(SYNTHETIC_MARK).is_file()
    return corpus


def read_clips(path: Path) -> list[Clip]:
    """A manifest's clips, named by their paths as written: one for each row."""
    sheet, directory = read_table(path)
    clips = clips_of(sheet, directory)
    check_repeated_rows(clips, sheet)
    return clips

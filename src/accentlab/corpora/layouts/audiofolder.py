"""Hugging Face audio folders: sub-folders, each with a `metadata` table whose `file_name` starts from there."""

from pathlib import Path

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import audio_files, list_files
from accentlab.corpora.layouts import folders, manifest
from accentlab.corpora.layouts.assembly import FILE_PROPERTY_NAME, assemble
from accentlab.corpora.layouts.parts import make_unknown_split_error, splits_by_folder, splits_in
from accentlab.corpora.sheets.cells import SPLITS, plain, some
from accentlab.corpora.sheets.sheet import ROLES, Sheet
from accentlab.corpora.sheets.stacking import stacked
from accentlab.errors import InputError

#: These are tables by their name alone, so that a damaged one is reported.
RECORD_TABLES = ("metadata.jsonl", "metadata.parquet")
_ROLE_NAMES = {name for names in ROLES.values() for name in names.split()}


def _is_table(path: Path) -> bool:
    """Return whether a file lists its directory's recordings. Files of other names are too many to open."""
    stem = plain(path.stem)
    has_table_name = stem in manifest.MAIN_STEMS or stem in SPLITS or stem == plain(path.parent.name)
    return path.name in RECORD_TABLES or (has_table_name and manifest.is_manifest(path))


def find(root: Path) -> list[Path]:
    """A table for each directory that has one, at any depth; nothing if there is none."""
    names = list_files(root, lambda name: name.lower().endswith(manifest.MANIFEST_SUFFIXES))
    tables: dict[Path, Path] = {}
    for table in sorted(filter(_is_table, (root / name for name in names)), key=lambda path: path.stem != "metadata"):
        tables.setdefault(table.parent, table)
    return sorted(tables.values())


def _list_files_without_table(root: Path, sheets: dict[Path, Sheet]) -> dict[Path, Sheet]:
    """Return a sheet for each directory of recordings that no table describes, such as a blind test split."""
    described = tuple(f"{directory}/" for directory in sheets)
    listed = {path.rpartition("/")[0] for sheet in sheets.values() for path in sheet.columns["path"]}
    paths: dict[str, list[str]] = {}
    for name in audio_files(root):
        path = f"{root}/{name}"
        directory = path.rpartition("/")[0]
        if not path.startswith(described) and directory not in listed:
            paths.setdefault(directory, []).append(path)
    return {Path(directory): Sheet({"path": found}, list(found)) for directory, found in paths.items()}


def _get_relative_paths(sheet: Sheet, root: Path) -> list[str]:
    return [path.removeprefix(f"{root}/") for path in sheet.columns["path"]]


def _add_splits(root: Path, sheets: dict[Path, Sheet]) -> None:
    """Give each sheet the column `split`: its own, or what its directory or its recordings' directories name."""
    for directory, sheet in sheets.items():
        named = [splits[-1] for name in directory.relative_to(root).parts if (splits := splits_in(name, short=False))]
        by_directory = named[:1] * len(sheet.places) or splits_by_folder(_get_relative_paths(sheet, root))
        sheet.columns["split"] = sheet.pop("split") or by_directory or [""] * len(sheet.places)
    unknown = [directory for directory, sheet in sheets.items() if sheet.places and not any(sheet.columns["split"])]
    if unknown and any(any(sheet.columns["split"]) for sheet in sheets.values()):
        raise make_unknown_split_error([f"{directory.name} in {directory.parent}" for directory in unknown])


def _has_label_candidates(sheet: Sheet) -> bool:
    return any(name not in _ROLE_NAMES and not FILE_PROPERTY_NAME.fullmatch(name) for name in map(plain, sheet.columns))


def _add_directory_columns(sheet: Sheet, root: Path) -> None:
    """Add what class folders would give. It is the label only if the tables hold nothing that could be one."""
    directories = [parts for _, parts in folders.split_directories(_get_relative_paths(sheet, root), root)]
    classes = [parts[0] if parts else "" for parts in directories]
    if len(set(classes) - {""}) < 2:
        return
    if _has_label_candidates(sheet):
        sheet.columns.setdefault("directory", classes)
    else:
        columns = folders.get_class_columns(directories)
        sheet.columns |= {"label": classes} if sheet.name_of("speaker") else columns


def read(root: Path, tables: list[Path], *, speaker: str | None) -> Corpus:
    """The corpus of the `tables` that `find` found. Without a column `split`, the folders' names give the splits."""
    sheets = {table.parent: manifest.resolve_paths(*manifest.read_table(table)) for table in tables}
    unlisted = _list_files_without_table(root, sheets)
    sheets = dict(sorted((sheets | unlisted).items()))
    _add_splits(root, sheets)
    sheet = stacked(list(sheets.values()))
    if unlisted and _has_label_candidates(sheet) and not all(sheet.columns["split"]):
        raise InputError(
            f"No table lists the recordings in {some(unlisted)}, though {tables[0]} lists others. Add a table there, "
            "move the directory elsewhere, or name only one table."
        )
    directory_names = {name for table in tables for name in table.parent.relative_to(root).parts} - {"data"}
    if not all(splits_in(name, short=False) for name in directory_names):
        _add_directory_columns(sheet, root)
    return assemble(sheet, root, layout="audiofolder", speaker=speaker)

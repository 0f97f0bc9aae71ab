"""The Interspeech ComParE challenges: a flat `wav/`, labels in `lab/`, feature files in `arff/` or `features/`.

A file's name starts with its split, there are no speaker ids, and test labels are `?` or not listed. This is written
from public scripts that read those distributions, not from the distributions themselves.
"""

import re
from pathlib import Path

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import audio_files, children, is_audio
from accentlab.corpora.layouts.assembly import FILE_PROPERTY_NAME, assemble
from accentlab.corpora.sheets.cells import SPLITS, plain, some
from accentlab.corpora.sheets.sheet import Sheet, has_header, read_sheet
from accentlab.corpora.sheets.stacking import respelt
from accentlab.corpora.sheets.times import check_unused_time_columns, normalize_time_columns
from accentlab.errors import InputError

_FEATURE_FILE = re.compile(r"(?:.*?\.)?(.+)\.(?:train|devel|test)\.(?:arff|csv)", re.IGNORECASE)


def matches(root: Path) -> bool:
    """Whether a folder has this layout."""
    return (root / "wav").is_dir() and bool(find_tables(root))


def find_tables(root: Path) -> list[Path]:
    """Return the label tables."""
    return list(filter(has_header, children(root / "lab")))


def _feature_files(root: Path) -> dict[str, list[str]]:
    """The files of each set, by the SET of `TASK.SET.SPLIT.arff` or `.csv`. Where both exist, the CSV files do."""
    sets: dict[str, list[str]] = {}
    for folder in ("arff", "features"):
        found: dict[str, list[str]] = {}
        for path in children(root / folder):
            if match := _FEATURE_FILE.fullmatch(path.name):
                found.setdefault(match[1], []).append(str(path))
        sets |= found
    return sets


def _split(*names: str) -> str:
    """The split that the first telling name holds, as in `train_0001.wav` or `devel.csv`."""
    words = (word for name in names for word in re.findall(r"[a-z]+", name.lower()))
    return next((SPLITS[word] for word in words if word in SPLITS), "")


def _labelled(root: Path, files: list[str]) -> dict[str, dict[str, str]]:
    """The row of each file that a table names. Tables may divide the files, or the columns, among themselves."""
    by_stem = {Path(name).stem: name for name in files}
    rows: dict[str, dict[str, str]] = {}
    seen: list[str] = []
    for table in find_tables(root):
        sheet = read_sheet(table)
        names, splits = sheet.pop("path") or [], sheet.pop("split")
        seen += (columns := respelt(sheet.columns, seen))
        for index, written in enumerate(names):
            name = written.replace("\\", "/").rpartition("/")[2].strip("'")
            name = by_stem.get(Path(name).stem if is_audio(name) else name, name)  # The audio may have been re-coded.
            row = rows.setdefault(name, {"path": name})
            row["split"] = row.get("split") or _split(splits[index] if splits else "", name, table.stem)
            for column, values in zip(columns, sheet.columns.values(), strict=True):
                known, value = row.get(column, ""), values[index].removeprefix("?")
                if known and value and known != value:
                    raise InputError(f"{sheet.places[index]}: {name} has {column} {value!r}, but elsewhere {known!r}.")
                row[column] = known or value
    return rows


def read(root: Path, *, speaker: str | None) -> Corpus:
    """The corpus, with file names as ids. Test clips without a label have "" in every column."""
    files = audio_files(root / "wav")
    rows = _labelled(root, files)
    unlisted = [name for name in files if name not in rows]
    if unlabelled := [name for name in unlisted if _split(name) != "test"]:
        raise InputError(f"No table in {root / 'lab'} lists {some(unlabelled)}. Only test files may be unlisted.")
    rows |= {name: {"path": name, "split": "test"} for name in unlisted}
    names = sorted(rows)
    sheet = Sheet.of_rows([rows[name] for name in names], [f"{root / 'lab'}, {name}" for name in names])
    if not speaker and (column := sheet.name_of("speaker")) and not all(sheet.columns[column]):
        sheet.columns[f"{column} (incomplete)"] = sheet.columns.pop(column)  # Some years name training speakers only.
    normalize_time_columns(sheet)
    check_unused_time_columns(sheet)
    corpus = assemble(sheet, root / "wav", layout="compare", speaker=speaker)
    labels = [name for name in corpus.columns if not FILE_PROPERTY_NAME.fullmatch(plain(name))]
    if corpus.default_target not in corpus.columns and labels:
        corpus.default_target = labels[0]
    corpus.feature_files = _feature_files(root)
    return corpus

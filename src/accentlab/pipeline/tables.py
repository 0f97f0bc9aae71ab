"""A feature set on disk: a folder with its values, their description and the fitted extractor."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from accentlab.analysis.engine import Clips, in_chunks
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.storage import archive

#: Seconds of audio whose features are in memory at once.
PART_SECONDS = 7200.0


def save_table(extractor: Extractor, clips: Clips, folder: Path, copies: Sequence[Clip] = ()) -> tuple[int, int]:
    """Write the features of the clips and then of their `copies`, a part at a time, and give the table's shape.

    The values are a plain .npy file, so that training can map them instead of reading them.
    """
    archive.save(extractor, folder / "extractor")
    # An extractor that reads no audio joins a file to the clips, which it must see all at once.
    parts = in_chunks([*clips, *copies], PART_SECONDS) if extractor.analysers() else [clips.clips]
    owners, rows, done = [], 0, 0
    with (folder / "values.npy").open("wb") as file:
        for part in parts:
            table = extractor.transform(Clips(part, clips.store))
            if not isinstance(table, Table):
                raise InputError(f"{type(extractor).__name__}.transform must return an accentlab.features.Table.")
            table = table.checked(part, type(extractor).__name__)
            owners += [] if table.owners is None else [table.owners + done]
            rows, done = rows + len(table.values), done + len(part)
            file.seek(0)  # The header's length doesn't change with the number of rows.
            header = np.lib.format.header_data_from_array_1_0(table.values[:0])
            np.lib.format.write_array_header_1_0(file, header | {"shape": (rows, len(table.names))})
            file.seek(0, os.SEEK_END)
            table.values.tofile(file)
    archive.save([table.names, np.concatenate(owners) if owners else None, len(clips), len(copies)], folder / "columns")
    return rows, len(table.names)


def _load_table(folder: str, copies: int) -> Table:
    values = np.load(Path(folder, "values.npy"), mmap_mode="r")
    names, owners, *counts = archive.load(Path(folder, "columns"))
    if not counts:  # Version 0.1 wrote none.
        return Table(values, names, owners)
    rows = counts[0] + copies if owners is None else np.searchsorted(owners, counts[0] + copies)
    return Table(values[:rows], names, None if owners is None else owners[:rows])


def load_tables(folders: Mapping[str, str], copies: int = 0) -> dict[str, Table]:
    """Tables by name, memory-mapped: the rows of the corpus's clips, and of the first so many `copies`."""
    return {name: _load_table(folder, copies) for name, folder in folders.items()}


def shared_copies(folders: Mapping[str, str]) -> int:
    """How many copies all these tables have."""
    return min(archive.load(Path(folder, "columns"))[3] for folder in folders.values())


def load_extractors(folders: Mapping[str, str]) -> dict[str, Extractor]:
    """Fitted extractors by name."""
    return {name: archive.load(Path(folder, "extractor")) for name, folder in folders.items()}

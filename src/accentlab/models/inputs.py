"""Early fusion: a system's feature sets, side by side."""

from collections.abc import Mapping as Tables
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accentlab.errors import InputError
from accentlab.features.extractor import Table


@dataclass
class Block:
    """Columns that are weighted as one: a whole feature set, or those that a selection kept of several."""

    sets: list[str]
    #: Indices into the sets side by side; None for all.
    columns: np.ndarray | None = None


@dataclass
class Joined:
    """A learner's input. Indexing gathers some rows from the feature sets; `values` is a copy of them all."""

    #: Each feature set, and the columns taken from it; None for all.
    parts: list[tuple[Table, np.ndarray | None]]
    #: Each row's clip, where rows are parts of clips.
    owners: np.ndarray | None
    #: The number of columns in each block.
    widths: list[int]

    def __len__(self) -> int:
        return len(self.parts[0][0].values if self.owners is None else self.owners)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), sum(self.widths)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        pieces = []
        for table, columns in self.parts:
            own = self.owners[rows] if self.owners is not None and table.owners is None else rows
            pieces.append(table.values[own] if columns is None else table.values[np.ix_(own, columns)])
        return pieces[0] if len(pieces) == 1 else np.hstack(pieces)

    @cached_property
    def values(self) -> np.ndarray:
        """The whole matrix. One whole feature set is passed on as it is, so that a memory map stays one."""
        (table, columns), *others = self.parts
        return self[np.arange(len(self))] if others or columns is not None else table.values


def join(blocks: Sequence[Block], tables: Tables[str, Table]) -> Joined:
    """The blocks as one matrix. Beside rows of phones, a clip's own features are repeated for each of its rows."""
    ragged = [tables[name].owners for block in blocks for name in block.sets if tables[name].owners is not None]
    owners = ragged[0] if ragged else None
    if not all(np.array_equal(np.asarray(other), np.asarray(owners)) for other in ragged):
        raise InputError("Two feature sets of one system cut the clips into different rows. Fuse them late instead.")
    parts, widths = [], []
    for block in blocks:
        offset = 0
        for table in map(tables.__getitem__, block.sets):
            columns, width = block.columns, table.values.shape[1]
            if columns is not None:
                columns = columns[(columns >= offset) & (columns < offset + width)] - offset
            parts.append((table, columns))
            offset += width
        widths.append(offset if block.columns is None else len(block.columns))
    return Joined(parts, owners, widths)

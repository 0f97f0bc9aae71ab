"""What all feature sets from files share: reading the clips' rows as numbers, and keeping labels out of them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.corpora.sheets.cells import number, plain, some
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.features.files.labels import label_copies

#: Columns that are never features, in `plain` form. A row's number tells its class if the table is sorted.
NOT_FEATURES = frozenset(
    (
        "frametime",
        "frameindex",
        "start",
        "end",
        "class",
        "label",
        "labels",
        "target",
        "",
        "index",
        "unnamed0",
        "indexlevel0",
    )
)
#: Clips on which columns are compared with the labels.
COMPARED_CLIPS = 1000

#: The clips that a file's row belongs to (as indices), its columns' names, and its cells.
Row = tuple[list[int], list[str], Sequence[Any]]


def _numbers(cells: Sequence[Any]) -> np.ndarray:
    """NaN for a cell that holds no number, or one too large for float32."""
    values = None
    with suppress(TypeError, ValueError):
        values = np.array([cell.replace(",", ".") if isinstance(cell, str) else cell for cell in cells], float)
    if values is None:
        texts = (str(cell).strip(" '") for cell in cells)
        values = np.array([{"true": 1, "false": 0}.get(text.lower(), number(text)) for text in texts], float)
    return np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan).astype(np.float32)


def _hash_text(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:8])


class FileFeatures(Extractor):
    """A subclass finds each clip's row. No audio is read, so other recordings need rows of their own."""

    #: The columns that `leave_out_labels` kept. None for all that hold numbers.
    columns_: list[str] | None = None
    #: Shape (n, 2): hashes of the key of each row that a corpus clip had, and of that clip's audio.
    corpus_rows_: np.ndarray | None = None

    @property
    def source(self) -> str:
        """What messages call the files."""
        raise NotImplementedError

    def _rows(self, clips: Sequence[Clip]) -> Iterator[Row]:
        """The rows of `clips`. A clip that has none is refused."""
        raise NotImplementedError

    def _iter_row_keys(self, clips: Sequence[Clip]) -> Iterable[tuple[str, Clip]]:
        """Yield the key of each row of `clips`, with the clip."""
        raise NotImplementedError

    def record_corpus_rows(self, clips: Sequence[Clip]) -> None:
        """Tie the rows of the corpus's inspected `clips` to their audio, so that no other recording gets them."""
        pairs = {(_hash_text(key), _hash_text(clip.signal_digest)) for key, clip in self._iter_row_keys(clips)}
        self.corpus_rows_ = np.array(sorted(pairs), np.uint64)
        vars(self).pop("_audio_by_row", None)

    @cached_property
    def _audio_by_row(self) -> dict[int, set[int]]:
        audio_by_row: dict[int, set[int]] = {}
        for row, audio in [] if self.corpus_rows_ is None else self.corpus_rows_.tolist():
            audio_by_row.setdefault(row, set()).add(audio)
        return audio_by_row

    def _is_other_audio(self, key: str, clip: Clip) -> bool:
        """Whether the row with `key` describes a recording of the corpus, and `clip` is from another recording."""
        recordings = self._audio_by_row.get(_hash_text(key)) if self._audio_by_row else None
        return recordings is not None and _hash_text(clip.signal_digest) not in recordings

    def _table(self, clips: Sequence[Clip], wanted: np.ndarray, columns: list[str] | None) -> Table:
        """These `columns`, or all, for the `wanted` of `clips`. Where there is no number, there is NaN."""
        place = {clip: row for row, clip in enumerate(wanted.tolist())}
        values, header, order = np.zeros((0, 0), np.float32), None, np.zeros(0, int)
        filled: set[int] = set()
        for owners, names, cells in self._rows(clips):
            if not (rows := [place[clip] for clip in owners if clip in place]):
                continue
            if names is not header:
                header, columns = names, names if columns is None else columns
                positions = {name: index for index, name in enumerate(names)}
                if len(positions) < len(names):
                    twice = (name for index, name in enumerate(names) if positions[name] != index)
                    raise InputError(f"{self.source} has more than one column called {some(twice)}. Rename one.")
                order = np.array([positions.get(name, -1) for name in columns], int)
                values = values if filled else np.empty((len(wanted), len(columns)), np.float32)
            found = _numbers([cells[index] if index >= 0 else None for index in order.tolist()])
            if rows[0] in filled and not np.array_equal(found, values[rows[0]], equal_nan=True):
                raise InputError(
                    f"{self.source} has a second, different row for {clips[owners[0]].id}. It takes one row a clip."
                )
            values[rows] = found
            filled.update(rows)
        return Table(values, columns or [])

    def leave_out_labels(
        self, clips: Sequence[Clip], training: np.ndarray, labels: Mapping[str, Sequence[str]], target: str
    ) -> dict[str, str]:
        """Settle which columns are features, and give the reason for each that isn't.

        training: the indices of the clips whose labels may be looked at.
        labels: each of the corpus's columns, with a cell a clip.
        target: the one of those that is predicted.
        """
        # In order of the target, so that the sample has some of every class.
        ordered = training[np.argsort([labels[target][clip] for clip in training], kind="stable")]
        sample = ordered[:: -(-len(ordered) // COMPARED_CLIPS)]
        table, named = self._table(clips, sample, None), {plain(name): name for name in labels}
        copies = label_copies(
            table.values, {key: [cells[clip] for clip in sample] for key, cells in labels.items()}, target
        )
        reasons = {}
        for name, values, copied in zip(table.names, table.values.T, copies, strict=True):
            if plain(name) in named:
                reasons[name] = "a column of the corpus"
            elif np.isnan(values).all():
                reasons[name] = "no numbers"
            elif copied:
                reasons[name] = f"a copy of {copied}"
        self.columns_ = [name for name in table.names if name not in reasons]
        if not self.columns_:
            raise InputError(
                f"{self.source} has no features. A column that holds text, that copies the labels or that the corpus "
                "has too doesn't count. Keep features in a file of their own, and not in the manifest."
            )
        return reasons

    def transform(self, clips: Clips) -> Table:
        table = self._table(clips.clips, np.arange(len(clips)), self.columns_)
        if self.columns_ is None:
            kept = np.flatnonzero(~np.isnan(table.values).all(axis=0))
            table = Table(table.values.take(kept, axis=1), [table.names[column] for column in kept])
        for row in np.flatnonzero(np.isnan(table.values.sum(axis=1, dtype=float))):
            wrong = (table.names[column] for column in np.flatnonzero(np.isnan(table.values[row])))
            raise InputError(
                f"{self.source}: for {clips.clips[row].id}, {some(wrong)} is missing, infinite or not a number. Fill "
                "it in, or remove the column."
            )
        return table

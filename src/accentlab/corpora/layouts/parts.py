"""A corpus in named parts, such as Kaldi's folders: which split each is, and each clip once where they overlap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from accentlab.corpora.sheets.cells import SPLITS, some
from accentlab.corpora.sheets.records import Row
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError

#: These name a split only beside no clearer word: `test_tr` is Turkish.
_SHORT = {"tr": "train", "dt": "devel", "cv": "devel", "et": "test", "tt": "test"}
_EXCEPT = re.compile(rf"(?<![a-z])(?:no|non|not|without|wo|minus)[\W_]?(?:{'|'.join(SPLITS)}|cv)(?![a-z])")


def splits_in(name: str, *, short: bool = True) -> list[str]:
    """The splits that a name speaks of. The last is what it holds, and any before are what that was cut from.

    Without `short`, abbreviations like `tr` and `et` don't count, as they are also languages.

    >>> [splits_in(name) for name in ("dev_clean", "train_dev", "train_nodev", "train_cv10", "all")]
    [['devel'], ['train', 'devel'], ['train'], ['train', 'devel'], []]
    """
    name = re.sub(r"(train.*)cv(?=\d+$)", r"\1dev", _EXCEPT.sub("", name.lower()))  # Kaldi's cross-validation share.
    words = re.findall(r"[a-z]+", name)
    clear = [SPLITS[word] for word in words if word in SPLITS and word not in _SHORT]
    return clear or [_SHORT[word] for word in words if short and word in _SHORT][-1:]


def get_part_splits(names: Sequence[str]) -> list[list[str]]:
    """Return `splits_in` for each of a corpus's parts, without the words that the other names give another meaning.

    >>> get_part_splits(["cv_train", "cv_other"]), get_part_splits(["valid_test", "valid_other"])
    ([['train'], []], [['devel', 'test'], []])
    """
    words = [re.findall(r"[a-z]+", _EXCEPT.sub("", name.lower())) for name in names]
    # Beside a clearer word, as in `dev_tr` or `valid_test`, these name a language or a subset.
    unclear = {*_SHORT, "valid"}
    is_clear = [not (SPLITS.keys() - unclear).isdisjoint(own) for own in words]
    qualifiers = unclear.intersection(word for own in compress(words, is_clear) for word in own)
    taken = {splits_in(name)[-1] for name in compress(names, is_clear)}
    result = []
    for name, own, clear in zip(names, words, is_clear, strict=True):
        if clear or own == ["valid"]:
            result.append(splits_in(name))
        else:
            splits = splits_in(" ".join(word for word in own if word not in qualifiers))
            result.append([split for split in splits if split not in taken or "valid" in own])
    return result


def make_unknown_split_error(parts: Sequence[object]) -> InputError:
    """Return the error for tables or directories that lie beside a corpus's splits and name none."""
    return InputError(
        f"Can't tell which split {some(parts, most=20)} is. Put train, dev or test in its name, move it elsewhere, or "
        "name only one part as the corpus."
    )


def splits_by_folder(paths: list[str]) -> list[str] | None:
    """The split that the folders of each relative path name, if they all name one."""
    folders = [path.replace("\\", "/").rpartition("/")[0] for path in paths]
    named = {
        folder: [splits[-1] for name in folder.split("/") if (splits := splits_in(name, short=False))]
        for folder in set(folders)
    }
    found = [named[folder][0] for folder in folders if named[folder] and not folder.startswith(("/", ".."))]
    return found if len(found) == len(paths) else None


@dataclass
class Part:
    """The `rows` of one folder or manifest, which lies at `place`."""

    name: str
    place: str
    rows: list[Row]


def _key(row: Row) -> tuple[str, ...]:
    return tuple(row.get(name, "") for name in ("id", "path", "start", "end", "channel"))


def _claims(parts: list[Part]) -> list[tuple[Part, str, set[tuple[str, ...]]]]:
    """Each part's split, and the clips that it puts there."""
    part_splits = get_part_splits([part.name for part in parts])
    named = [(part, splits, set(map(_key, part.rows))) for part, splits in zip(parts, part_splits, strict=True)]
    assigned = set().union(*(keys for _, splits, keys in named if splits))
    if unknown := [part.place for part, _, keys in named if not keys <= assigned]:
        raise make_unknown_split_error(unknown)
    claims = [(part, splits[-1], set(keys)) for part, splits, keys in named if splits]
    for part, splits, keys in named:
        others = [(split, found) for other, split, found in claims if other is not part]
        sources = [found for split, found in others if split in splits[:-1] and split != splits[-1]]
        if any(found and found < keys for found in sources):  # This `train_dev` is train and dev together.
            next(own for other, _, own in claims if other is part).difference_update(*(found for _, found in others))
        else:  # It was cut from them.
            for found in sources:
                found -= keys
    return claims


def join_parts(parts: list[Part]) -> Sheet:
    """One part as it is, or several with their splits. A clip that two parts put into one split is read once."""
    if len(parts) == 1:
        return Sheet.of_rows(parts[0].rows, [_place(parts[0], row) for row in parts[0].rows])
    rows: dict[tuple[str, ...], Row] = {}
    places = []
    for part, split, keys in sorted(_claims(parts), key=lambda claim: (claim[1] != "train", claim[1])):
        for row in part.rows:
            if (key := _key(row)) in keys:
                if (split, *key) not in rows:
                    places.append(_place(part, row))
                known = rows.setdefault((split, *key), row | {"split": split})
                known |= {name: value for name, value in row.items() if not known.get(name)}
    return Sheet.of_rows(list(rows.values()), places)


def _place(part: Part, row: Row) -> str:
    return f"{part.place}, {row.get('id') or row.get('path')}"

"""Choosing clips by their label: leaving out those that have none, and keeping or merging classes."""

from dataclasses import replace
from typing import Any

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.ratings import is_tie, join_ratings, resolve_ratings, split_ratings
from accentlab.corpora.sheets import cells
from accentlab.corpora.target import BLIND, NO_NUMBER, infer_numeric
from accentlab.errors import InputError, unknown

NO_LABEL, OTHER_CLASS = "for having no label", "for being of another class"
NO_MAJORITY = "for having no majority among their raters' classes"


def _name(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise InputError(
            f"`classes` holds {value!r}, which is no class's name. Put names like 'no', 'null' and '01' in quotation "
            "marks, and write a list like [us, {uk: [england, scotland]}]."
        )
    return str(value).strip()


def _key(label: str) -> str:
    return cells.folded(cells.strip_zero_decimals(label))


def new_names(classes: Any) -> dict[str, str]:
    """What the setting `classes` calls each label that it keeps.

    >>> new_names(["us", {"uk": ["england", "scotland"]}])
    {'us': 'us', 'england': 'uk', 'scotland': 'uk'}
    """
    pairs = []
    for item in classes if isinstance(classes, list) else [classes]:
        for new, olds in item.items() if isinstance(item, dict) else [(item, item)]:
            pairs += [(_name(old), _name(new)) for old in (olds if isinstance(olds, list) and olds else [olds])]
    chosen: dict[str, str] = {}
    for old, new in pairs:
        if chosen.setdefault(_key(old), new) != new:
            raise InputError(f"`classes` puts {old!r} into both {chosen[_key(old)]!r} and {new!r}. Choose one.")
    return dict(pairs)


def _without_label(labels: list[str], kind: str) -> np.ndarray:
    """Blanks and `?`. Among numbers also `NA` and the like, which among words could be a class."""
    distinct = set(labels)
    blank = {label for label in distinct if label.strip() in BLIND}
    marks = {label for label in distinct if cells.plain(label) in NO_NUMBER}
    ratings = (rating for label in distinct - marks for rating in split_ratings(label))
    if kind == "numbers" or (kind == "auto" and all(cells.number(rating) is not None for rating in ratings)):
        blank |= marks
    return np.array([label in blank for label in labels], dtype=bool)


def _leave_out(corpus: Corpus, unwanted: np.ndarray, reason: str, column: str) -> Corpus:
    if not unwanted.any():
        return corpus
    if unwanted.all():
        raise InputError(f"Going by column {column!r}, every clip is left out {reason}.")
    left_out = corpus.left_out | {reason: corpus.left_out.get(reason, 0) + int(unwanted.sum())}
    return replace(corpus.take(np.flatnonzero(~unwanted)), left_out=left_out)


def labelled(corpus: Corpus, column: str, kind: str = "auto") -> Corpus:
    """The clips that have a label in `column`. A test split with no labels at all is blind, and stays."""
    column = corpus.column_name(column)
    blank, test = _without_label(corpus.columns[column], kind), corpus.in_split("test")
    corpus = _leave_out(corpus, blank & ~test if blank[test].all() else blank, NO_LABEL, column)
    ties = np.array([is_tie(label) for label in corpus.columns[column]], dtype=bool)
    if not ties.any() or kind == "numbers" or (kind == "auto" and infer_numeric(corpus, column)):
        return corpus
    return _leave_out(corpus, ties, NO_MAJORITY, column)


def of_classes(corpus: Corpus, column: str, classes: Any, *, further: bool = False) -> Corpus:
    """The clips of the chosen `classes`, under their new names, and those without a label.

    A chosen label that no clip has is refused as misspelt. A `further` corpus may lack some, or use the new names.
    """
    column, names = corpus.column_name(column), new_names(classes)
    labels = set(corpus.columns[column])
    keys = {rating: _key(rating) for label in labels for rating in split_ratings(label) if rating.strip() not in BLIND}
    for old in () if further else names:
        if _key(old) not in keys.values():
            raise unknown(f"class of column {column!r} in `classes`:", old, set(cells.one_spelling(list(keys))))
    renamed = {_key(new): new for new in names.values() if further} | {_key(old): new for old, new in names.items()}

    def rename_label(label: str) -> str | None:
        """Return the label's new name, or None for another class. Merging classes may settle a tie."""
        if label.strip() in BLIND:
            return ""
        votes = [renamed.get(keys[rating], f"other: {rating}") for rating in split_ratings(label)]
        majority = resolve_ratings(join_ratings(votes), numeric=False)
        return majority if any(vote in renamed.values() for vote in split_ratings(majority)) else None

    new_labels = {label: rename_label(label) for label in labels}
    found = [new_labels[label] for label in corpus.columns[column]]
    corpus = replace(corpus, columns=corpus.columns | {column: [label or "" for label in found]})
    return _leave_out(corpus, np.array([label is None for label in found], dtype=bool), OTHER_CLASS, column)

"""The column to predict, as classes or as numbers. Test labels have no say in which, nor in how a class is spelt."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.ratings import is_score_name, is_tie, resolve_ratings, split_ratings
from accentlab.corpora.sheets import cells
from accentlab.errors import InputError, unknown

#: What stands in place of a test label that is withheld.
BLIND = ("", "?")
#: Whole numbers are scores if there are more different ones than this, and some occur only once.
MAX_INTEGER_CLASSES = 20
#: Matches the `plain` name of a column whose whole numbers are class codes.
_CLASS_NAME = re.compile(
    r"(.*(class|category|cluster|group)|(native|first)?lang(uage)?|l1|dialect|region|country|emotion|sex|gender)"
    r"(id|code|label)?|(label|accent)(id|code)"
)
#: What spreadsheets and scripts write for a missing number, in `plain` form.
NO_NUMBER = ("na", "nan", "none", "null", "")


class AmbiguousTargetError(InputError):
    """The target's whole numbers may be scores or class codes, and `target_kind` must say which."""

    def __init__(self, description: str) -> None:
        super().__init__(
            f"{description} Set `target_kind: numbers` in params.yaml for scores or ratings, or `target_kind: classes` "
            "for class codes."
        )
        self.description = description


@dataclass
class Target:
    """A label a clip: floats or strings. Blind test clips are not `known`, and have NaN or ""."""

    name: str
    numeric: bool
    values: np.ndarray
    known: np.ndarray
    #: What the user should know about the labels, such as how whole numbers were taken; "" for nothing.
    note: str = ""


def _choose_kind(name: str, labels: list[str]) -> tuple[bool, str]:
    """Whether the labels are numbers, and a note on it. Scores with a few stray words still count as numbers."""
    labels = [rating for label in labels for rating in split_ratings(label)]
    counts = Counter(labels)
    parsed = {label: cells.number(label) for label in counts}
    numbers = {value for value in parsed.values() if value is not None}
    # "7.5 points" and "85%" are scores in a form that is refused, rather than classes.
    with_unit = {label for label in parsed if re.fullmatch(r"[\d.,]+\s*%|\d+[.,]\d+\s+\w+", label)}
    if sum(parsed[label] is not None or label in with_unit for label in labels) * 2 <= len(labels):
        return False, ""
    if not all(value.is_integer() for value in numbers) or any(parsed[label] is None for label in with_unit):
        return True, ""
    description = (
        f"Column {name!r} holds whole numbers ({len(numbers)} different, from {min(numbers):g} to {max(numbers):g})"
    )
    has_leading_zeros = any(re.fullmatch(r"0\d+", label) for label in parsed)
    if is_score_name(name):
        numeric = True
    elif len(numbers) <= 2 or has_leading_zeros or _CLASS_NAME.fullmatch(cells.plain(name)):
        numeric = False
    elif len(numbers) > MAX_INTEGER_CLASSES and min(counts.values()) == 1:
        numeric = True
    else:
        raise AmbiguousTargetError(f"{description}, which may be scores or class codes.")
    taken, other = ("scores", "classes") if numeric else ("classes", "numbers")
    return numeric, f"{description}, taken as {taken}. Set `target_kind: {other}` in params.yaml to change that."


def infer_numeric(corpus: Corpus, name: str) -> bool:
    """Return whether `target_kind: auto` takes the column `name` as numbers."""
    pairs = zip(corpus.columns[name], corpus.in_split("test"), strict=True)
    return _choose_kind(name, [label for label, is_test in pairs if not is_test])[0]


def _numbers(corpus: Corpus, name: str, labels: list[str], test: np.ndarray) -> np.ndarray:
    cells.refuse_thousands(name, labels)
    values = np.array([cells.number(label) for label in labels], dtype=float)
    wrong = [
        row for row in np.flatnonzero(np.isnan(values)) if not (test[row] and cells.plain(labels[row]) in NO_NUMBER)
    ]
    if wrong:
        raise InputError(
            f"Column {name!r} is taken as numbers, but holds "
            f"{cells.some(f'{labels[row]!r} ({corpus.clips[row].id})' for row in wrong)}. "
            "Write plain numbers like 7.5, or in params.yaml set `skip_unlabelled: true` (which leaves out `NA` and "
            "the like) or `target_kind: classes`."
        )
    return values


def target_column(corpus: Corpus, column: str | None = None) -> str:
    """The key of the column to predict: `column`, or by default the corpus's own."""
    if not corpus.columns:
        raise InputError("The corpus has no labels. Add a column `label`; in a Kaldi folder, a file `utt2label`.")
    return corpus.column_name(column or corpus.default_target)


def read_target(corpus: Corpus, column: str | None = None, kind: str = "auto") -> Target:
    """The labels in `column` (default: the corpus's own), as "classes", "numbers" or whichever they look like."""
    if kind not in ("auto", "classes", "numbers"):
        raise unknown("target_kind", kind, ["auto", "classes", "numbers"])
    name = target_column(corpus, column)
    labels = ["" if label.strip() in BLIND else label.strip() for label in corpus.columns[name]]
    test = corpus.in_split("test")
    if missing := [
        clip.id for clip, label, blind in zip(corpus.clips, labels, test, strict=True) if not (label or blind)
    ]:
        raise InputError(
            f"Column {name!r} has no value for {cells.some(missing)}. Only test clips may lack one: "
            "fill it in, or set `skip_unlabelled: true` in params.yaml to leave such clips out."
        )
    deciding = np.flatnonzero(~test)
    numeric, note = _choose_kind(name, [labels[row] for row in deciding]) if kind == "auto" else (kind == "numbers", "")
    labels = [resolve_ratings(label, numeric=numeric) for label in labels]
    if numeric:
        numbers = _numbers(corpus, name, labels, test)
        return Target(name, True, numbers, ~np.isnan(numbers), note)
    if ties := [f"{clip.id} {label}" for clip, label in zip(corpus.clips, labels, strict=True) if is_tie(label)]:
        raise InputError(
            f"The same audio is in several rows, and no class in column {name!r} has a majority: {cells.some(ties)}. "
            "If the rows are segments, give their `start` and `end`. If they are ratings, settle each tie, or set "
            "`skip_unlabelled: true` in params.yaml to leave such clips out."
        )
    labels = list(map(cells.strip_zero_decimals, labels))
    classes = np.array(cells.one_spelling(labels, deciding=(labels[row] for row in deciding)), dtype=str)
    return Target(name, False, classes, classes != "", note)

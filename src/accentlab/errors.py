"""The one error that users see, and helpers for its wording."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Something that the user can put right. Commands print its message without a traceback."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a misspelt name, which offers the nearest right one.

    >>> str(unknown("learner", "svn", ["svm", "ridge"]))
    "Unknown learner 'svn'. Did you mean 'svm'? Known: ridge, svm."
    """
    names = sorted(known)
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0.4)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Known: {', '.join(names) or 'none'}.")

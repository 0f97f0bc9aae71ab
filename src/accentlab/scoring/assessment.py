"""The keys of an assessment. It is a plain dict, which docs/scoring.md describes. Times are seconds into the clip."""

from typing import Literal, Required

# Before Python 3.12, the service can describe only this TypedDict in OpenAPI.
from typing_extensions import TypedDict


class Alternative(TypedDict):
    """A phone that may have been said in a phone's place. `phone` and `ipa` are empty for none."""

    phone: str
    ipa: str
    probability: float


class Phone(TypedDict):
    """One expected phone, with a `score` of 0 to 2. `letters` is the start and end of its spelling in the word."""

    phone: str
    ipa: str
    letters: list[int]
    start: float
    end: float
    score: float
    weak: bool
    heard: str | None
    alternatives: list[Alternative]


class Syllable(TypedDict):
    """Whether it should have its word's main stress, and whether it had. That is None where it wasn't judged."""

    ipa: str
    start: float
    end: float
    stressed: bool
    heard_stressed: bool | None


class Word(TypedDict):
    """One word of the text, with a `score` of 0 to 10. One that was `omitted` starts and ends where it was due."""

    word: str
    start: float
    end: float
    score: float
    omitted: bool
    syllables: list[Syllable]
    phones: list[Phone]


class Insertion(TypedDict):
    """Speech that isn't in the text."""

    start: float
    end: float
    kind: Literal["repetition", "filler", "other"]


class Assessment(TypedDict, total=False):
    """One clip's scores, of 0 to 10. A clip that can't be scored has only `text` and an `error`."""

    text: Required[str | None]
    error: str
    transcribed: bool
    total: float
    accuracy: float
    fluency: float
    prosodic: float
    completeness: float
    warning: str | None
    words: list[Word]
    insertions: list[Insertion]

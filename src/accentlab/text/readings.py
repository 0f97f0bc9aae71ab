"""From English as it is written to the ways in which it is said.

A text becomes a row of choices. Each choice lists its readings, of which the alignment takes the one that fits the
audio. A reading is a row of spoken words, each with the place in the text that it stands for.
"""

import re
from collections.abc import Callable, Iterator

from accentlab.text.abbreviations import LINKS
from accentlab.text.forms import AFTER_NUMBER, Choice, form_at, joined, say
from accentlab.text.numbers import VULGAR
from accentlab.text.single_words import ways_to_say
from accentlab.text.words import Word

_LETTERS = rf"[^\W\d_²³{VULGAR}]"
_PLAIN_WORD = re.compile(rf"{_LETTERS}+(?:[-'._]+{_LETTERS}+)*")


def _letters_at(text: str, place: int, limit: int) -> tuple[list[Choice], int]:
    """The choices for the letters from `place`, and where they end. Punctuation has none."""
    if found := _PLAIN_WORD.match(text, place, limit):
        return [say(place, ways_to_say(text, *found.span()))], found.end()
    return [say(place, [text[place]])] if text[place].isalnum() else [], place + 1


def choices(text: str, words: list[Word], is_known: Callable[[str], bool]) -> Iterator[Choice]:
    """The choices for a plain text and its `words`. One that `is_known` may be read as it stands, whatever it holds.

    >>> from accentlab.text.words import find_words
    >>> [" ".join(word for _, word in choice[0]) for choice in choices("$5m", find_words("$5m"), lambda word: False)]
    ['five million dollars']
    """
    # No rule may reach into a word whose pronunciation is given.
    for word in words:
        if word.given is not None:
            text = text[: word.start] + "\0" * len(word.text) + text[word.end :]
    done, amount = 0, ""
    for word in words:
        if word.given is not None or (
            word.start >= done and not _PLAIN_WORD.fullmatch(word.text) and is_known(word.text)
        ):
            yield say(word.start, [word.text])
            done, amount = word.end, ""
        place = max(word.start, done)
        waiting: Choice = [()]
        while place < word.end:
            gap = text[done:place].strip()
            counted = amount if gap in ("", "-", "/") or text[place] == "." else ""
            found, end = form_at(text, place, counted) or _letters_at(text, place, word.end)
            if found:
                ends_sentence = gap == "." and text[place - 1] == " "
                if amount and gap in LINKS and not ends_sentence and (gap == "/" or not text[place].isalpha()):
                    waiting = say(place, LINKS[gap])
                if not all(found[0]):  # A sign that may go unsaid joins what follows it.
                    waiting = found[0]
                else:
                    yield from [joined(waiting, found[0]), *found[1:]]
                    waiting = [()]
                # A unit may be followed by another: "km/h", "sq ft".
                is_unit = amount and AFTER_NUMBER.fullmatch(text, place, end) and text[place:end].lower() != "in"
                amount = text[place:end] if is_unit or re.search(rf"[\d{VULGAR}]", text[place:end]) else ""
                done = end
            place = end

"""The ways to say a word of letters, which may be an abbreviation, a Roman numeral or an address."""

import re

from accentlab.text import numbers
from accentlab.text.abbreviations import ABBREVIATIONS, AMBIGUOUS, NUMBERED
from accentlab.text.dictionary import look_up


def _as_numeral(word: str, before: str) -> list[str]:
    numeral, possessive = word.removesuffix("'s"), "'s" * word.endswith("'s")
    if not re.fullmatch(numbers.ROMAN, numeral.upper()) or (numeral.istitle() and len(numeral) > 1):
        return []
    is_counted = re.search(rf"\b(?:{NUMBERED})\.? $", before, re.I)
    is_word = look_up(numeral.lower()) and numeral not in ("V", "X", "VI", "XI")
    if is_word and not is_counted:
        return []
    value = numbers.roman_value(numeral.upper())
    nth = numbers.ordinal(value)[0]
    return [way + possessive for way in (*numbers.decimal(str(value))[:2], f"the {nth}", nth)]


def ways_to_say(text: str, start: int, end: int) -> list[str]:
    """The ways to say `text[start:end]`, the commonest first.

    >>> ways_to_say("Henry VIII", 6, 10)
    ['eight', 'the eighth', 'eighth', 'VIII', 'v. i. i. i.']
    """
    word, before, after = text[start:end], text[max(start - 20, 0) : start], text[end : end + 20]
    lower = word.lower()
    meanings = ABBREVIATIONS.get(lower, []) + _as_numeral(word, before)
    if lower in AMBIGUOUS and re.match(r"\.|,? \d" if word.istitle() and lower != "no" else r"\.? ?\d", after):
        meanings += AMBIGUOUS[lower]
    if re.search(r"\w\w\.\w\w", word):
        meanings.append(word.replace(".", " dot "))
    ways = [word, *meanings] if look_up(lower) else [*meanings, word]
    # Capitals may be initials, unless the whole text is written in them.
    initials = re.fullmatch(r"([A-Z]{2,5})('?s)?", word)
    if initials and (not look_up(lower) or re.search("[a-z&]", before + after)):
        *firsts, last = list(initials[1].lower())
        ways.append(" ".join([*(f"{letter}." for letter in firsts), last + (".'s" if initials[2] else ".")]))
    return ways

"""The usual ways to say a number in English. Each function gives the commonest way first."""

import re
import unicodedata

VULGAR = "¼-¾⅐-⅞"
DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
FRACTION = rf"\d{{1,3}}/\d{{1,4}}(?![\d/])|[{VULGAR}]"
ROMAN = "(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
#: Longer numbers are read digit by digit.
MAX_DIGITS = 15


def _spelt(number: int, form: str = "cardinal") -> str:
    from num2words import num2words

    return re.sub("[ ,-]+", " ", num2words(number, to=form))


def _with_and_without_and(words: str) -> list[str]:
    forms = [words, words.replace(" and ", " ")]
    if re.match("one (hundred|thousand|.illion)", words):
        forms += [f"a {form.removeprefix('one ')}" for form in forms]
    return list(dict.fromkeys(forms))


def cardinal(number: int) -> list[str]:
    """
    >>> cardinal(105)
    ['one hundred and five', 'one hundred five', 'a hundred and five', 'a hundred five']
    """
    return _with_and_without_and(_spelt(number))


def ordinal(number: int) -> list[str]:
    """
    >>> ordinal(21)
    ['twenty first']
    """
    return _with_and_without_and(_spelt(number, "ordinal"))


def digit_by_digit(digits: str) -> list[str]:
    """
    >>> digit_by_digit("007")
    ['zero zero seven', 'oh oh seven', 'double oh seven']
    """
    said = " ".join(_spelt(int(digit)) for digit in digits)
    short = said.replace("zero", "oh")
    return list(dict.fromkeys([said, short, re.sub(r"\b(\w+) \1\b", r"double \1", short)]))


def in_pairs(number: int) -> list[str]:
    """A number of three or four digits, said as years and room numbers are.

    >>> in_pairs(1905)
    ['nineteen oh five', 'nineteen hundred and five', 'nineteen hundred five']
    """
    high, low = divmod(number, 100)
    if not low:
        return [f"{_spelt(high)} hundred"] if high % 10 else []
    pairs = f"{_spelt(high)} {'oh ' * (low < 10)}{_spelt(low)}"
    return [pairs, *(_with_and_without_and(f"{_spelt(high)} hundred and {_spelt(low)}") if high % 10 else [])]


def decimal(written: str) -> list[str]:
    """A number in digits, with or without thousands' commas and a point.

    >>> decimal("0.5")
    ['zero point five', 'point five', 'oh point five', 'nought point five']
    """
    whole, _, part = written.replace(",", "").partition(".")
    if len(whole) > MAX_DIGITS or (len(whole) > 2 and whole[0] == "0"):
        return digit_by_digit(whole + part)
    number = int(whole or 0)
    if part:
        ends = digit_by_digit(part)[:2] + (cardinal(int(part)) if len(part) == 2 and part[0] != "0" else [])
        starts = cardinal(number) if number else ["zero", "", "oh", "nought"]
        halves = [f"{start} and a half" for start in starts if number and part == "5"]
        return [f"{start} point {end}".strip() for start in starts for end in ends] + halves
    if written == "0":
        return ["zero", "oh", "nought", "nil"]
    forms, pairs = cardinal(number), in_pairs(number) if 100 <= number < 10_000 else []
    is_year = len(written) == 4 and (1100 <= number < 2000 or 2010 <= number < 2100)
    forms = pairs + forms if is_year else forms + pairs
    return list(dict.fromkeys(forms + (digit_by_digit(whole) if written.isdigit() and len(whole) > 1 else [])))


def fraction(written: str) -> list[str]:
    """
    >>> fraction("¾")[:2]
    ['three quarters', 'three fourths']
    """
    top, bottom = map(int, re.split("[/⁄]", unicodedata.normalize("NFKC", written)))
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom) or [_spelt(bottom, "ordinal").removeprefix("one ")]
    if top == 1:
        forms = [f"{count} {name}".strip() for name in names for count in ("one", "an" if name[0] == "e" else "a", "")]
    else:
        forms = [f"{_spelt(top)} {plural(name)}" for name in names]
    return forms + [f"{_spelt(top)} {link}{_spelt(bottom)}" for link in ("over ", "out of ", "")]


def plural(words: str) -> str:
    """
    >>> plural("nineteen eighty"), plural("half"), plural("inch")
    ('nineteen eighties', 'halves', 'inches')
    """
    for ending, many in (("foot", "feet"), ("half", "halves"), ("ty", "ties"), ("ch", "ches"), ("x", "xes")):
        if words.endswith(ending):
            return words.removesuffix(ending) + many
    return words + "s"


def roman_value(numeral: str) -> int:
    """
    >>> roman_value("MCMLXXXIV")
    1984
    """
    values = [dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def clock(hour: int, minute: int) -> list[str]:
    """
    >>> clock(10, 45)
    ['ten forty five', 'quarter to eleven', 'a quarter to eleven', 'fifteen to eleven', 'fifteen minutes to eleven']
    """
    on_dial, next_hour = _spelt((hour - 1) % 12 + 1), _spelt(hour % 12 + 1)
    hours = list(dict.fromkeys([_spelt(hour), on_dial]))
    if not minute:
        forms = [f"{on_dial} o'clock", *hours, f"{_spelt(hour)} hundred", f"{_spelt(hour)} o'clock"]
        forms += {0: ["midnight"], 12: ["noon"], 24: ["midnight"]}.get(hour, [])
    else:
        forms = [f"{said} {'oh ' * (minute < 10)}{_spelt(minute)}" for said in hours]
        gap = min(minute, 60 - minute)
        amounts = ["half"] if gap == 30 else ["quarter", "a quarter"] * (gap == 15)
        amounts += [_spelt(gap), f"{_spelt(gap)} minutes"] * (gap < 30)
        links = [f"to {next_hour}"] if minute > 30 else [f"past {on_dial}", f"after {on_dial}"][: 1 + (gap < 30)]
        forms += [f"{amount} {link}" for link in links for amount in amounts]
    if hour > 12:
        forms.append(f"{forms[1] if minute else on_dial} p. m.")
    return list(dict.fromkeys(forms))

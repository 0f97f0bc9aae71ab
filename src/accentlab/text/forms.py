"""The readings of numbers, dates, clock times, money, units and signs."""

import re
from collections.abc import Callable, Iterable
from itertools import islice, product

from accentlab.text import numbers
from accentlab.text.abbreviations import CURRENCIES, DOLLARS, MONTHS, SCALES, SIGNS, UNITS
from accentlab.text.numbers import DECIMAL, FRACTION, VULGAR
from accentlab.text.words import CURRENCY_SIGNS

Reading = tuple[tuple[int, str], ...]
Choice = list[Reading]
MAX_READINGS = 48

_MONTH = "|".join(f"{month}|{month[:3]}" for month in MONTHS) + "|sept"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![^\W_]|[.,:/]\d)"
_UNIT = "|".join(sorted(map(re.escape, UNITS), key=len, reverse=True))


def say(place: int, ways: Iterable[str]) -> Choice:
    """A choice among these rows of words, for the text at `place`."""
    return [tuple((place, word) for word in way.split()) for way in dict.fromkeys(ways)]


def joined(*choices: Choice) -> Choice:
    """One choice that holds a reading of each of these in turn."""
    return [sum(readings, ()) for readings in islice(product(*choices), MAX_READINGS)]


def _counted(names: list[str], amount: str) -> list[str]:
    """Names of a unit in the plural, and in the singular that "1 kg" and "a 10 kg bag" take."""
    one = [name.replace("*", "") for name in names]
    many = [re.sub(r"(\w+)\*", lambda found: numbers.plural(found[1]), name) for name in names]
    return one if amount == "1" else many + one


def _dates(month: Choice, day: int, place: int, *, day_first: bool) -> Choice:
    nth = numbers.ordinal(day)[0]
    before = joined(say(place, [f"the {nth} of", f"{nth} of", nth, *numbers.cardinal(day)]), month)
    after = joined(month, say(place, [nth, f"the {nth}", *numbers.cardinal(day)]))
    return before + after if day_first else after + before


def _named_date(found: re.Match[str]) -> list[Choice]:
    name = next(month for month in MONTHS if month.startswith(found["month"].lower()))
    month, place = say(found.start("month"), [name, found["month"]]), found.start("day")
    return [_dates(month, int(found["day"]), place, day_first=place == found.start())]


def _numeric_date(found: re.Match[str]) -> list[Choice]:
    place, a, b = found.start(), int(found["a"]), int(found["b"])
    choice = [
        reading
        for month, day in dict.fromkeys([(a, b), (b, a)])
        if 1 <= month <= 12 and 1 <= day <= 31
        for reading in _dates(say(place, [MONTHS[month - 1]]), day, place, day_first=month != a)
    ]
    choice += joined(say(place, numbers.decimal(found["a"])), say(place, numbers.decimal(found["b"])))
    year = found["year"]
    return [choice, say(place, numbers.decimal(year) + (numbers.decimal(f"20{year}")[:3] if len(year) == 2 else []))]


def _time(found: re.Match[str]) -> list[Choice]:
    hour, minute = int(found["hour"]), int(found["minute"])
    ways = numbers.clock(hour, minute) + [f"{numbers.cardinal(hour)[0]} to {numbers.cardinal(minute)[0]}"] * bool(
        minute
    )
    if found["hour"].startswith("0") and hour:
        ways += [f"oh {way}" for way in ways if way.startswith(numbers.cardinal(hour)[0])]
    return [say(found.start(), ways + (numbers.decimal(found[0]) if "." in found[0] else []))]


def _money(found: re.Match[str]) -> list[Choice]:
    groups = found.groupdict()
    (unit, cent), place = CURRENCIES[found["sign"].lower()], found.start("amount")
    whole, _, part = found["amount"].partition(".")
    amounts, last = say(place, numbers.decimal(found["amount"])), place
    if groups.get("upper"):
        last = found.start("upper")
        amounts = joined(amounts[:3], say(last, ["to", "and"]), say(last, numbers.decimal(found["upper"])[:3]))
    if groups.get("scale"):
        last = found.start("scale")
        amounts = joined(amounts, say(last, SCALES[found["scale"].lower()]))
    # A sign that stands alone is a word of the text, and so needs sounds of its own.
    apart = found.string[found.start("sign") - 1 :][:1].isspace() or not found.start("sign")
    apart &= not found.string[found.end("sign") :][:1].isdigit()
    owner = found.start("sign") if apart else last
    names = [unit, *(f"{land} {unit}" for land in DOLLARS.get((groups.get("land") or "").lower(), []))]
    units = say(owner, _counted(names, found["amount"] if last == place else "") + [""] * (not apart))
    if len(part) != 2 or last != place:
        return [joined(amounts, units)]
    wholes, cents = say(place, numbers.decimal(whole or "0")[:3]), numbers.cardinal(int(part))[0]
    named = [f"{cents} {name}" for name in _counted([cent, "p."][: 1 + (cent == "pence")], str(int(part)))]
    if not int(part):
        return [joined(wholes, units)]
    if not int(whole.replace(",", "") or 0) and not apart:
        return [say(place, named) + joined(amounts, units)]
    ends = say(place, [f"and {named[0]}", named[0], "oh " * (int(part) < 10) + cents])
    return [joined(wholes, units, ends) + joined(amounts[:2], units[:1])]


def _decade(found: re.Match[str]) -> list[Choice]:
    ways = [numbers.plural(way) for way in numbers.decimal(found[1])[:1] + numbers.decimal(found[1][-2:])[:1]]
    if len(found[1]) < 4:
        ways += [f"{way} seconds" for way in numbers.cardinal(int(found[1]))]
    return [say(found.start(), ways)]


def _mixed_number(found: re.Match[str]) -> list[Choice]:
    parts = [f"and {way}" for way in numbers.fraction(found[2])[:4]] + numbers.fraction(found[2])[:1]
    return [say(found.start(), numbers.decimal(found[1])), say(found.start(2), parts)]


def _fraction(found: re.Match[str]) -> list[Choice]:
    ways = numbers.fraction(found[0])
    if re.match(rf" ?(?:{_UNIT}|cups?|miles?|hours?|inch|teaspoons?)\b", found.string[found.end() :][:12], re.I):
        ways += [f"{way} {link}" for way in ways[:3] for link in ("a", "an", "of a", "of an")]
    choice = say(found.start(), ways)
    if (date := re.fullmatch(r"(1[0-2]|0?[1-9])/(3[01]|[12]\d|0?[1-9])", found[0])) is not None:
        choice += _dates(say(found.start(), [MONTHS[int(date[1]) - 1]]), int(date[2]), found.start(), day_first=False)
    return [choice]


def _ordinal(found: re.Match[str]) -> list[Choice]:
    ways = numbers.ordinal(int(found[1].replace(",", "")))
    return [say(found.start(), ways + [f"the {way}" for way in ways[:1]])]


def _number(found: re.Match[str]) -> list[Choice]:
    ways, text = numbers.decimal(found[0]), found.string
    # One end of a range of days, as in "March 3-5" and "3-5 March".
    before, after = text[max(found.start() - 20, 0) : found.start()], text[found.end() :][:20]
    if (
        found[0].isdigit()
        and len(found[0]) < 3
        and (
            re.search(rf"\b(?:{_MONTH})\.? \d\w* ?(?:[-–]|to|and) ?$", before, re.I)
            or re.match(rf" ?(?:[-–]|to|and) ?\d\w* (?:{_MONTH})\b", after, re.I)
        )
    ):
        nth = numbers.ordinal(int(found[0]))[0]
        ways += [nth, f"the {nth}"]
    return [say(found.start(), ways)]


def _grouped_number(found: re.Match[str]) -> list[Choice]:
    """Thousands parted by spaces. Each group may be a word of the text, and so gets a share of the spoken words."""
    groups = list(re.finditer(r"\d+", found[0]))
    places = [found.start() + group.start() for group in groups]
    choice = [
        tuple((places[index * len(places) // len(said)], word) for index, word in enumerate(said))
        for way in numbers.cardinal(int("".join(group[0] for group in groups)))
        if (said := way.split())
    ]
    apart = [say(place, numbers.decimal(group[0])) for place, group in zip(places, groups, strict=True)]
    return [choice + joined(*(ways[:2] for ways in apart)) + joined(*(ways[-2:] for ways in apart))]


def _sign(found: re.Match[str]) -> list[Choice]:
    if found[0] in CURRENCIES:
        return [say(found.start(), _counted(CURRENCIES[found[0]][:1], ""))]
    return [say(found.start(), SIGNS[found[0]])]


_SIGN = rf"(?P<sign>[{CURRENCY_SIGNS}]|(?:usd|gbp|eur|jpy|inr)\b)"
_LAND = rf"(?:(?P<land>{'|'.join(DOLLARS)})(?=\$))?"
_SCALE = rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?"
#: The first pattern that matches at a place in the text gives the choices for what it covers.
_RULES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], list[Choice]]]] = [
    (re.compile(pattern, re.I), rule)
    for pattern, rule in [
        (rf"(?P<month>{_MONTH})\.? {_DAY}", _named_date),
        (rf"{_DAY}[ -](?P<month>{_MONTH})\b", _named_date),
        (r"(?P<year>\d{4})([-/])(?P<a>\d\d)\2(?P<b>\d\d)\b", _numeric_date),
        (r"(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<year>\d{4}|\d\d)\b", _numeric_date),
        (r"(?P<hour>[01]?\d|2[0-4])(?::|\.(?=\d\d ?[ap]\.?m\b))(?P<minute>[0-5]\d)(?!\d)", _time),
        (rf"{_LAND}{_SIGN} ?(?P<amount>{DECIMAL})(?:[-–][{CURRENCY_SIGNS}]?(?P<upper>{DECIMAL}))?{_SCALE}", _money),
        (rf"(?P<amount>{DECIMAL}){_SCALE} ?{_SIGN}(?! ?\d)", _money),
        (r"(\d{1,3}0)'?s\b", _decade),
        (r"(\d{1,12}|\d{1,3}(?:,\d{3}){1,3})(?:st|nd|rd|th)\b", _ordinal),
        (rf"(\d{{1,3}})(?:[ -]|(?=[{VULGAR}]))((?=[1-7]/(?:[2-8]|16)\b|\D)(?:{FRACTION}))", _mixed_number),
        (FRACTION, _fraction),
        (r"[1-9]\d{0,2}(?: \d{3}){1,3}(?![\d,]|\.\d)", _grouped_number),
        (DECIMAL, _number),
        (r"(?<=\d)x(?=\d)", lambda found: [say(found.start(), ["by", "times", "x."])]),
        (rf"(?<!\S)-(?=[{CURRENCY_SIGNS}.\d])", lambda found: [say(found.start(), ["minus", "negative", ""])]),
        (f"[{re.escape(''.join(SIGNS))}{CURRENCY_SIGNS}]", _sign),
    ]
]
AFTER_NUMBER = re.compile(rf"(?:{_UNIT})(?![^\W_]|')", re.I)


def form_at(text: str, place: int, amount: str) -> tuple[list[Choice], int] | None:
    """The choices for a form that starts at `place`, and where it ends. `amount` is the number just before, if any."""
    if amount and (found := AFTER_NUMBER.match(text, place)):
        ways = _counted(UNITS[found[0].lower()], amount)
        return [say(place, ways + [found[0]] * found[0].isalpha())], found.end()
    if amount and text[place] == ".":  # The second point of "1.2.3" starts no number.
        return None
    return next(((rule(found), found.end()) for pattern, rule in _RULES if (found := pattern.match(text, place))), None)

"""Which letters of an English word spell each of its phones."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from accentlab.text.ipa import bare, is_vowel

_TABLE = """
    AA a o ah al au aw ea; AE a au ai; AH a e i o u y ou oo oe ai ei eo l m; AO o a au aw al oa oo ou augh ough;
    AW ou ow au ough; AY i y ie ye ai ay ei ey uy eye igh eigh; EH e a ea ai ay ie ei eo; IH i e y a u ee ea ie ui ai;
    ER er ir ur or ar yr r re ear our eur ere ure err urr irr orr arr; EY a e ai ay ea ei ey et aigh eigh;
    IY e i y ee ea ie ei ey eo; OW o oa oe ow ou oh ew au eau ough; OY oi oy; UH u o oo ou oul;
    UW u o w oo ou ue ui ew oe eu wo eau iew ough; B b bb; CH ch tch t c ti; D d dd ed; DH th; F f ff ph gh;
    G g gg gh gu gue x; HH h wh j; JH j g d dg dj gg gi; K k c q x ck cc ch qu que; L l ll le; M m mm mb mn;
    N n nn kn gn pn; NG ng n; P p pp; R r rr wr rh; S s c x z ss sc ps; SH sh s c t x ch ss ti ci si ssi sch;
    T t tt ed th bt z; TH th; V v f vv ph; W w u o wh; Y y i u e j; Z z s x zz ss; ZH s g z j si"""
SPELLINGS = {phone: set(spellings) for phone, *spellings in map(str.split, _TABLE.split(";"))}
LONGEST = 4
#: Costs: of a silent letter, of a letter that two phones share, and of a spelling that isn't in the table.
SILENT, SHARED, UNUSUAL = 1.0, 1.5, 3.0
#: No longer word is matched letter by letter.
MAX_LETTERS = 60

Spans = tuple[tuple[int, int], ...]


def _cost(phone: str, spelling: str) -> float:
    if spelling in SPELLINGS.get(phone, ()):
        return 0.0
    return UNUSUAL * len(spelling) + (is_vowel(phone) != (spelling[0] in "aeiouy"))


@lru_cache(maxsize=10_000)
def _spans(word: str, phones: tuple[str, ...]) -> Spans:
    # For each number of letters used, the cheapest way to spell the phones so far.
    ways: dict[int, tuple[float, Spans]] = {0: (0.0, ())}
    for phone in phones:
        before, ways = ways, {}
        for used, (cost, spans) in before.items():
            for start in range(max(used - 1, 0), len(word)):
                for end in range(start + 1, min(start + LONGEST, len(word)) + 1):
                    step = (SHARED if start < used else SILENT * (start - used)) + _cost(phone, word[start:end])
                    way = cost + step, (*spans, (start, end))
                    ways[end] = min(way, ways.get(end, way))
    return min((cost + SILENT * (len(word) - used), spans) for used, (cost, spans) in ways.items())[1]


def letters(word: str, phones: Sequence[str]) -> Spans:
    """The start and end in `word` of each phone. A silent letter belongs to none, and the x of "box" to two.

    Digits and signs spell no single phone, so in a word that holds any, each phone gets all of it.

    >>> letters("knight", ["N", "AY", "T"])
    ((0, 2), (2, 5), (5, 6))
    """
    plain = "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in word)
    if len(word) > MAX_LETTERS or len(phones) > 2 * len(word) + 1 or not re.fullmatch(r"[a-z][a-z'.-]*", plain):
        return ((0, len(word)),) * len(phones)
    return _spans(plain, tuple(map(bare, phones)))

"""From a transcript to its pronunciations: ARPAbet for English, and eSpeak NG's IPA for other languages."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from accentlab.audio import espeak
from accentlab.audio.clip import Clip
from accentlab.corpora.validation import MAX_WORDS
from accentlab.errors import InputError
from accentlab.text import dictionary, ipa, readings
from accentlab.text.ipa import ARPABET, Pronunciation
from accentlab.text.limits import TextLimit
from accentlab.text.words import Word, find_words, plain_text, split_words

__all__ = ["ARPABET", "Pronunciation", "Script", "Spoken", "pronounce", "script", "split_words", "transcript"]


@dataclass(frozen=True)
class Spoken:
    """A spoken word: the index of the written `word` that it is said for, and its pronunciations with stress.

    The first `american` of them are General American, and the rest British.
    """

    word: int
    pronunciations: tuple[Pronunciation, ...]
    american: int


@dataclass(frozen=True)
class Script:
    """A text's written `words`, and all ways to say it: a row of `choices`, each of one or more readings."""

    words: list[str]
    choices: list[list[tuple[Spoken, ...]]]

    def usual(self) -> list[list[Pronunciation]]:
        """The spoken words of each written one, in its commonest reading."""
        found: list[list[Pronunciation]] = [[] for _ in self.words]
        for spoken in (spoken for choice in self.choices for spoken in choice[0]):
            found[spoken.word].append(spoken.pronunciations[0])
        return found


def _with_stress(phones: Pronunciation, word: str) -> list[Pronunciation]:
    """Given phones as they are if they mark stress, and otherwise with that of each nearest dictionary entry."""
    vowels = [phone for phone in phones if ipa.is_vowel(phone)]
    if any(phone[-1].isdigit() for phone in phones) or not vowels:
        return [phones]
    known = [list(filter(ipa.is_vowel, entry)) for entry in dictionary.pronunciations(word)] if word else []
    known = [entry for entry in known if len(entry) == len(vowels)]
    shared = [sum(ipa.bare(a) == b for a, b in zip(entry, vowels, strict=True)) for entry in known]
    patterns = [[vowel[-1] for vowel in entry] for entry, n in zip(known, shared, strict=True) if n == max(shared)]
    marks = map(iter, patterns or [["1" if len(vowels) == 1 else ""] * len(vowels)])
    return [tuple(phone + next(mark) if ipa.is_vowel(phone) else phone for phone in phones) for mark in marks]


def _fixed(index: int, found: list[Pronunciation]) -> Spoken:
    return Spoken(index, tuple(found), len(found))


def _english(text: str, words: list[Word], british: bool) -> Iterator[list[tuple[Spoken, ...]]]:
    starts = [word.start for word in words]

    def spoken(place: int, said: str) -> Spoken:
        index = bisect_right(starts, place) - 1
        if (given := words[index].given) is not None:
            return _fixed(index, [way for one in given.split("|") for way in _with_stress(ipa.parse(one), said)])
        found = dictionary.pronunciations(said, british=british)
        return Spoken(index, tuple(found), len(dictionary.pronunciations(said)))

    for choice in readings.choices(text, words, lambda word: bool(dictionary.look_up(word.lower()))):
        ways = (tuple(word for pair in reading if (word := spoken(*pair)).pronunciations) for reading in choice)
        if kept := list(dict.fromkeys(filter(None, ways))):
            yield kept


def _foreign(word: Word, language: str) -> list[Pronunciation]:
    if word.given is not None:
        return [tuple(word.given.split())]
    parts = espeak.phonemes(word.text.lower(), language.lower().replace("_", "-"))
    return [tuple(phone for part in parts for phone in part)]


def _script(text: str, language: str, british: bool, limit: TextLimit | None = None) -> Script:
    if limit:
        text, words = limit.parse_text(text)
    else:
        text = plain_text(text)
        words = find_words(text)
    # The choices are generated lazily, so that the limit stops the work on a long text early.
    lazy_choices: Iterable[list[tuple[Spoken, ...]]]
    if language == "en":
        lazy_choices = _english(text, words, british)
    else:
        found = (_foreign(word, language) for word in words)
        lazy_choices = ([(_fixed(index, ways),)] for index, ways in enumerate(found) if all(ways))
    choices = list(limit.limit_choices(lazy_choices, words) if limit else lazy_choices)
    # What has no sound is no word.
    heard = sorted({spoken.word for choice in choices for reading in choice for spoken in reading})
    new = {old: index for index, old in enumerate(heard)}
    return Script(
        [words[index].text for index in heard],
        [[tuple(Spoken(new[s.word], s.pronunciations, s.american) for s in way) for way in ways] for ways in choices],
    )


def script(clip: Clip, language: str, *, british: bool = False, max_words: int | None = MAX_WORDS) -> Script:
    """The ways to say the clip's text. The corpus's own canonical phones win.

    Raises `InputError` if the text exceeds `max_words`, as written or as spoken. Pass None for a text that was checked
    already, or for Whisper's transcript, which the clip's duration bounds.
    """
    limit = None if max_words is None else TextLimit(clip.id, max_words)
    if clip.phones:
        names = (clip.text or "").split()
        named = len(names) == len(clip.phones)
        ways = [[tuple(phones.split())] for phones in clip.phones]
        if language == "en":
            spelt = ["".join(split_words(name)) for name in names] if named else [""] * len(ways)
            ways = [_with_stress(way[0], name) for way, name in zip(ways, spelt, strict=True)]
        choices: list[list[tuple[Spoken, ...]]] = [[(_fixed(*pair),)] for pair in enumerate(ways)]
        return Script(names if named else list(clip.phones), list(limit.limit_choices(choices)) if limit else choices)
    found = _script(clip.text or "", language, british, limit)
    if not found.words:
        raise InputError(f"{clip.id}: its transcript has no words. Give the text that was read.")
    return found


def _by_word(found: Script) -> list[list[Pronunciation]]:
    """Each written word's first few pronunciations, without stress and with no regard to its neighbours' readings."""
    parts: list[list[list[Pronunciation]]] = [[] for _ in found.words]
    for choice in found.choices:
        for word in {spoken.word for spoken in choice[0]}:
            own = [[spoken.pronunciations for spoken in reading if spoken.word == word] for reading in choice]
            most = 3 if len(own) > 1 or len(own[0]) > 1 else None
            parts[word].append([sum(way, ()) for reading in own for way in islice(product(*reading), most)])
    joined = ([tuple(map(ipa.bare, sum(way, ()))) for way in islice(product(*word), 64)] for word in parts)
    return [list(dict.fromkeys(ways))[: dictionary.MAX_PRONUNCIATIONS] for ways in joined]


def pronounce(word: str, language: str) -> list[Pronunciation]:
    """The pronunciations of one word, without stress; none where it has no sound.

    >>> pronounce("16", "en")[0]
    ('S', 'IH', 'K', 'S', 'T', 'IY', 'N')
    """
    return next(iter(_by_word(_script(word, language, british=False))), [])


def transcript(clip: Clip, language: str) -> list[tuple[str, list[Pronunciation]]]:
    """Each word of the clip's text with its pronunciations, without stress."""
    found = script(clip, language)
    return list(zip(found.words, _by_word(found), strict=True))

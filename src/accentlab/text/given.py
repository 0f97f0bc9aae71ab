"""Pronunciations that a caller gives for some words of a text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.text import ipa
from accentlab.text.limits import TextLimit, check_pronunciation_length
from accentlab.text.words import find_words, plain_text

#: By a word ("read"), by one occurrence of it, counted from 1 ("read#2"), or by its index among the words, from 0.
Given = Mapping[str | int, str]


def _keys(words: Iterable[str]) -> list[tuple[int, str, str]]:
    """The keys that name each word, the most exact first."""
    seen: Counter[str] = Counter()
    keys = []
    for index, word in enumerate(map(str.lower, words)):
        seen[word] += 1
        keys.append((index, f"{word}#{seen[word]}", word))
    return keys


def _plain_keys(given: Given) -> dict[str | int, str]:
    return {plain_text(key).lower() if isinstance(key, str) else key: phones for key, phones in given.items()}


def check_given(clips: Sequence[Clip], given: Given) -> None:
    """Refuse a word that no text holds. A clip that is yet to be transcribed may hold any.

    Lengths are checked too, because `with_given` copies a pronunciation into the text for each occurrence.
    """
    if not given:
        return
    for pronunciation in given.values():
        check_pronunciation_length(pronunciation)
    known: set[str | int] = set()
    for text, clip_id in {clip.text: clip.id for clip in clips if clip.text}.items():
        _, words = TextLimit(clip_id).parse_text(text)
        known.update(key for keys in _keys(word.text for word in words) for key in keys)
    if not all(clip.text for clip in clips):
        return
    if missing := [key for key in _plain_keys(given) if key not in known]:
        raise InputError(
            f"A pronunciation is given for {missing[0]!r}, which isn't in the text. Name a word as it is written "
            "there, and its second occurrence as `word#2`."
        )


def with_given(clip: Clip, given: Given) -> Clip:
    """The clip with those pronunciations written into its text.

    >>> with_given(Clip("a", "a.wav", text="Read what I read."), {"read#2": "R EH1 D"}).text
    'Read what I read{R EH1 D}.'
    """
    if not given or not clip.text:
        return clip
    text, wanted = plain_text(clip.text), _plain_keys(given)
    words = find_words(text)
    chosen = [next((wanted[key] for key in keys if key in wanted), None) for keys in _keys(w.text for w in words)]
    if clip.phones and len(clip.phones) == len(words):
        pairs = zip(chosen, clip.phones, strict=True)
        return replace(clip, phones=tuple(own if new is None else " ".join(ipa.parse(new)) for new, own in pairs))
    for word, phones in zip(words[::-1], chosen[::-1], strict=True):
        if phones is not None and word.given is None:
            text = f"{text[: word.end]}{{{phones}}}{text[word.end :]}"
    return replace(clip, text=text, phones=None) if chosen.count(None) < len(chosen) else clip

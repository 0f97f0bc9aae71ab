"""Limits on the length of a text, both as written and as spoken. Each check runs before the work that it bounds."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from accentlab.corpora.validation import MAX_WORDS
from accentlab.errors import InputError
from accentlab.text.words import Word, find_words, plain_text

if TYPE_CHECKING:
    from accentlab.text.lexicon import Spoken

#: The limit for one written word, and for the pronunciation that is given for one.
MAX_WORD_CHARACTERS = 200
#: The next four are multiplied by `max_words`. Characters include markup.
CHARACTERS_PER_WORD = 100
#: Prose has a few more spoken words than written ones, as it has numbers and compounds.
SPOKEN_WORDS_PER_WORD = 1.1
#: Phones of the most common reading. English prose has about 4.
PHONES_PER_WORD = 10
#: Phones of all readings, which the alignment graph must hold. English prose has about 6.
GRAPH_PHONES_PER_WORD = 30

#: Separators inside a compound, which the lexicon treats as one spoken word.
_COMPOUND_SEPARATOR = re.compile(r"(?<=[^\W\d_])'*[-._][-'._]*(?=[^\W\d_])")


def check_pronunciation_length(pronunciation: str) -> None:
    """Raise `InputError` if a caller's pronunciation for one word exceeds `MAX_WORD_CHARACTERS`."""
    if len(pronunciation) > MAX_WORD_CHARACTERS:
        raise InputError(
            f"The pronunciation {pronunciation[:20]!r}... has {len(pronunciation):,} characters, and the limit is "
            f"{MAX_WORD_CHARACTERS}. Give the phones of one word."
        )


@dataclass(frozen=True)
class TextLimit:
    """A limit of `max_words` on the text of the clip `clip_id`. Its methods raise `InputError`."""

    clip_id: str
    max_words: int = MAX_WORDS

    def parse_text(self, text: str) -> tuple[str, list[Word]]:
        """Return the plain text and its words, checking the number of characters and words, and each word's length."""
        prefix, max_characters = f"The text of {self.clip_id}", CHARACTERS_PER_WORD * self.max_words
        if len(text) > max_characters:
            raise InputError(f"{prefix} has {len(text):,} characters, and the limit is {max_characters:,}.")
        plain = plain_text(text)
        words = find_words(plain)
        if len(words) > self.max_words:
            raise InputError(f"{prefix} is longer than the limit of {self.max_words:,} words: it has {len(words):,}.")
        for word in words:
            # Scripts without spaces, such as Chinese and Thai, have these categories. The phone count limits them.
            length = sum(unicodedata.category(character) not in ("Lo", "Mn") for character in word.text)
            if length > MAX_WORD_CHARACTERS:
                raise InputError(
                    f"{prefix} has a word of {length:,} characters ({word.text[:20]!r}...), and the limit is "
                    f"{MAX_WORD_CHARACTERS}. Separate words with spaces."
                )
            check_pronunciation_length(word.given or "")
        return plain, words

    def limit_choices(
        self, choices: Iterable[list[tuple["Spoken", ...]]], words: Iterable[Word] = ()
    ) -> Iterator[list[tuple["Spoken", ...]]]:
        """Yield the `choices` for `words`, and stop at the first that exceeds the spoken word or phone count."""
        spoken_word_count = sum(len(_COMPOUND_SEPARATOR.findall(word.text)) for word in words)
        phone_count = graph_phone_count = 0
        for choice in choices:
            spoken_word_count += len(choice[0])
            phone_count += sum(len(spoken.pronunciations[0]) for spoken in choice[0])
            # In the graph, readings that start with the same words share those nodes.
            prefixes = {reading[: index + 1] for reading in choice for index in range(len(reading))}
            for *_, last_word in prefixes:
                graph_phone_count += sum(map(len, last_word.pronunciations[: last_word.american]))
            if (
                spoken_word_count > SPOKEN_WORDS_PER_WORD * self.max_words
                or phone_count > PHONES_PER_WORD * self.max_words
                or graph_phone_count > GRAPH_PHONES_PER_WORD * self.max_words
            ):
                raise InputError(
                    f"Spoken in full, the text of {self.clip_id} is longer than the limit of {self.max_words:,} words. "
                    "Numbers, compounds, initials and given pronunciations count at their spoken length."
                )
            yield choice

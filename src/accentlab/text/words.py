"""The words of a written text, without its punctuation, markup and transcribers' notes."""

import html
import re
import unicodedata
from dataclasses import dataclass

#: What transcribers put in brackets for a sound that is no word. Endings such as -s and -ing may follow.
SOUNDS = (
    "applau(?:d|se)|beep|bleep|blank|breathe?|buzz|cheer|chuckle?|clap|click|cough|crosstalk|cr(?:y|ies)|exhale?|gasp|"
    "giggle?|groan|grunt|hesitation|hum|inaudible|indistinct|inhale?|knock|laugh|laughter|lipsmack|mumble?|music|noise|"
    "nsn|overlap|pause?|ring|rustle?|scream|sic|sigh|sil|silence|slam|smack|sneeze?|sniff|sniffle?|sob|spn|static|"
    "throat|unclear|unintelligible|unk|whisper|whistle?|yawn|bark|chatter|footstep|endoftext|filler|foreign|xxx"
)
#: The words that such a note may hold beside the sound.
DETAILS = (
    r"audience|audio|baby|background|bell|both|clear|crowd|deep|deeply|dog|door|gentle|heavy|heavily|her|his|lip|long|"
    r"loud|loudly|nervous|nervously|phone|play|short|soft|softly|speech|spoken|upbeat|vocali[sz]ed|voice|\d+|"
    r"in|language|speak"
)
#: Tags that can stand inside a word.
INLINE_TAGS = "a|b|i|u|em|strong|span|mark|font|small|sub|sup"
CURRENCY_SIGNS = "$£€¥₹"

#: The lookahead and the possessive quantifier keep the search linear on unclosed comments and tags.
_TAG = r"<!--(?:(?!<!--).)*?-->|<![^<>]*>|</?[a-z][\w:-]*(?:\s[^<>=]*=[^<>]*+)?\s*/?>"
_BRACKETS = r"\[[^\[\]]{1,40}\]|\([^()]{1,40}\)|\{[^{}]{1,40}\}|<[^<>]{1,40}>|\*[^*]{1,40}\*|\+\+\w{1,40}\+\+"
_BREAKS = r"[\s—…;!?\0]+|--+|\.\.+|[,:](?!\d)|(?<!\d)[/–]|[/–](?!\d)"
_WORD = (
    rf"(?:[-+#±~](?=[{CURRENCY_SIGNS}]?\.?\d))?[{CURRENCY_SIGNS}°]?(?:\.(?=\d))?[^\W_](?:.*[^\W_])?"
    rf"(?:%|(?<=\d)[{CURRENCY_SIGNS}¢°+])?|[&+=@%°×÷±§{CURRENCY_SIGNS}]"
)
#: A number such as 10 000. Where no group starts with a zero, it could as well be several numbers.
_THOUSANDS = r"(?<![\w.,])[1-9]\d{0,2}(?: \d{3}){1,3}(?!\d)"
#: A pronunciation that the caller gave: braces that touch the end of a word.
_GIVEN = r"(?<=[^\W_]|%)\{([^{}]*)\}"
_PLAIN = str.maketrans(dict.fromkeys("‘’ʼ`´′", "'") | dict.fromkeys("‐‑−", "-") | {"⁄": "/", "。": " ", "、": " "})


@dataclass(frozen=True)
class Word:
    """A word as it is written, where it lies in the plain text, and the pronunciation that was `given` for it."""

    text: str
    start: int
    end: int
    given: str | None = None


def _plain_character(character: str) -> str:
    if unicodedata.category(character) == "Cf" and character not in "\u200c\u200d":  # The joiners shape some scripts.
        return ""
    # Full-width letters and ligatures become plain ones. ½ and ² would run into the digits before them.
    unusual = unicodedata.decomposition(character).startswith(("<wide>", "<compat>", "<font>", "<square>"))
    return unicodedata.normalize("NFKC", character) if unusual else character


def _is_note(bracketed: str) -> bool:
    parts = re.findall(r"[^\W_]+", bracketed.lower())
    known = [re.fullmatch(rf"(?:({SOUNDS})|{DETAILS})(?:s|es|d|ed|[mp]?ing)?", part) for part in parts]
    is_time_stamp = bool(re.fullmatch(r"\[\d\d?(:\d\d){1,2}([.,]\d+)?\]", bracketed))
    return is_time_stamp or (all(known) and any(found and found[1] for found in known))


def plain_text(text: str) -> str:
    """`text` in ordinary characters, with no HTML and no notes such as [noise].

    >>> plain_text("<p>Ｈｉ &amp; <b>b</b>ye (coughs) (for now)</p>")
    'Hi & bye (for now)'
    """
    text = re.sub(r"<(script|style)\b[^<>]*>[^<]*</\1>", " ", text, flags=re.I)
    text = re.sub(rf"</?(?:{INLINE_TAGS})(?:\s[^<>=]*=[^<>]*)?>", "", text, flags=re.I)
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    text = "".join(map(_plain_character, unicodedata.normalize("NFC", text).translate(_PLAIN)))
    text = re.sub(_TAG, " ", text, flags=re.I | re.S)
    text = re.sub(
        f"({_GIVEN})|{_BRACKETS}", lambda found: found[0] if found[1] or not _is_note(found[0]) else " ", text
    )
    return " ".join(text.split())


def find_words(plain: str) -> list[Word]:
    """The words of a plain text."""
    given = {found.start(): found[1] for found in re.finditer(_GIVEN, plain)}
    parted = plain
    for pattern in (_GIVEN, _BREAKS):
        parted = re.sub(pattern, lambda found: " " * len(found[0]), parted)
    parted = re.sub(
        _THOUSANDS,
        lambda found: found[0].replace(" ", "_") if " 0" in found[0] and found[0] in plain else found[0],
        parted,
    )
    words = []
    for piece in re.finditer(r"\S+", parted):
        if found := re.search(_WORD, piece[0]):
            start, end = piece.start() + found.start(), piece.start() + found.end()
            words.append(Word(plain[start:end], start, end, given.get(end)))
    return words


def split_words(text: str) -> list[str]:
    """The words of `text`, without the punctuation around them.

    >>> split_words("“Room 16”—isn’t it [noise] $3.50, well-known?")
    ['Room', '16', "isn't", 'it', '$3.50', 'well-known']
    """
    return [word.text for word in find_words(plain_text(text))]

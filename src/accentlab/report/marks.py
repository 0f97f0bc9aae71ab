"""What to show on each word of an assessment: its wrong letters, its stress, and advice."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from accentlab.report.advice import stress_fault
from accentlab.scoring.assessment import Assessment, Insertion, Phone, Word
from accentlab.text import ipa
from accentlab.text.words import find_words, plain_text

#: How to make each English sound.
HOW = {
    "ɑ": "Open your mouth wide, with the tongue low and back.",
    "æ": "Open your jaw and spread your lips, with the tongue low and forward.",
    "ʌ": "Keep it short, with the mouth half open and the lips relaxed.",
    "ə": "Keep it very short and weak, with the whole mouth relaxed.",
    "ɔ": "Lower your jaw and round your lips a little.",
    "aʊ": "Start with the mouth wide open, then round your lips.",
    "aɪ": "Start with the mouth wide open, then glide towards /ɪ/.",
    "ɛ": "Keep it short, with the mouth half open and the tongue forward.",
    "ɝ": "Pull the tongue back and up, touching nothing, and hold it there.",
    "ɚ": "Pull the tongue back and up, and keep the sound short and weak.",
    "eɪ": "Start with the mouth half open, then glide towards /ɪ/.",
    "ɪ": "Keep it short, with the lips and tongue relaxed.",
    "i": "Spread your lips, with the tongue high and forward.",
    "oʊ": "Start with the mouth half open, then round your lips more and more.",
    "ɔɪ": "Start with round lips, then glide towards /ɪ/.",
    "ʊ": "Keep it short, with the lips only loosely rounded.",
    "u": "Round your lips tightly, with the tongue high and back.",
    "p": "Close your lips, and open them without voice.",
    "b": "Close your lips, and open them with your voice on.",
    "t": "Touch the ridge behind your upper teeth with the tongue's tip, without voice.",
    "d": "Touch the ridge behind your upper teeth with the tongue's tip, with your voice on.",
    "k": "Stop the air with the back of the tongue, without voice.",
    "ɡ": "Stop the air with the back of the tongue, with your voice on.",
    "tʃ": "Start with /t/, and let it go into /ʃ/.",
    "dʒ": "Start with /d/, and let it go into /ʒ/, with your voice on.",
    "f": "Rest your upper teeth on your lower lip, and blow.",
    "v": "Rest your upper teeth on your lower lip, and blow with your voice on.",
    "θ": "Put the tongue's tip between your teeth, and blow gently.",
    "ð": "Put the tongue's tip between your teeth, with your voice on.",
    "s": "Keep the tongue just behind your teeth, and hiss.",
    "z": "Keep the tongue just behind your teeth, and buzz with your voice on.",
    "ʃ": "Push your lips forward, pull the tongue back a little, and blow.",
    "ʒ": "Shape your mouth as for /ʃ/, with your voice on.",
    "h": "Breathe out gently, with the throat open.",
    "m": "Close your lips, and hum.",
    "n": "Hold the tongue's tip behind your upper teeth, and hum.",
    "ŋ": "Raise the back of the tongue, keep its tip down, and hum.",
    "l": "Hold the tongue's tip behind your upper teeth, and let the air pass at the sides.",
    "ɹ": "Pull the tongue back, and don't let its tip touch anything.",
    "w": "Round your lips tightly, then open them. The teeth don't touch the lip.",
    "j": "Start as for /i/, and glide straight into the next sound.",
}


@dataclass
class Advice:
    """A weak sound, its spelling, and what was `heard` instead: another sound, "" for none, or None if unclear."""

    sound: str
    spelling: str
    heard: str | None

    @property
    def how(self) -> str:
        """How to make the sound."""
        return HOW.get(self.sound, "")


@dataclass
class MarkedWord:
    """The word at `index` of an assessment, with the punctuation `before` and `after` it, and speech `added` after."""

    index: int
    entry: Word
    before: str
    after: str
    added: list[Insertion]

    @property
    def advice(self) -> list[Advice]:
        """One for each weak phone."""
        return [
            Advice(phone["ipa"], self.entry["word"][slice(*phone["letters"])], _heard(phone))
            for phone in self.entry["phones"]
            if phone["weak"]
        ]

    @property
    def wrong_stress(self) -> bool:
        """Whether the main stress was heard on a syllable that shouldn't have it."""
        return stress_fault(self.entry) is not None

    @property
    def faulty(self) -> bool:
        """Whether it bears any mark."""
        return self.entry["omitted"] or self.wrong_stress or bool(self.advice)

    def _stressed_letters(self) -> Iterator[int]:
        """The first letter of each stressed vowel, in a word of several syllables that is spelt out."""
        phones = iter(self.entry["phones"])
        for syllable in self.entry["syllables"] if len(self.entry["syllables"]) > 1 else []:
            rest = syllable["ipa"]
            while rest and (phone := next(phones, None)):
                rest, (start, end) = rest.removeprefix(phone["ipa"]), phone["letters"]
                if syllable["stressed"] and ipa.is_vowel(phone["phone"]) and end - start < len(self.entry["word"]):
                    yield start

    @property
    def runs(self) -> list[tuple[bool, list[tuple[str, bool]]]]:
        """Runs of letters that are wrong or not, in which each letter comes with whether it bears the stress."""
        wrong = {place for phone in self.entry["phones"] if phone["weak"] for place in range(*phone["letters"])}
        stressed = set(self._stressed_letters())
        return [
            (is_wrong, [(letter, place in stressed) for place, letter in run])
            for is_wrong, run in groupby(enumerate(self.entry["word"]), lambda item: item[0] in wrong)
        ]


def _heard(phone: Phone) -> str | None:
    return phone["heard"] and ipa.symbol(phone["heard"])


def _punctuation(text: str, words: list[str]) -> list[tuple[str, str]]:
    """What stands before and after each word in the text. Nothing, where the words aren't the text's own."""
    plain = plain_text(text)
    spans = iter(find_words(plain))
    found = [span for word in words if (span := next((span for span in spans if span.text == word), None))]
    if len(found) < len(words):
        return [("", "")] * len(words)
    ends = [span.end + (0 if span.given is None else len(span.given) + 2) for span in found]
    gaps = [plain[end:start] for end, start in zip([0, *ends], [*(span.start for span in found), None], strict=True)]
    # What touches the next word, such as an opening quote, goes with it.
    parts = [gap.rpartition(" ")[::2] if " " in gap else (gap, "") for gap in gaps[1:-1]]
    return list(zip([gaps[0], *(part[1] for part in parts)], [*(part[0] for part in parts), gaps[-1]], strict=True))


def mark(assessment: Assessment) -> tuple[list[Insertion], list[MarkedWord]]:
    """The speech that was added before the text, and the text's words."""
    if not (entries := assessment.get("words")):
        return [], []
    around = _punctuation(assessment["text"] or "", [entry["word"] for entry in entries])
    words = [MarkedWord(index, entry, *around[index], []) for index, entry in enumerate(entries)]
    opening: list[Insertion] = []
    for insertion in assessment["insertions"]:
        earlier = (w.added for w in reversed(words) if not w.entry["omitted"] and w.entry["start"] < insertion["start"])
        next(earlier, opening).append(insertion)
    return opening, words

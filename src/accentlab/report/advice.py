"""What an assessment says about a word, in a learner's terms."""

from accentlab.scoring.assessment import Phone, Word
from accentlab.text import ipa


def _sound(symbol: str) -> str:
    return f'/{symbol}/ as in "{word}"' if (word := ipa.example(symbol)) else f"/{symbol}/"


def fault(phone: Phone) -> str:
    """What went wrong with a weak phone."""
    heard = phone["heard"]
    problem = (
        "was unclear" if heard is None else f"sounded like {_sound(ipa.symbol(heard))}" if heard else "was left out"
    )
    return f"{_sound(phone['ipa'])} {problem}"


def stress_fault(word: Word) -> str | None:
    """Where the stress fell, if that was the wrong syllable."""
    wrong = [one["ipa"] for one in word["syllables"] if one["heard_stressed"] and not one["stressed"]]
    missed = [one["ipa"] for one in word["syllables"] if one["stressed"] and one["heard_stressed"] is False]
    return f"stress /{missed[0]}/, not /{wrong[0]}/" if wrong and missed else None


def advice(word: Word) -> list[str]:
    """All that went wrong with a word."""
    if word["omitted"]:
        return ["not read"]
    return [fault(phone) for phone in word["phones"] if phone["weak"]] + list(filter(None, [stress_fault(word)]))


def transcription(word: Word) -> str:
    """The word in IPA, with its syllables and its stress, and with weak phones in brackets."""
    phones, pieces = iter(word["phones"]), []
    for index, syllable in enumerate(word["syllables"]):
        pieces.append("ˈ" if syllable["stressed"] and len(word["syllables"]) > 1 else "." * bool(index))
        left = len(syllable["ipa"])
        while left > 0:
            phone = next(phones)
            pieces.append(f"[{phone['ipa']}]" if phone["weak"] else phone["ipa"])
            left -= len(phone["ipa"])
    return "".join(pieces)

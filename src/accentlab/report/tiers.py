"""A pronunciation assessment as a Praat TextGrid."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from accentlab.audio.clip import Clip
from accentlab.phones.textgrid import Interval, textgrid
from accentlab.report.advice import advice
from accentlab.report.terminal import sentence_line
from accentlab.scoring.assessment import Assessment, Syllable


def _tier(items: Iterable[Any], label: Callable[[Any], object]) -> list[Interval]:
    return [(item["start"], item["end"], str(label(item))) for item in items]


def _syllable(syllable: Syllable) -> str:
    moved = syllable["heard_stressed"] and not syllable["stressed"]
    return "ˈ" * syllable["stressed"] + syllable["ipa"] + (" (stressed)" if moved else "")


def assessment_textgrid(clip: Clip, assessment: Assessment) -> str:
    """Words that were left out take no time, so they are points, in a tier that is there only if there are any."""
    words = [word for word in assessment.get("words", []) if not word["omitted"]]
    phones = [phone for word in words for phone in word["phones"]]
    summary = assessment.get("error") or f"{sentence_line(assessment)}   {assessment['warning'] or ''}".rstrip()
    tiers = {
        "words": _tier(words, itemgetter("word")),
        "word scores": _tier(words, itemgetter("score")),
        "phones": _tier(phones, itemgetter("phone")),
        "phone scores": _tier(phones, itemgetter("score")),
        "ipa": _tier(phones, itemgetter("ipa")),
        "syllables": _tier((syllable for word in words for syllable in word["syllables"]), _syllable),
        "advice": _tier(filter(advice, words), lambda word: "; ".join(advice(word))),
        "insertions": _tier(assessment.get("insertions", []), itemgetter("kind")),
        "sentence": [(0.0, clip.duration, summary)],
    }
    omitted = defaultdict(list)
    for word in assessment.get("words", []):
        if word["omitted"]:
            omitted[word["start"]].append(word["word"])
    points = {"omitted": [(time, " ".join(texts)) for time, texts in omitted.items()]} if omitted else None
    return textgrid(tiers, clip.duration, offset=clip.start or 0.0, points=points)

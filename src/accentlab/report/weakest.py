"""The words and the sounds that went wrong most often over several recordings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from accentlab.report.marks import MarkedWord

#: How many words, and how many sounds, are listed.
WORDS, SOUNDS = 8, 5
#: A word that was read, and the anchor of its recording.
Reading = tuple[MarkedWord, str]


def _worst(readings: Sequence[Reading]) -> dict[str, Any]:
    word, anchor = min(readings, key=lambda reading: reading[0].entry["score"])
    return {"word": word.entry["word"], "anchor": f"{anchor}-{word.index}"}


def weakest_words(readings: Sequence[Reading]) -> list[dict[str, Any]]:
    """The words that were most often said with a fault, each with the anchor of its worst reading."""
    by_word = defaultdict(list)
    for reading in readings:
        by_word[reading[0].entry["word"].lower()].append(reading)
    rows: list[dict[str, Any]] = []
    for found in by_word.values():
        if faulty := [reading for reading in found if reading[0].faulty]:
            sounds = Counter(advice.sound for word, _ in faulty for advice in word.advice)
            rows.append(
                _worst(faulty)
                | {"faulty": len(faulty), "read": len(found), "sounds": [sound for sound, _ in sounds.most_common(3)]}
                | {"score": fmean(word.entry["score"] for word, _ in found)}
            )
    return sorted(rows, key=lambda row: (-row["faulty"], row["score"]))[:WORDS]


def weakest_sounds(readings: Sequence[Reading]) -> list[dict[str, Any]]:
    """The sounds that were marked more than once, each with its worst word, and what was `mostly` heard, if any."""
    read = Counter(phone["ipa"] for word, _ in readings for phone in word.entry["phones"])
    marked = defaultdict(list)
    for reading in readings:
        for advice in reading[0].advice:
            marked[advice.sound].append((reading, advice.heard))
    rows: list[dict[str, Any]] = [
        _worst([reading for reading, _ in found])
        | {"sound": sound, "faulty": len(found), "read": read[sound]}
        | {"mostly": [heard for heard, n in Counter(heard for _, heard in found).items() if 2 * n > len(found)]}
        for sound, found in marked.items()
        if len(found) > 1
    ]
    # By their number alone, the commonest sounds would lead, and by their share alone, the rarest.
    return sorted(rows, key=lambda row: -(row["faulty"] ** 2) / row["read"])[:SOUNDS]

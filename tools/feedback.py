"""Measure the feedback of a scorer on speakers that it hasn't heard: `make feedback`.

    python tools/feedback.py CORPORA [SCORER]

It prints the table of docs/scoring.md, which describes each case. CORPORA is the folder that holds the corpora named
there. Everything goes through `Scorer.score`.
"""

import csv
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import mistakes
import numpy as np
import soxr
import voices
from natives import CORPORA, native_clips

from accentlab import Scorer
from accentlab.audio.clip import RATE, Clip
from accentlab.audio.decoding import load
from accentlab.metrics import pearson
from accentlab.scoring.assessment import Assessment, Word

#: The most clips taken from each corpus, and the most words in one.
CLIPS, WORDS = 60, 25


def _marks(found: Assessment, but: tuple[int, int] | None = None) -> list[bool]:
    """Whether each phone of the words that were read is weak, leaving out one (word, phone)."""
    words = [(index, word) for index, word in enumerate(found.get("words", [])) if not word["omitted"]]
    return [phone["weak"] for i, word in words for j, phone in enumerate(word["phones"]) if (i, j) != but]


def _misstressed(word: Word) -> bool:
    return any(syllable["heard_stressed"] and not syllable["stressed"] for syllable in word["syllables"])


def _rows(manifest: Path) -> list[dict[str, str]]:
    with manifest.open(encoding="utf-8") as file:
        return [row | {"path": str(manifest.parent / row["path"])} for row in csv.DictReader(file)]


class Trial:
    """Gathers each row of the table, as a list of outcomes."""

    def __init__(self, scorer: Scorer, corpora: Path) -> None:
        self.score, self.corpora, self.chance = scorer.score, corpora, random.Random(0)
        self.shares: dict[str, list[bool]] = defaultdict(list)
        self.totals: dict[str, list[float]] = defaultdict(list)
        self.listeners: list[tuple[float, float]] = []

    def natives(self, name: str, count: int) -> list[Clip]:
        """Held-out clips of one corpus."""
        clips = [c for c in native_clips(self.corpora, "measurement", name) if len((c.text or "").split()) <= WORDS]
        return random.Random(0).sample(clips, min(count, len(clips)))

    def reading(self, samples: np.ndarray, text: str, kind: str) -> Assessment:
        """Score a native's correct reading, and then the same against texts with one word changed."""
        found = self.score(samples, text, rate=RATE)
        self.totals[f"Natives' median `total`: {kind}"].append(found.get("total", 0))
        self.shares[f"Phones marked in a native's reading: {kind}"] += _marks(found)
        whole = found.get("completeness") == 10 and not found["insertions"]
        self.shares["A native's reading has no omitted word and no insertion"].append(whole)
        longer = [word for word in found.get("words", []) if len(word["syllables"]) > 1 and not word["omitted"]]
        self.shares["Stress marked in natives' words of several syllables"] += map(_misstressed, longer)
        for pair in mistakes.minimal_pairs(found, 2, self.chance) if "words" in found else ():
            changed = self.score(samples, pair.text, rate=RATE)
            phone = changed["words"][pair.word]["phones"][pair.phone :][:1]
            named = any(one["weak"] and one["heard"] == pair.said for one in phone)
            self.shares[f"A minimal pair is marked, and `heard` is right: {kind}"].append(named)
            self.shares[f"Other phones marked beside it: {kind}"] += _marks(changed, (pair.word, pair.phone))
        return found

    def departures(self, samples: np.ndarray, found: Assessment, other: np.ndarray) -> None:
        """Score the reading with words cut out of it, and with speech put in."""
        for case, sound, left_out in mistakes.departures(samples, found["words"], other, self.chance):
            changed = self.score(sound, found["text"], rate=RATE)
            omitted = {index for index, word in enumerate(changed.get("words", [])) if word["omitted"]}
            named = omitted == left_out if left_out else bool(changed.get("insertions")) and not omitted
            self.shares[f"{case}: named"].append(named)
            self.shares[f"{case}: other phones marked"] += _marks(changed)
        if moved := mistakes.moved_in_text(found, self.chance):
            word = self.score(samples, found["text"], rate=RATE, pronunciations=dict([moved]))["words"][moved[0]]
            self.shares["Wrong stress marked: natives, against a text whose stress was moved"].append(
                _misstressed(word)
            )

    def sentences(self, count: int, corpora: Sequence[str] = CORPORA[:3]) -> None:
        """Every case that starts from a native's sentence."""
        for name in corpora:
            clips = self.natives(name, count)
            for number, clip in enumerate(clips):
                found = self.reading(samples := load(clip.path), clip.text or "", "sentences")
                if number % 2:
                    other = self.score(samples, clips[number - 1].text, rate=RATE)
                    self.shares["Another sentence's text gives a `total` under 3"].append(other.get("total", 0) < 3)
                    narrow = soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)
                    self.reading(narrow, clip.text or "", "sentences at 8 kHz")
                elif len(found.get("words", [])) >= 5 and found["completeness"] == 10 and not found["insertions"]:
                    self.departures(samples, found, load(clips[number - 1].path))

    def words(self, count: int) -> None:
        """Words that were recorded on their own, and others cut from sentences."""
        for clip in [clip for clip in self.natives("single-words", 1000) if " " not in (clip.text or "")][:count]:
            self.reading(load(clip.path), clip.text or "", "single words")
        for clip in (clip for name in CORPORA[:3] for clip in self.natives(name, count // 3)):
            words = self.score(samples := load(clip.path), clip.text, rate=RATE).get("words", [])
            if clear := [word for word in words if word["end"] - word["start"] >= 0.35 and len(word["phones"]) < 6]:
                word = self.chance.choice(clear)
                self.reading(np.pad(mistakes.cut(samples, word), RATE // 5), word["word"], "words cut from sentences")

    def stress(self, count: int) -> None:
        """A synthetic voice that stresses some words wrongly."""
        texts = [" ".join((clip.text or "").split()[:12]) for clip in self.natives("crowd-english", count)]
        for spoken in voices.read_aloud(voices.MEASUREMENT, texts, 0.6):
            words = self.score(spoken.samples, " ".join(spoken.words), rate=RATE)["words"]
            self.shares["Wrong stress marked: a synthetic voice"] += [_misstressed(words[i]) for i in spoken.moved]

    def paragraphs(self, count: int) -> None:
        """Whole paragraphs at 8 kHz, by natives and by the speakers whom listeners rated."""
        rows = _rows(self.corpora / "dialects/manifest.csv")
        for country, name in (("usa", "American"), ("uk", "British")):
            for row in [row for row in rows if row["label"] == country][-count:]:
                found = self.score(row["path"], row["text"])
                self.totals[f"Natives' median `total`: paragraphs at 8 kHz, {name}"].append(found.get("total", 0))
                self.shares[f"Phones marked in a native's reading: paragraphs at 8 kHz, {name}"] += _marks(found)
        for row in _rows(self.corpora / "native-likeness/manifest.csv"):
            self.listeners.append((float(row["rating"]), self.score(row["path"], row["text"]).get("total", 0)))

    def noises(self, count: int) -> None:
        """Sounds that aren't speech."""
        for sound in mistakes.noises(count):
            error = self.score(sound, "Good morning", rate=RATE).get("error")
            self.shares['Room tone, clicks, pulsing noise or a melody gives "no speech"'].append(error == "no speech")

    def other_languages(self, count: int) -> None:
        """Speech that isn't English, with no text."""
        rows = [row for row in _rows(self.corpora / "many-languages/manifest.csv") if row["label"] != "en"]
        for row in self.chance.sample(rows, count):
            found = self.score(row["path"])
            self.shares["Another language, with no text, is flagged"].append("error" in found or bool(found["warning"]))

    def table(self) -> Iterator[str]:
        """The rows, in Markdown."""
        yield from ("| Case | Result | Of |", "|---|---|---|")
        for case, outcomes in sorted(self.shares.items()):
            yield f"| {case} | {np.mean(outcomes):.1%} | {len(outcomes):,} |"
        for case, totals in sorted(self.totals.items()):
            yield f"| {case} | {np.median(totals):.1f} | {len(totals)} |"
        if self.listeners:
            figure = pearson(*np.array(self.listeners).T)
            yield f"| `total` against listeners' ratings, Pearson | {figure:.2f} | {len(self.listeners)} |"


if __name__ == "__main__":
    trial = Trial(Scorer.load(*sys.argv[2:]), Path(sys.argv[1]))
    trial.sentences(CLIPS)
    trial.words(2 * CLIPS)
    trial.stress(CLIPS // 2)
    trial.paragraphs(CLIPS // 4)
    trial.noises(CLIPS)
    trial.other_languages(CLIPS // 2)
    print("\n".join(trial.table()))

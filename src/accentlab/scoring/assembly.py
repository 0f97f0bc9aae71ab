"""From an alignment and a verdict on it to the assessment."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, cast

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.audio.clip import Clip
from accentlab.phones.insertions import KINDS
from accentlab.scoring import match
from accentlab.scoring.assessment import Alternative, Assessment, Phone, Syllable, Word
from accentlab.scoring.labels import ASPECTS, PHONE_TOP, SENTENCE_TOP
from accentlab.scoring.verdict import Verdict
from accentlab.text import ipa
from accentlab.text.lexicon import Pronunciation, Script
from accentlab.text.spelling import letters
from accentlab.text.syllables import syllables

#: At most this many alternatives are listed, and none that is less likely than this.
ALTERNATIVES, LEAST_PROBABILITY = 3, 0.01
#: Under this share of the text, a warning says that only a part was read.
MOST = 2 / 3
NOT_A_READING, PART_READ = "This doesn't sound like a reading of the text.", "Only a part of the text was read."


def _unjudged(word: str, parts: Sequence[Pronunciation], times: Sequence[tuple[float, float]]) -> Word:
    """A word's entry, as for one that was left out. `parts` are its spoken words, and `times` those of their phones."""
    names = [name for part in parts for name in part]
    phones = [
        Phone(
            phone=ipa.bare(name),
            ipa=ipa.symbol(name),
            letters=list(span),
            start=start,
            end=end,
            score=0.0,
            weak=False,
            heard=None,
            alternatives=[],
        )
        for name, span, (start, end) in zip(names, letters(word, names), times, strict=True)
    ]
    found = [
        Syllable(
            ipa="".join(phones[index]["ipa"] for index in span),
            start=times[span[0]][0],
            end=times[span[-1]][1],
            stressed=any(names[index].endswith("1") for index in span),
            heard_stressed=None,
        )
        for span in _syllable_spans(parts)
    ]
    return Word(word=word, start=times[0][0], end=times[-1][1], score=0.0, omitted=True, syllables=found, phones=phones)


def _syllable_spans(parts: Sequence[Pronunciation]) -> list[range]:
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    return [
        range(start + span.start, start + span.stop)
        for start, part in zip(starts, parts, strict=False)
        for span in syllables(part)
    ]


class _Reading:
    """The aligned phones of a clip, and the verdict on them."""

    def __init__(self, clip: Clip, aligned: Arrays, verdict: Verdict, inventory: list[str]) -> None:
        self.clip, self.verdict, self.names = clip, verdict, ["", *inventory[1:], ""]
        columns = ("phones", "words", "parts", "starts", "ends", "stress", "stressable")
        self.rows = {name: aligned[name][aligned["words"] >= 0] for name in columns}
        self.advise = match.is_reading(aligned)
        self.scores = match.lowered(verdict.scores, PHONE_TOP, aligned)
        self.word_scores = verdict.word_scores
        if verdict.word_scores is not None:
            self.word_scores = match.lowered(verdict.word_scores, SENTENCE_TOP, aligned)

    def _spoken(self, rows: list[int]) -> Pronunciation:
        """One spoken word's phones. Where it may be stressed in several ways, the one that was heard is expected."""
        stress, heard = self.rows["stress"][rows], self.verdict.heard_stress
        if heard is not None and (chosen := heard[rows] & self.rows["stressable"][rows] & (stress != 1)).any():
            stress = np.where(chosen, 1, np.where(stress == 1, 2, stress))
        marks = [str(level) if level >= 0 else "" for level in stress]
        return tuple(self.names[phone] + mark for phone, mark in zip(self.rows["phones"][rows], marks, strict=True))

    def _advise(self, phone: Phone, row: int) -> None:
        heard, probabilities = self.names[self.verdict.heard[row]], self.verdict.probabilities[row]
        phone["weak"] = bool(self.verdict.weak[row])
        phone["heard"] = heard if phone["weak"] and heard != phone["phone"] else None
        phone["alternatives"] = [
            Alternative(
                phone=(name := self.names[index]),
                ipa=phone["ipa"] if name == phone["phone"] else ipa.symbol(name),
                probability=round(float(probabilities[index]), 3),
            )
            for index in np.argsort(-probabilities)[:ALTERNATIVES]
            if probabilities[index] >= LEAST_PROBABILITY
        ]

    def word(self, text: str, rows: list[int]) -> Word:
        parts = [self._spoken(list(part)) for _, part in groupby(rows, lambda row: self.rows["parts"][row])]
        starts, ends = (map(self.clip.time, (self.rows[name][rows] / 100).tolist()) for name in ("starts", "ends"))
        word = _unjudged(text, parts, list(zip(starts, ends, strict=True)))
        for phone, row in zip(word["phones"], rows, strict=True):
            phone["score"] = round(float(self.scores[row]), 2)
            if self.advise:
                self._advise(phone, row)
        if self.advise and (heard := self.verdict.heard_stress) is not None:
            for syllable, span in zip(word["syllables"], _syllable_spans(parts), strict=True):
                syllable["heard_stressed"] = bool(heard[rows[span.start : span.stop]].any())
        if self.word_scores is not None:
            score = self.word_scores[rows].mean()
        else:  # One wrong phone spoils a word more than the mean would show.
            score = (self.scores[rows].mean() + self.scores[rows].min()) / 2 * SENTENCE_TOP / PHONE_TOP
        word["score"], word["omitted"] = round(float(score), 2), False
        return word


def assemble(clip: Clip, script: Script, aligned: Arrays, verdict: Verdict | None, inventory: list[str]) -> Assessment:
    """All of an assessment but `transcribed`. There is no `verdict` where no word of the text was found."""
    rows = defaultdict(list)
    for row, index in enumerate(aligned["words"][aligned["words"] >= 0].tolist()):
        rows[index].append(row)
    reading, usual = verdict and _Reading(clip, aligned, verdict, inventory), script.usual()
    words: list[Word] = []
    for index, text in enumerate(script.words):
        if reading and index in rows:
            words.append(reading.word(text, rows[index]))
        else:
            due = words[-1]["end"] if words else clip.time(0)
            words.append(_unjudged(text, usual[index], [(due, due)] * sum(map(len, usual[index]))))
    sentence = match.sentence_scores(verdict.sentence, SENTENCE_TOP, aligned) if verdict else np.zeros(len(ASPECTS))
    share = match.completeness(aligned)
    found: dict[str, Any] = {
        **{aspect: round(float(score), 2) for aspect, score in zip(ASPECTS, sentence, strict=True)},
        "completeness": round(SENTENCE_TOP * share, 2),
        "warning": NOT_A_READING if not (reading and reading.advise) else PART_READ if share < MOST else None,
        "words": words,
        "insertions": [
            {"start": clip.time(start / 100), "end": clip.time(end / 100), "kind": KINDS[kind]}
            for start, end, kind in aligned["insertions"].tolist()
        ],
    }
    return cast(Assessment, found)

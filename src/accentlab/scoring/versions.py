"""The versions of a clip that a scorer trains on: through a channel or not, and with planted errors or not."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.phones.alignment import Alignment
from accentlab.phones.copies import random_for
from accentlab.phones.measures import PhoneMeasures
from accentlab.scoring.evidence import PhoneEvidence, through_channel
from accentlab.scoring.labels import ASPECTS, PHONE_TOP, Rated
from accentlab.scoring.planting import NOTHING, is_near, plant
from accentlab.text.ipa import is_vowel

#: The rating that a planted near miss gets; other planted errors get 0. A word's rating is 3, plus 3 times that.
NEAR_MISS = 0.6
#: Raters' scores up to which a phone surely was another, and from which it surely wasn't.
SURELY = 1.0, 1.8


class Versions(Analyser):
    """Version 0 is the `evidence` of the clip, with its alignment's `omitted` and `misfit`. The others have errors
    planted: they lack `frames` from the second on, and give what was `said` and each phone's `source` in version 0.

    `separate` takes the result apart.
    """

    def __init__(self, evidence: PhoneEvidence, copy: int, plantings: int) -> None:
        self.evidence = evidence
        self.copy = copy
        self.plantings = plantings

    def analyse(self, recording: Recording) -> Arrays:
        recording, alignment = through_channel(recording, self.copy), self.evidence.measures.alignment
        aligned, first = recording[alignment], self.evidence.analyse(recording)
        versions = [first | {name: aligned[name] for name in ("omitted", "misfit", "insertions")}]
        if len(first["phones"]) and not len(aligned["insertions"]):
            # With nothing to skip or to absorb, the strict alignment is the same, and quicker.
            strict = PhoneEvidence(PhoneMeasures(Alignment(alignment.tokens)), self.evidence.encoder)
            strict.adapted, random = self.evidence.adapted, random_for(recording, self.copy)
            textless = {step.key for step in strict.lineage() if not any(one.reads_text for one in step.lineage())}
            known = {key: result for key, result in recording.results.items() if key in textless}
            for _ in range(self.plantings):
                phones, truth = _planted(first, alignment.tokens.inventory, random)
                changed = Recording(replace(recording.clip, text="", phones=phones), known, recording.samples)
                if len((found := strict.measured(changed))["phones"]) == len(truth["said"]):
                    frames = {"frames": strict.pooled(recording, found)} if len(versions) == 1 else {}
                    versions.append(found | truth | frames)
        return {f"{number} {name}": rows for number, found in enumerate(versions) for name, rows in found.items()}


def _planted(found: Arrays, inventory: list[str], random: np.random.Generator) -> tuple[tuple[str, ...], Arrays]:
    """Each spoken word's changed phones; and for each phone `said`, `source` and the `ceiling` on its rating."""
    words = [list(rows) for _, rows in groupby(range(len(found["phones"])), lambda row: found["parts"][row])]
    planted = plant([[inventory[found["phones"][row]] for row in rows] for rows in words], inventory[1:], random)
    pairs = [pair for word in planted for pair in word]
    source = np.cumsum([said != NOTHING for _, said in pairs]) - 1
    stress = iter(np.maximum(found["stress"][source], 0).tolist())
    phones = tuple(" ".join(phone + str(next(stress)) * is_vowel(phone) for phone, _ in word) for word in planted)
    return phones, {
        "said": np.array([inventory.index(said) if said else len(inventory) for _, said in pairs]),
        "source": source,
        "ceiling": np.array([PHONE_TOP if a == b else NEAR_MISS * is_near(a, b) for a, b in pairs], np.float32),
    }


def separate(result: Arrays) -> list[Arrays]:
    """The versions in a result of `Versions`."""
    versions: dict[int, Arrays] = {}
    for key, rows in result.items():
        number, name = key.split()
        versions.setdefault(int(number), {})[name] = rows
    return [versions[number] for number in sorted(versions)]


def with_ratings(versions: list[Arrays], rated: Rated) -> list[Arrays]:
    """The versions with what `Ensemble` and `Detector` learn from; none where the ratings don't fit the alignment."""
    first, *planted = versions
    if not (count := len(first["phones"])):
        return []
    if rated.phones is None:
        if first["omitted"].any() or len(first["insertions"]):  # Its text is wrong.
            return []
        phones, words, said = np.full(count, float(PHONE_TOP)), np.full(count, rated.words[0]), first["phones"]
    else:
        phones = np.concatenate([rated.phones[word] for word in np.unique(first["words"])])
        words, said = rated.words[first["words"]], np.full(count, -1)
    if len(phones) != count:
        return []
    wrong = np.interp(phones, SURELY, [1, 0]).astype(np.float32)
    ratings = {"phone_ratings": phones, "word_ratings": words, "sentence_ratings": rated.sentence[None]}
    made = [first | ratings | {"said": said.astype(int), "wrong": wrong}]
    for found in planted:
        source, changed = found["source"], found["ceiling"] < PHONE_TOP
        worst = np.minimum.reduceat(found["ceiling"], np.flatnonzero(np.diff(found["parts"], prepend=-1)))
        spoilt = np.minimum(words[source], np.where(worst < PHONE_TOP, 3 + 3 * worst, np.inf)[found["parts"]])
        # A word on its own is the whole sentence. What errors do to a longer one isn't known.
        sentence = np.where(np.isin(ASPECTS, ["total", "accuracy"]) & (len(worst) == 1), spoilt[0], np.nan)
        ratings = {"phone_ratings": np.minimum(phones[source], found["ceiling"]), "word_ratings": spoilt}
        known = np.where(changed & (wrong[source] == 0), found["said"], np.where(changed, -1, said[source]))
        truth = {"said": known, "wrong": np.where(changed, np.nan, wrong[source]).astype(np.float32)}
        made.append(found | ratings | truth | {"sentence_ratings": sentence[None]})
    return made

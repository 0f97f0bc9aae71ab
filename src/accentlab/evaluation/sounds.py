"""Which phones one class says differently from the others, or which change along a score.

Each speaker gets a figure for each phone: its length, and how often it is heard as another or as none; without a text,
how often it occurs. The ranks of those figures are correlated with each class, and held against shuffled labels.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from accentlab import metrics
from accentlab.audio.clip import Clip
from accentlab.evaluation.permutation import Cases, PermutationTest, beats_chance
from accentlab.evaluation.results import Example, PhoneStatistic, Sound
from accentlab.text import ipa, lexicon

if TYPE_CHECKING:
    from accentlab.evaluation.hearing import Tokens

SHUFFLES = 999
EXAMPLES = 3
NOTHING = "nothing"
#: A finding is shown if two shares lie this far apart, or if another figure differs by this part of itself.
MIN_SHARE_GAP, MIN_RELATIVE_GAP = 0.04, 0.1
#: A finding must rest on at least this many occurrences, by this many speakers (or all, in a group with fewer).
MIN_OCCURRENCES, MIN_SPEAKERS = 5, 3
#: Rarer replacements aren't tested, which spares the others a harsher correction.
_RARE = 0.005
_MAIN_REPLACEMENT_COUNT = 2
#: The consonants that speakers do replace with vowels, and the reverse.
_APPROXIMANTS = ("L", "R", "W", "Y")
_DIRECTIONS = {
    "replaced": ("replaced less", "replaced more"),
    "length": ("shorter", "longer"),
    "frequency": ("rarer", "commoner"),
}


@dataclass
class _Measure:
    """Arrays that broadcast to (cases, phones, columns)."""

    kind: str
    #: The values whose ranks are tested.
    tested: np.ndarray
    #: The reported value of a set of cases is the sum of its `numerators` over the sum of its `denominators`.
    numerators: np.ndarray
    denominators: np.ndarray
    #: The occurrences that support the value.
    counts: np.ndarray

    def ranks(self) -> np.ndarray:
        """(cases, figures), from 0 to 1. Often only part of a class makes a replacement, so the highest count most."""
        from scipy import stats

        ranks = stats.rankdata(self.tested.reshape(len(self.tested), -1), axis=0, nan_policy="omit")
        return (ranks / (1 + np.isfinite(ranks).sum(axis=0))) ** (3 if self.kind == "replaced" else 1)

    def pool_cases(self, members: np.ndarray) -> np.ndarray:
        """Return the (phones, columns) values over all occurrences of the cases in the mask `members`."""
        return _divide(self.numerators[members].sum(axis=0), self.denominators[members].sum(axis=0))

    def average_cases(self, members: np.ndarray) -> np.ndarray:
        """Return the (phones, columns) means of the cases' own values, in which every case has the same weight."""
        return _mean(_divide(self.numerators[members], self.denominators[members]))

    def has_minimum_gap(self, inside: np.ndarray, outside: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """Return where `inside` differs from `outside` by enough to report, in the direction of `signs`."""
        minimum = MIN_SHARE_GAP if self.kind == "replaced" else MIN_RELATIVE_GAP * np.fmax(inside, outside)
        return np.nan_to_num(inside - outside) * signs >= minimum


def _divide(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Divide elementwise, with NaN where the denominator is 0."""
    return numerators / np.where(denominators, denominators, np.nan)


def _measures(tokens: "Tokens", cases: Cases, size: int) -> Iterator[_Measure]:
    """Figures are NaN where a case lacks the phone. Each replacement has a column, and the first is for any."""
    rows, count = cases.owners[tokens.clips] * size + tokens.phones, len(tokens.phones)
    summing = sparse.csr_array((np.ones(count, np.float32), (rows, np.arange(count))), (len(cases) * size, count))
    counts = summing.sum(axis=1).reshape(len(cases), size, 1).astype(int)

    def sum_by_phone(values: np.ndarray) -> np.ndarray:
        return (summing @ values).reshape(len(cases), size, -1)

    def sum_replacements(shares: np.ndarray) -> np.ndarray:
        shares[np.arange(count), tokens.phones] = 0
        shares[:, 0] = shares.sum(axis=1)
        return sum_by_phone(shares)

    lengths = sum_by_phone(tokens.lengths)
    yield _Measure("length", _divide(lengths, counts), lengths, counts, counts)
    if tokens.shares is None:
        totals = np.broadcast_to(counts.sum(axis=1, keepdims=True), counts.shape)
        yield _Measure("frequency", _divide(counts, totals), counts, totals, counts)
    else:
        # Probabilities tell speakers apart better than decisions do, but decisions can be counted.
        decided = sum_replacements(np.eye(size + 1, dtype=np.float32)[tokens.decide_phones()]).astype(np.int32)
        probabilities = _divide(sum_replacements(tokens.shares.astype(np.float32)), counts.astype(np.float32))
        tested = probabilities * (_mean(_divide(decided, counts)) >= _RARE)
        yield _Measure("replaced", tested, decided, counts, decided)


def _mean(values: np.ndarray) -> np.ndarray:
    return _divide(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def _find_boundary_errors(tokens: "Tokens", inventory: list[str]) -> np.ndarray:
    """Return a mask of the tokens whose replacement is probably a neighbour that extends into their frames.

    They are heard as the same phone as an adjacent token, or as a vowel for an obstruent or a nasal, or the reverse.
    """
    decisions = tokens.decide_phones()
    equals_next = (decisions[:-1] == decisions[1:]) & (tokens.clips[:-1] == tokens.clips[1:])
    # 1 for a vowel, -1 for an obstruent or a nasal, 0 for an approximant and, last, for a deletion.
    signs = np.array([*(1 if ipa.is_vowel(name) else 0 if name in _APPROXIMANTS else -1 for name in inventory), 0])
    is_suspect = np.append(equals_next, False) | np.append(False, equals_next)
    is_suspect |= signs[tokens.phones] * signs[decisions] < 0
    return is_suspect & (decisions != tokens.phones) & (decisions != len(inventory))


class SoundFinder:
    """Looks through the `tokens` of the cases' clips. `clips` are the whole corpus's."""

    def __init__(
        self, tokens: "Tokens", cases: Cases, clips: Sequence[Clip], inventory: list[str], language: str
    ) -> None:
        self.tokens, self.cases, self.clips, self.language = tokens, cases, clips, language
        self.symbols = [*map(ipa.symbol, inventory), NOTHING]
        self.measures = list(_measures(tokens, cases, len(inventory)))
        self.owners, self.as_written = cases.owners[tokens.clips], tokens.as_written()
        self.decisions, self.boundary_errors = tokens.decide_phones(), _find_boundary_errors(tokens, inventory)

    def _example(self, row: int) -> Example:
        """The token's word, or without a text the token itself."""
        tokens, word, span = self.tokens, "", np.array([row])
        index = int(self.cases.clips[tokens.clips[row]])
        clip = self.clips[index]
        if tokens.words is not None:
            word = lexicon.script(clip, self.language).words[tokens.words[row]]
            span = np.flatnonzero((tokens.clips == tokens.clips[row]) & (tokens.words == tokens.words[row]))
        start, end = clip.time(tokens.starts[span[0]] / 100), clip.time(tokens.ends[span[-1]] / 100)
        return Example(index, start, end, word, self.symbols[self.decisions[row]])

    def _find_instances(self, members: np.ndarray, phone: int, sound: Sound) -> np.ndarray:
        """Return the rows of the group's tokens of `phone` for which the claim of `sound` is true.

        Boundary errors are returned only if there are no other instances.
        """
        tokens = self.tokens
        if sound.direction != "replaced more":
            matches = self.decisions == phone
        elif names := [sound.replacement] if sound.replacement else list(sound.main_replacements):
            matches = np.isin(self.decisions, [self.symbols.index(name) for name in names])
        else:
            matches = self.decisions != phone
        if sound.direction == "longer":
            matches &= tokens.lengths > sound.outside.value
        elif sound.direction == "shorter":
            matches &= tokens.lengths < sound.outside.value
        rows = np.flatnonzero(matches & (tokens.phones == phone) & members[self.owners])
        return rows if self.boundary_errors[rows].all() else rows[~self.boundary_errors[rows]]

    def _examples(self, rows: np.ndarray, direction: str) -> list[Example]:
        """Return the clearest of the tokens at `rows`, each of another speaker."""
        tokens = self.tokens
        if not len(rows):
            return []
        if direction == "replaced more" and tokens.shares is not None:
            evidence = tokens.shares[rows, self.decisions[rows]]
        else:
            # Extreme lengths are mostly the recogniser's mistakes.
            typical = np.quantile(tokens.lengths[rows], {"longer": 0.8, "shorter": 0.2}.get(direction, 0.5))
            evidence = self.as_written[rows] / (1 + abs(tokens.lengths[rows] - typical))
        # A token among badly read neighbours may be misaligned.
        context = self.as_written[np.clip(rows[:, None] + [-2, -1, 1, 2], 0, len(tokens.phones) - 1)].mean(axis=1)
        rows = rows[np.argsort(-evidence * context, kind="stable")]
        firsts = np.unique(self.cases.speakers[self.owners[rows]], return_index=True)[1]
        return [self._example(row) for row in rows[np.sort(firsts)[:EXAMPLES]]]

    def _count_speakers(self, counts: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Return how many speakers among `members` have any of the (cases, phones, columns) `counts`."""
        # A speaker's cases are adjacent.
        starts = np.sort(np.unique(self.cases.speakers[members], return_index=True)[1])
        return np.logical_or.reduceat(counts[members] > 0, starts).sum(axis=0)

    def _has_support(self, counts: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Return where the `counts` of `members` reach `MIN_OCCURRENCES` and `MIN_SPEAKERS`."""
        min_speakers = min(MIN_SPEAKERS, len(np.unique(self.cases.speakers[members])))
        has_occurrences = counts[members].sum(axis=0) >= MIN_OCCURRENCES
        return has_occurrences & (self._count_speakers(counts, members) >= min_speakers)

    def _count_boundary_errors(self, members: np.ndarray) -> np.ndarray:
        """Return the (phones, replacements) counts of the boundary errors among the tokens of `members`."""
        rows = np.flatnonzero(self.boundary_errors & members[self.owners])
        counts = np.zeros((len(self.symbols) - 1, len(self.symbols)), int)
        np.add.at(counts, (self.tokens.phones[rows], self.decisions[rows]), 1)
        return counts

    def _compute_statistic(self, measure: _Measure, members: np.ndarray, phone: int, column: int) -> PhoneStatistic:
        return PhoneStatistic(
            value=float(measure.pool_cases(members)[phone, column]),
            count=int(measure.counts[members, phone, column].sum()),
            total=None if measure.kind == "length" else int(measure.denominators[members, phone, 0].sum()),
            speaker_count=int(self._count_speakers(measure.counts[:, phone, column], members)),
        )

    def _sounds(
        self, group: str, members: np.ndarray, measure: _Measure, effects: np.ndarray, p_values: np.ndarray
    ) -> Iterator[Sound]:
        found, signs = beats_chance(p_values), np.sign(effects)
        if not found.any():
            return
        inside, outside = measure.pool_cases(members), measure.pool_cases(~members)
        gaps = np.nan_to_num(inside - outside)
        found &= measure.has_minimum_gap(inside, outside, signs)
        # A speaker with many clips can dominate the pooled counts.
        found &= measure.has_minimum_gap(measure.average_cases(members), measure.average_cases(~members), signs)
        # The side with the higher value needs enough instances, and both sides need enough data to count them in.
        counts, supported = measure.counts[members].sum(axis=0), self._has_support(measure.counts, members)
        if measure.kind == "replaced":
            # A replacement that is mostly boundary errors isn't named, but still counts in column 0.
            supported &= 2 * self._count_boundary_errors(members) < counts
        found &= np.where(effects > 0, supported, self._has_support(measure.counts, ~members))
        found &= self._has_support(measure.denominators, members) & self._has_support(measure.denominators, ~members)
        # That a class lacks another's replacement, or one end of a score the other's habit, is nothing new.
        one_sided = slice(0 if metrics.is_numeric(self.cases.labels) else 1, None)
        found[:, one_sided] &= effects[:, one_sided] > 0
        # Single replacements stand for the phone where they make up most of its difference, and else the whole does.
        singles = found[:, 1:].any(axis=1) & (2 * (gaps * found)[:, 1:].sum(axis=1) >= gaps[:, 0])
        found[:, 0] &= ~singles
        found[:, 1:] &= ~found[:, :1]
        for phone, column in np.argwhere(found).tolist():
            direction = _DIRECTIONS[measure.kind][int(effects[phone, column] > 0)]
            sound = Sound(
                group,
                self.symbols[phone],
                direction,
                replacement=self.symbols[column] if column else None,
                inside=self._compute_statistic(measure, members, phone, column),
                outside=self._compute_statistic(measure, ~members, phone, column),
                effect=float(effects[phone, column]),
                p_value=float(p_values[phone, column]),
                examples=[],
            )
            if direction == "replaced more" and not column:
                for other in 1 + np.argsort(-gaps[phone, 1:], kind="stable")[:_MAIN_REPLACEMENT_COUNT]:
                    if supported[phone, other] and gaps[phone, other] > 0:
                        sound.main_replacements[self.symbols[other]] = int(counts[phone, other])
            sound.examples = self._examples(self._find_instances(members, phone, sound), direction)
            yield sound

    def find(self, target: str) -> list[Sound]:
        """The findings that beat chance, group by group and the strongest first."""
        test, labels = PermutationTest(self.cases, SHUFFLES), self.cases.labels
        correlations = [test.add(measure.ranks(), np.abs) for measure in self.measures]
        if test.classes is None:
            groups = {f"low {target}": labels <= labels.mean(), f"high {target}": labels > labels.mean()}
            correlations = [np.vstack([-values, values]) for values in correlations]
        else:
            groups = {str(name): labels == name for name in test.classes}
        sounds = []
        for index, (group, members) in enumerate(groups.items()):
            own: list[Sound] = []
            for measure, values in zip(self.measures, correlations, strict=True):
                effects = values[index].reshape(measure.tested.shape[1:])
                own += self._sounds(group, members, measure, effects, test.p_values(abs(effects)))
            sounds += sorted(own, key=lambda sound: -abs(sound.effect))
        return sounds

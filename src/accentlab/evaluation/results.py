"""Everything that a run found out: what the evaluation hands to the report."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.copies import Copies
from accentlab.evaluation.figures import decide
from accentlab.evaluation.separation import Separation

#: {"title": str, "x_label": str, "x": [...], "series": {name: [...]}}, in plain Python values.
Curve = dict[str, Any]


@dataclass
class Predictions:
    """For the corpus's clips at the indices `clips`: (n, classes) probabilities, or (n, 1) numbers."""

    clips: np.ndarray
    scores: np.ndarray


@dataclass
class SystemResult:
    """One system's predictions for "devel" and, where the corpus has such a split, "test"."""

    name: str
    description: str
    splits: dict[str, Predictions]
    #: The settings that each fit chose.
    settings: list[dict[str, Any]] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    #: The control hears only the pauses. It is shown apart, and never counts as the best system.
    control: bool = False
    #: Its predictions for copies of the devel clips, which they index in `Results.copies`.
    copies: Predictions | None = None


@dataclass
class Example:
    """Where to hear a phone: seconds from the start of the corpus's clip at this index, and its word if known."""

    clip: int
    start: float
    end: float
    word: str
    #: The recogniser's decision for the phone, in IPA, or "nothing" for a deletion.
    heard: str


@dataclass
class PhoneStatistic:
    """A share or a mean length on one side of a finding, with the counts that it rests on."""

    #: `count / total`, or the mean relative length of `count` occurrences.
    value: float
    #: Replaced occurrences for a replacement; all occurrences of the phone for a frequency or a length.
    count: int
    #: Occurrences of the phone for a replacement, of all phones for a frequency; None for a length.
    total: int | None
    #: The speakers of the `count` occurrences.
    speaker_count: int


@dataclass
class Sound:
    """One way in which a `group`, which is a class or the high or low end of a score, says a phone differently."""

    group: str
    #: In IPA, as are the `replacements`.
    phone: str
    #: "replaced more", "replaced less", "longer", "shorter", "commoner" or "rarer".
    direction: str
    #: The one phone, or "nothing", that a replacement's statistics count. None where they count any replacement.
    replacement: str | None
    #: The group's statistic, and that of all other groups together.
    inside: PhoneStatistic
    outside: PhoneStatistic
    #: The correlation of the tested ranks with belonging to the group, or with the score towards the group's end.
    effect: float
    p_value: float
    examples: list[Example]
    #: Where any replacement is counted: the group's counts of those that contribute most to the difference.
    main_replacements: dict[str, int] = field(default_factory=dict)


@dataclass
class Judged:
    """A system's decisions on the labelled clips of one split or further corpus, beside the truth."""

    system: str
    split: str
    clips: np.ndarray
    scores: np.ndarray
    truth: np.ndarray
    prediction: np.ndarray
    speakers: np.ndarray | None


@dataclass
class Results:
    """A corpus and its systems. `truth`, `known`, `splits`, `speakers`, `columns`, `folds`, `no_speech` go by clip."""

    target: str
    #: The classes in the order of the probabilities; None for a numeric target.
    classes: list[str] | None
    clips: list[Clip]
    truth: np.ndarray
    #: False where the label is withheld, as in a challenge's test set.
    known: np.ndarray
    splits: np.ndarray
    speakers: list[str] | None
    columns: dict[str, list[str]]
    systems: list[SystemResult]
    #: The system that the others are compared with; None for the first.
    reference: str | None = None
    #: Whether "devel" is a given split, or pooled out-of-fold predictions of the training data.
    devel_kind: Literal["split", "folds"] = "folds"
    #: The number of the fold that held each clip out; "" for none.
    folds: list[str] = field(default_factory=list)
    seed: int = 0
    #: The same run with each further seed. Only their labels and their systems' predictions are read.
    repeats: list["Results"] = field(default_factory=list)
    #: Further corpora by name, each with its own clips and labels, and with predictions under the split "test".
    test_corpora: dict[str, "Results"] = field(default_factory=dict)
    #: Whether the control beats chance. The leaderboard finds that out.
    leaks: bool = False
    #: Whether settings were tuned on devel.
    optimistic: bool = False
    synthetic: bool = False
    layout: str = "manifest"
    #: (path, reason) of each clip that was left out.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    no_speech: list[bool] = field(default_factory=list)
    #: None where they weren't looked for.
    sounds: list[Sound] | None = None
    #: Whether the sounds were held against a text.
    sounds_from_text: bool = False
    #: The number of clips whose phones the sounds were counted in.
    sounds_clip_count: int = 0
    separations: list[Separation] = field(default_factory=list)
    #: The curves of feature selection, which belong to no one system.
    curves: list[Curve] = field(default_factory=list)
    #: The crops and channel copies, and the length of each.
    copies: Copies | None = None
    copy_seconds: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    config: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def contenders(self) -> list[SystemResult]:
        """The systems without the control."""
        return [system for system in self.systems if not system.control]

    def predictions(self, system: str) -> Iterator[tuple[str, "Results", Predictions]]:
        """For each split and further corpus: its name, the results that hold its clips, and the predictions."""
        yield from (
            (split, self, found) for own in self.systems if own.name == system for split, found in own.splits.items()
        )
        for name, corpus in self.test_corpora.items():
            yield from ((name, corpus, found) for _, _, found in corpus.predictions(system))

    def judged(self, system: str) -> dict[str, Judged]:
        """The same by name, in the order of the clips, without those whose labels are withheld."""
        judged = {}
        for split, corpus, found in self.predictions(system):
            order = np.argsort(found.clips, kind="stable")
            if len(order := order[corpus.known[found.clips[order]]]):
                clips, scores = found.clips[order], found.scores[order]
                speakers = np.array(corpus.speakers)[clips] if corpus.speakers else None
                prediction = decide(scores, self.classes)
                judged[split] = Judged(system, split, clips, scores, corpus.truth[clips], prediction, speakers)
        return judged

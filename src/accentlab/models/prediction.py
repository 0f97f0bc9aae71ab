"""What a model says about one clip."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

NO_SPEECH = "no speech"


class Answer(NamedTuple):
    """A clip's probabilities or its one number, and its strangeness, which is NaN from a model of version 0.1."""

    scores: np.ndarray
    strangeness: float

    @property
    def unfamiliar(self) -> bool | None:
        """Whether the clip is unlike the training audio."""
        return None if np.isnan(self.strangeness) else bool(self.strangeness > 0)


@dataclass(frozen=True)
class Prediction:
    """A decision, and how sure it is."""

    #: The clip's path as it was given, or "recording 1", "recording 2" and so on for audio in memory.
    id: str
    #: The likeliest class, or the number. None where there is no speech.
    value: str | float | None
    #: By class, taking all classes to be equally common. Empty for a number, and where there is no speech.
    probabilities: dict[str, float] = field(default_factory=dict)
    #: The seconds of a segment that a manifest gives.
    start: float | None = None
    end: float | None = None
    #: Whether the clip is unlike the training audio. None where there is no speech, and from a model of version 0.1.
    unfamiliar: bool | None = None

    @property
    def no_speech(self) -> bool:
        """Whether nobody speaks, so that nothing is predicted."""
        return self.value is None

    @classmethod
    def of(cls, name: str, answer: Answer | None, classes: list[str] | None, *segment: float | None) -> Self:
        """From a model's answer, whose probabilities are in the order of `classes`. None stands for no speech."""
        start, end = segment or (None, None)
        if answer is None:
            return cls(name, None, {}, start, end)
        shares = dict(zip(classes, answer.scores.tolist(), strict=True)) if classes else {}
        value = classes[answer.scores.argmax()] if classes else float(answer.scores[0])
        return cls(name, value, shares, start, end, answer.unfamiliar)

    def row(self) -> dict[str, str | float | bool | None]:
        """The `prediction`, each `p_CLASS` and `unfamiliar`, as the command and the service give them."""
        value = round(self.value, 6) if isinstance(self.value, float) else self.value
        shares = {f"p_{name}": round(share, 6) for name, share in self.probabilities.items()}
        return {"prediction": NO_SPEECH if value is None else value, **shares, "unfamiliar": self.unfamiliar}

"""A trained system or fusion as one portable file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, overload

from accentlab.analysis.engine import Clips, in_chunks
from accentlab.audio.bandwidth import narrowed
from accentlab.audio.clip import Clip
from accentlab.corpora.inputs import Audio, Texts, inspected, is_one, read_audio
from accentlab.encoders.pinning import check_weights
from accentlab.errors import InputError
from accentlab.models.finding import find_model
from accentlab.models.prediction import Answer, Prediction
from accentlab.storage import archive

if TYPE_CHECKING:
    from accentlab.models.fusion import Fusion
    from accentlab.models.system import System


@dataclass
class Model:
    """Holds all that it needs besides the pretrained encoder."""

    name: str
    target: str
    #: None for a numeric target.
    classes: list[str] | None
    predictor: "System | Fusion"
    #: Whether it was trained on the speech alone. Models of version 0.1 heard whole clips, and still do.
    speech_only: bool = True
    #: New audio is cut to this many hertz, where the training audio had no more.
    bandwidth: int | None = None

    @classmethod
    def load(
        cls, path: str | Path | None = None, *, system: str | None = None, code: str | Path | Sequence[str | Path] = ()
    ) -> Self:
        """Open a model file, or a project folder's `system` (default: the best on devel of the project here).

        No code from the file is run. `code` names the files of a user's own code that the model needs, and may run.
        """
        file = find_model(path, system)
        model = archive.load(file, code=list(map(Path, [code] if isinstance(code, str | Path) else code)))
        if not isinstance(model, cls):
            raise InputError(f"{file} is not a model for `accentlab predict`.")
        check_weights(model.predictor.analysers(), file)
        for extractor in model.predictor.list_extractors():
            extractor.set_model_file(file.absolute())
        return model

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, audio: Audio, text: str | None = None, *, rate: float | None = None, max_seconds: float | None = None
    ) -> Prediction: ...

    @overload
    def predict(
        self, audio: Iterable[Audio], text: Texts = None, *, rate: float | None = None, max_seconds: float | None = None
    ) -> list[Prediction]: ...

    def predict(
        self,
        audio: Audio | Iterable[Audio],
        text: Texts = None,
        *,
        rate: float | None = None,
        max_seconds: float | None = None,
    ) -> Prediction | list[Prediction]:
        """A prediction for one recording, or a list of them for a list, a folder or a manifest.

        A recording is a path, a file's bytes, an open file, `(samples, rate)`, or an array whose `rate` is given.
        `text` is what was read, for systems that need it. A clip longer than `max_seconds` is refused.
        """
        clips = read_audio(audio, text, rate=rate, max_seconds=max_seconds)
        found = [
            Prediction.of(clip.id, answer, self.classes, clip.start, clip.end)
            for clip, answer in zip(clips, self.answers(clips), strict=True)
        ]
        return found[0] if is_one(audio) else found

    def answers(self, clips: Sequence[Clip]) -> Iterator[Answer | None]:
        """Each clip's answer. None where nobody speaks, or the model's recogniser finds no phone."""
        clips = inspected(clips)
        results = self.hear([clip for clip in clips if not clip.no_speech])
        answers = (answer if spoken else None for answer, spoken in results)
        return (None if clip.no_speech else next(answers) for clip in clips)

    def as_trained(self, clips: Sequence[Clip]) -> list[Clip]:
        """Inspected clips in the form that the training audio had."""
        return [narrowed(clip, self.bandwidth) if self.speech_only else clip.whole() for clip in clips]

    def hear(self, clips: Sequence[Clip]) -> Iterator[tuple[Answer, bool]]:
        """Each inspected clip's answer whatever it holds, and whether that is speech."""
        analysers = self.predictor.analysers()
        steps = [step for analyser in analysers for step in analyser.lineage()]
        if any(step.reads_text for step in steps) and (bare := [clip.id for clip in clips if not clip.text]):
            raise InputError(
                f"The system {self.name!r} needs to know what was read, and {bare[0]} has no text. Give --text or a "
                "manifest with a `text` column, or choose another with --system."
            )
        # Found by its stage, as importing its class would slow the start of models that have no use for it.
        tokeniser = next((step for step in steps if step.stage == "tokenise"), None)
        for part in map(Clips, map(self.as_trained, in_chunks(clips))):
            part.analyse(analysers)
            spoken = [found["phones"].any() for found in part.stream(tokeniser)] if tokeniser else [True] * len(part)
            for clip, row, strangeness, heard in zip(part, *self.predictor.judge(part), spoken, strict=True):
                yield Answer(row, float(strangeness)), bool(heard) and not clip.no_speech

"""Pronunciation scores for a recording.

scorer = Scorer.load()
scorer.score("clip.wav", text="We call it a bear")["total"]
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, Self

from accentlab import shipped
from accentlab.analysis.analyser import Arrays, Recording
from accentlab.analysis.engine import Clips, in_chunks
from accentlab.audio.clip import Clip
from accentlab.corpora.inputs import Audio, inspected, is_one, read_audio
from accentlab.corpora.validation import check_limits
from accentlab.encoders.pinning import check_weights
from accentlab.errors import InputError
from accentlab.phones.flexible import FlexibleAlignment
from accentlab.scoring.assembly import assemble
from accentlab.scoring.assessment import Assessment
from accentlab.scoring.blending import blended
from accentlab.scoring.detector import Detector
from accentlab.scoring.ensemble import Ensemble
from accentlab.scoring.evidence import PhoneEvidence
from accentlab.scoring.free_speech import NO_SPEECH, find_text, transcripts
from accentlab.scoring.stress import StressDetector
from accentlab.scoring.trees import PhoneTrees
from accentlab.scoring.verdict import STRICTNESS, Verdict, detected, from_scores
from accentlab.storage import archive
from accentlab.text import lexicon
from accentlab.text.given import Given, check_given, with_given

#: Clips are transcribed together up to so many, and up to about so many seconds.
GROUP, GROUP_SECONDS = 8, 60.0


@dataclass
class Scorer:
    """Sentence and word scores run from 0 to 10, and phone scores from 0 to 2. Threads can share one scorer."""

    evidence: PhoneEvidence
    ensemble: Ensemble
    #: Whether it was trained on the speech alone. Scorers of version 0.1 heard whole clips, and still do.
    speech_only: bool = True
    #: Scorers of version 0.1 have none of these.
    detector: Detector | None = None
    stress: StressDetector | None = None
    specialists: Ensemble | None = None
    trees: PhoneTrees | None = None

    def __post_init__(self) -> None:
        # Networks that were trained on the strict alignment score through the flexible one too.
        if not isinstance(alignment := self.evidence.measures.alignment, FlexibleAlignment):
            self.evidence = copy(self.evidence)
            self.evidence.measures = copy(self.evidence.measures)
            self.evidence.measures.alignment = FlexibleAlignment(alignment.tokens)

    @classmethod
    def load(cls, path: str | Path = "shipped:english.scorer") -> Self:
        """The scorer that ships with the package, or one from the `train_scorer` stage."""
        scorer = archive.load(shipped.locate(str(path)))
        if not isinstance(scorer, cls):
            raise InputError(f"{path} is not a scorer. A project with `train_scorer: true` makes one, in scorer/.")
        check_weights([scorer.evidence], shipped.locate(str(path)))
        return replace(scorer)

    def score(
        self,
        audio: Audio | Iterable[Audio],
        text: str | Sequence[str | None] | None = None,
        *,
        rate: float | None = None,
        max_seconds: float | None = None,
        pronunciations: Given | None = None,
        strictness: float = STRICTNESS,
    ) -> Any:
        """The `Assessment` of one recording, or a list of them for a list, a folder or a manifest.

        A recording is a path, a file's bytes, an open file, or an array with its `rate`. `text` is what was read, for
        all or for each; without it, Whisper transcribes the speech. `pronunciations` gives ARPAbet or IPA for a word
        (`"read"`), for one occurrence of it (`"read#2"`), or for an index in the assessment's `words`. `strictness`
        runs from 0 to 1: the higher it is, the more phones are marked as `weak`. It changes no score.
        A clip longer than `max_seconds` is refused.
        """
        one, clips = is_one(audio), read_audio(audio, text, rate=rate, max_seconds=max_seconds)
        found = list(self.score_clips(clips, pronunciations=pronunciations, strictness=strictness))
        return found[0] if one else found

    def score_clips(
        self, clips: Sequence[Clip], *, pronunciations: Given | None = None, strictness: float = STRICTNESS
    ) -> Iterator[Assessment]:
        """Each clip's assessment as soon as it is ready. Bad audio or text in any of them is refused before that."""
        given, language = pronunciations or {}, self.evidence.measures.alignment.tokens.name
        if not (isinstance(strictness, Real) and 0 <= strictness <= 1):
            raise InputError(f"The strictness is a number from 0 to 1, not {strictness!r}.")
        check_limits(list(clips))
        check_given(clips, given)
        for clip in {(clip.text, clip.phones): clip for clip in clips if clip.text}.values():
            lexicon.script(with_given(clip, given), language)
        heard = [clip if self.speech_only else clip.whole() for clip in inspected(clips)]
        return (assessment for chunk in in_chunks(heard) for assessment in self._assessments(chunk, given, strictness))

    def _assessments(self, clips: list[Clip], given: Given, strictness: float) -> Iterator[Assessment]:
        alignment, recordings = self.evidence.measures.alignment, self._recordings(clips, given)
        for run in in_chunks(clips, GROUP_SECONDS):
            pairs = zip(run, recordings, strict=False)
            while group := list(islice(pairs, GROUP)):
                blank = [one for clip, one in group if not (clip.text or clip.phones or self._is_silent(one))]
                heard = dict(zip(blank, transcripts(blank, alignment, self.evidence.encoder), strict=True))
                yield from (self._assess(clip, one, heard.get(one), given, strictness) for clip, one in group)

    def _is_silent(self, recording: Recording) -> bool:
        return recording.clip.no_speech or not recording[self.evidence.measures.alignment.tokens]["phones"].any()

    def _recordings(self, clips: list[Clip], given: Given) -> Iterator[Recording]:
        """Where there are several clips, the evidence of those with a text is gathered on all cores."""
        alignment, clips = self.evidence.measures.alignment, [with_given(clip, given) for clip in clips]
        needs = [self.evidence, alignment, alignment.tokens]
        shared = [bool(clip.text) and not clip.no_speech for clip in clips]
        if sum(shared) < 2:
            yield from map(Recording, clips)
            return
        read = Clips([clip for clip, due in zip(clips, shared, strict=True) if due])
        read.analyse(needs)
        results = zip(*map(read.stream, needs), strict=True)
        for clip, due in zip(clips, shared, strict=True):
            yield Recording(clip, dict(zip([need.key for need in needs], next(results), strict=True)) if due else {})

    def judge(self, evidence: Arrays, strictness: float = STRICTNESS) -> Verdict:
        """What the networks make of the phones of a clip."""
        phones, words, sentence = blended(self.ensemble, self.specialists, self.trees, evidence)
        if self.detector:
            marks = detected(self.detector.predict(evidence), evidence["phones"], strictness)
        else:
            marks = from_scores(evidence, phones, len(self.evidence.measures.alignment.tokens.inventory), strictness)
        return Verdict(sentence, phones, *marks, self.stress.predict(evidence) if self.stress else None, words)

    def _assess(
        self, clip: Clip, recording: Recording, heard: tuple[str, float] | None, given: Given, strictness: float
    ) -> Assessment:
        alignment, text = self.evidence.measures.alignment, clip.text or None
        if self._is_silent(recording):
            return {"text": text, "error": NO_SPEECH}
        if heard:
            if "error" in (found := find_text(recording, *heard, alignment, given)):
                return found
            text = found["text"]
        evidence, tokens = recording[self.evidence], alignment.tokens
        verdict = self.judge(evidence, strictness) if len(evidence["phones"]) else None
        script = lexicon.script(recording.clip, tokens.name, max_words=None)
        scores = assemble(clip, script, recording[alignment], verdict, tokens.inventory)
        return {"text": text, "transcribed": bool(heard), **scores}

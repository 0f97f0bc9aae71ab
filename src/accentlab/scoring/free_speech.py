"""The text of a clip that came without one, unless it is in another language."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

from accentlab.analysis.analyser import Recording
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.transcription import listen
from accentlab.phones.alignment import Alignment
from accentlab.scoring.assessment import Assessment
from accentlab.scoring.match import is_reading
from accentlab.text import lexicon
from accentlab.text.given import Given, with_given

NO_SPEECH, OTHER_LANGUAGE, UNCLEAR = "no speech", "another language", "the words can't be made out"
#: Whisper's probability of the scorer's language: under the first, speech is in another one. Whisper also takes many
#: a strong accent for the speaker's first language, so up to the second, the alignment decides.
FOREIGN, SURE = 0.01, 0.5
#: The misfit of a transcript that was really said is under this. A translation's is higher.
SAID = 0.22


def is_foreign(probability: float, misfit: float) -> bool:
    """The less likely Whisper finds the language, the better its transcript must fit the sounds.

    >>> is_foreign(0.02, 0.18), is_foreign(0.3, 0.18), is_foreign(0.8, 0.3)
    (True, False, False)
    """
    return probability < SURE and misfit > SAID * log(max(probability / FOREIGN, 1)) / log(SURE / FOREIGN)


def transcripts(recordings: Sequence[Recording], alignment: Alignment, encoder: Encoder) -> list[tuple[str, float]]:
    """What Whisper hears in each recording, and its probability of the alignment's language."""
    samples = [recording.samples for recording in recordings]
    return listen(samples, encoder, alignment.tokens.name, least=FOREIGN) if samples else []


def find_text(recording: Recording, text: str, probability: float, alignment: Alignment, given: Given) -> Assessment:
    """Give the recording's clip its transcript, if that was said. The result has the `text`, or an `error`."""
    if not lexicon.split_words(text):
        return {"text": None, "error": NO_SPEECH if probability >= SURE else OTHER_LANGUAGE}
    recording.clip = with_given(replace(recording.clip, text=text), given)
    aligned = recording[alignment]
    if is_foreign(probability, float(aligned["misfit"][0])):
        return {"text": None, "error": OTHER_LANGUAGE}
    return {"text": text} if is_reading(aligned) else {"text": None, "error": UNCLEAR}

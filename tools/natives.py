"""The native English speech behind the shipped models, divided by speaker into three parts.

The recogniser learns from the first part. The scorer learns from the second, because it must see how the recogniser
fares on voices that it hasn't heard. Nothing learns from the third, on which docs/scoring.md's figures are measured.
"""

import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Literal

from accentlab.audio.clip import Clip
from accentlab.corpora.reading import read_corpus

Part = Literal["recogniser", "scorer", "measurement"]

CORPORA = ("native-english", "audiobooks", "crowd-english", "single-words")
#: A few speakers read hundreds of sentences, and would outweigh the rest.
MOST_CLIPS = {"native-english": 250, "crowd-english": 60}
#: Common Voice speakers describe their own accents.
NATIVE = re.compile("United States|Canadian|England|Australia|Irish|Scottish|Midlands|american")
LEARNER = re.compile("Non native|Second Language|Scandinavian|Dutch|Filipino|Russian|Africa")


def _part(corpus: str, speaker: str, accent: str | None) -> Part | None:
    if corpus == "native-english":
        return "measurement" if speaker == "26" else "recogniser"
    if accent == "":  # Most of those who state no accent are native, which is enough for the recogniser alone.
        return "recogniser"
    if accent and (LEARNER.search(accent) or not NATIVE.search(accent)):
        return None
    lot = zlib.crc32(speaker.encode()) % 100
    return "measurement" if lot < 15 else "scorer" if lot < 36 else "recogniser"


def native_clips(corpora: Path, part: Part, name: str) -> list[Clip]:
    """The clips of the corpus `name`, in the folder `corpora`, that belong to `part`."""
    corpus, counts, clips = read_corpus(corpora / name / "manifest.csv"), Counter[str](), []
    accents = corpus.columns.get("accent") or [None] * len(corpus)
    for clip, speaker, accent in zip(corpus.clips, corpus.speakers or (), accents, strict=True):
        counts[speaker] += 1
        if _part(name, speaker, accent) == part and counts[speaker] <= MOST_CLIPS.get(name, len(corpus)):
            clips.append(clip)
    return clips

"""Real speech for the benchmarks that need it, from the folder in ACCENTLAB_CORPORA."""

import os
import sys
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.reading import read_corpus


def corpus_folder(name: str) -> Path:
    """One of the open corpora. Without them, the benchmark ends here."""
    if not (folder := os.environ.get("ACCENTLAB_CORPORA")):
        print(f"Skipped: set ACCENTLAB_CORPORA to a folder that holds {name}.")
        sys.exit()
    return Path(folder, name).resolve()


def spread(name: str, count: int) -> list[Clip]:
    """About `count` inspected clips, evenly spread over a corpus."""
    clips = read_corpus(corpus_folder(name)).clips
    return inspect_audio(clips[:: max(1, len(clips) // count)]).clips

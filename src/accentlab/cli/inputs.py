"""The clips that a command line names."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from accentlab.analysis.store import Store
from accentlab.corpora.inspection import Inspection, inspect_audio
from accentlab.corpora.reading import list_clips
from accentlab.corpora.validation import check_limits
from accentlab.errors import InputError
from accentlab.runtime import compute

AUDIO = "audio files, folders or manifests"


def model_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options that choose a trained system."""
    parser.add_argument("--system", metavar="NAME", help="default: the system that is best on devel")
    parser.add_argument("--model", type=Path, metavar="PATH", help="a model file or a project folder (default: here)")
    parser.add_argument(
        "--code",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a Python file that the model needs, where you are outside its project; it will be run",
    )


def named_clips(audio: Sequence[str], text: str | None = None) -> Inspection:
    """Every clip, checked before any long work starts. `text` replaces whatever text a manifest gives."""
    clips = list_clips(audio)
    if text is not None:
        if not text.strip():
            raise InputError("--text is empty. Give the words that were read.")
        clips = [replace(clip, text=text, phones=None) for clip in clips]
    check_limits(clips)
    return inspect_audio(clips)


@contextmanager
def training_store() -> Iterator[Store]:
    """All cores, and the store that ACCENTLAB_STORE names, or else a temporary one."""
    with TemporaryDirectory() as scratch, compute():
        yield Store(Path(os.environ.get("ACCENTLAB_STORE") or scratch))

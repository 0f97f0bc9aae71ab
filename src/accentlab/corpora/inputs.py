"""Audio in any form that a caller has it, as inspected clips."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile

from accentlab.audio.clip import Clip
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.layouts.assembly import speakers_in_names
from accentlab.corpora.reading import list_clips, read_corpus
from accentlab.corpora.sheets.cells import one_spelling
from accentlab.corpora.validation import check_limits
from accentlab.errors import InputError

#: One recording: a path, a file's bytes, an open file, samples, or samples with their rate.
Audio = str | os.PathLike | bytes | BinaryIO | np.ndarray | tuple[np.ndarray, int] | Clip
#: What was read: one text for all clips, or one for each.
Texts = str | Sequence[str | None] | None
_MOST_CHANNELS = 64
_NO_SPEAKERS = (
    "{} doesn't say who speaks. Give a manifest with a column `speaker`, or set --speaker to another column, to a "
    "pattern that finds the speaker in a file's name (like '^([^_]+)_'), or to `folder`."
)


def _is_pair(audio: Any) -> bool:
    """Whether this is (samples, rate), in either order."""
    return isinstance(audio, tuple) and len(audio) == 2 and sum(isinstance(item, Real) for item in audio) == 1


def _is_item(audio: Any) -> bool:
    whole = isinstance(audio, str | bytes | bytearray | memoryview) or not isinstance(audio, Iterable)
    samples = hasattr(audio, "__array__") and np.asarray(audio).dtype.kind not in "OUT"
    return whole or samples or hasattr(audio, "read") or _is_pair(audio)


def is_one(audio: Audio | Iterable[Audio]) -> bool:
    """Whether `audio` is one recording, rather than a list, a folder or a manifest."""
    if isinstance(audio, str | os.PathLike):
        return not Path(audio).expanduser().is_dir() and [clip.id for clip in list_clips([os.fspath(audio)])] == [
            os.fspath(audio)
        ]
    return _is_item(audio)


def _as_wav(samples: np.ndarray, rate: Any) -> bytes:
    """An array as the bytes of a file, so that it takes the same path as all other audio."""
    if not isinstance(rate, Real) or not 1000 <= float(rate) <= 768_000:
        raise InputError(f"Samples need their rate in hertz, as in `rate=16000` or `(samples, 16000)`. Got {rate!r}.")
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1]:
        samples = samples.T
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2) or samples[:1].size > _MOST_CHANNELS:
        raise InputError(
            f"Samples are an array of numbers, with a second axis for channels. Got {samples.dtype} in the shape "
            f"{samples.shape}. Give several recordings as a list."
        )
    scaled = samples.astype(np.float32)
    if samples.dtype.kind != "f":  # The volume is normalised later, so any scale will do.
        scaled -= np.iinfo(samples.dtype).max // 2 + 1 if samples.dtype.kind == "u" else 0
        scaled /= 32768
    soundfile.write(
        file := io.BytesIO(), scaled if scaled.size else scaled.ravel(), round(float(rate)), "FLOAT", format="RF64"
    )
    return file.getvalue()


def _clips(audio: Any, rate: float | None, name: str) -> list[Clip]:
    if isinstance(audio, Clip):
        return [audio]
    if isinstance(audio, str | os.PathLike):
        return list_clips([os.fspath(audio)])
    if _is_pair(audio):
        audio, rate = audio[::-1] if isinstance(audio[0], Real) else audio
    if hasattr(audio, "read"):
        if isinstance(audio, io.TextIOBase):
            raise InputError("The recording is open as text. Open it with the mode 'rb'.")
        name = audio.name if isinstance(getattr(audio, "name", None), str) else name
        if getattr(audio, "seekable", bool)():
            audio.seek(0)  # A buffer that was just written stands at its end.
        audio = audio.read()
    elif hasattr(audio, "__array__") or isinstance(audio, list):
        audio = _as_wav(np.asarray(audio), rate)
    if not isinstance(audio, bytes | bytearray | memoryview):
        raise InputError(f"A recording is a path, bytes, an open file or an array, not {type(audio).__name__}.")
    return [Clip(name, name, content=bytes(audio))]


def inspected(clips: Sequence[Clip], max_seconds: float | None = None) -> list[Clip]:
    """The same clips, with those that weren't inspected yet now checked and their speech found."""
    pending = [not clip.digest or clip.duration > (max_seconds or np.inf) for clip in clips]
    new = iter(inspect_audio([c for c, due in zip(clips, pending, strict=True) if due], max_seconds=max_seconds).clips)
    return [next(new) if due else clip for clip, due in zip(clips, pending, strict=True)]


def read_audio(
    audio: Audio | Iterable[Audio],
    text: Texts = None,
    *,
    rate: float | None = None,
    max_seconds: float | None = None,
) -> list[Clip]:
    """Inspected clips, from one recording or many. One `InputError` names all that can't be used.

    A path may also name a folder or a manifest. `text` is what was read: one for all clips, or one for each. `rate` is
    that of any array that comes without its own. A clip longer than `max_seconds` is refused before more than that
    is decoded. Nothing is written to disk.
    """
    items: Any = [audio] if _is_item(audio) else audio
    clips = [clip for number, item in enumerate(items, 1) for clip in _clips(item, rate, f"recording {number}")]
    texts = [text] * len(clips) if text is None or isinstance(text, str) else list(text)
    if len(texts) != len(clips):
        raise InputError(f"There are {len(clips)} clips and {len(texts)} texts. Give one text, or one for each clip.")
    if any(said is not None and not (isinstance(said, str) and said.strip()) for said in texts):
        raise InputError("The text is empty. Give the words that were read.")
    clips = [replace(clip, text=said, phones=None) if said else clip for clip, said in zip(clips, texts, strict=True)]
    check_limits(clips)
    return inspected(clips, max_seconds)


def with_speakers(paths: Sequence[str], speaker: str | None) -> tuple[list[Clip], list[str]]:
    """The clips of files, folders and manifests, and who speaks in each.

    `speaker` is as for `read_corpus`, or "folder" for the name of the folder that a recording lies in.
    """
    clips: list[Clip] = []
    speakers: list[str] = []
    for path in paths:
        if speaker and (speaker == "folder" or "(" in speaker):
            own = list_clips([path])
            names = (
                [Path(clip.path).parent.name for clip in own]
                if speaker == "folder"
                else speakers_in_names(speaker, own)
            )
        else:
            try:
                corpus = read_corpus(path, speaker=speaker)
            except InputError as error:
                if speaker or not (is_one(path) or Path(path).is_dir()):
                    raise
                raise InputError(_NO_SPEAKERS.format(path)) from error
            if not corpus.speakers:
                raise InputError(_NO_SPEAKERS.format(path))
            own, names = corpus.clips, corpus.speakers
        clips += own
        speakers += names
    return clips, one_spelling(speakers)

"""A clip that analysers hear changed. Its audio is made when they ask for it, so it takes no room on disk."""

import io
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import soundfile
import soxr

from accentlab.audio import decoding
from accentlab.audio.clip import RATE, Clip, Stretches
from accentlab.storage.fingerprints import code_digest


@cache
def _code() -> str:
    return code_digest(__name__)


@dataclass(frozen=True)
class AlteredClip(Clip):
    """A part of a recording, through a channel, and cut to a bandwidth. It keeps the id of the clip that it is from."""

    #: The `start`, `end` and `speech` of what is taken from the recording. Those of the clip itself are None.
    part: tuple[float | None, float | None, Stretches | None] = (None, None, None)
    #: A name in `channels.CHANNELS`, or "" for none.
    degradation: str = ""
    seed: int = 0
    #: The highest frequency to keep, in hertz; None for all.
    bandwidth: int | None = None
    #: The `channel` and `track` that are taken from the recording. Those of the clip itself are None, as it is mono.
    original_channel: int | None = None
    original_track: int | None = None

    @classmethod
    def of(cls, clip: Clip, degradation: str = "", seed: int = 0, bandwidth: int | None = None) -> Self:
        """The speech of an inspected clip, altered."""
        mono = replace(clip, start=None, end=None, speech=None, channel=None, track=None, duration=heard_seconds(clip))
        return cls(
            **vars(mono),
            part=(clip.start, clip.end, clip.speech),
            degradation=degradation,
            seed=seed,
            bandwidth=bandwidth,
            original_channel=clip.channel,
            original_track=clip.track,
        )

    def get_original(self) -> Clip:
        """Return the part of the recording that this clip alters."""
        start, end, speech = self.part
        return Clip(
            self.id,
            self.path,
            start,
            end,
            text=self.text,
            digest=self.digest,
            speech=speech,
            content=self.content,
            channel=self.original_channel,
            track=self.original_track,
        )

    @property
    def source(self) -> bytes:
        """The altered audio, as a WAV file."""
        samples = decoding.load_clip(self.get_original())
        if self.degradation:
            from accentlab.audio.channels import CHANNELS

            samples = CHANNELS[self.degradation](samples, np.random.default_rng(self.seed))
        rate, file = 2 * self.bandwidth if self.bandwidth else RATE, io.BytesIO()
        soundfile.write(file, soxr.resample(samples, RATE, rate), rate, "FLOAT", format="WAV")
        return file.getvalue()

    @property
    def audio_key(self) -> str:
        return f"{self.get_original().audio_key}:{self.degradation}:{self.seed}:{self.bandwidth}:{_code()}"


def heard_seconds(clip: Clip) -> float:
    """The length of what analysers hear of an inspected clip."""
    return sum(end - first for first, end in clip.speech) / RATE if clip.speech else clip.duration

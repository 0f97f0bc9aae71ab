"""A clip: all that feature extraction may know about a piece of speech. It carries no label."""

import hashlib
from dataclasses import dataclass, field, replace

from accentlab.storage.digests import sha256

#: Samples a second, in all audio that the library works on.
RATE = 16_000
#: Pairs of a first sample and an end sample, in rising order.
Stretches = tuple[tuple[int, int], ...]


def content_digest(source: str | bytes) -> str:
    """The hash of a file, given as its path or as its bytes."""
    return sha256(source) if isinstance(source, str) else hashlib.sha256(source).hexdigest()


@dataclass(frozen=True)
class Clip:
    """A recording, or its segment from `start` to `end` seconds."""

    id: str
    path: str
    start: float | None = None
    end: float | None = None
    text: str | None = None
    #: The corpus's own canonical phones: one string a word of `text`, such as ("W IY", "K AO L").
    phones: tuple[str, ...] | None = None
    #: Hash of the file's content, and the clip's length in seconds. Both are set when the audio is inspected.
    digest: str = ""
    duration: float = 0.0
    #: The stretches of the clip that analysers hear, also set by inspection. They hear all of a clip that has no
    #: speech (an empty tuple) or that wasn't searched for it (None).
    speech: Stretches | None = None
    #: The file's bytes, for a recording that is only in memory. `path` is then just a name for messages.
    content: bytes | None = field(default=None, repr=False)
    #: Index of the channel to decode, from 0. None mixes all channels.
    channel: int | None = None
    #: Index of the audio track to decode, from 0. None is the file's default track.
    track: int | None = None

    @property
    def source(self) -> str | bytes:
        """What to decode: the path, or the bytes in memory."""
        return self.path if self.content is None else self.content

    @property
    def no_speech(self) -> bool:
        """Whether inspection found that nobody speaks."""
        return self.speech == ()

    @property
    def audio_key(self) -> str:
        """Names the samples that analysers hear, also before inspection."""
        speech = hashlib.sha256(str(self.speech).encode()).hexdigest()[:12] if self.speech else ""
        selection = "".join(f":{name}={index}" for name, index in self.selection.items())
        return f"{self.digest or content_digest(self.source)}:{self.start}:{self.end}:{speech}{selection}"

    @property
    def selection(self) -> dict[str, int]:
        """The `track` and the `channel` by name, without those that are None."""
        indices = {"track": self.track, "channel": self.channel}
        return {name: index for name, index in indices.items() if index is not None}

    @property
    def signal_digest(self) -> str:
        """A hash of the file's content, the track and the channel, for seeds. It is `digest` if neither is set."""
        if not self.selection:
            return self.digest
        return content_digest(f"{self.digest}:{self.track}:{self.channel}".encode())

    def format_selection(self) -> str:
        """Return the track and the channel as a suffix for a name in a message, or "" if neither is set.

        >>> Clip("a", "a.mkv", channel=0, track=1).format_selection()
        ' [track 1, channel 0]'
        """
        parts = [f"{name} {index}" for name, index in self.selection.items()]
        return f" [{', '.join(parts)}]" if parts else ""

    def whole(self) -> "Clip":
        """The same clip, to be analysed with all its silence."""
        return replace(self, speech=None) if self.speech else self

    def time(self, seconds: float) -> float:
        """A time in what analysers hear, as seconds from the clip's own start.

        >>> clip = Clip("a", "a.wav", speech=((32_000, 48_000), (160_000, 176_000)))
        >>> clip.time(0.25), clip.time(1.5)
        (2.25, 10.5)
        """
        left = previous = 0
        for first, end in self.speech or ():
            left += first - previous
            if round(seconds * RATE) + left <= end:
                break
            previous = end
        return round(seconds + left / RATE, 3)

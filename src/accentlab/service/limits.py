"""How much one request may ask for, and how many may wait."""

from dataclasses import dataclass

from accentlab.errors import InputError

#: A form field's allowance of characters for each word of the limit. Prose needs about six.
CHARACTERS_A_WORD = 20
#: The uploads in memory together may be as large as this many of the largest size.
FULL_UPLOADS = 5
#: Longer recordings may take only half of the workers, which bounds memory and lets sentences pass them.
LONG_SECONDS = 60
#: An upload that is slower than this accumulates idle time.
MIN_UPLOAD_BYTES_PER_SECOND = 500
#: The number of uploads in progress, and of connections between requests. Beyond either, the most stalled is closed.
MAX_UPLOADS = 256
MAX_IDLE_CONNECTIONS = 256
#: During shutdown: the idle timeout, and the total time that remains for uploads.
SHUTDOWN_IDLE_SECONDS = 3
SHUTDOWN_UPLOAD_SECONDS = 20


@dataclass(frozen=True)
class Limits:
    """`megabytes`, `seconds` and `words` bound one request. `workers` are served at once; others are `waiting`."""

    megabytes: float = 25
    seconds: float = 120
    words: int = 300
    waiting: int = 32
    workers: int = 2
    #: The idle timeout of a connection: for a request's headers and body, and for its response.
    upload_seconds: float = 60

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (0 < value < float("inf") or (name, value) == ("waiting", 0)):
                raise InputError(f"The limit on {name} must be a positive number, not {value}.")

    @property
    def bytes(self) -> int:
        """The largest body."""
        return round(self.megabytes * 1e6)

    @property
    def characters(self) -> int:
        """The longest text."""
        return self.words * CHARACTERS_A_WORD

"""Pages that need no other file and no network: the templates, and text and audio as data addresses."""

import base64
import io
from functools import cache

import jinja2
import numpy as np
import soundfile

from accentlab.audio.decoding import RATE, normalise


def data_address(content: str | bytes, media_type: str) -> str:
    """An address that holds `content` itself."""
    encoded = base64.b64encode(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    return f"data:{media_type};base64,{encoded.decode()}"


def mp3(samples: np.ndarray) -> bytes:
    """16 kHz `samples` at one volume, as about 5 kB of MP3 a second.

    Every browser plays MP3, and unlike Ogg it has the same bytes each time. A constant rate makes seeking exact,
    and at lower rates the header has no room for the encoder's delay, so that words would play 69 ms late.
    """
    file = io.BytesIO()
    soundfile.write(file, normalise(samples), RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=0.78)
    return file.getvalue()


def audio_address(samples: np.ndarray) -> str:
    """An address that holds 16 kHz `samples`."""
    return data_address(mp3(samples), "audio/mpeg")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("accentlab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["data_address"] = data_address
    return environment


def render(template: str, **values: object) -> str:
    """One of the package's templates, with every value escaped."""
    return _environment().get_template(template).render(values)

"""The fields of a request, read into memory and checked."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from accentlab.audio.clip import Clip
from accentlab.corpora.inputs import read_audio
from accentlab.errors import InputError, unknown
from accentlab.scoring.verdict import STRICTNESS
from accentlab.service.limits import Limits
from accentlab.text import lexicon
from accentlab.text.given import Given, check_given, with_given

_NAME = "the recording"
#: Each field's JSON Schema.
FIELDS: dict[str, dict[str, Any]] = {
    "audio": {
        "type": "string",
        "format": "binary",
        "description": "The recording, as a file: WAV, FLAC, Ogg, WebM, MP3, M4A or another that FFmpeg reads.",
    },
    "text": {"type": "string", "description": "What was read.", "examples": ["Please call Stella."]},
    "pronunciations": {
        "type": "string",
        "description": "A JSON object that gives ARPAbet or IPA for a word (`read`) or one occurrence (`read#2`).",
        "examples": ['{"Stella": "S T EH1 L AH0"}'],
    },
    "strictness": {
        "type": "number",
        "minimum": 0,
        "maximum": 1,
        "default": STRICTNESS,
        "description": "The higher it is, the more phones are marked as weak. It changes no score.",
    },
}


class _InMemory(MultiPartParser):
    spool_max_size = 0  # No size moves a file to disk. By default, a megabyte does.


@dataclass
class Upload:
    """A recording's bytes, the file name that they came under, and the other fields."""

    name: str
    content: bytes
    fields: dict[str, str]

    def pronunciations(self) -> Given:
        """The caller's own pronunciations."""
        try:
            given = json.loads(self.fields.get("pronunciations") or "{}")
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict) or not all(isinstance(value, str) for value in given.values()):
            raise InputError('`pronunciations` must be a JSON object of short texts, such as {"read": "R EH1 D"}.')
        return given

    def strictness(self) -> float:
        """How readily a phone is marked."""
        with suppress(ValueError):
            if 0 <= (level := float(self.fields.get("strictness") or STRICTNESS)) <= 1:
                return level
        raise InputError("`strictness` must be a number from 0 to 1.")

    def clip(self, limits: Limits, language: str) -> Clip:
        """The inspected recording with its text, if all fields can be used and are within the limits."""
        clip, given = Clip(_NAME, _NAME, text=self.fields.get("text"), content=self.content), self.pronunciations()
        self.strictness()
        if clip.text is not None and not clip.text.strip():
            raise InputError("The text is empty. Give the words that were read, or leave the field out.")
        check_given([clip], given)
        if clip.text:
            lexicon.script(with_given(clip, given), language, max_words=limits.words)
        try:
            return read_audio(clip, max_seconds=limits.seconds)[0]
        except InputError as error:  # Its message is worded for a list of clips.
            raise InputError(f"The recording can't be used: {str(error).rpartition(f'{_NAME}: ')[2]}.") from error


async def _form(request: Request, limits: Limits) -> FormData:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "multipart/form-data":
        raise HTTPException(415, "Send multipart/form-data, with the recording as the file `audio`.")
    parser = _InMemory(request.headers, request.stream(), max_files=10, max_fields=10, max_part_size=limits.bytes)
    try:
        return await parser.parse()
    except MultiPartException as error:
        raise HTTPException(400, f"The form can't be read. {error.message}") from error


async def read_upload(request: Request, names: list[str], limits: Limits) -> Upload:
    """The request's form, which may hold the fields in `names`."""
    form, fields = await _form(request, limits), {}
    try:
        for name, value in form.multi_items():
            if name not in names:
                raise unknown("field", name[:40], names)
            if len(form.getlist(name)) > 1:
                raise InputError(f"`{name}` is given more than once. Send one recording a request.")
            if name == "audio":
                continue
            if not isinstance(value, str):
                raise InputError(f"`{name}` must be a plain field, not a file.")
            if len(value) > limits.characters:
                raise InputError(
                    f"`{name}` is longer than the limit of {limits.words:,} words, or {limits.characters:,} characters."
                )
            fields[name] = value
        if not isinstance(audio := form.get("audio"), UploadFile):
            raise InputError("Send the recording as a file in `audio`, as with `curl -F audio=@clip.wav`.")
        return Upload(audio.filename or "recording", await audio.read(), fields)
    finally:
        await form.close()

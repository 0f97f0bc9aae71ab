"""Pronunciations and synthetic speech from espeak-ng, whose library and data come in the espeakng-loader wheel."""

import atexit
import ctypes
import os
import re
import shutil
import tempfile
import threading
from functools import cache
from pathlib import Path

import espeakng_loader
import numpy as np
import soxr

from accentlab.audio.decoding import RATE
from accentlab.errors import InputError

#: espeak-ng builds its files' paths in buffers of 160 bytes, and silently cuts them off there.
_LONGEST_DATA_PATH = 110
# From speak_lib.h.
_SYNCHRONOUS, _DONT_EXIT, _UTF8, _PHONEME_INPUT, _IPA = 2, 0x8000, 1, 0x100, 2
_SPEED, _PITCH, _PITCH_RANGE = 1, 3, 4
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)
_SEPARATOR = "|"


class _Voice(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("name", "languages", "identifier")),
        *((name, ctypes.c_ubyte) for name in ("gender", "age", "variant", "unused")),
        ("score", ctypes.c_int),
        ("spare", ctypes.c_void_p),
    )


def _data_path() -> bytes:
    """The data folder, behind a short link if it lies too deep."""
    data = Path(espeakng_loader.get_data_path())
    if len(os.fsencode(data)) <= _LONGEST_DATA_PATH:
        return os.fsencode(data)
    folder = tempfile.mkdtemp(dir=None if len(os.fsencode(tempfile.gettempdir())) < 80 else "/tmp")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (link := Path(folder, data.name)).symlink_to(data)
    return os.fsencode(link)


class _Engine:
    """The library, whose state is global: hold `_LOCK` while using it."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(espeakng_loader.get_library_path())
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.rate = self.library.espeak_Initialize(_SYNCHRONOUS, 0, _data_path(), _DONT_EXIT)
        if self.rate <= 0:
            raise InputError("espeak-ng can't load its data. Install the package espeakng-loader again.")
        self.voice: str | None = None
        self.pieces: list[np.ndarray] = []
        self.callback = _Callback(self._receive)
        self.library.espeak_SetSynthCallback(self.callback)

    def _receive(self, samples: "ctypes._Pointer[ctypes.c_short]", count: int, _events: int) -> int:
        if count:
            self.pieces.append(np.ctypeslib.as_array(samples, (count,)).astype(np.float32) / 32768)
        return 0

    def choose(self, voice: str) -> None:
        if voice == self.voice:
            return
        self.voice, name = None, voice.replace("_", "-").encode()
        if not re.fullmatch(rb"[a-zA-Z]{2,3}([+-][\w+-]{1,30})?", name) or (
            self.library.espeak_SetVoiceByName(name)
            if b"+" in name
            else self.library.espeak_SetVoiceByProperties(ctypes.byref(_Voice(languages=name.lower())))
        ):
            raise InputError(f"espeak-ng has no language {voice!r}. Use a code like en-us, es, pt, pt-br, de or cmn.")
        self.voice = voice

    def words(self, text: str, mode: int) -> list[list[str]]:
        rest = ctypes.c_char_p(encoded := text.encode())  # The library moves this pointer on by a clause a call.
        clauses = []
        while encoded and rest.value:
            clauses.append(self.library.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, mode | ord(_SEPARATOR) << 8))
        spoken = re.sub(r"\([\w-]+\)", "", b" ".join(filter(None, clauses)).decode())  # Drops language switches.
        return [phones for word in spoken.split() if (phones := list(filter(None, word.split(_SEPARATOR))))]


_engine = cache(_Engine)
_LOCK = threading.Lock()


def _pronounce(text: str, language: str, mode: int) -> list[list[str]]:
    tokens = [re.sub(r"[\0-\x1f\[\]]", ",", token) for token in text.split()]  # These would be read as commands.
    with _LOCK:
        engine = _engine()
        engine.choose(language)
        alone = [engine.words(token, mode) for token in tokens]
        together = engine.words(" ".join(tokens), mode) if len(tokens) > 1 else []
    # In context espeak-ng knows weak forms, but it may join words ("of the") or split them ("16").
    if len(together) == len(tokens) and all(len(words) == 1 for words in alone):
        return together
    return [[phone for word in words for phone in word] for words in alone]


def phonemes(text: str, language: str, *, stress: bool = False) -> list[list[str]]:
    """IPA phones, with `stress` marks or without: a list for each word of `text.split()`, empty for bare punctuation.

    >>> phonemes("hola mundo", "es")
    [['o', 'l', 'a'], ['m', 'u', 'n', 'd', 'o']]
    """
    words, marks = _pronounce(text, language, _IPA), "-" if stress else "[ˈˌ-]"
    return [[bare for phone in word if (bare := re.sub(marks, "", phone))] for word in words]


def mnemonics(text: str, language: str) -> list[list[str]]:
    """Like `phonemes`, but in espeak-ng's own names with their stress marks, which `synthesise` can be given."""
    return _pronounce(text, language, 0)


def synthesise(text: str, *, voice: str = "en-us", speed: int = 175, pitch: int = 50, melody: int = 50) -> np.ndarray:
    """Float32 samples at 16 kHz. Text in `[[...]]` is read as `mnemonics`, and `voice` may have a variant: `en-us+f3`.

    `speed` is in words a minute; `pitch` and `melody` (its range) run from 0 to 99. The library carries oscillator
    state from call to call, so samples repeat exactly only for the same calls in a new process.
    """
    encoded = text.encode()
    with _LOCK:
        engine = _engine()
        engine.choose(voice)
        engine.library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        for parameter, value in ((_SPEED, speed), (_PITCH, pitch), (_PITCH_RANGE, melody)):
            engine.library.espeak_SetParameter(parameter, int(value), 0)
        engine.pieces = [np.zeros(0, np.float32)]
        size = ctypes.c_size_t(len(encoded) + 1)
        if status := engine.library.espeak_Synth(encoded, size, 0, 1, 0, _UTF8 | _PHONEME_INPUT, None, None):
            raise RuntimeError(f"espeak-ng failed with status {status}")
        return soxr.resample(np.concatenate(engine.pieces), engine.rate, RATE)

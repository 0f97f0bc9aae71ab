"""ComParE 2016 and eGeMAPS from the optional openSMILE library.

Its Python wrapper sets up all of the set for every clip, and builds 6,373 column names in quadratic time. Dumping only
the wanted levels to files, which need no names, gives the same numbers with a third of the set-up.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import numpy as np

from accentlab.audio.decoding import HOP, RATE
from accentlab.errors import InputError

#: openSMILE holds about 0.5 MB a second of audio, so longer clips go in pieces.
PIECE_SECONDS = 300
#: For ComParE's functionals and descriptors, and for eGeMAPS: the parts of openSMILE's configuration that they need,
#: and their data levels.
PARTS = {
    "func": ["compare/ComParE_2016_core.lld", "compare/ComParE_2016_core.func"],
    "lld": ["compare/ComParE_2016_core.lld"],
    "egemaps": [
        f"{core}_core.{part}"
        for part in ("lld", "func")
        for core in ("gemaps/v01b/GeMAPSv01b", "egemaps/v02/eGeMAPSv02")
    ],
}
SINKS = {
    "func": [f"is13_functionals{group}" for group in ("A", "B", "Nz", "F0", "LLD", "Delta")],
    "lld": ["is13_lld_nzsmo;is13_lldA_smo;is13_lldB_smo"],
    "egemaps": [
        "gemapsv01b_functionalsF0;gemapsv01b_functionalsLoudness;egemapsv02_functionalsMeanStddevZ;"
        "egemapsv02_functionalsMeanStddevVoiced;egemapsv02_functionalsMeanUnvoiced;gemapsv01b_temporalSet;egemapsv02_leq"
    ],
}


def _library() -> Any:
    try:
        import opensmile
    except ImportError as error:
        raise InputError(
            "The ComParE and eGeMAPS features need openSMILE, whose licence allows research use only. "
            "Install accentlab's `opensmile` extra: pip install 'accentlab[opensmile]'"
        ) from error
    return opensmile


def _is_plain(path: str | Path) -> bool:
    """Whether openSMILE can take a path. It knows only ASCII, and gives some punctuation a meaning."""
    return bool(re.fullmatch(r"[\w/\\:~. -]+", str(path), re.ASCII))


@contextmanager
def _workplace() -> Iterator[tuple[Path, Path]]:
    """An empty folder, and the folder of openSMILE's configuration files, both with plain paths."""
    parts = Path(_library().core.__file__).with_name("config")
    with TemporaryDirectory(dir=None if _is_plain(gettempdir()) else "/tmp") as name:
        link = Path(name, "config")
        if not _is_plain(parts):
            try:
                link.symlink_to(parts, target_is_directory=True)
            except OSError:  # Windows lets few users make links.
                shutil.copytree(parts, link)
        yield Path(name), link if link.exists() else parts


@cache
def column_names(level: str) -> list[str]:
    """The columns of "func" (ComParE's functionals), "lld" (its descriptors) or "egemaps"."""
    with _workplace() as (_, parts):
        moved = type("Smile", (_library().Smile,), {"default_config_root": str(parts)})
        which = {"feature_set": _library().FeatureSet.eGeMAPSv02} if level == "egemaps" else {"feature_level": level}
        return list(moved(**which).feature_names)


def pieces(samples: np.ndarray) -> list[np.ndarray]:
    """The fewest near-equal pieces of at most `PIECE_SECONDS`, cut between 10 ms frames."""
    count = -(-len(samples) // (PIECE_SECONDS * RATE))
    return np.split(samples, np.arange(1, count) * (len(samples) // HOP) // count * HOP)


def _configuration(level: str, parts: Path, outputs: list[Path]) -> str:
    instances = "[componentInstances:cComponentManager]"
    files = ["shared/standard_external_wave_input", *PARTS[level]]
    lines = [instances, "instance[dataMemory].type=cDataMemory", *(f"\\{{{parts / file}.conf.inc}}" for file in files)]
    for source, output in zip(SINKS[level], outputs, strict=True):
        lines += [instances, f"instance[{output.name}].type=cDatadumpSink"]
        lines += [f"[{output.name}:cDatadumpSink]", f"reader.dmLevel={source}", f"filename={output}"]
    return "\n".join(lines) + "\n"


def run(level: str, samples: np.ndarray) -> np.ndarray:
    """One row a frame of `level`. Input under 100 ms is padded, as it would give no frame."""
    padded = np.pad(samples, (0, max(0, RATE // 10 - len(samples))))
    codes, core = np.clip(padded * 32768, -32768, 32767).astype(np.int16), _library().core.lib
    with _workplace() as (folder, parts):
        file, outputs = Path(folder, "compare.conf"), [Path(folder, f"sink{n}") for n in range(len(SINKS[level]))]
        file.write_text(_configuration(level, parts, outputs))
        smile = core.OpenSMILE()
        try:
            smile.initialize(str(file), {"sampleRate": RATE})
            smile.external_audio_source_write_data("extsource", codes.tobytes())
            smile.external_audio_source_set_eoi("extsource")
            smile.run()
        finally:
            smile.free()
        dumps = [np.fromfile(output, np.float32) for output in outputs]
    return np.hstack([dump[2:].reshape(int(dump[1]), int(dump[0])) for dump in dumps])  # Each starts with its shape.

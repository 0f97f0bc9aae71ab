"""Corpora of any size, and commands run on them as a user would, with their time and memory."""

import json
import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
import soundfile
from speech import corpus_folder

from accentlab.audio.decoding import RATE, decode
from accentlab.corpora.reading import read_corpus
from accentlab.pipeline.composition import read_params
from accentlab.spreadsheet import write_csv
from accentlab.storage.digests import SETTLE_SECONDS

#: Of anger's 18 actors, the last so many are the devel split.
DEVEL_ACTORS = 6


@dataclass
class Run:
    """A finished command. `gigabytes` is the peak over all its processes together, mapped files included."""

    seconds: float = 0.0
    gigabytes: float = 0.0
    output: str = ""
    #: For `dvc repro`: the same two figures for each stage that ran, with DVC's own work up to the next one.
    stages: dict[str, "Run"] = field(default_factory=dict)


def _gigabytes(root: psutil.Process) -> float:
    """Each process's own pages, and those of files once."""
    with suppress(psutil.Error):
        sizes = [process.memory_info() for process in (root, *root.children(recursive=True))]
        return (sum(size.rss - size.shared for size in sizes) + max(size.shared for size in sizes)) / 2**30
    return 0.0


def timed(*command: object, folder: Path) -> Run:
    """Run a command to its end, without a shared store."""
    environment = {key: value for key, value in os.environ.items() if key != "ACCENTLAB_STORE"}
    run, stage, finished = Run(), Run(), threading.Event()

    def watch() -> None:
        while not finished.wait(0.25):
            now = _gigabytes(process)
            run.gigabytes, stage.gigabytes = max(run.gigabytes, now), max(stage.gigabytes, now)

    start = last = time.perf_counter()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(list(map(str, command)), cwd=folder, env=environment, **options) as process:
        threading.Thread(target=watch, daemon=True).start()
        for line in process.stdout:
            run.output += line
            stage.seconds, last = stage.seconds + time.perf_counter() - last, time.perf_counter()
            if started := re.match("Running stage '(.+)'", line):
                stage = run.stages[started[1]] = Run()
    run.seconds = time.perf_counter() - start
    finished.set()
    assert not process.returncode, run.output[-3000:]
    return run


def write_anger(folder: Path, count: int, *, seconds: float | None = None) -> Path:
    """`count` of anger's clips as 16 kHz WAV with a devel split, whole or as excerpts of `seconds`. Gives the manifest.

    Past its 1,080 clips they come again with noise of their own, under new speaker names on the actor's side.
    """
    source, random, rows = read_corpus(corpus_folder("anger")), np.random.default_rng(0), []
    order, devel = random.permutation(len(source)), sorted(set(source.speakers))[-DEVEL_ACTORS:]
    recordings = [decode(source.clips[index].path) for index in order[:count]]
    folder.mkdir(parents=True)
    for number in range(count):
        copy, place = divmod(number, len(source))
        samples, actor = recordings[place], source.speakers[order[place]]
        if seconds:
            samples = samples[random.integers(RATE, RATE * 3 // 2) :][: round(seconds * RATE)]
        noise = random.normal(0, 0.03 * samples.std() + 1e-4, len(samples)) if copy else 0
        soundfile.write(folder / f"{number}.wav", np.clip(samples + noise, -1, 1), RATE)
        label, split = source.columns["label"][order[place]], "devel" if actor in devel else "train"
        rows.append((folder / f"{number}.wav", f"{actor}.{copy}", label, split))
    write_csv(folder / "manifest.csv", ["path", "speaker", "label", "split"], rows)
    time.sleep(SETTLE_SECONDS)
    return folder / "manifest.csv"


def edit_params(project: Path, **changes: object) -> None:
    """Set keys of a project's params.yaml."""
    file = project / "params.yaml"
    file.write_text(json.dumps(read_params(file) | changes))

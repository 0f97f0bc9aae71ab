"""Runs analysers over many clips: in parallel, only where the store has no result, and one pass a clip."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Protocol, runtime_checkable

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from accentlab.analysis.analyser import Analyser, Arrays, Recording, is_user_defined
from accentlab.analysis.store import Store
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.runtime import deaf_workers, uses_cuda
from accentlab.storage import archive

#: Seconds of audio in one job, and so about the most that a killed run loses on each worker.
JOB_SECONDS = 120.0
#: With less audio than this to do, starting worker processes takes longer than it saves.
PARALLEL_SECONDS = 400.0
#: Processes that share a GPU. One can't decode audio and launch kernels quickly enough to keep it busy.
GPU_WORKERS = 8

Work = tuple[Clip, dict[str, Arrays]]


@runtime_checkable
class HasPrecision(Protocol):
    """An analyser whose key names a number format that not every machine supports."""

    @property
    def key(self) -> str:
        """The analyser's cache key."""

    def resolve_precision(self) -> bool:
        """Switch to a format that this machine supports, and return whether that changed the key."""

    def check_precision(self) -> None:
        """Raise `InputError` if this process can't compute in the format."""


def _find_precision_steps(analysers: Sequence[Analyser]) -> list[HasPrecision]:
    return [step for analyser in analysers for step in analyser.lineage() if isinstance(step, HasPrecision)]


def _get_clip_fields(analyser: Analyser) -> tuple[str, ...]:
    """Return the fields of a clip, besides its audio, on which the results of `analyser` may depend."""
    steps = analyser.lineage()
    if any(map(is_user_defined, steps)):
        return ("text", "phones", "id", "path")
    return ("text", "phones") if any(step.reads_text for step in steps) else ()


def _clip_key(clip: Clip, fields: Sequence[str]) -> str:
    fields_digest = archive.digest([getattr(clip, name) for name in fields]) if fields else ""
    return f"{clip.audio_key}:{fields_digest}"


def _seconds(clip: Clip) -> float:
    """A clip's share of the work. Each costs some, however short it is."""
    return max(clip.duration, 1.0)


def _run(analysers: list[Analyser], keep: set[str], tasks: list[Work]) -> list[Work]:
    # joblib replaces a worker that has grown by 300 MB, which the encoder's kernel cache does every half minute.
    # The name is private. Where it has gone, workers are only replaced more often.
    if executor := sys.modules.get("joblib.externals.loky.process_executor"):
        vars(executor)["_MAX_MEMORY_LEAK_SIZE"] = 1_200_000_000
    done = []
    computed_keys: set[str] = set()
    with threadpool_limits(1, "blas"):  # Idle BLAS threads spin, which takes two thirds of the encoder's speed.
        for clip, known in tasks:
            recording = Recording(clip, known)
            for analyser in analysers:
                recording[analyser]
            computed_keys |= recording.results.keys() - known.keys()
            done.append((clip, {key: recording.results[key] for key in keep & recording.results.keys() - known.keys()}))
    # A cluster's worker may lack the precision that the keys name. Only steps that ran are checked: it imports torch.
    for step in _find_precision_steps(analysers):
        if step.key in computed_keys:
            step.check_precision()
    return done


class Clips:
    """Inspected clips, with the store that their results go through."""

    def __init__(self, clips: Sequence[Clip], store: Store | None = None, *, progress: bool = False) -> None:
        self.clips = list(clips)
        self.store = store or Store()
        self.progress = progress

    def __len__(self) -> int:
        return len(self.clips)

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    def take(self, indices: Sequence[int]) -> "Clips":
        """Some of the clips, with the same store."""
        return Clips([self.clips[index] for index in indices], self.store, progress=self.progress)

    def stream(self, analyser: Analyser) -> Iterator[Arrays]:
        """Each clip's result in turn, computing those that are missing first."""
        self.analyse([analyser])
        key, fields = analyser.key, _get_clip_fields(analyser)

        def read(clip: Clip) -> Arrays | None:
            return self.store.get(key, _clip_key(clip, fields))

        def results() -> Iterator[Arrays]:
            for index, clip in enumerate(self.clips):
                if (found := read(clip)) is None:  # Damaged. Others may be, and are best computed together.
                    lost = [later for later in range(index, len(self)) if read(self.clips[later]) is None]
                    self.take(lost).analyse([analyser])
                    if (found := read(clip)) is None:
                        raise InputError(f"The store {self.store.folder} loses what is put in it. Delete that folder.")
                yield found

        return results()

    def analyse(self, analysers: Sequence[Analyser]) -> None:
        """See that the store holds every clip's result of each analyser."""
        wanted = [analyser.key for analyser in analysers]
        steps = {step.key: step for analyser in analysers for step in analyser.lineage()}
        keep = {key for key, step in steps.items() if step.stored} | set(wanted)
        inputs = {key: [parent.key for parent in step.inputs()] for key, step in steps.items()}
        fields = {key: _get_clip_fields(step) for key, step in steps.items()}

        def has(key: str, clips: Sequence[Clip]) -> list[bool]:
            if key not in keep:
                return [False] * len(clips)
            return self.store.has(key, (_clip_key(clip, fields[key]) for clip in clips))

        def known(keys: Sequence[str], clip: Clip) -> dict[str, Arrays]:
            """The stored results nearest to `keys`, from which the rest can be computed."""
            found: dict[str, Arrays] = {}
            queue = list(keys)
            for key in queue:
                result = self.store.get(key, _clip_key(clip, fields[key])) if key in keep else None
                if result is None:
                    queue += [parent for parent in inputs[key] if parent not in queue]
                else:
                    found[key] = result
            return found

        stored = [has(key, self.clips) for key in wanted]
        pending = [clip for clip, *held in zip(self.clips, *stored, strict=True) if not all(held)]
        if not pending:
            return
        changed = [step.resolve_precision() for step in _find_precision_steps(analysers)]
        if any(changed):  # The keys have changed too.
            self.analyse(analysers)
            return
        names = ", ".join(dict.fromkeys(type(analyser).__name__ for analyser in analysers))
        on_gpu = any(step.uses_device and not any(has(key, pending[:1])) for key, step in steps.items()) and uses_cuda()
        workers = min(GPU_WORKERS, joblib.effective_n_jobs(None)) if on_gpu else None
        if sum(map(_seconds, pending)) < PARALLEL_SECONDS * (10 if on_gpu else 1):
            workers = 1
        jobs = (
            joblib.delayed(_run)(list(analysers), keep, [(clip, known(wanted, clip)) for clip in batch])
            for batch in in_chunks(pending, JOB_SECONDS)
        )
        parallel = joblib.Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        bar = tqdm(total=len(pending), desc=names[:40], unit="clip", disable=not self.progress, mininterval=1)
        with deaf_workers():
            results = parallel(jobs)
        with bar, closing(results):  # Closing stops the workers, however the loop ends.
            for done in results:
                for key in keep:
                    rows = [(_clip_key(clip, fields[key]), new[key]) for clip, new in done if key in new]
                    self.store.put(key, rows)
                bar.update(len(done))


def in_chunks(clips: Sequence[Clip], limit: float | None = None) -> Iterator[list[Clip]]:
    """Runs of about `limit` seconds of audio. By default they keep all workers busy, and suit a store in memory."""
    limit = limit or 8 * JOB_SECONDS * joblib.effective_n_jobs(None)
    batch: list[Clip] = []
    seconds = 0.0
    for clip in clips:
        batch.append(clip)
        seconds += _seconds(clip)
        if seconds >= limit:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch

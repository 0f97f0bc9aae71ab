"""Opening every recording once before any long work: is it whole, how long is it, and has it been seen before?"""

import math
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.audio.decoding import MAX_SECONDS
from accentlab.audio.examination import Findings, Segment, examine
from accentlab.audio.readers import Source
from accentlab.errors import InputError
from accentlab.runtime import shared_work
from accentlab.storage.digests import StatCache, stamp
from accentlab.storage.fingerprints import code_digest

#: An error names up to this many files itself.
LISTED = 30


@dataclass
class Inspection:
    """The usable clips, which `kept` finds among those given. `sample_digests` follows `clips`."""

    clips: list[Clip]
    kept: np.ndarray
    #: Each clip that was left out, and the reason.
    skipped: list[tuple[Clip, str]]
    #: A hash of each clip's decoded samples; "" if they are silent.
    sample_digests: list[str]
    #: The track that was decoded for the clips without a `track`, by their file's digest.
    default_tracks: dict[str, int] = field(default_factory=dict)

    def get_track(self, clip: Clip) -> int:
        """Return the index of the track that one of `clips` is decoded from."""
        return self.default_tracks.get(clip.digest, 0) if clip.track is None else clip.track

    @property
    def no_speech(self) -> list[bool]:
        """For each usable clip, whether nobody speaks in it."""
        return [clip.no_speech for clip in self.clips]


def _segment(clip: Clip) -> Segment:
    return float(clip.start or 0), math.inf if clip.end is None else float(clip.end)


def _examine_all(
    work: dict[Source, list[Segment]], limit: float, channel: int | None, track: int | None
) -> Iterator[tuple[Source, Findings | str]]:
    examine_file = partial(examine, limit=limit, channel=channel, track=track)
    if len(work) < 16:
        return ((path, examine_file(path, segments)) for path, segments in work.items())
    import joblib
    from tqdm import tqdm

    parallel = shared_work(return_as="generator")
    results = parallel(joblib.delayed(examine_file)(path, segments) for path, segments in work.items())
    return zip(work, tqdm(results, "Checking audio", len(work), unit="file", delay=3, disable=None), strict=True)


def _findings(
    clips: Sequence[Clip], cache: StatCache, limit: float, channel: int | None, track: int | None
) -> dict[Source, Findings | str]:
    segments = defaultdict(set)
    for clip in clips:
        segments[clip.source].add(_segment(clip))
    files: dict[Source, Any] = {}
    work: dict[Source, list[Segment]] = {}
    stamps = {}
    for path, wanted in segments.items():
        if isinstance(path, bytes):
            files[path], work[path] = {}, sorted(wanted)
            continue
        try:
            stamps[path] = stamp(path)
        except (OSError, ValueError) as error:
            files[path] = "no such file" if isinstance(error, FileNotFoundError) else str(error.args[-1])
            continue
        files[path] = cache.get(path, stamps[path]) or {}
        if missing := [segment for segment in wanted if str(segment) not in files[path]]:
            work[path] = sorted(missing)
    results = _examine_all(work, limit, channel, track)
    while batch := list(islice(results, 500)):  # Saved in batches, so that a killed run resumes.
        files |= {path: found if isinstance(found, str) else files[path] | found for path, found in batch}
        cache.put(
            (path, stamps[path], files[path])
            for path, found in batch
            if isinstance(path, str) and not isinstance(found, str)
        )
    return files


def _listing(skipped: list[tuple[str, str]]) -> str:
    """A line for each file. A long list goes to a temporary file, and only a few of each kind of fault are shown."""
    lines = [f"\n  {path}: {reason}" for path, reason in skipped]
    if len(lines) <= LISTED:
        return "".join(lines)
    counts: Counter[str] = Counter()
    shown = []
    for line, (_, reason) in zip(lines, skipped, strict=True):
        counts[kind := reason.split()[0]] += 1
        shown += [line] if counts[kind] <= 3 else []
    more = "".join(shown) + f"\n  and {len(lines) - len(shown):,} more"
    try:
        with tempfile.NamedTemporaryFile(prefix="unusable-clips-", suffix=".txt", delete=False) as file:
            file.write(os.fsencode("".join(f"{line.strip()}\n" for line in lines)))
    except (OSError, UnicodeError):
        return more
    return f"{more}. All are listed in {file.name}"


def inspect_audio(
    clips: Sequence[Clip], *, cache: Path | None = None, skip_unreadable: bool = False, max_seconds: float | None = None
) -> Inspection:
    """Decode whatever `cache` hasn't seen in its present state. One error lists all that is unusable."""
    limit = min(max_seconds or MAX_SECONDS, MAX_SECONDS)
    code, groups, files = cache and code_digest(__name__), defaultdict(list), {}
    for clip in clips:
        groups[clip.channel, clip.track].append(clip)
    for (channel, track), group in groups.items():
        with closing(StatCache(cache, f"audio {limit} {channel} {track} {code}")) as known:
            files[channel, track] = _findings(group, known, limit, channel, track)
    usable, kept, skipped, sample_digests, default_tracks = [], [], [], [], {}
    for index, clip in enumerate(clips):
        file: Any = files[clip.channel, clip.track][clip.source]
        found = file if isinstance(file, str) else file[str(_segment(clip))]
        if isinstance(found, str):
            skipped.append((clip, found))
            continue
        usable.append(replace(clip, digest=file["digest"], duration=found[0], speech=tuple(map(tuple, found[1]))))
        kept.append(index)
        sample_digests.append(found[2])
        if clip.track is None:
            default_tracks[file["digest"]] = file["track"]
    if skipped and not (skip_unreadable and usable):
        lines = _listing(list(dict.fromkeys((clip.path + clip.format_selection(), reason) for clip, reason in skipped)))
        fix = "Repair or remove them. In a corpus, `skip_unreadable: true` in params.yaml leaves them out."
        raise InputError(
            f"{len(skipped):,} of {len(clips):,} clips can't be used:{lines}" + (f"\n{fix}" if usable else "")
        )
    return Inspection(usable, np.array(kept, dtype=np.int64), skipped, sample_digests, default_tracks)

"""Which of the corpus's own speakers a training-only clip belongs with, so that it is held back whenever they are.

A training-only clip comes from a further corpus, or is an altered copy of one of the corpus's own clips.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus


def speakers_of(corpus: Corpus) -> np.ndarray:
    """Each clip's speaker; its id where there are no speakers."""
    return np.array(corpus.speakers or [clip.id for clip in corpus.clips], dtype=str)


def own_clips(corpus: Corpus) -> np.ndarray:
    """Which clips may be held out: all but the training-only ones."""
    return ~np.array(corpus.training_only or [False] * len(corpus), dtype=bool)


def get_recording_keys(clips: Sequence[Clip]) -> list[str]:
    """Return a key for each clip, equal for clips that may be cut from the same track and channel of a file.

    Links to a file count as that file and, once the audio is inspected, so do copies of it. A file's channels are
    separate only if all its clips name one, as the mix contains each. So are its tracks, as any may be the default.
    """
    real = cache(os.path.realpath)
    files = [(clip.digest or real(clip.path), clip) for clip in clips]
    without_track = {file for file, clip in files if clip.track is None}
    without_channel = {file for file, clip in files if clip.channel is None}
    return [
        f"{file}:{None if file in without_track else clip.track}:{None if file in without_channel else clip.channel}"
        for file, clip in files
    ]


def _recordings(corpus: Corpus) -> list[str]:
    """The recording key of each clip. A version of another clip's file may hold any of its tracks and channels."""
    by_id = {clip.id: clip for clip in corpus.clips}
    sources = corpus.sources or [""] * len(corpus)
    clips = [
        replace(by_id[source], channel=None, track=None) if source in by_id else clip
        for clip, source in zip(corpus.clips, sources, strict=True)
    ]
    return get_recording_keys(clips)


def _joined(sets: Iterable[Iterable[str]]) -> list[set[str]]:
    """The sets, after those that share a name have been joined."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet()
    for names in map(list, sets):
        for name in names:
            joined.add(name)
            joined.merge(names[0], name)
    return joined.subsets()


@dataclass
class Following:
    """A speaker of training-only clips follows the own speaker of the same id, and those of the same recordings."""

    speakers: np.ndarray
    own: np.ndarray
    #: Speakers of training-only clips who may be one person, and the own speakers whom they follow.
    ties: list[tuple[set[str], set[str]]]

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """The ties within a corpus."""
        speakers, own = speakers_of(corpus), own_clips(corpus)
        if own.all():
            return cls(speakers, own, [])
        known = set(speakers[own].tolist())
        # Who is in each recording: among the own clips, and among the others.
        hosts: dict[str, set[str]] = defaultdict(set)
        guests: dict[str, set[str]] = defaultdict(set)
        heard_in = defaultdict(set)
        for speaker, recording, is_own in zip(speakers.tolist(), _recordings(corpus), own, strict=True):
            (hosts if is_own else guests)[recording].add(speaker)
            if not is_own:
                heard_in[speaker].add(recording)
        ties = []
        for speaker in sorted(known & heard_in.keys()):
            # In a conversation that the corpus itself divides among speakers, the id tells which of them this is.
            others = (hosts[recording] for recording in heard_in[speaker] if speaker not in hosts[recording])
            ties.append(({speaker}, {speaker}.union(*others)))
        for strangers in _joined(names - known for names in guests.values()):
            recordings = set().union(*(heard_in[speaker] for speaker in strangers))
            ties.append((strangers, set().union(*(hosts[name] | (guests[name] & known) for name in recordings))))
        return cls(speakers, own, ties)

    def followers(self, rows: np.ndarray) -> np.ndarray:
        """The training-only clips that can't be trained on while the own clips `rows` are judged."""
        judged = set(self.speakers[rows].tolist()) if self.ties else set()
        barred = [name for names, followed in self.ties if not judged.isdisjoint(followed) for name in names]
        return np.flatnonzero(~self.own & np.isin(self.speakers, barred))

    def leaders(self, rows: np.ndarray | list[int]) -> set[str]:
        """The speakers of the clips `rows`, and the own speakers whom the training-only ones among them follow."""
        names = self.speakers[rows]
        guests = set(names[~self.own[rows]].tolist())
        return set(names.tolist()).union(*(followed for tied, followed in self.ties if not guests.isdisjoint(tied)))

    def groups(self) -> np.ndarray:
        """A name for each clip, shared by all that must stay on one side of any fold."""
        if not self.ties:
            return self.speakers
        joined = ((min(group), group) for group in _joined(names | followed for names, followed in self.ties))
        first = {name: least for least, group in joined for name in group}
        return np.array([first.get(name, name) for name in self.speakers.tolist()], dtype=str)

"""A hash of what a corpus holds, which tells DVC when to read it again."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.pipeline import layout, places
from accentlab.storage.digests import StatCache, sha256, stamp


def _hash_strings(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode(errors="backslashreplace")).hexdigest()[:20]


def corpus_state(corpus: Corpus) -> str:
    """Changes with the corpus's table or any of its recordings, and not with where they lie."""
    return _hash_strings([repr(replace(corpus, clips=[], feature_files={})), hash_clips(corpus.clips)])


def hash_clips(clips: Sequence[Clip]) -> str:
    """Hash the clips' fields and the content of their files, but not their directories. Each file is read only once."""

    def ask(question: Callable[[str], str], path: str) -> str:
        try:
            return question(path)
        except (OSError, ValueError):
            return "unreadable"

    stamps = {path: ask(stamp, path) for path in dict.fromkeys(clip.path for clip in clips)}
    settled = _hash_strings(stamps.values()) if all(stamps.values()) else ""
    with closing(StatCache(layout.stat_cache(), "sha256")) as known, ThreadPoolExecutor() as pool:
        if not (audio := known.get(key := f"recordings {_hash_strings(stamps)}", settled)):
            digests = {path: known.get(path, state) for path, state in stamps.items()}
            new = [path for path, digest in digests.items() if not digest]
            digests |= zip(new, pool.map(partial(ask, sha256), new), strict=True)
            audio = _hash_strings(digests.values())
            if "unreadable" not in digests.values():
                known.put([(key, settled, audio)])
            known.put((path, stamps[path], digests[path]) for path in new if digests[path] != "unreadable")
    return _hash_strings([repr(places.unplaced(clips)), audio])

"""Refuse a corpus directory that holds further tables or splits which its layout's reader didn't use."""

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import audio_files, children, is_audio
from accentlab.corpora.layouts import lhotse, manifest
from accentlab.corpora.layouts.parts import splits_in
from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError

logger = logging.getLogger(__name__)

_KALDI_FILES = ("wav.scp", "utt2spk", "segments", "feats.scp")
#: Tables that can't be read as a manifest, or that have no header. Named after a split, they list its clips.
_TABLE_SUFFIXES = (*manifest.MANIFEST_SUFFIXES, ".xls", ".ods", ".numbers", ".arrow", ".lst", ".list", ".scp")
#: Kaldi's recipes keep intermediate copies here.
_SCRATCH_DIRECTORY = "local"


def _is_listing(path: Path) -> bool:
    """Return whether a file lists clips, in any layout."""
    return path.name in (*_KALDI_FILES, "metadata.parquet") or lhotse.is_manifest(path) or manifest.is_manifest(path)


def _has_listing(directory: Path, depth: int = 2) -> bool:
    entries = children(directory)
    # A directory of transcripts or features has too many files to open each.
    listings = [path for path in entries if path.name in _KALDI_FILES or path.suffix.lower() in _TABLE_SUFFIXES][:20]
    subdirectories = (path for path in entries if depth > 1 and path.is_dir())
    return any(map(_is_listing, listings)) or any(_has_listing(path, depth - 1) for path in subdirectories)


def _is_unread_table(path: Path, corpus: Corpus, sources: Sequence[Path], *, is_divided: bool) -> bool:
    """Return whether a file lists a split, or further recordings, and is not a source in another format."""
    if any(path.name.partition(".")[0] == source.name.partition(".")[0] for source in sources):
        return False
    if lhotse.is_manifest(path):
        return is_divided and corpus.layout not in ("lhotse", "kaldi")
    if is_divided and manifest.is_manifest(path):
        return not {clip.path for clip in corpus.clips}.issuperset(clip.path for clip in manifest.read_clips(path))
    splits = splits_in(path.stem, short=False)
    return is_divided and path.name.lower().endswith(_TABLE_SUFFIXES) and not set(splits) <= set(corpus.splits or ())


def _add_ancestors(paths: set[str]) -> set[str]:
    """Return `paths` with every directory above them, both as written and with links resolved."""
    ancestors: set[str] = set()
    for path in paths | set(map(os.path.realpath, paths)):
        while path and path not in ancestors:
            ancestors.add(path)
            path = path.rpartition("/")[0]
    return ancestors


def check_unread_entries(root: Path, sources: Sequence[Path], corpus: Corpus, excluded: Collection[Path]) -> None:
    """Refuse tables and directories that hold further clips, in `root` or beside the `sources` of `corpus`.

    The `excluded` paths are another corpus's, and count as read.
    """
    is_divided = any(splits_in(str(source.relative_to(root))) for source in sources)
    used = _add_ancestors({*map(str, [*sources, *excluded]), *(clip.path.rpartition("/")[0] for clip in corpus.clips)})
    directories = sorted({root, *(source.parent for source in sources)})
    unread, unlisted = [], []
    for entry in (entry for directory in directories for entry in children(directory) if not is_audio(entry.name)):
        if str(entry) in used or os.path.realpath(entry) in used or entry.name == _SCRATCH_DIRECTORY:
            continue
        if not entry.is_dir():
            if _is_unread_table(entry, corpus, sources, is_divided=is_divided):
                unread.append(entry)
            continue
        is_split = bool(splits_in(entry.name, short=False))
        has_metadata = any(path.stem == "metadata" and _is_listing(path) for path in children(entry))
        if has_metadata or ((is_divided or is_split) and _has_listing(entry)) or (is_split and audio_files(entry)):
            unread.append(entry)
        elif is_divided and audio_files(entry):
            unlisted.append(entry)
    if unread:
        raise InputError(
            f"These hold further clips, but are not part of the corpus that {some(sources, most=3)} make: "
            f"{some(unread, most=20)}. Put them in the same form, with train, dev or test in their names; move them "
            "elsewhere; or name only one manifest or data folder."
        )
    if unlisted:
        logger.warning("The corpus lists no recording in %s, so those are not used.", some(unlisted))

"""Reading a corpus in whichever layout it has. No audio is opened."""

from collections.abc import Iterable
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import audio_files, is_audio
from accentlab.corpora.layouts import audformat, audiofolder, compare, folders, kaldi, lhotse, manifest, speechocean
from accentlab.corpora.layouts.unread import check_unread_entries
from accentlab.corpora.sheets.records import JSON_SUFFIXES
from accentlab.corpora.sheets.sheet import TABLE_SUFFIXES
from accentlab.errors import InputError


def _read_file(path: Path, speaker: str | None) -> Corpus:
    if path.name == "wav.scp":
        return _read_folder(path.parent.resolve(), speaker, ())
    if audformat.matches(path):
        return audformat.read(path, speaker=speaker)
    if path.name in audiofolder.RECORD_TABLES:
        return audiofolder.read(path.parent.resolve(), [path.parent.resolve() / path.name], speaker=speaker)
    if path.name.endswith(JSON_SUFFIXES) and not manifest.is_manifest(path):
        return lhotse.read([path], speaker=speaker)
    is_archive = path.suffix.lower() in (".zip", ".gz", ".tgz", ".tar", ".parquet")
    if is_audio(path.name) or (is_archive and not path.name.endswith(JSON_SUFFIXES)):
        raise InputError(f"{path} is not a corpus. Name a manifest or an unpacked folder.")
    return manifest.read([path], speaker=speaker)


def _read_layout(root: Path, speaker: str | None, excluded: set[Path]) -> tuple[Corpus, list[Path]]:
    """Return the corpus in `root`, and the tables or data folders that list its clips, if its layout has such."""
    if data_folders := kaldi.find(root):
        if (root / speechocean.SCORES).is_file():
            return speechocean.read(root, speaker=speaker), data_folders
        return kaldi.read(data_folders, speaker=speaker), data_folders
    if compare.matches(root):
        return compare.read(root, speaker=speaker), compare.find_tables(root)
    if audformat.matches(root):
        return audformat.read(root, speaker=speaker), []
    if tables := manifest.find(root, excluded):
        if [table.name for table in tables] == ["metadata.jsonl"]:
            return audiofolder.read(root, tables, speaker=speaker), tables
        return manifest.read(tables, speaker=speaker), tables
    if manifests := lhotse.find(root):
        return lhotse.read(manifests, speaker=speaker), manifests
    if tables := audiofolder.find(root):
        return audiofolder.read(root, tables, speaker=speaker), tables
    return folders.read(root, speaker=speaker), []


def _read_folder(root: Path, speaker: str | None, exclude: Iterable[str | Path]) -> Corpus:
    excluded = {Path(path).resolve() for path in exclude}
    corpus, sources = _read_layout(root, speaker, excluded)
    if sources and sources != [root]:
        check_unread_entries(root, sources, corpus, excluded)
    return corpus


def read_corpus(path: str | Path, *, speaker: str | None = None, exclude: Iterable[str | Path] = ()) -> Corpus:
    """The corpus at `path`: a manifest, or a folder in any layout of docs/corpora.md.

    `speaker` is a column, a regular expression whose one group finds the speaker in a file's name, or "clip" if each
    clip is its own speaker. By default it is what the layout gives. `exclude` names tables or directories in the
    folder that belong to another corpus, and would otherwise be refused as unread.
    """
    path = Path(path).expanduser().absolute()
    if not path.exists():
        raise InputError(f"The corpus {path} doesn't exist.")
    try:
        return _read_file(path, speaker) if path.is_file() else _read_folder(path.resolve(), speaker, exclude)
    except PermissionError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error


def _is_corpus_file(path: Path) -> bool:
    """Return whether a file belongs to a layout other than a manifest."""
    if path.name.endswith(JSON_SUFFIXES):
        return not manifest.is_manifest(path)
    return audformat.matches(path) or path.suffix == ".parquet"


def list_clips(paths: Iterable[str | Path]) -> list[Clip]:
    """The clips of audio files, folders and manifests, each named by its path as the user wrote it.

    A file that is missing or isn't audio is listed like any other, for `inspect_audio` to report with the rest.
    """
    clips = []
    for given in paths:
        path = Path(given).expanduser()
        if path.is_dir():
            if not (names := audio_files(path)):
                raise InputError(f"{given} holds no recordings.")
            clips += [Clip(f"{str(given).rstrip('/')}/{name}", str(path.absolute() / name)) for name in names]
        elif path.is_file() and _is_corpus_file(path):
            clips += read_corpus(path, speaker="clip").clips
        elif path.suffix.lower() in TABLE_SUFFIXES or manifest.is_manifest(path):
            if not (listed := manifest.read_clips(path)):
                raise InputError(f"{given} lists no clips.")
            clips += listed
        else:
            clips.append(Clip(str(given), str(path.absolute())))
    return clips

"""Keeping users' files from harm. DVC empties a stage's outputs before it runs it, whatever they hold."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError
from accentlab.pipeline import layout, ledger
from accentlab.pipeline.template import TEMPLATE, get_output_options
from accentlab.storage.digests import StatCache, stamp
from accentlab.storage.yaml_files import read_yaml

#: What file browsers leave behind, and DVC when it is killed in the middle of a copy.
LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\.[\w-]{22}\.tmp")


def declared(params: dict[str, Any]) -> list[Path]:
    """The files and folders that the installed stages write for these params."""
    found = []
    for stage in read_yaml(TEMPLATE / "dvc.yaml")["stages"].values():
        keys = params[stage["foreach"].strip("${}")] if "foreach" in stage else [""]
        found += [Path(name.replace("${key}", key)) for name in get_output_options(stage) for key in keys]
    return found


def find_persistent_outputs() -> dict[str, list[str]]:
    """Return, by stage, the outputs that users open. DVC leaves them in place, and the stage cleans them itself."""
    return {
        name: [
            path
            for path, options in get_output_options(stage).items()
            if options.get("persist") and not Path(path).is_relative_to(layout.DATA)
        ]
        for name, stage in read_yaml(TEMPLATE / "dvc.yaml")["stages"].items()
    }


def _files(output: Path) -> list[Path]:
    inside = (Path(folder, name) for folder, _, names in os.walk(output) for name in names)
    return [file for file in (output, *inside) if file.is_file() and not LITTER.fullmatch(file.name)]


def _is_stored_in_git(file: Path) -> bool:
    """Whether git holds this content, whatever line endings it gave the file. Git tracks results/metrics.json."""
    blob = subprocess.run(["git", "hash-object", "--", file], capture_output=True, text=True).stdout.strip()
    return bool(blob) and not subprocess.run(["git", "cat-file", "-e", blob], capture_output=True).returncode


class Provenance:
    """Which files are the pipeline's. The ledger knows those written here; DVC, those pulled or checked out."""

    def __init__(self, hashes: StatCache) -> None:
        self._hashes = hashes
        self.entries = {
            file: self._entry(file) if digest == ledger.ANY else digest
            for file, digest in ledger.read().items()
            if file.is_file()
        }

    def _md5(self, file: Path) -> str:
        name, state = str(file.absolute()), stamp(file)
        if not (digest := self._hashes.get(name, state)):
            self._hashes.put([(name, state, digest := ledger.md5(file))])
        return digest

    def _entry(self, file: Path) -> str:
        return ledger.entry(file, self._md5)

    @cached_property
    def _locked(self) -> dict[Path, str]:
        stages = read_yaml(Path("dvc.lock")).get("stages", {}).values()
        return {Path(out["path"]): out.get("md5") for stage in stages for out in stage.get("outs", [])}

    @cached_property
    def _cache(self) -> Path:
        named = subprocess.run([sys.executable, "-m", "dvc", "cache", "dir"], capture_output=True).stdout.strip()
        return Path(os.fsdecode(named) or ".dvc/cache", "files", "md5")

    @cached_property
    def _cached_listings(self) -> set[tuple[str, str]]:
        """The name and hash of each file of every folder in DVC's cache."""
        listings = (json.loads(file.read_bytes()) for file in self._cache.glob("*/*.dir"))
        return {(item["relpath"], item["md5"]) for listing in listings for item in listing}

    def _recorded(self, file: Path) -> bool:
        return file in self.entries and self.entries[file] == self._entry(file)

    def _unknown_to_dvc(self, output: Path, files: list[Path]) -> list[Path]:
        hashes = {file.relative_to(output).as_posix(): self._md5(file) for file in files}
        if digest := hashes.get("."):
            known = digest == self._locked.get(output) or (self._cache / digest[:2] / digest[2:]).is_file()
            return [] if known or _is_stored_in_git(output) else files
        listing = json.dumps([{"md5": hashes[name], "relpath": name} for name in sorted(hashes)])
        if f"{hashlib.md5(listing.encode(), usedforsecurity=False).hexdigest()}.dir" == self._locked.get(output):
            return []
        return [output / name for name, digest in hashes.items() if (name, digest) not in self._cached_listings]

    def strangers(self, output: Path) -> list[Path]:
        """The files of an output that the pipeline didn't write, or that were edited since."""
        files = _files(output)
        if not (new := {file for file in files if not self._recorded(file)}):
            return []
        unknown = new.intersection(self._unknown_to_dvc(output, files))
        self.entries |= {file: self._entry(file) for file in new - unknown}
        return sorted(unknown)

    def wrote(self, file: Path) -> bool:
        """Whether a stage wrote this file under this name. A user's copy of a model is theirs."""
        return self._recorded(file) or (file in self._locked and not self._unknown_to_dvc(file, [file]))


def _leftovers(outputs: list[Path]) -> Iterator[Path]:
    """DVC forgets the outputs of an entry that was taken out of params.yaml, but leaves them on disk."""
    for folder in (layout.MODELS, *layout.BY_ENTRY):
        yield from (file for file in folder.glob("*") if file.is_file() and file not in outputs)


@contextmanager
def _verify_outputs(outputs: Iterable[Path]) -> Iterator[Provenance]:
    """Raise `InputError` if `outputs` hold a user's file. Otherwise enter all their files in the ledger."""
    with closing(StatCache(layout.stat_cache(), "md5")) as hashes:
        provenance = Provenance(hashes)
        if user_files := [file for output in outputs for file in provenance.strangers(output)]:
            raise InputError(
                f"Running the pipeline would delete files that it didn't write, or that were edited: "
                f"{some(user_files)}. Move them to a folder of your own, or delete them."
            )
        yield provenance
    ledger.rewrite(provenance.entries)


def check_outputs(outputs: Iterable[Path]) -> None:
    """Raise `InputError` if `outputs` hold a file that the pipeline didn't write, or that was edited."""
    with _verify_outputs(outputs):
        pass


def clean_outputs(outputs: list[Path]) -> None:
    """Delete the pipeline's files in `outputs`. Raise `InputError`, and delete nothing, if they hold a user's file."""
    with _verify_outputs(outputs) as provenance:
        for file in [file for output in outputs for file in _files(output) if file in provenance.entries]:
            file.unlink()


def make_way(outputs: list[Path]) -> None:
    """Refuse to go on if DVC would delete a user's file. Otherwise delete what no stage writes any more."""
    with _verify_outputs(outputs) as provenance:
        for file in [*_files(layout.CONFIG), *filter(provenance.wrote, _leftovers(outputs))]:
            file.unlink()


def check_outside(paths: Iterable[str], outputs: list[Path]) -> None:
    """Refuse input files that lie in an output, even if the pipeline wrote them."""
    real = {output.resolve(): output for output in outputs}
    for folder in {os.path.dirname(path) for path in paths}:  # noqa: PTH120 (called for every clip of every run)
        place = Path(folder).resolve()
        if inside := next((real[parent] for parent in (place, *place.parents) if parent in real), None):
            raise InputError(f"The corpus has files in {inside}, which the pipeline empties. Move them elsewhere.")

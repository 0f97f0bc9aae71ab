"""What `accentlab upgrade` does to the project in the working directory."""

import hashlib
import json
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from accentlab import __version__
from accentlab.errors import InputError
from accentlab.pipeline import launcher, template
from accentlab.pipeline.overlays import parse_params, yaml_files
from accentlab.pipeline.upgrading import merging
from accentlab.storage.yaml_files import read_yaml

#: Where each file of the user's is kept as it was, before it is changed.
ORIGINALS = Path(".before-upgrade")
PIPELINE, FIRST_SCRIPT = Path("dvc.yaml"), Path("stages/configure.py")
#: The launcher of version 0.2.0.
SH_LAUNCHER = Path(".dvc/accentlab.sh")
IGNORE_FILE, LOCK_FILE = Path(".dvcignore"), Path("dvc.lock")
#: Stages whose outputs are pushed, and held clip ids, transcripts or their words up to version 0.2.0.
FORMERLY_PRIVATE_STAGES = ("align", "evaluate", "find_sounds")
SCRIPTS_CHANGED_SINCE_0_2 = ("align", "evaluate", "find_sounds", "import_features", "prepare")
HEADER = "# Your changes to accentlab's file of this name, which `accentlab defaults {}` prints.\n"


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="surrogateescape") if file.is_file() else ""


def _write(file: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    (partial := file.with_name(f".{file.name}.partial")).write_bytes(content)
    partial.replace(file)


@dataclass
class Upgrade:
    """Every change is worked out before the first is made, so a file that can't be read stops it with nothing done."""

    #: The files that 0.1.0 copied into the project; none for a later version's project.
    copied: dict[Path, str]
    #: Each file's new text, or None to delete it.
    changes: dict[Path, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def conf_file(self, file: Path) -> None:
        """Leave of a copied file only what the user changed."""
        self.changes[file] = text = merging.renamed(_read(file))
        header = HEADER.format(file.relative_to("conf").with_suffix("").as_posix())
        if file not in self.copied or text.startswith(header):
            return
        base = parse_params(merging.renamed(self.copied[file]).encode(), file)
        own = parse_params(text.encode(errors="surrogateescape"), file)
        changed = merging.difference(base, own)
        for key in ("steps", "feature_stages"):  # Classes and dvc.yaml now say what these did.
            changed.pop(key, None)
        self.changes[file] = header + yaml.safe_dump(changed, sort_keys=False, allow_unicode=True) if changed else None
        if changed:
            self.notes.append(f"{file} now holds only your changes: {', '.join(changed)}.")
        if gone := list(merging.removed(base, own)):
            self.notes.append(f"Keys that you took out of {file} have their defaults again: {', '.join(gone)}.")

    def script(self, file: Path) -> None:
        """Drop a copied script, unless the user has edited it."""
        text = _read(file)
        if file not in self.copied:
            self.changes[file] = merging.renamed(text)
            self.notes.append(f"Kept your own {file}. If it imports accentlab's internals, they may have moved.")
        elif text == self.copied[file]:
            self.changes[file] = None
        else:
            self.changes[file] = merging.merged_script(self.copied[file], text, _read(template.TEMPLATE / file))
            self.notes.append(
                f"{file} is today's script with your edits. Delete it to go back to the installed one."
                if self.changes[file]
                else f"Your edits to {file} are to lines that have changed, so the installed script will run without "
                f"them. Make them again in a copy of {template.TEMPLATE / file}."
            )

    def pipeline(self) -> None:
        """Bring dvc.yaml's stages up to date, and leave the user's own as they are."""
        own_text, new_text = _read(PIPELINE), template.project_pipeline()
        pipeline = read_yaml(PIPELINE)
        if template.is_current(pipeline):
            return
        if self.copied:
            base_text = self.copied[PIPELINE]
        elif template.made_by(pipeline)["accentlab"] == "0.2.0":
            base_text = _read(Path(__file__).with_name("0.2.0.yaml"))
        else:
            base_text = own_text if template.is_unedited(pipeline) else "stages: {}"
        if own_text == base_text:
            self.changes[PIPELINE] = new_text
            return

        def update_command(command: str) -> str:
            command = command.replace(f"sh {SH_LAUNCHER.as_posix()}", launcher.LAUNCHER_COMMAND)
            return launcher.use_launcher(command, self.is_stage_script) if self.copied else command

        base, own, new = map(template.parse_editable_yaml, (base_text, own_text, new_text))
        launcher.replace_commands(base, update_command)
        launcher.replace_commands(own, update_command)
        self.changes[PIPELINE] = template.format_editable_yaml(merging.merge_pipeline(base, own, new))

    def add_ignore_patterns(self) -> None:
        """Append the lines of the installed .dvcignore that the project's lacks."""
        lines = _read(IGNORE_FILE).splitlines()
        if missing := [line for line in _read(template.TEMPLATE / IGNORE_FILE).splitlines() if line not in lines]:
            self.changes[IGNORE_FILE] = "\n".join([*lines, *missing, ""])

    def unlock_private_outputs(self) -> None:
        """Remove the stages from dvc.lock whose old outputs name participants, so that `dvc push` skips them."""
        if LOCK_FILE.is_file():
            lock = template.parse_editable_yaml(_read(LOCK_FILE))
            for name in list(lock.get("stages", {})):
                if name.partition("@")[0] in FORMERLY_PRIVATE_STAGES:
                    del lock["stages"][name]
            self.changes[LOCK_FILE] = template.format_editable_yaml(lock)

    def remove_outdated_scripts(self) -> None:
        """Move aside the copies of 0.2.0's scripts that no longer fit the pipeline."""
        for file in (Path("stages", f"{name}.py") for name in SCRIPTS_CHANGED_SINCE_0_2):
            if file.is_file():
                self.changes[file] = None
                self.notes.append(
                    f"The installed script for {file} has changed, and will run in its place. Make your edits again in "
                    f"a copy of {template.TEMPLATE / file}."
                )

    def is_stage_script(self, file: Path) -> bool:
        """Whether `file` needs accentlab's environment."""
        return file in self.copied or "accentlab" in _read(file)

    def apply(self) -> bool:
        """Make the changes, and say whether there were any. Until the last, `dvc repro` still says to upgrade."""
        due = [file for file, text in self.changes.items() if text != _read(file)]
        for file in sorted(due, key=lambda file: (file == FIRST_SCRIPT, file == PIPELINE)):
            if file.is_file() and _read(file) != self.copied.get(file):
                content, kept = file.read_bytes(), ORIGINALS / f"{file}.old"  # DVC would run any dvc.yaml.
                if kept.exists() and kept.read_bytes() != content:
                    kept = kept.with_stem(f"{kept.stem}-{hashlib.sha256(content).hexdigest()[:8]}")
                _write(kept, content)
            if (text := self.changes[file]) is None:
                file.unlink()
            else:
                _write(file, text.encode(errors="surrogateescape"))
        deleted = [file for file, text in self.changes.items() if text is None] + list(self.copied)
        for directory in sorted({parent for file in deleted for parent in file.parents[:-1]}, reverse=True):
            with suppress(OSError):  # Only empty directories go.
                directory.rmdir()
        return bool(due)


def upgrade_project() -> list[str]:
    """Upgrade, and return what the user should know. An interrupted upgrade is finished by the next."""
    pipeline = read_yaml(PIPELINE)
    if "configure" not in pipeline.get("stages", {}) or not Path("params.yaml").is_file():
        raise InputError("This folder is no accentlab project. Run `accentlab upgrade` where its params.yaml is.")
    if Path("src/accentlab").is_dir():
        raise InputError("This is a clone of accentlab itself. `git pull` brings it up to date.")
    released = not template.made_by(pipeline) or "pipeline.reporting" in _read(FIRST_SCRIPT)
    copied = json.loads(Path(__file__).with_name("0.1.0.json").read_bytes()) if released else {}

    upgrade = Upgrade({Path(name): text for name, text in copied.items()})
    upgrade.changes |= {Path(name): text for name, text in template.SUPPORT_FILES.items()}
    if SH_LAUNCHER.is_file():
        upgrade.changes[SH_LAUNCHER] = None
    upgrade.add_ignore_patterns()
    params_text = merging.renamed(_read(Path("params.yaml")))
    version = template.made_by(pipeline).get("accentlab", "0.1.0")
    if version in ("0.1.0", "0.2.0"):
        params_text = merging.convert_switch_words(params_text)
        upgrade.unlock_private_outputs()
    if version == "0.2.0":
        upgrade.remove_outdated_scripts()
    upgrade.changes[Path("params.yaml")] = params_text
    for file in yaml_files(Path("conf")):
        upgrade.conf_file(file)
    for file in sorted(Path("stages").glob("*.py")) if released else ():
        upgrade.script(file)
    upgrade.pipeline()
    changed = upgrade.apply()
    # A queued experiment sees only the files that git knows.
    subprocess.run(["git", "add", "--force", *template.SUPPORT_FILES], capture_output=True)
    launcher.mark_executable(Path())
    if not changed:
        return [f"This project is up to date with accentlab {__version__}."]
    kept = [f"The files that were changed or deleted are in {ORIGINALS}/ as they were."] if ORIGINALS.is_dir() else []
    return [*upgrade.notes, *kept, f"Upgraded to accentlab {__version__}. Next: commit, and run `dvc repro`."]

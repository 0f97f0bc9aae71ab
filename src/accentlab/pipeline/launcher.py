"""The scripts through which a project's dvc.yaml runs its stages, in POSIX shells and in Windows' cmd.exe."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

LAUNCHER = ".dvc/accentlab"
#: cmd.exe accepts forward slashes only inside quotes, and then adds the extension `.cmd` itself.
LAUNCHER_COMMAND = f'"{LAUNCHER}"'
LAUNCHER_TEXT = r"""#!/bin/sh
# Runs a stage of dvc.yaml. It takes the accentlab beside the Python that runs dvc,
# so that their environment needn't be active, or else the one on the path.
# dvc is the parent, or the grandparent where the shell that it starts stays alive, as dash and fish do.
for process in "$PPID" $(sed -n 's/^PPid://p' "/proc/$PPID/status" 2> /dev/null); do
  python=$(tr '\0' '\n' 2> /dev/null < "/proc/$process/cmdline" | head -n 1)
  case ${python##*/} in python*)
    [ -f "${python%/*}/accentlab" ] && exec "${python%/*}/accentlab" stage "$@"
    break
  esac
done
exec accentlab stage "$@"
"""
#: The text of each file, by its path in the project.
LAUNCHER_FILES = {
    LAUNCHER: LAUNCHER_TEXT,
    f"{LAUNCHER}.cmd": "@accentlab.exe stage %*\n",
    # sh can't run a script with CRLF line endings, which git's core.autocrlf would give it.
    ".dvc/.gitattributes": "/accentlab text eol=lf\n",
}
SCRIPT_COMMAND = re.compile(r"[\w./-]*python[\d.]*(?: -u)? (stages/(\w+)\.py)")


def replace_commands(pipeline: dict[str, Any], replace: Callable[[str], str]) -> None:
    """Apply `replace` to each command of `pipeline`, a parsed dvc.yaml, in place."""
    for stage in pipeline["stages"].values():
        definition = stage.get("do", stage)
        if isinstance(definition["cmd"], list):
            definition["cmd"][:] = map(replace, definition["cmd"])
        else:
            definition["cmd"] = replace(definition["cmd"])


def use_launcher(command: str, should_launch: Callable[[Path], bool] = bool) -> str:
    """Return `command` with the launcher in place of `python`, for the stage scripts that `should_launch` accepts.

    >>> use_launcher("nice python stages/train.py a")
    'nice ".dvc/accentlab" train a'
    """
    return SCRIPT_COMMAND.sub(
        lambda match: f"{LAUNCHER_COMMAND} {match[2]}" if should_launch(Path(match[1])) else match[0], command
    )


def mark_executable(project: Path) -> None:
    """Make the launcher executable on disk and in git's index, where Windows has no other way to set that bit."""
    file = project / LAUNCHER
    file.chmod(file.stat().st_mode | 0o111)
    subprocess.run(["git", "add", "--force", "--chmod=+x", LAUNCHER], cwd=project, capture_output=True)

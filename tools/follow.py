"""Follow a page of the manual in the working directory, as a reader would: `python tools/follow.py docs/guide.md`.

The page's blocks run in order, in one shell, and the first that fails stops it. A block of `sh` is typed in. One of
`yaml` sets its keys in params.yaml. One of `python` is run as a script. Other blocks only show something.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

SET_KEYS = """
import pathlib, sys, yaml
file = pathlib.Path("params.yaml")
file.write_text(yaml.safe_dump(yaml.safe_load(file.read_bytes()) | yaml.safe_load(sys.argv[1]), sort_keys=False))
"""


def script(page: str) -> str:
    """The page as a shell script, which prints each heading as it gets there."""
    lines = []
    for heading, kind, block in re.findall(r"^(#+ [^\n]*)|^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if heading:
            lines.append(shlex.join(["echo", heading]))
        elif kind == "sh":
            lines.append(block)
        elif kind in ("yaml", "python"):
            lines.append(shlex.join([sys.executable, "-c", *[SET_KEYS] * (kind == "yaml"), block]))
    return "\n".join(lines)


if __name__ == "__main__":
    text = script(Path(sys.argv[1]).read_text(encoding="utf-8"))
    sys.exit(subprocess.run(["bash", "-e", "-o", "pipefail", "-c", text], stdin=subprocess.DEVNULL).returncode)

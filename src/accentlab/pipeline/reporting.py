"""What the stages/configure.py of a project from accentlab 0.1.0 imports. It is how such a project is told."""

import sys
from typing import NoReturn


def plain_errors() -> NoReturn:
    """Stop the project's first stage before it does anything."""
    sys.exit(
        "accentlab: This project is from accentlab 0.1.0. Run `accentlab upgrade` in its folder, which keeps your "
        "settings, edits and models."
    )

"""Run benchmarks side by side with their peers: `make bench`, or `python benchmarks/run.py [--scale 10] [NAME...]`.

Each runs in a process of its own, whose peak memory covers both sides unless a figure is given for each.
"""

import argparse
import importlib
import resource
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
NAMES = sorted(file.stem for file in FOLDER.glob("*.py") if "\ndef compare(" in file.read_text())


def run(name: str, scale: float) -> None:
    """Print one benchmark's rows."""
    from accentlab.runtime import compute

    with compute():
        for row in importlib.import_module(name).compare(scale):
            ours, peer = row["our_seconds"], row["peer_seconds"]
            both = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
            peak = " against ".join(f"{gigabytes:.1f}" for gigabytes in row.get("peaks", [both / 2**20]))
            print(f"{peer / ours:7.2f} x  {row['work']}")
            print(
                f"{'':11}ours {ours:.2f} s; {row['peer']} {peer:.2f} s; peak {peak} GB; {row['agreement']}", flush=True
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of clips or rows")
    options = parser.parse_args()
    if len(options.names) == 1:
        run(options.names[0], options.scale)
    else:
        command = [sys.executable, __file__, "--scale", str(options.scale)]
        sys.exit(max(subprocess.run([*command, name]).returncode for name in options.names or NAMES))

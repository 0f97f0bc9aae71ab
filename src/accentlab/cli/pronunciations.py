"""The `--pronounce` option of `score` and `align`."""

import argparse

from accentlab.errors import InputError
from accentlab.text.given import Given


def add_option(parser: argparse.ArgumentParser) -> None:
    """Declare it."""
    parser.add_argument(
        "--pronounce",
        action="append",
        default=[],
        metavar="WORD=PHONES",
        help="how a word is said, in ARPAbet or IPA: 'read=R EH1 D', or 'read#2=ɹɛd' for its second occurrence",
    )


def read_option(values: list[str]) -> Given:
    """The pronunciations, by word."""
    if wrong := [value for value in values if "=" not in value]:
        raise InputError(f"--pronounce takes WORD=PHONES, such as 'read=R EH1 D', and not {wrong[0]!r}.")
    return {word: phones for word, _, phones in (value.rpartition("=") for value in values)}

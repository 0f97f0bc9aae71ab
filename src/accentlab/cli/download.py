"""`accentlab download`."""

import argparse
from pathlib import Path

from accentlab import shipped
from accentlab.encoders.architectures import WHISPER
from accentlab.encoders.finding import find
from accentlab.encoders.hub import MissingFileError, Source
from accentlab.encoders.transcription import FILES
from accentlab.errors import InputError
from accentlab.storage import archive, names


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument(
        "--encoder", action="append", default=[], metavar="NAME", help=f"a hub name, in place of {shipped.ENCODER}"
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="fetch the encoder of a model, scorer or tokeniser, or of a project folder's models",
    )


def _sources(path: Path) -> list[Source]:
    """The encoders that a saved file or a project's saved files were trained on."""
    from accentlab.encoders.encoder import Encoder
    from accentlab.phones.head import Head

    files = [*path.glob("models/*.model"), *path.glob("scorer/*.scorer")] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no trained model. Name the encoder with --encoder.")
    parts = [part for file in files for part in _parts(archive.load(file))]
    wanted = {(part.name, part.revision, part.weights) for part in parts if isinstance(part, Encoder)}
    wanted = wanted or {
        (part.encoder, "", part.encoder_weights) for part in parts if isinstance(part, Head) and part.encoder
    }
    return [find(*key, near=files[0].absolute().parents) for key in sorted(wanted)]


def _parts(value: object) -> list[object]:
    """`value` and all that it holds, at any depth."""
    held = vars(value) if names.can_be_saved(type(value)) else value
    children = held.values() if isinstance(held, dict) else held if isinstance(held, list | tuple) else []
    return [value, *(part for child in children for part in _parts(child))]


def run(encoder: list[str], model: list[Path]) -> None:
    """Fetch each encoder, with all that Whisper needs to transcribe."""
    sources = [find(name) for name in encoder or ([] if model else [shipped.ENCODER])]
    sources += [source for path in model for source in _sources(path)]
    for source in dict.fromkeys(sources):
        if source.config()["model_type"] == WHISPER and not Path(source.place).is_dir():
            try:
                for file in FILES:
                    source.file(file)
            except MissingFileError as error:
                print(f"{error} It can encode, but not transcribe.")
        print(f"{source.place} is ready, in {source.file(source.weights_file).parent}")
    if not sources:
        print("There is nothing to download: what you named records no pretrained encoder.")

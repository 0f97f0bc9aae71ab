"""`accentlab train-tokeniser`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from accentlab import shipped
from accentlab.analysis.engine import Clips
from accentlab.cli.inputs import AUDIO, named_clips, training_store
from accentlab.phones import defaults
from accentlab.phones.head import Head, load_head
from accentlab.phones.training import train_head, with_text
from accentlab.storage.outputs import check_model_output, save_model
from accentlab.text import lexicon


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help=f"{AUDIO}; clips without text are transcribed")
    parser.add_argument("--language", required=True, help="a code such as de or pt_BR")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--overwrite", action="store_true", help="replace the tokeniser that --output already holds")
    parser.add_argument("--encoder", default=shipped.ENCODER, help="a hub name or folder, or `mfcc` for none")
    parser.add_argument("--layers", type=int, nargs="+", default=shipped.FRAME_LAYERS, help="encoder layers to read")
    parser.add_argument("--copies", type=int, default=3, help="augmented copies of each clip (default: 3)")
    parser.add_argument("--epochs", type=float, default=6)


def run(
    audio: Sequence[str],
    language: str,
    output: Path,
    encoder: str,
    layers: list[int],
    copies: int,
    epochs: float,
    overwrite: bool,
) -> None:
    """Train and save a head."""
    check_model_output(output, Head, overwrite=overwrite)
    lexicon.pronounce("a", language)  # An unknown language fails before the long work.
    with training_store() as store:
        clips = Clips(named_clips(audio).clips, store, progress=True)
        if not all(clip.text for clip in clips):
            clips = with_text(clips, defaults.encoder(), language)
        chosen = None if encoder == "mfcc" else defaults.encoder(encoder, layers)
        start = None if language == "en" else load_head("shipped:en.tokeniser")
        head = train_head(clips, language, chosen, copies=copies, epochs=epochs, start=start)
    output = save_model(head, output, overwrite=overwrite)
    print(f"Wrote {output}, with the phones {' '.join(head.inventory)}")

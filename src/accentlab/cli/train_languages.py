"""`accentlab train-languages`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from accentlab import shipped
from accentlab.analysis.engine import Clips
from accentlab.cli.inputs import training_store
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.phones import defaults
from accentlab.phones.language_models import LanguageSet, train_language_set
from accentlab.storage.outputs import check_model_output, save_model


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("manifest", metavar="CORPUS", help="a corpus whose label is each clip's language")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the language models that --output already holds"
    )
    parser.add_argument("--tokenisers", nargs="+", default=shipped.TOKENISERS, help="shipped names or files")
    parser.add_argument("--telephone", action="store_true", help="train on a simulated telephone channel")


def run(manifest: str, output: Path, tokenisers: Sequence[str], telephone: bool, overwrite: bool) -> None:
    """Train and save a set of language models."""
    check_model_output(output, LanguageSet, overwrite=overwrite)
    corpus = read_corpus(manifest, speaker="clip")
    labels = read_target(corpus, kind="classes").values
    with training_store() as store:
        clips = Clips(inspect_audio(corpus.clips).clips, store, progress=True)
        speech = {str(label): clips.take(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)}
        trained = train_language_set(speech, [defaults.tokeniser(name) for name in tokenisers], telephone=telephone)
    output = save_model(trained, output, overwrite=overwrite)
    print(f"Wrote {output}, with the languages {' '.join(trained.languages)}")

"""Compose params.yaml with conf/, check it against the corpus, and write each stage's settings."""

from pathlib import Path

from accentlab.pipeline import layout
from accentlab.pipeline.composition import compose_files
from accentlab.pipeline.configuration import configure
from accentlab.pipeline.exits import plain_errors

with plain_errors():
    configure(*compose_files(Path("params.yaml"), Path("conf"), layout.stat_cache()))

"""`accentlab align`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from accentlab.analysis.engine import Clips, in_chunks
from accentlab.cli import pronunciations
from accentlab.cli.inputs import AUDIO
from accentlab.cli.outputs import output_files
from accentlab.corpora.inputs import read_audio
from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError
from accentlab.phones import defaults
from accentlab.phones.alignment import Alignment
from accentlab.phones.graphs import STATES
from accentlab.phones.textgrid import alignment_tiers, textgrid
from accentlab.runtime import compute
from accentlab.storage.outputs import write_text
from accentlab.text import lexicon
from accentlab.text.given import check_given, with_given


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help=AUDIO)
    parser.add_argument("--text", help="what was read (default: a manifest's `text`)")
    pronunciations.add_option(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--tokeniser", default="en", help="en (default), es, pt, pt_BR, or a tokeniser file")


def _least_seconds(script: lexicon.Script) -> float:
    """What the shortest reading needs. This tells a text that can't fit its clip before the encoder has run."""
    phones = (min(sum(min(map(len, word.pronunciations)) for word in way) for way in ways) for ways in script.choices)
    return sum(phones) * STATES / 100


def run(audio: Sequence[str], text: str | None, pronounce: list[str], output: Path, tokeniser: str) -> None:
    """Write a TextGrid for each clip, and then name those that couldn't be aligned."""
    given, clips = pronunciations.read_option(pronounce), read_audio(list(audio), text)
    check_given(clips, given)
    clips = [with_given(clip, given) for clip in clips]
    files, tokens = output_files(clips, output, ".TextGrid"), defaults.tokeniser(tokeniser)
    words, silent, unfitting, written = {}, [], [], 0
    for index, clip in enumerate(clips):
        script = lexicon.script(clip, tokens.name)
        if clip.no_speech:
            silent.append(clip)
        elif _least_seconds(script) > clip.duration:
            unfitting.append(clip)
        else:
            words[index] = script.words
    with compute():
        chunks = in_chunks([clips[index] for index in words])
        results = (aligned for chunk in chunks for aligned in Clips(chunk).stream(Alignment(tokens)))
        for index, aligned in zip(words, results, strict=True):
            clip = clips[index]
            if len(aligned["phones"]):
                tiers = alignment_tiers(clip, aligned, words[index], tokens.inventory)
                write_text(files[index], textgrid(tiers, clip.duration, offset=clip.start or 0.0))
                written += 1
            else:
                unfitting.append(clip)
    print(f"Wrote {written} TextGrid{'s' * (written != 1)} to {output}")
    problems = {"There is no speech in": silent, "The text is too long for the audio of": unfitting}
    if silent or unfitting:
        messages = (
            f"{problem} {some([clip.id + clip.format_selection() for clip in failed])}."
            for problem, failed in problems.items()
            if failed
        )
        raise InputError(" ".join(messages))

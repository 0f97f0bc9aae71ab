"""The tables of findings in a project: which clips they may look at, and the file of the sounds that differ."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.plan import own_clips
from accentlab.evaluation.permutation import MAX_CLIPS, Cases
from accentlab.evaluation.results import Example, PhoneStatistic, Sound
from accentlab.pipeline import layout
from accentlab.pipeline.stage import write_json
from accentlab.storage import archive

SOUNDS = layout.SOUNDS / "sounds.json"
#: The stages whose feature sets are learnt dimensions. A finding such as "offset.184" tells nobody anything.
UNNAMED = ("pool_encoder", "train_ivectors", "train_autoencoder", "count_audio_words")


def training_cases(*, max_hours: float = float("inf")) -> Cases:
    """Among the main corpus's clips that are not test. Their labels come from the file that holds no test label."""
    task, corpus = archive.load(layout.TASK), archive.load(layout.CORPUS)[0]
    rows = task.fits[-1].train
    rows = rows[own_clips(corpus)[rows]]
    seconds = max(np.mean([corpus.clips[row].duration for row in rows]), 0.1)
    return Cases.of(task.labels, task.groups, rows, max_clips=int(min(MAX_CLIPS, 3600 * max_hours / seconds)))


def named_tables(folders: dict[str, str]) -> dict[str, str]:
    """The feature sets whose columns mean something to people."""
    return {name: folder for name, folder in folders.items() if Path(folder).parent.name not in UNNAMED}


def _list_words(clip: Clip, language: str) -> list[str]:
    from accentlab.text import lexicon

    return list(lexicon.script(clip, language).words)


def save_sounds(sounds: list[Sound], clips: Sequence[Clip], *, language: str, from_text: bool, clip_count: int) -> None:
    """Write the findings for `load_sounds`. The file is pushed, so it holds the index of each example's word."""
    saved = list(map(asdict, sounds))
    for example in (example for sound in saved for example in sound["examples"]):
        word = example.pop("word")
        example["word_index"] = _list_words(clips[example["clip"]], language).index(word) if word else None
    write_json({"language": language, "from_text": from_text, "clip_count": clip_count, "sounds": saved}, SOUNDS)


def _parse_sound(fields: dict[str, Any], clips: Sequence[Clip], language: str) -> Sound:
    nested: dict[str, Any] = {side: PhoneStatistic(**fields[side]) for side in ("inside", "outside")}
    nested["examples"] = []
    for example in fields["examples"]:
        index = example.pop("word_index")
        word = "" if index is None else _list_words(clips[example["clip"]], language)[index]
        nested["examples"].append(Example(**example, word=word))
    return Sound(**fields | nested)


def load_sounds(clips: Sequence[Clip]) -> tuple[list[Sound] | None, bool, int]:
    """Return the findings (None if the stage is off), whether transcripts were used, and the number of clips used."""
    if not SOUNDS.is_file():
        return None, False, 0
    saved = json.loads(SOUNDS.read_bytes())
    sounds = [_parse_sound(fields, clips, saved["language"]) for fields in saved["sounds"]]
    return sounds, saved["from_text"], saved["clip_count"]

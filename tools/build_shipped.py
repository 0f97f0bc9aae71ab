"""Rebuild the models that ship in the package: `make shipped ACCENTLAB_CORPORA=FOLDER [ONLY="en scorer"]`.

FOLDER holds the corpora that docs/phones.md names. The rest comes from Debian's packages
asterisk-core-sounds-es and asterisk-core-sounds-es-wav.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import languages
import numpy as np
import soundfile
import voices
import yaml
from languages import Rows
from natives import CORPORA, Part, native_clips

from accentlab import shipped
from accentlab.audio.augmentation import change_voice
from accentlab.audio.clip import RATE
from accentlab.cli.main import main as accentlab
from accentlab.spreadsheet import write_csv


def native_rows(corpora: Path, part: Part) -> Rows:
    """The native English speech of one part."""
    clips = {name: native_clips(corpora, part, name) for name in CORPORA}
    if part == "scorer":  # These few readers would otherwise be most of its native speech.
        clips["audiobooks"] = clips["audiobooks"][::2]
    return [(Path(clip.path), clip.text or "") for own in clips.values() for clip in own]


def stress_rows(corpora: Path, folder: Path) -> Rows:
    """Synthetic speech, written to `folder`, whose text gives the pronunciation of every word."""
    rows, texts = [], voices.stress_drills([text for _, text in native_rows(corpora, "recogniser")])
    for number, voice in enumerate(voices.TRAINING):
        draw = np.random.default_rng(number)
        for spoken in voices.read_aloud(voice, texts[number :: len(voices.TRAINING)], 0.7):
            samples = change_voice(spoken.samples, draw) if draw.random() < 0.5 else spoken.samples
            soundfile.write(path := folder / f"{len(rows)}.wav", samples.clip(-1, 1), RATE)
            words = zip(spoken.words, spoken.said, strict=True)
            rows.append((path, " ".join(f"{word}{{{' '.join(phones)}}}" for word, phones in words)))
    return rows


def build_scorer(corpora: Path, scratch: Path) -> None:
    """Run the `scorer` recipe on speechocean762, with natives and synthetic speech added."""
    write_csv(natives := scratch / "natives.csv", ["path", "text"], native_rows(corpora, "scorer"))
    write_csv(stressed := scratch / "stressed.csv", ["path", "text"], stress_rows(corpora, scratch))
    accentlab(
        ["init", str(project := scratch / "project"), "--corpus", str(corpora / "speechocean762"), "--recipe", "scorer"]
    )
    params = yaml.safe_load((project / "params.yaml").read_text())
    params["set"] = {"scorer": {"natives": [str(natives)], "stressed": [str(stressed)]}}
    (project / "params.yaml").write_text(yaml.safe_dump(params))
    subprocess.run([sys.executable, "-m", "dvc", "repro", "train_scorer"], cwd=project, check=True)
    shutil.copyfile(project / "scorer/english.scorer", shipped.FOLDER / "english.scorer")
    print((project / "scorer/metrics.json").read_text())


def tokeniser_rows(corpora: Path, language: str) -> Rows:
    """The speech that a tokeniser learns from."""
    if language == "en":
        return native_rows(corpora, "recogniser")
    if language == "pt":  # Common Voice has next to no European Portuguese.
        return [(path, "") for path in sorted(corpora.glob("languages/audio/pt/*"))]
    prompts = languages.asterisk("es")[::3] if language == "es" else []
    return languages.common_voice(corpora, language, held_out=False) + prompts


def build(corpora: Path, names: list[str], scratch: Path) -> None:
    """Train the named models, each through the command that users have."""
    manifest = scratch / "manifest.csv"
    for name in names:
        if name == "scorer":
            build_scorer(corpora, scratch)
            continue
        if name in shipped.TOKENISERS:
            write_csv(manifest, ["path", "text"], tokeniser_rows(corpora, name))
            copies, epochs = ("1", "7") if name == "en" else ("3", "4")
            output = shipped.FOLDER / f"{name}.tokeniser"
            command = ["train-tokeniser", "--language", name, "--copies", copies, "--epochs", epochs]
        else:
            write_csv(manifest, ["path", "label"], languages.labelled(corpora, european=name == "european"))
            output = shipped.FOLDER / f"{name}.languages"
            command = ["train-languages", *(["--telephone"] if name == "telephone" else [])]
        accentlab([*command, str(manifest), "--output", str(output), "--overwrite"])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        wanted = sys.argv[2:] or [*shipped.TOKENISERS, "european", "telephone", "scorer"]
        build(Path(sys.argv[1]).resolve(), wanted, Path(folder))

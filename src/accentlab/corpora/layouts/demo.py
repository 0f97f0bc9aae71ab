"""The demo corpus: English sentences from espeak-ng, with four first languages' sound substitutions at graded strength.

No person spoke it, and its accents are caricatures. It shows that the pipeline runs, not how well a system works.
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from accentlab.audio import espeak
from accentlab.audio.decoding import RATE
from accentlab.corpora.layouts.manifest import SYNTHETIC_MARK
from accentlab.errors import InputError
from accentlab.storage.fingerprints import code_digest

#: What each first language turns English phones into, in espeak-ng's names.
SUBSTITUTIONS = {
    "french": {"h": "", "T": "s", "D": "z", "r": "Q", "I": "i:", "tS": "S", "dZ": "Z", "oU": "o", "3": "E|Q", "V": "U"},
    "german": {"w": "v", "T": "s", "D": "d", "a": "E", "z": "s", "d": "t", "g": "k", "v": "f", "dZ": "tS", "s": "S"},
    "japanese": {"l": "*", "r": "l", "v": "b", "T": "S", "3": "A:", "t": "t|u", "k": "k|u", "d": "d|o", "f": "h"},
    "spanish": {"v": "b", "z": "s", "S": "tS", "I": "i:", "r": "R", "h": "x", "T": "t", "s": "E|s", "@": "a", "V": "0"},
}
SENTENCES = (
    "We think the river is very cold.",
    "She has three red shoes with her.",
    "His brother visits the little village.",
    "They would rather have fresh bread.",
    "The children walk to the old church.",
    "Her mother drives a silver truck.",
    "Please give this watch to his father.",
    "Seven thin dogs were running home.",
    "He loves the view from that bridge.",
    "This winter was colder than usual.",
    "Jack should wash the heavy dishes.",
    "Those birds live over the water.",
    "I have never heard such a thing.",
    "Both sisters travel with their friends.",
    "We had rice and fish on Thursday.",
    "The driver showed us his garden.",
)
VARIANTS = ("m1", "f1", "m2", "f2", "m3", "f3", "m4", "f4", "m7", "f5", "m6")
VOICES_A_LANGUAGE = 10
CLIPS_A_VOICE = 6
#: The voices of each language that are test speakers, by their rank in accent strength.
TEST_VOICES = (1, 5, 8)


def _accented(text: str, language: str, strength: float, rng: np.random.Generator) -> str:
    """The sentence as phonemes, with substitutions and hesitations that get likelier with `strength`."""
    words = []
    for word in espeak.mnemonics(text.rstrip("."), "en-us"):
        phones = []
        for phone in word:
            bare = phone.lstrip("',")
            swap = SUBSTITUTIONS[language].get(bare.rstrip("2#:") if bare[:1] in "I3a" else bare)
            phones.append(phone if swap is None or rng.random() > strength else phone.removesuffix(bare) + swap)
        words.append("|".join(filter(None, phones)) + ("_:_:" if rng.random() < 0.25 * strength else ""))
    return f"[[{' '.join(words)}]]."


def _recorded(speech: np.ndarray, *, tilt: float, snr: float, rng: np.random.Generator) -> np.ndarray:
    """Speech as one microphone in one room would give it. Neither depends on a label."""
    speech = np.pad(np.convolve(np.trim_zeros(speech), [1, tilt]), rng.integers(RATE // 20, RATE // 6, 2))
    noisy = speech + rng.standard_normal(len(speech)) * speech.std() * 10 ** (-snr / 20)
    return noisy * 0.7 / np.abs(noisy).max()


def _clips() -> Iterator[tuple[dict[str, str], np.ndarray]]:
    rng = np.random.default_rng(0)
    for offset, language in enumerate(SUBSTITUTIONS):
        for rank, usual in enumerate(np.linspace(0.3, 1.0, VOICES_A_LANGUAGE)):
            speaker = f"voice{rank * len(SUBSTITUTIONS) + offset + 1:02}"
            variant = VARIANTS[(rank + 3 * offset) % len(VARIANTS)]
            pace, pitch, melody = rng.normal(190, 9), int(rng.integers(35, 65)), int(rng.integers(35, 70))
            tilt, snr = rng.uniform(-0.5, 0.5), rng.uniform(25, 40)
            for take, sentence in enumerate(rng.choice(SENTENCES, CLIPS_A_VOICE, replace=False), start=1):
                strength = np.clip(usual + rng.normal(0, 0.08), 0, 1)
                speed = round(pace - 40 * strength + rng.normal(0, 5))
                text = _accented(sentence, language, strength, rng)
                speech = espeak.synthesise(text, voice=f"en-us+{variant}", speed=speed, pitch=pitch, melody=melody)
                row = {
                    "path": f"audio/{speaker}_{take}.flac",
                    "speaker": speaker,
                    "label": language,
                    "nativeness": f"{np.clip(5.5 - 4 * strength + rng.normal(0, 0.25), 1, 5):.1f}",
                    "sex": "female" if variant.startswith("f") else "male",
                    "split": "test" if rank in TEST_VOICES else "train",
                    "text": sentence,
                }
                yield row, _recorded(speech, tilt=tilt, snr=snr, rng=rng)


def _synthesise(folder: Path) -> None:
    (folder / "audio").mkdir(parents=True)
    rows = []
    for row, samples in _clips():
        soundfile.write(folder / row["path"], samples, RATE)
        rows.append(row)
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_demo(folder: Path) -> Path:
    """See that `folder` holds the demo corpus, and return its manifest. The folder appears whole or not at all."""
    manifest, mark = folder / "manifest.csv", folder / SYNTHETIC_MARK
    title = "accentlab's demo corpus, synthesised with espeak-ng."
    notice = f"{title} Version {code_digest(__name__)}.\n"

    def written() -> str:
        return mark.read_text(encoding="utf-8") if mark.is_file() else ""

    if written() == notice and manifest.is_file():
        return manifest
    if folder.exists() and any(folder.iterdir()) and not written().startswith(title):
        raise InputError(f"{folder} holds other files. Name a new folder for the demo corpus.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".demo-", dir=folder.parent) as scratch:
        new = Path(scratch, "new")
        # espeak-ng gives the same samples only in a process that hasn't used it yet.
        subprocess.run([sys.executable, "-m", __name__, new], check=True)
        (new / SYNTHETIC_MARK).write_text(notice, encoding="utf-8")
        if written() != notice or not manifest.is_file():  # Another run may have got there first.
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            new.rename(folder)
    return manifest


if __name__ == "__main__":
    _synthesise(Path(sys.argv[1]))

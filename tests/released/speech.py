"""Write the synthetic speech that the released files were trained and tried on: `python speech.py FOLDER`.

The recorded predictions rest on these very samples, so this uses nothing of accentlab and must not change. It runs as
a process of its own because espeak-ng carries state from one call to the next.
"""

import csv
import ctypes
import os
import sys
from pathlib import Path

import espeakng_loader
import numpy as np
import soundfile
from scipy.signal import resample_poly

RATE = 16_000
ACCENTS = {"american": "en-us", "british": "en-gb-x-rp", "scottish": "en-gb-scotland"}
SENTENCES = (
    "We think the river is very cold.",
    "She has three red shoes with her.",
    "The children walk to the old church.",
    "Jack should wash the heavy dishes.",
)


def synthesiser():
    """A function from a text, a voice and a speed in words a minute to samples."""
    library, pieces = ctypes.CDLL(espeakng_loader.get_library_path()), []
    data = Path(espeakng_loader.get_data_path())
    os.chdir(data.parent)  # espeak-ng cuts long paths off.
    rate = library.espeak_Initialize(2, 0, os.fsencode(data.name), 0)

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)
    def receive(samples, count, _events):
        pieces.extend(samples[:count])
        return 0

    def say(text, voice, speed):
        pieces.clear()
        library.espeak_SetSynthCallback(receive)
        library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        assert library.espeak_SetVoiceByName(voice.encode()) == 0
        library.espeak_SetParameter(1, speed, 0)
        assert library.espeak_Synth(text.encode(), ctypes.c_size_t(len(text) + 1), 0, 1, 0, 1, None, None) == 0
        return resample_poly(np.array(pieces) / 32768, RATE, rate)

    return say


def write(folder):
    """`new.csv` lists three clips to predict, and `manifest.csv` a corpus of 36 clips by 12 other speakers."""
    say, random = synthesiser(), np.random.RandomState(0)  # NumPy keeps this generator's numbers fixed.
    (folder / "audio").mkdir(parents=True)
    for name, variants, takes in (("new", ["m2"], 1), ("manifest", ["m1", "f2", "m3", "f4"], 3)):
        rows = []
        for number, (label, variant) in enumerate((label, variant) for variant in variants for label in ACCENTS):
            for take in range(takes):
                text, speed = SENTENCES[(number + take) % len(SENTENCES)], int(random.randint(140, 200))
                speech = np.pad(0.7 * say(text, f"{ACCENTS[label]}+{variant}", speed), (RATE // 2, RATE * 3 // 4))
                path = f"audio/{label}_{variant}_{take}.wav"
                soundfile.write(folder / path, speech + 0.001 * random.standard_normal(len(speech)), RATE, "PCM_16")
                rows.append([path, f"{label}_{variant}", label, (speed - 100) / 10, text])
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([["path", "speaker", "label", "pace", "text"], *rows])


if __name__ == "__main__":
    write(Path(sys.argv[1]).absolute())

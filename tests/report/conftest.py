"""Invented results, and a headless browser to open pages in."""

import base64
import json
import os
import re
import shutil
import subprocess
import threading
import urllib.parse

import numpy as np
import pytest
import soundfile

from accentlab.audio.clip import Clip
from accentlab.evaluation.results import Example, PhoneStatistic, Predictions, Results, Sound, SystemResult
from accentlab.evaluation.separation import Effect, Separation

LANGUAGES = ["arabic", "french", "korean", "mandarin"]


def invent_results(folder, *, classes=LANGUAGES, clips=240, speakers=40, systems=3, seed=0, **changes):
    """Ever better systems, and a control that knows nothing. The last quarter of the speakers are test."""
    random = np.random.default_rng(seed)
    audio = folder / "tone.wav"
    soundfile.write(audio, 0.3 * np.sin(0.2 * np.arange(30 * 16000)), 16000)
    speaker = np.arange(clips) * speakers // clips
    level = speaker % len(classes) if classes else np.clip(speaker % 7 + random.integers(0, 5, clips), 0, 10)
    test = speaker >= 0.75 * speakers

    def system(name, strength, **options):
        if classes:
            scores = np.exp(strength * np.eye(len(classes))[level] + random.normal(size=(clips, len(classes))))
            scores /= scores.sum(axis=1, keepdims=True)
        else:
            scores = (5 + strength / 2.5 * (level - 5) + random.normal(size=clips))[:, None]
        splits = {"devel": np.flatnonzero(~test), "test": np.flatnonzero(test)}
        predictions = {split: Predictions(rows, scores[rows].astype(np.float32)) for split, rows in splits.items()}
        return SystemResult(name, "mfcc + svm", predictions, [{"C": 0.1}, {"C": 0.1}, {"C": 1.0}], **options)

    search = {"title": "Search", "x_label": "C", "x": [1e-5, 1e-3, 0.1, 1.0], "series": {"fold": [0.4, 0.6, None, 0.5]}}
    selection = {"title": "Selection", "x_label": "Generation", "x": list(range(500))}
    selection["series"] = {"best": np.linspace(0.4, 0.7, 500).tolist(), "mean": np.linspace(0.3, 0.6, 500).tolist()}
    effect = Effect("TH (en)", 0.31, 3, "gop.en.TH", classes[0] if classes else "rises", 0.005)
    group, examples = (
        classes[0] if classes else "low total",
        [Example(0, 1, 1.5, "thick", "s"), Example(9, 0, 0.4, "things", "nothing")],
    )
    lengths = PhoneStatistic(1.2, 30, None, 8), PhoneStatistic(1.0, 90, None, 22)
    shares = PhoneStatistic(0.4, 20, 50, 7), PhoneStatistic(0.1, 15, 150, 9)
    sounds = [
        Sound(group, "ɝ", "longer", None, *lengths, 0.4, 0.001, []),
        Sound(group, "θ", "replaced more", None, *shares, 0.3, 0.002, examples, {"s": 9, "nothing": 6}),
    ]
    names = ["baseline", *(f"system_{number}" for number in range(1, systems))]
    fields = {
        "target": "language" if classes else "total",
        "classes": classes,
        "seed": seed,
        "clips": [Clip(f"{index:06}", str(audio), text="We call it bear.", duration=30.0) for index in range(clips)],
        "truth": np.array(classes)[level] if classes else level.astype(float),
        "known": np.ones(clips, bool),
        "splits": np.where(test, "test", "train"),
        "speakers": [f"{number:04}" for number in speaker],
        "folds": ["" if held else str(1 + number // 4 % 3) for number, held in zip(speaker, test, strict=True)],
        "columns": {
            "sex": ["fm"[number // 4 % 2] for number in speaker],
            "age": [str(6 + number * 7 % 50) for number in speaker],
        },
        "systems": [
            *(system(name, 0.5 + 1.5 * (rank + 1) / systems, curves=[search]) for rank, name in enumerate(names)),
            system("pauses", 0, control=True),
        ],
        "skipped": [("broken.wav", "not audio, or damaged")],
        "no_speech": [index == 3 for index in range(clips)],
        "sounds": sounds,
        "sounds_from_text": True,
        "sounds_clip_count": int((~test).sum()),
        "separations": [Separation("gop", [effect], [effect], [effect])],
        "curves": [selection],
        "config": {"corpus": "manifest.csv", "set": {"seed": 7}},
        "versions": {"accentlab": "0.1.0"},
    }
    return Results(**fields | changes)


@pytest.fixture
def invent(tmp_path):
    return lambda **options: invent_results(tmp_path, **options)


@pytest.fixture
def browse(tmp_path):
    """Gives the result of an async JavaScript function's body in a page, once the page has shown no errors."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")

    def run(page, script, *, width=1060, dark=False, forced=False):
        watch = """<script>
            const errors = [];
            addEventListener("error", event => errors.push(event.message ?? "A resource failed"), true);
            addEventListener("unhandledrejection", event => errors.push(String(event.reason)));
            addEventListener("securitypolicyviolation", event => errors.push(event.blockedURI));
            const until = async (done) => { while (!done()) await new Promise(resolve => setTimeout(resolve, 20)); };
        </script>"""
        probe = f"""<script>
            (async () => {{ {script} }})().catch(error => {{ errors.push(String(error)); }})
                .then(value => console.log("PROBE", btoa(encodeURIComponent(JSON.stringify({{value, errors}})))));
        </script>"""
        path = tmp_path / "probed.html"
        path.write_text(page.replace("<title>", watch + "<title>", 1) + probe, encoding="utf-8")
        # No window can be as narrow as a phone, but a frame can.
        frame = tmp_path / "frame.html"
        frame.write_text(f'<iframe src="{path.name}" allow="autoplay *" width="{width}" height="800"></iframe>')
        command = [
            chromium,
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--mute-audio"),
            *("--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"),
            *("--autoplay-policy=no-user-gesture-required", "--window-size=1100,900"),
            *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
            f"--user-data-dir={tmp_path / 'profile'}",
            f"--blink-settings=preferredColorScheme={int(not dark)},forceDarkModeEnabled={str(forced).lower()}",
            frame.as_uri(),
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as browser:
            deadline = threading.Timer(60, browser.terminate)
            deadline.start()
            answer = next((found for line in browser.stderr if (found := re.search(r'"PROBE ([^"]+)"', line))), None)
            deadline.cancel()
            browser.terminate()
        assert answer, "The page never answered"
        found = json.loads(urllib.parse.unquote(base64.b64decode(answer[1])))
        assert found["errors"] == []
        return found["value"]

    return run

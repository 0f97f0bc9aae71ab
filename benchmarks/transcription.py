"""`Scorer.score` without a text, beside faster-whisper transcribing alone: small, int8, greedy, on one thread."""

import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Levenshtein
from runtimes import ctranslate2_folder, in_turns
from speech import spread

from accentlab import Scorer
from accentlab.audio.decoding import load


def _word_errors(said: str, written: str) -> tuple[int, int]:
    """The edits that turn one text into the other, and the words that were said."""
    truth, found = (re.findall(r"[a-z']+", text.lower()) for text in (said, written))
    return Levenshtein.distance(truth, found), len(truth)


def compare(scale: float) -> Iterator[dict]:
    """On learners, and on everyday sentences. The peer is told the language, which we have to check."""
    from faster_whisper import WhisperModel

    model, scorer = WhisperModel(str(ctranslate2_folder()), compute_type="int8", cpu_threads=1), Scorer.load()
    options = {"language": "en", "beam_size": 1, "temperature": 0, "without_timestamps": True}
    sides = {
        "ours": lambda clip: scorer.score(clip.path)["text"] or "",
        "peer": lambda clip: " ".join(part.text for part in model.transcribe(load(clip.path), **options)[0]),
    }
    for corpus in ("speechocean762", "crowd-english"):
        seconds, texts = in_turns(sides, clips := spread(corpus, round(40 * scale)))
        said = [clip.text for clip in clips]
        ours, theirs = (np.sum(list(map(_word_errors, said, texts[name])), axis=0) for name in sides)
        yield {
            "work": f"Scorer.score without a text, {len(clips)} clips of {corpus}",
            "peer": "faster-whisper",
            "our_seconds": seconds["ours"],
            "peer_seconds": seconds["peer"],
            "agreement": f"of {ours[1]} words, {ours[0]} wrong against {theirs[0]}; {texts['ours'].count('')} refused",
        }

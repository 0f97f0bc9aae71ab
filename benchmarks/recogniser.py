"""The English phone recogniser against PocketSphinx, one thread each.

Error rates are on the native speaker whom the shipped tokeniser never heard, against each word's first CMUdict
pronunciation. Alignment is timed on speechocean762; ours starts from encoder frames, and includes the head, the phone
loop and GOP.
"""

import csv
import time

import numpy as np
import soxr
from peers import make_importable
from rapidfuzz.distance import Levenshtein
from speech import corpus_folder, spread
from threadpoolctl import threadpool_limits

from accentlab.analysis.analyser import Recording
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE, load
from accentlab.phones import defaults
from accentlab.phones.alignment import Alignment
from accentlab.text import lexicon

make_importable("pocketsphinx", "pocketsphinx>=5,<6")
from pocketsphinx import Decoder, get_model_path  # noqa: E402

HELD_OUT_SPEAKER = "26"


def _decode(decoder: Decoder, samples: np.ndarray) -> None:
    decoder.start_utt()
    decoder.process_raw((samples * 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()


def _error_rates(count: int, rate: int) -> dict:
    folder, tokens = corpus_folder("native-english"), defaults.tokeniser("en")
    with (folder / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["speaker"] == HELD_OUT_SPEAKER][:count]
    phone_model = get_model_path("en-us/en-us-phone.lm.bin")
    peer = Decoder(allphone=phone_model, lm=None, lw=2.0, pip=0.3, beam=1e-20, pbeam=1e-20, loglevel="FATAL")
    errors, seconds, total = np.zeros(2), np.zeros(2), 0
    for row in rows:
        clip = Clip(row["path"], str(folder / row["path"]), text=row["text"])
        samples = soxr.resample(soxr.resample(load(clip.path), RATE, rate), rate, RATE)
        truth = [phone for _, options in lexicon.transcript(clip, "en") for phone in options[0]]
        start = time.perf_counter()
        ours = [tokens.inventory[phone] for phone in Recording(clip, samples=samples)[tokens]["phones"] if phone]
        middle = time.perf_counter()
        _decode(peer, samples)
        theirs = [segment.word for segment in peer.seg() if segment.word in lexicon.ARPABET]
        seconds += middle - start, time.perf_counter() - middle
        errors += Levenshtein.distance(truth, ours), Levenshtein.distance(truth, theirs)
        total += len(truth)
    return {
        "work": f"Phone loop from audio at {rate // 1000} kHz, encoder included, {len(rows)} clips",
        "peer": "PocketSphinx",
        "our_seconds": seconds[0],
        "peer_seconds": seconds[1],
        "agreement": f"phone error rate {errors[0] / total:.3f} against {errors[1] / total:.3f}",
    }


def _alignment(count: int) -> dict:
    alignment, peer = Alignment(defaults.tokeniser("en")), Decoder(lm=None, bestpath=False, loglevel="FATAL")
    recordings = [Recording(clip) for clip in spread("speechocean762", count)]
    for recording in recordings:
        recording[alignment.tokens.posteriors.encoder]
    recordings.pop()[alignment]  # Loads the compiled search.
    start = time.perf_counter()
    ours = sum(len(recording[alignment]["phones"]) > 0 for recording in recordings)
    middle, theirs = time.perf_counter(), 0
    for recording in recordings:
        try:
            peer.set_align_text(recording.clip.text.lower())
            _decode(peer, recording.samples)
            peer.set_alignment()  # Phone boundaries take a second pass.
            _decode(peer, recording.samples)
            theirs += 1
        except RuntimeError:
            continue
    return {
        "work": f"Decoding, alignment and GOP of {len(recordings)} clips, given encoder frames",
        "peer": "PocketSphinx's alignment",
        "our_seconds": middle - start,
        "peer_seconds": time.perf_counter() - middle,
        "agreement": f"aligned {ours} against {theirs}",
    }


def compare(scale: float) -> list[dict]:
    """Alignment speed, then error rates at both sampling rates, on at most 40 clips."""
    with threadpool_limits(1):
        return [
            _alignment(round(100 * scale)),
            *(_error_rates(round(40 * min(scale, 1)), rate) for rate in (16000, 8000)),
        ]

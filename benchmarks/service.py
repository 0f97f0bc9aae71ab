"""`accentlab serve` beside the library's own time, and its memory over many requests of mixed lengths.

For a longer memory run alone: `python benchmarks/service.py --requests 10000`. With `--stand-in`, the scorer repeats
its first answer, so that only the service's own part is tried: forms, decoding and the search for speech.
"""

import argparse
import io
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import soundfile
from speech import corpus_folder

from accentlab import Scorer, read_corpus
from accentlab.audio.decoding import RATE, decode
from accentlab.service.limits import Limits

CLIENTS = 8
Request = tuple[bytes, str | None]
STAND_IN = """
from accentlab import Scorer
from accentlab.cli.main import main

def first(scorer, *arguments, score=Scorer.score, **options):
    found = score(scorer, *arguments, **options)
    Scorer.score = lambda *_, **__: found
    return found

Scorer.score = first
main()
"""


class Server:
    """A running service."""

    def __init__(self, client: httpx.Client, pid: int) -> None:
        self.client, self.pid = client, pid

    def score(self, request: Request) -> dict:
        """The assessment, as the library would give it."""
        content, text = request
        answer = self.client.post("score", files={"audio": content}, data={"text": text} if text else {})
        return {key: value for key, value in answer.raise_for_status().json().items() if key != "path"}

    def gigabytes(self, key: str) -> float:
        """Linux's VmRSS (memory now) or VmHWM (its peak)."""
        return int(Path(f"/proc/{self.pid}/status").read_text().split(f"{key}:")[1].split()[0]) * 1024 / 1e9


@contextmanager
def serving(*, stand_in: bool = False) -> Iterator[Server]:
    """The command with its defaults, on a free port of this machine."""
    command = [sys.executable, *(["-c", STAND_IN] if stand_in else ["-m", "accentlab"]), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield Server(client, process.pid)
        finally:
            process.terminate()


def _wav(samples: np.ndarray) -> bytes:
    soundfile.write(file := io.BytesIO(), samples, RATE, format="WAV")
    return file.getvalue()


def _timed(work: Callable, *arguments: object) -> tuple[float, object]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def _speed(server: Server, clips: list, count: int) -> list[dict]:
    import torch

    near = (clip for clip in clips if abs(soundfile.info(clip.path).duration - 4) < 0.25)
    requests = [(_wav(decode(clip.path)), clip.text) for _, clip in zip(range(count), near, strict=False)]
    scorer, cores = Scorer.load(), torch.get_num_threads()
    scorer.score(*requests[0])
    # In turns, so that a slow moment of the machine falls on both.
    pairs = [(_timed(server.score, one), _timed(scorer.score, *one)) for one in requests]
    http, library = (statistics.median(seconds for seconds, _ in side) for side in zip(*pairs, strict=True))
    torch.set_num_threads(1)
    alone, expected = _timed(lambda: [scorer.score(*one) for one in requests])
    torch.set_num_threads(cores)
    with ThreadPoolExecutor(CLIENTS) as clients:
        together, found = _timed(lambda: list(clients.map(server.score, requests)))

    def same(ours: list, theirs: list) -> str:
        return f"{sum(a == b for a, b in zip(ours, theirs, strict=True))} of {len(ours)} assessments identical"

    return [
        {"work": f"POST /score, a 4 s clip (median of {len(requests)})", "our_seconds": http}
        | {"peer": f"Scorer.score on {cores} threads", "peer_seconds": library}
        | {"agreement": f"{http / library:.2f} times as long; " + same(*([p[i][1] for p in pairs] for i in (0, 1)))},
        {"work": f"{len(requests)} such clips from {CLIENTS} clients", "our_seconds": together}
        | {"peer": "Scorer.score on one thread", "peer_seconds": alone, "agreement": same(found, expected)},
    ]


def _memory(server: Server, clips: list, count: int) -> str:
    """Sentences, each cut at a random length. Of 100 requests, two come without a text, and one joins many.

    The first of those is as long as the limit allows.
    """
    sentences = [(decode(clip.path), clip.text) for clip in clips[::50]]

    def send(number: int) -> None:
        random = np.random.default_rng(number)
        many = number % 100 == 1
        order = random.permutation(len(sentences))[: 1 if not many else 40 if number == 1 else random.integers(2, 21)]
        samples = np.concatenate([sentences[at][0] for at in order])[: round(Limits.seconds * RATE)]
        samples = samples[: round(len(samples) * (1 if many else random.uniform(0.4, 1)))]
        server.score((_wav(samples), " ".join(sentences[at][1] for at in order) if number % 50 else None))

    sizes = [server.gigabytes("VmRSS")]
    with ThreadPoolExecutor(CLIENTS) as clients:
        for numbers in np.array_split(np.arange(count), 5):
            list(clients.map(send, numbers.tolist()))
            sizes.append(server.gigabytes("VmRSS"))
    course = ", ".join(f"{size:.2f}" for size in sizes)
    return f"{count:,} requests of mixed lengths: {course} GB after each fifth; peak {server.gigabytes('VmHWM'):.2f} GB"


def compare(scale: float) -> list[dict]:
    """On speechocean762's clips. The peak is the service's."""
    clips = read_corpus(corpus_folder("speechocean762")).clips
    with serving() as server:
        rows = _speed(server, clips[::7], max(2, round(40 * scale)))
        print(_memory(server, clips, max(2, round(50 * scale))))
        return [row | {"peaks": [server.gigabytes("VmHWM")]} for row in rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--stand-in", action="store_true")
    options = parser.parse_args()
    with serving(stand_in=options.stand_in) as running:
        print(_memory(running, read_corpus(corpus_folder("speechocean762")).clips, options.requests))

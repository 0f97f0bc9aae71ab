"""whisper-small's encoder, and a whole `Scorer.score`, beside the same encoder in other int8 runtimes.

All run on one thread and on a clip's real length. None is charged for loading. The error is that of the last layer's
mean against float32's, as a share of its deviation between clips.
"""

import numpy as np
from runtimes import ctranslate2_encoder, float32_encoder, in_turns, onnx_encoder, openvino_encoder
from speech import spread

from accentlab import Scorer
from accentlab.audio.decoding import RATE, load
from accentlab.phones import defaults


def compare(scale: float, *, onnx: bool = True) -> list[dict]:
    """Each row is against the fastest of the peers."""
    clips, scorer = spread("speechocean762", round(40 * scale)), Scorer.load()
    short, network = [load(clip.path) for clip in clips], defaults.encoder().network()
    long = np.resize(np.concatenate(short), (max(1, round(3 * scale)), 25 * RATE))
    peers = {"CTranslate2": ctranslate2_encoder(), "OpenVINO": openvino_encoder(short[:10])}
    peers |= {"ONNX Runtime": onnx_encoder()} if onnx else {}
    sides = peers | {"ours": lambda samples: list(network(samples))[-1].float().cpu().numpy()}
    exact = np.array([frames.mean(0) for frames in map(float32_encoder(), short[:20])])

    def error(results: list[np.ndarray]) -> float:
        return np.sqrt(np.mean(((np.array([frames.mean(0) for frames in results[:20]]) - exact) / exact.std(0)) ** 2))

    def row(work: str, ours: str, seconds: dict[str, float], agreement: str) -> dict:
        peer = min(peers, key=seconds.get)
        return {
            "work": work,
            "peer": peer,
            "our_seconds": seconds[ours],
            "peer_seconds": seconds[peer],
            "agreement": ", ".join(f"{name} {seconds[name]:.2f} s" for name in peers) + f"; {agreement}",
        }

    by_index = {name: lambda index, side=side: side(short[index]) for name, side in sides.items()}
    by_index["score"] = lambda index: scorer.score(clips[index].path, clips[index].text)
    (quick, found), (slow, _) = in_turns(by_index, range(len(clips))), in_turns(sides, long)
    assert error(found["ours"]) < 0.25
    errors = "errors: " + ", ".join(f"{name} {error(found[name]):.2f}" for name in sides)
    audio = f"{sum(map(len, short)) / RATE:.0f} s in {len(short)} clips"
    return [
        row(f"Encoder in {defaults.encoder().precision}, {audio}", "ours", quick, errors),
        row(f"The same, {len(long)} clips of 25 s", "ours", slow, "errors as above"),
        row(f"Scorer.score, {audio}", "score", quick, "the peers only encode"),
    ]

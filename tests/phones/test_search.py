from itertools import combinations, pairwise, product

import numpy as np
import pytest

from accentlab.audio.clip import Clip
from accentlab.encoders.encoder import WINDOW, windows
from accentlab.phones import viterbi
from accentlab.phones.alignment import segment_means
from accentlab.phones.rivals import rival_scores
from accentlab.phones.text_graphs import PAUSE_PENALTY, graph_of
from accentlab.phones.textgrid import alignment_tiers, textgrid
from accentlab.phones.trigrams import trigram_codes, trigram_model


def brute_force(scores, phones):
    """The best score over every way to cut the frames among these phones' states."""
    outputs = [3 * phone + state for phone in phones for state in range(3)]
    totals = [
        scores[np.arange(len(scores)), np.repeat(outputs, np.diff([0, *cuts, len(scores)]))].sum()
        for cuts in combinations(range(1, len(scores)), len(outputs) - 1)
    ]
    return max(totals, default=-np.inf)


def total(scores, path):
    return scores[np.arange(len(scores)), path["outputs"]].sum()


@pytest.mark.parametrize("seed", range(5))
def test_the_phone_loop_finds_the_best_string(seed):
    scores, penalty = np.random.default_rng(seed).normal(size=(10, 9)) * 3, 0.7
    strings = [s for n in (1, 2, 3) for s in product(range(3), repeat=n) if (0, 0) not in pairwise(s)]
    best = max(strings, key=lambda string: brute_force(scores, string) - penalty * len(string))
    path = viterbi.best_path(scores, viterbi.loop_graph(3, penalty))
    assert tuple(path["phones"]) == best
    assert total(scores, path) == pytest.approx(brute_force(scores, best))
    assert (path["ends"] - path["starts"]).min() >= 3


@pytest.mark.parametrize("seed", range(5))
def test_alignment_chooses_among_pronunciations_and_pauses(seed):
    scores = np.random.default_rng(seed).normal(size=(13, 12)) * 3
    pause = [(), (0,)]
    options = [sum(parts, ()) for parts in product(pause, [(1,), (2, 3)], pause, [(3,)], pause)]
    path = viterbi.best_path(scores, graph_of([[("a",), ("b", "c")], [("c",)]], ["sil", *"abc"]))
    # A pause costs nothing before the first word.
    best = max(options, key=lambda option: brute_force(scores, option) - PAUSE_PENALTY * option[1:].count(0))
    assert tuple(path["phones"]) == best
    assert total(scores, path) == pytest.approx(brute_force(scores, best))
    assert set(path["words"]) - {-1} == {0, 1}


def test_a_repeated_phone_keeps_both_segments():
    path = viterbi.best_path(np.zeros((6, 6)), graph_of([[("a", "a")]], ["sil", "a"]))
    assert (path["starts"].tolist(), path["ends"].tolist()) == ([0, 3], [3, 6])


def test_a_text_too_long_for_its_frames_gives_no_segments():
    path = viterbi.best_path(np.zeros((5, 6)), graph_of([[("a", "a")]], ["sil", "a"]))
    assert not any(map(len, path.values()))
    assert segment_means(np.zeros(0), path).shape == (0,)


def test_rival_scores_match_brute_force():
    scores = np.random.default_rng(0).normal(size=(11, 9))
    found = rival_scores(scores, np.array([1, 2, 0]), np.array([0, 4, 8]), np.array([4, 8, 11]))
    assert found[1] == pytest.approx([brute_force(scores, s) for s in [(1, 0, 0), (1, 1, 0), (1, 2, 0), (1, 0)]])
    assert found[0] == pytest.approx([brute_force(scores[:8], s) for s in [(0, 2), (1, 2), (2, 2), (2,)]])


def test_witten_bell_on_a_worked_example():
    model = np.exp(trigram_model(trigram_codes(np.array([1, 1, 0]), 2), 2)).reshape(2, 2, 2)
    unigram = (2 + 2 * 0.5) / (3 + 2)
    bigram = (1 + 2 * unigram) / (2 + 2)
    assert model[0, 1, 1] == pytest.approx((1 + bigram) / 2)
    np.testing.assert_allclose(model.sum(axis=2), 1, rtol=1e-6)


@pytest.mark.parametrize("count", [1, 1500, 1501, 2600, 2601, 180_000])
def test_windows_keep_every_frame_once(count):
    spans = list(windows(count))
    assert [frame for _, first, last, _ in spans for frame in range(first, last)] == list(range(count))
    assert all(0 < end - start <= WINDOW for start, _, _, end in spans)


def test_a_textgrid_fills_gaps_and_doubles_quotes():
    aligned = {"phones": [0, 1, 2], "words": [-1, 0, 0], "starts": [0, 10, 25], "ends": [10, 25, 40]}
    tiers = alignment_tiers(
        Clip("a", "a.wav"), {key: np.array(value) for key, value in aligned.items()}, ['"hi"'], ["sil", "HH", "AY"]
    )
    assert tiers == {"words": [(0.1, 0.4, '"hi"')], "phones": [(0.1, 0.25, "HH"), (0.25, 0.4, "AY")]}
    text = textgrid(tiers, 0.5)
    assert 'text = """hi"""' in text
    assert [line.split()[-1] for line in text.splitlines() if "intervals: size" in line] == ["3", "4"]

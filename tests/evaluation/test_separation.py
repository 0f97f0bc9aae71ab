import numpy as np
import pytest
from scipy import stats

from accentlab.evaluation import permutation
from accentlab.evaluation.permutation import Cases
from accentlab.evaluation.separation import separations
from accentlab.features.extractor import Table

NAMES = ["gop.en.TH", "count.en.TH", "gop.en.AA", "count.en.sil", "pcm_RollOff25.0_sma_de_percentile1.0", "rate.flat"]
LEVEL = np.arange(90) % 3
CLASSES = np.array(["a", "b", "c"])[LEVEL]
ROWS = np.arange(70)


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(90, 6)) + LEVEL[:, None] * [-3, 1, 0.8, 2, 1.5, 0]
    values[:, 4] += 1e5
    values[:, 5] = 0.1
    return Table(values.astype(np.float32), NAMES)


def separation(table, labels, rows=ROWS):
    return separations({"set": table}, Cases.of(labels, np.arange(90), rows))[0]


def test_class_effects_are_epsilon_squared_in_chunks_of_any_size(table, monkeypatch):
    monkeypatch.setattr(permutation, "_CHUNK_VALUES", 1500)
    found = separation(table, CLASSES)
    assert len(found.columns) == 5  # The constant column has no effect.
    for effect in found.columns:
        column = table.values[ROWS, NAMES.index(effect.name)].astype(float)
        ratio = stats.f_oneway(*(column[LEVEL[ROWS] == level] for level in range(3))).statistic
        assert effect.size == pytest.approx((ratio - 1) / (ratio + 67 / 2), abs=1e-5)
    assert [(phone.name, phone.strongest, phone.direction) for phone in found.phones] == [
        ("TH (en)", "gop.en.TH", "a"),
        ("AA (en)", "gop.en.AA", "c"),
    ]
    sizes = {effect.name: effect.size for effect in found.columns + found.groups}
    assert {group.name for group in found.groups} == {"gop", "count", "pcm_RollOff25.0"}
    assert sizes["gop"] == pytest.approx((sizes["gop.en.TH"] + sizes["gop.en.AA"]) / 2)


def test_score_effects_are_adjusted_r_squared(table):
    effects = separation(table, LEVEL.astype(float)).columns
    assert len(effects) == 5
    for effect in effects:
        correlation = stats.pearsonr(LEVEL[ROWS], table.values[ROWS, NAMES.index(effect.name)].astype(float)).statistic
        assert effect.size == pytest.approx(1 - (1 - correlation**2) * 69 / 68, abs=1e-5)
        assert effect.direction == ("rises" if correlation > 0 else "falls")


def test_other_clips_have_no_say(table):
    before = separation(table, CLASSES)
    table.values[70:] = 9
    assert separation(table, np.where(np.arange(90) < 70, CLASSES, "?")) == before


def test_a_clips_rows_are_averaged_and_clips_may_have_none(table):
    parts = [np.array([row - 1, row + 1])[: 2 * (clip != 5)] for clip, row in enumerate(table.values)]
    found, expected = separation(Table.of_parts(parts, NAMES), CLASSES), separation(table, CLASSES, np.delete(ROWS, 5))
    assert [effect.size for effect in found.columns] == pytest.approx([e.size for e in expected.columns], abs=0.04)


@pytest.mark.parametrize("kind", [str, float])
@pytest.mark.parametrize("design", ["a label a speaker", "a label a clip", "both"])
def test_shuffled_labels_give_findings_at_the_stated_rate(design, kind):
    """Speakers differ far more than their clips do, and have from 2 to 30 clips each."""
    random, runs, found = np.random.default_rng(0), 200, 0
    speakers = np.repeat(np.arange(16), [2, 3, 4, 6, 6, 6, 12, 30] * 2)
    for _ in range(runs):
        values = 3 * random.standard_t(3, (16, 20))[speakers] + random.normal(size=(len(speakers), 20))
        own, each = random.permutation(np.arange(16) % 3)[speakers], random.integers(3, size=len(speakers))
        share = {"a label a speaker": 0, "a label a clip": 1, "both": 0.3}[design]
        labels = np.where(random.random(len(speakers)) < share, each, own).astype(kind)
        tables = {
            name: Table(part, [f"gop.en.P{n}" for n in range(10)]) for name, part in enumerate(np.hsplit(values, 2))
        }
        cases = Cases.of(labels, speakers, np.arange(len(speakers)))
        found += any(one.columns or one.groups or one.phones for one in separations(tables, cases))
    assert stats.binomtest(found, runs, permutation.ERROR_RATE).pvalue > 0.005


def test_a_difference_within_speakers_is_found_although_they_differ_more():
    random, speakers = np.random.default_rng(0), np.repeat(np.arange(12), 30)
    angry = random.random(360) < 0.2
    values = random.normal(size=(12, 6))[speakers] + 0.5 * random.normal(size=(360, 6)) + angry[:, None] * np.eye(6)[2]
    (found,) = separations({"set": Table(values, NAMES)}, Cases.of(angry.astype(str), speakers, np.arange(360)))
    assert [(effect.name, effect.direction) for effect in found.columns] == [("gop.en.AA", "True")]


def test_a_large_corpus_is_sampled_and_keeps_its_rare_class():
    speakers = np.arange(200_000) // 20
    cases = Cases.of(np.where(speakers < 30, "rare", "common"), speakers, np.arange(200_000))
    assert (len(cases), len(cases.clips), sum(cases.labels == "rare")) == (2000, 20_000, 30)
    assert np.array_equal(speakers[cases.clips], cases.speakers[cases.owners])

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from accentlab.analysis.engine import Clips
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.plan import groups_of, plan_fits
from accentlab.corpora.reading import read_corpus
from accentlab.corpora.target import read_target
from accentlab.errors import InputError
from accentlab.scoring import Ensemble, Scorer, ScorerTrainer, StressDetector, training
from accentlab.scoring.blending import blended
from accentlab.scoring.labels import ASPECTS, read_ratings
from accentlab.scoring.network import Batch
from accentlab.scoring.planting import NOTHING, plant
from accentlab.spreadsheet import write_csv
from accentlab.storage import archive
from accentlab.text import lexicon


@pytest.fixture(scope="module")
def corpus(demo_clips):
    """Vowels are rated right and consonants wrong, words by their vowels, and sentences at random."""

    def with_phones(clip):
        return replace(clip, phones=tuple(" ".join(options[0]) for _, options in lexicon.transcript(clip, "en")))

    clips = [with_phones(clip) for clip in demo_clips[:24]]
    return Corpus(
        clips,
        [str(index // 6) for index in range(24)],
        columns={aspect: [str(2 + index % 7) for index in range(24)] for aspect in ASPECTS},
        phone_scores=[[2.0 * (phone[0] in "AEIOU") for phone in " ".join(c.phones).split()] for c in clips],
        word_scores=[[10 * ("IH" in word or "AH" in word) for word in clip.phones] for clip in clips],
    )


def trainer(**settings):
    return ScorerTrainer(Scorer.load().evidence, Ensemble(members=1, width=16), specialists=1, **settings)


def train(corpus, **settings):
    fits = plan_fits(corpus, read_target(corpus, "total"), folds=2, inner_folds=2).fits
    return trainer(**settings).train(Clips(corpus.clips), corpus, fits[1:])


def test_a_trained_scorer_learns_its_ratings(corpus, demo_clips, tmp_path, monkeypatch):
    monkeypatch.setattr("accentlab.phones.learning.BATCH", 2)
    write_csv(tmp_path / "natives.csv", ["path", "text"], [(clip.path, clip.text) for clip in demo_clips[-2:]])
    trained, figures = train(corpus, adaptation_folds=2, natives=[str(tmp_path / "natives.csv")])
    assert figures["devel"]["pearson"]["phone"] > 0.7
    assert figures["devel"]["pearson"]["word"] > 0.5
    assert figures["devel"]["weak"]["f1"] > 0.7
    assert trained.trees.usual_.max() > 1.5 > 0.5 > trained.trees.usual_.min()
    archive.save(trained, tmp_path / "own.scorer")
    clip = corpus.clips[0]
    assert Scorer.load(tmp_path / "own.scorer").score(clip.path, clip.text) == trained.score(clip.path, clip.text)


def test_words_need_not_be_rated(corpus):
    trained, figures = train(replace(corpus, word_scores=None), copies=0, adaptation_folds=0)
    assert "word" not in figures["devel"]["pearson"]
    words = trained.score(corpus.clips[0].path, corpus.clips[0].text)["words"]
    assert all(0 <= word["score"] <= 10 for word in words)


def test_no_evidence_comes_from_a_recogniser_that_heard_its_speaker(corpus, monkeypatch):
    groups, heard, asked = groups_of(corpus), {}, []

    def adapt(head, lessons, _):
        heard[id(head := replace(head))] = set(lessons)
        return head

    def gather(rated, _, evidence, *__):
        asked.append(({groups[index] for index, _ in rated}, heard[id(evidence.adapted.head)]))
        return []

    monkeypatch.setattr(training, "lessons", lambda *_: [[group] for group in groups])
    monkeypatch.setattr(training, "adapt", adapt)
    monkeypatch.setattr(training.material, "gather", gather)
    final, *_ = trainer().gather(Clips([]), read_ratings(corpus), groups, np.arange(len(corpus)))
    assert len(asked) == 3
    assert all(own and own == set(groups) - taught for own, taught in asked)
    assert heard[id(final.adapted.head)] == set(groups)


def test_word_scores_are_read_and_checked(tmp_path):
    def read(scores):
        header = "path,text,phones,phone_scores,word_scores," + ",".join(ASPECTS)
        rows = [
            f"{total}.wav,we call,W IY | K AO L,2 2 | 2 1 0,{scores},{total},{total},{total},{total}"
            for total in (5, 6)
        ]
        (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
        corpus = read_corpus(tmp_path / "a.csv")
        return read_ratings(corpus)[0]

    assert read("10 4").words.tolist() == [10, 4]
    assert [word.tolist() for word in read("").phones] == [[2, 2], [2, 1, 0]]
    for scores, message in [("10", "each of the 2 words"), ("10 80", "0 to 10")]:
        with pytest.raises(InputError, match=message):
            read(scores)


def test_planting_changes_the_text_and_keeps_what_was_said():
    words, random, kinds = [["S", "IH", "N"], ["AH"], ["R", "EH", "D", "IY"]], np.random.default_rng(0), set()
    for _ in range(200):
        planted = plant(words, lexicon.ARPABET, random)
        assert [[said for _, said in word if said != NOTHING] for word in planted] == words
        changed = [pair for word in planted for pair in word if pair[0] != pair[1]]
        assert len(changed) == 2
        kinds.update(changed)
    assert {("TH", "S"), ("IY", "IH"), ("L", "R")} < kinds


def test_values_are_pooled_over_words_without_the_padding():
    parts, present = torch.tensor([[0, 0, 1, 0]]), torch.tensor([[True, True, True, False]])
    batch, values = Batch(parts, parts, parts, parts, present), torch.tensor([[[1.0], [3.0], [5.0], [-9.0]]])
    assert batch.over_words(values, "mean")[0, :3, 0].tolist() == [2, 2, 5]
    assert batch.over_words(values, "amin")[0, :3, 0].tolist() == [1, 1, 5]


def test_stress_is_heard_where_the_sound_has_it_and_not_where_the_text_does():
    random = np.random.default_rng(0)

    def word(said, written):
        measures, stress = random.normal(size=(3, 14)).astype(np.float32), (np.arange(3) == written).astype(int)
        measures[said] += 3
        frames = random.normal(size=(3, 8)).astype(np.float16)
        return {"measures": measures, "frames": frames, "stress": stress, "stressable": stress > 0, "parts": 0 * stress}

    assert StressDetector().fit([word(0, 0)]) is None
    detector = StressDetector(epochs=40).fit([word(index % 3, index % 3) for index in range(300)])
    assert detector.predict(word(2, 0)).tolist() == [False, False, True]
    assert detector.predict(word(1, 1)).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("total", "words", "phones", "share"),
    [(7, 6, 18, 0.5), (8.9, 6, 18, 0.25), (9.5, 6, 18, 0), (7, 1, 4, 0), (7, 40, 120, 0)],
    ids=["learner", "very good", "native", "word", "passage"],
)
def test_specialists_have_a_say_only_on_clips_like_the_rated_ones(total, words, phones, share):
    def giving(score):
        return SimpleNamespace(predict=lambda _: (np.full(phones, score), np.full(phones, score), np.full(4, score)))

    clip = {"parts": np.arange(phones) * words // phones}
    assert np.concatenate(blended(giving(total), giving(total - 1), None, clip)) == pytest.approx(total - share)
    by_phone, *others = blended(giving(total), giving(total), SimpleNamespace(predict=lambda _: total - 1), clip)
    assert by_phone == pytest.approx(total - 0.8 * share)
    assert np.concatenate(others) == pytest.approx(total)

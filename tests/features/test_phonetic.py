from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
import soundfile

from accentlab.analysis.analyser import Analyser, Recording
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.corpora.inspection import inspect_audio
from accentlab.features.extractor import Table
from accentlab.features.phonetic.gop import SCORES, GoodnessOfPronunciation, PhoneEntropy
from accentlab.features.phonetic.ngrams import PhoneNgrams
from accentlab.features.phonetic.phone_statistics import PhoneCounts, PosteriorStatistics
from accentlab.features.phonetic.phonotactics import ClassLikelihoods, LanguageLikelihoods
from accentlab.phones import defaults
from accentlab.phones.alignment import Alignment
from accentlab.phones.language_models import load_language_set, train_language_set
from accentlab.phones.measures import PhoneMeasures
from accentlab.storage import archive


class Spelt(Analyser):
    """Reads phones from a clip's id. A small letter lasts 50 ms and a capital 250 ms; a c starts a word."""

    name, inventory = "xx", list("_abc")

    @property
    def key(self):
        return "spelt"

    @property
    def tokens(self):
        return self

    alignment = tokens

    def analyse(self, recording):
        letters = recording.clip.id
        lengths = np.array([25 if letter.isupper() else 5 for letter in letters])
        phones = np.array([self.inventory.index(letter) for letter in letters.lower()])
        words = np.cumsum(phones == 3)
        ends = np.cumsum(lengths)
        return {
            "phones": phones,
            "starts": ends - lengths,
            "ends": ends,
            "words": words,
            "measures": lengths[:, None] / 5,
        }


def spelt(*ids):
    return Clips([Clip(name, "", digest=name) for name in ids])


def row(table, index=0):
    return {name: value for name, value in zip(table.names, table.values[index].tolist(), strict=True) if value}


def test_a_long_phone_counts_in_the_plain_and_the_marked_ngram():
    extractor = PhoneNgrams([Spelt()], order=2, min_count=2).fit(spelt("aBaB", "c"))
    assert row(extractor.transform(spelt("aBabc"))) == {
        "1gram_xx.a": 2,
        "1gram_xx.b": 2,
        "1gram_xx.b+": 1,
        "2gram_xx.a.b": 2,
        "2gram_xx.a.b+": 1,
    }


def test_phone_counts_and_durations():
    expected = {"count.xx.a": 2, "count.xx.c": 1, "duration.xx.a": 0.3, "duration.xx.c": 0.05}
    extractor = PhoneCounts(Spelt())
    values = extractor.analyse(Recording(Clip("aAc", "")))["values"]
    assert row(Table(values[None], extractor.names())) == pytest.approx(expected)


@pytest.mark.parametrize(("power", "expected"), [(1, [0.5, 0.25, 0.25]), (0, np.log(2) * np.array([2, -1, -1]) / 3)])
def test_posterior_statistics_of_a_worked_example(power, expected):
    posteriors = Spelt()
    tokens = SimpleNamespace(key="tokens", posteriors=posteriors, inventory=["_"])
    known = {"spelt": {"log_posteriors": np.log([[0.5, 0.25, 0.25]] * 2)}, "tokens": {"outputs": np.array([0, 1])}}
    values = PosteriorStatistics(tokens, power=power).analyse(Recording(Clip("", ""), known))["values"]
    assert values == pytest.approx([*expected, 0, 0, 0], abs=1e-6)


def test_a_phone_s_entropy_is_the_mean_over_its_frames():
    alignment = SimpleNamespace(key="aligned", tokens=SimpleNamespace(posteriors=Spelt()))
    posteriors = np.array([[0.5, 0.5], [0.9, 0.1], [0.6, 0.4], [0.2, 0.8]])
    aligned = {"starts": np.array([0, 1, 3]), "ends": np.array([1, 3, 4]), "parts": np.array([-1, 0, 0])}
    recording = Recording(Clip("", ""), {"aligned": aligned, "spelt": {"log_posteriors": np.log(posteriors)}})
    by_frame = scipy.stats.entropy(posteriors, axis=1)
    assert PhoneEntropy(alignment).analyse(recording)["entropy"] == pytest.approx([by_frame[1:3].mean(), by_frame[3]])


def test_gop_is_grouped_by_word_and_then_by_sentence():
    clips = spelt("aAc")  # The words' phones score (1, 5) and (1,).
    plain, normalised = (GoodnessOfPronunciation(Spelt(), normalise=flag).fit(clips) for flag in (False, True))
    assert plain.transform(clips).values[0].tolist() == [7, 4, 6, 3.5, 2, 3]
    assert normalised.transform(clips).values[0].tolist() == [0, 0, 2, 0, 0, 1]


def test_cross_fitted_likelihoods_do_not_give_away_random_labels():
    random = np.random.default_rng(0)
    clips = spelt(*("".join(random.choice(list("abc"), 8)) for _ in range(60)))
    truth, everyone = random.permutation(np.arange(60) % 2), np.arange(60)
    extractor = ClassLikelihoods([Spelt()])
    table = extractor.transform(clips)
    mapping, crossed = extractor.cross_fit(table, truth, everyone, everyone)
    assert np.corrcoef(mapping.apply(table)[:, 1], truth)[0, 1] > 0.5
    assert np.corrcoef(crossed[:, 1], truth)[0, 1] < 0.3


@pytest.mark.parametrize("inventory", ["_abc", "_cdba", "_ab"])
def test_each_language_s_model_prefers_its_own_strings_whichever_phones_the_tokeniser_has(inventory):
    class Known(Clips):
        def stream(self, analyser):
            return (analyser.analyse(Recording(clip)) for clip in self)

    speech = {"one": Known(spelt("aabaabcaabc").clips), "two": Known(spelt("abbabbcabbc").clips)}
    models, tokeniser = train_language_set(speech, [Spelt()]), Spelt()
    tokeniser.inventory = list(inventory)
    table = LanguageLikelihoods([tokeniser], models).transform(spelt("abaa", "babb"))
    assert table.values[:, :2].argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    "make",
    [
        lambda tokens: PosteriorStatistics(tokens, by_phone=True),
        lambda tokens: PhoneNgrams([tokens], min_count=1),
        lambda tokens: GoodnessOfPronunciation(PhoneMeasures(Alignment(tokens)), measures=[*SCORES], normalise=True),
        lambda tokens: GoodnessOfPronunciation(PhoneMeasures(Alignment(tokens)), by_phone=True),
        lambda tokens: LanguageLikelihoods([tokens], load_language_set("shipped:telephone.languages")),
    ],
)
def test_the_shipped_recogniser_gives_finite_rows_that_depend_on_no_other_clip(make, demo_clips, tmp_path):
    for name, length in {"silent.wav": 16000, "tiny.wav": 320}.items():
        soundfile.write(tmp_path / name, np.zeros(length), 16000)
    odd = inspect_audio([replace(demo_clips[0], path=str(path)) for path in tmp_path.glob("*.wav")]).clips
    clips = Clips([*odd, *demo_clips[:3]])
    archive.save(make(defaults.tokeniser("en")).fit(clips), tmp_path / "extractor")
    extractor = archive.load(tmp_path / "extractor")
    table = extractor.transform(clips)
    assert np.isfinite(table.values).all()
    assert len(set(table.names)) == table.values.shape[1]
    np.testing.assert_array_equal(extractor.transform(Clips(demo_clips[2:3])).values[0], table.values[-1])

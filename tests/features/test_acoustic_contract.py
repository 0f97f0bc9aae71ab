"""What every acoustic feature set promises, checked on the files in conf/feature."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from hydra.utils import instantiate
from omegaconf import OmegaConf
from scipy.signal import lfilter, sawtooth

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import frame_power
from accentlab.errors import InputError
from accentlab.storage import archive, names

CONF = Path(__file__).parents[2] / "conf" / "feature"
#: Each set, with the settings that fit it to a few seconds of audio.
SETS = {
    "compare": {},
    "mfcc": {},
    "speech_rate": {},
    "prosody_p1": {},
    "prosody_p2": {},
    "ivector_mfcc": {"mixtures": 8, "rank": 12},
    "ivector_plp": {"mixtures": 8, "rank": 4},
    "supervector": {"mixtures": 4},
    "audio_words": {"words": 50},
    "phone_rows": {},
    "autoencoder": {"units": 4, "steps": 2, "levels": [-40, -60]},
}


class LoudnessTokens(Analyser):
    """A stand-in tokeniser: each 50 ms is silence or one of two phones, by its power."""

    inventory = ("sil", "soft", "loud")

    def __init__(self, name):
        self.name = name

    def analyse(self, recording):
        power = frame_power(recording.samples)
        starts = np.arange(0, len(power), 5, dtype=np.int32)
        phones = np.digitize(power[starts], [1e-4, 2e-3]).astype(np.int16)
        return {"phones": phones, "starts": starts, "ends": np.minimum(starts + 5, len(power))}


@pytest.fixture(autouse=True)
def storable_stand_in(monkeypatch):
    public_name, saved_class = names.public_name, names.saved_class
    monkeypatch.setattr(names, "public_name", lambda kind: "stand-in" if kind is LoudnessTokens else public_name(kind))
    monkeypatch.setattr(names, "saved_class", lambda name: LoudnessTokens if name == "stand-in" else saved_class(name))


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Five buzzes with syllables, then digital silence, 100 ms of buzz and 20 ms of it."""
    folder, generator = tmp_path_factory.mktemp("audio"), np.random.default_rng(0)
    signals = []
    for seconds in (0.6, 0.9, 1.3, 1.7, 2.4):
        time = np.arange(int(seconds * 16000)) / 16000
        source = sawtooth(2 * np.pi * generator.uniform(100, 250) * time * (1 + time / 20))
        syllables = np.maximum(0, np.sin(2 * np.pi * generator.uniform(2, 4) * time))
        voice = lfilter([0.05], [1, -generator.uniform(1, 1.6), 0.9], source * syllables)
        signals.append(voice + generator.normal(0, 1e-3, len(time)))
    signals += [np.zeros(8000), signals[0][800:2400], signals[1][800:1120]]
    for index, signal in enumerate(signals):
        soundfile.write(folder / f"{index}.wav", signal, 16000, "FLOAT")
    return [Clip(str(index), str(folder / f"{index}.wav"), digest=str(index)) for index in range(len(signals))]


def build(name, **settings):
    if name in ("compare", "audio_words", "phone_rows"):
        pytest.importorskip("opensmile")
    tokenisers = {language: LoudnessTokens(language) for language in ("en", "es", "pt", "pt_BR")}
    shared = {"tokenisers": tokenisers, "all_tokenisers": list(tokenisers.values())}
    config = OmegaConf.create(shared, flags={"allow_objects": True})
    config.extractor = OmegaConf.load(CONF / f"{name}.yaml").extractor
    return instantiate(config.extractor, _convert_="all", **SETS[name] | settings)


def rows_of(table, clip):
    return table.values[[clip]] if table.owners is None else table.values[table.owners == clip]


@pytest.mark.parametrize("name", SETS)
def test_contract(name, clips, tmp_path):
    extractor = build(name).fit(Clips(clips[:6]))
    table = extractor.transform(Clips(clips))
    assert table.values.dtype == np.float32
    assert np.isfinite(table.values).all()
    assert table.values.shape[1] == len(table.names) == len(set(table.names))
    assert len(table.values) == len(clips if table.owners is None else table.owners)
    assert not np.allclose(rows_of(table, 0)[0], rows_of(table, 1)[0])

    archive.save(extractor, tmp_path / "extractor")
    loaded = archive.load(tmp_path / "extractor")
    for index in (5, 3, 6):
        alone = loaded.transform(Clips([clips[index]]))
        np.testing.assert_allclose(alone.values, rows_of(table, index), atol=1e-5)
    assert archive.digest(build(name).fit(Clips(clips[:6]))) == archive.digest(extractor)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("mfcc", {"coefficients": 40}, "1..26"),
        ("speech_rate", {"groups": ["rates"]}, "Did you mean 'rate'"),
        ("speech_rate", {"groups": ["pitch"]}, "needs a `track`"),
        ("speech_rate", {"tokenisers": []}, "at least one"),
        ("prosody_p2", {"track": {"lowest": 700}}, "lowest < highest"),
        ("ivector_mfcc", {"mixtures": 1024}, "lower `mixtures`"),
        ("ivector_mfcc", {"rank": 0}, "`rank`"),
        ("ivector_plp", {"cepstra": {"kind": "plp"}}, "rasta_plp"),
        ("supervector", {"relevance": 0}, "`relevance`"),
        ("audio_words", {"words": 1000}, "lower `words`"),
        ("audio_words", {"assignments": 51}, "`assignments`"),
        ("autoencoder", {"levels": [40]}, "below 0"),
    ],
)
def test_a_bad_setting_is_named(name, settings, message, clips):
    with pytest.raises(InputError, match=message):
        build(name, **settings).fit(Clips(clips[:2])).transform(Clips(clips[:1]))


def test_ivectors_have_unit_length_and_silence_has_none(clips):
    table = build("ivector_mfcc").fit(Clips(clips)).transform(Clips(clips[:6]))
    np.testing.assert_allclose(np.linalg.norm(table.values, axis=1), [1, 1, 1, 1, 1, 0], atol=1e-5)


def test_every_frame_counts_for_ten_words_of_each_codebook(clips):
    values = build("audio_words").fit(Clips(clips)).transform(Clips(clips[:1])).values
    np.testing.assert_allclose((10**values - 1).reshape(2, 50).sum(axis=1), 60 * 10, rtol=1e-4)


def test_phone_rows_name_their_neighbours(clips):
    extractor, clip = build("phone_rows"), Clips(clips[1:2])
    phones = ["sil", *(extractor.tokeniser.inventory[p] for p in next(clip.stream(extractor.tokeniser))["phones"])]
    triples = [triple for triple in zip(phones, phones[1:], [*phones[2:], "sil"], strict=False) if triple[1] != "sil"]
    table = extractor.transform(clip)
    first = table.names.index("duration")
    np.testing.assert_allclose(table.values[:, first], 0.05)
    found = [np.array(table.names)[first + np.flatnonzero(row[first:] == 1)].tolist() for row in table.values]
    assert found == [[f"previous_{before}", f"current_{now}", f"next_{after}"] for before, now, after in triples]


def test_the_autoencoder_learns_and_gives_the_papers_size(clips):
    errors = build("autoencoder", units=16, steps=40, batch_size=8, levels=[-50]).fit(Clips(clips)).errors_[0]
    assert errors[-5:].mean() < 0.7 * errors[:5].mean()
    large = build("autoencoder", units=256, steps=1, batch_size=1, levels=[-50]).fit(Clips(clips[:1]))
    assert large.transform(Clips(clips[:1])).values.shape == (1, 1024)

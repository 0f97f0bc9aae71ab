"""Every kind of file that a released version saved still loads, and gives what it gave then."""

import csv
import json
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pytest

from accentlab.analysis.engine import Clips
from accentlab.cli.main import main
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.reading import list_clips
from accentlab.features import LanguageLikelihoods
from accentlab.models import Model
from accentlab.phones import defaults, load_language_set

FORMATS = ("format1", "format2")
SAVED, PROJECT = (
    {version: json.loads((Path(__file__).parent / version / name).read_bytes()) for version in FORMATS}
    for name in ("saved.json", "project.json")
)
#: Processors round differently, which can move a phone's boundary by a frame. Numbers run from 4 to 10.
TOLERANCE, WITH_PHONES = 0.002, 0.05
PHONES = ("gop", "ngrams", "phone", "posterior_stats", "prlm", "pronunciation", "prosody", "rate", "rows", "joined")


def list_cases(recorded, kind):
    return [(version, name) for version in FORMATS for name in recorded[version][kind]]


@pytest.fixture
def predict(released_corpus, capsys):
    def scores(*options):
        main(["predict", str(released_corpus / "new.csv"), *map(str, options)])
        rows = csv.DictReader(capsys.readouterr().out.splitlines())
        return [[float(row[key]) for key in [key for key in row if key[:2] == "p_"] or ["prediction"]] for row in rows]

    return scores


@pytest.fixture(scope="module")
def clips(released_corpus):
    """By format, the clips as the outputs were recorded on them. Version 0.1.0 analysed whole clips."""
    inspected = inspect_audio(list_clips([released_corpus / "new.csv"])).clips
    return {"format1": Clips([clip.whole() for clip in inspected]), "format2": Clips(inspected)}


@pytest.mark.parametrize(("version", "name"), list_cases(SAVED, "models"))
def test_a_model_predicts_as_it_did(version, name, released_files, predict, monkeypatch):
    monkeypatch.chdir(released_files[version])  # Where the imported features lie.
    tolerance = WITH_PHONES if any(word in name for word in PHONES) else TOLERANCE
    code_options = ["--code", "user_code.py"] if "_user_" in name else []
    scores = predict("--model", f"{name}.model", *code_options)
    np.testing.assert_allclose(scores, SAVED[version]["models"][name], atol=tolerance)


@pytest.mark.parametrize("name", ["band_limited", "rule_stacking_classes", "feature_user_function"])
def test_a_model_marks_the_same_clips_as_unfamiliar(name, released_files, released_corpus):
    directory = released_files["format2"]
    model = Model.load(directory / f"{name}.model", code=directory / "user_code.py")
    flags = [prediction.unfamiliar for prediction in model.predict([released_corpus / "new.csv"])]
    assert flags == SAVED["format2"]["unfamiliar"][name]


@pytest.mark.parametrize(("version", "name"), list_cases(PROJECT, "models"))
def test_a_project_predicts_as_it_did(version, name, unpack_project, predict, monkeypatch):
    monkeypatch.chdir(unpack_project(version))
    np.testing.assert_allclose(predict("--system", name), PROJECT[version]["models"][name], atol=TOLERANCE)


@pytest.mark.parametrize(("version", "name"), list_cases(SAVED, "tokenisers"))
def test_a_tokeniser_hears_the_same_phones(version, name, released_files, clips):
    tokens = defaults.tokeniser(str(released_files[version] / f"{name}.tokeniser"))
    heard = [tokens.inventory[phone] for found in clips[version].stream(tokens) for phone in found["phones"]]
    assert SequenceMatcher(None, heard, " ".join(SAVED[version]["tokenisers"][name]).split()).ratio() > 0.95


@pytest.mark.parametrize(("version", "name"), list_cases(SAVED, "languages"))
def test_a_language_set_gives_the_same_likelihoods(version, name, released_files, clips):
    directory = released_files[version]
    tokenisers = [defaults.tokeniser(str(directory / f"{file}.tokeniser")) for file in ("mfcc", "mfcc_es")]
    models = load_language_set(str(directory / f"{name}.languages"))
    table = LanguageLikelihoods(tokenisers=tokenisers, models=models).transform(clips[version])
    np.testing.assert_allclose(table.values, SAVED[version]["languages"][name], atol=0.01)


@pytest.mark.parametrize("version", FORMATS)
def test_a_scorer_scores_much_as_it_did(version, released_files, released_corpus, capsys):
    """Its networks are fixed, but the alignment that feeds them may improve. So this allows a twentieth of a scale."""
    main(["score", str(released_corpus / "new.csv"), "--model", str(released_files[version] / "tiny.scorer"), "--json"])
    for line, then in zip(capsys.readouterr().out.splitlines(), SAVED[version]["scorer"], strict=True):
        now = json.loads(line)
        for aspect in ("total", "accuracy", "fluency", "prosodic"):
            assert now[aspect] == pytest.approx(then[aspect], abs=0.5)
        for word, old in zip(now["words"], then["words"], strict=True):
            assert word["word"] == old["word"]
            assert word["score"] == pytest.approx(old["score"], abs=0.5)
            assert (word["start"], word["end"]) == pytest.approx((old["start"], old["end"]), abs=0.1)

"""The commands that train tokenisers and language models."""

from dataclasses import replace

import numpy as np
import pytest

from accentlab.analysis.engine import Clips
from accentlab.cli.main import main
from accentlab.phones import Alignment, defaults, load_head, load_language_set, training
from accentlab.phones.trigrams import trigram_codes
from accentlab.spreadsheet import write_csv


@pytest.mark.parametrize("encoder", [["mfcc"], ["openai/whisper-tiny", "--layers", "2", "4"]], ids=["mfcc", "whisper"])
def test_a_trained_tokeniser_prefers_the_right_text(encoder, demo_clips, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "ON_MFCCS", ([128] * 5, training.ON_MFCCS[1]))
    monkeypatch.setattr(training, "ON_ENCODER", ([96] * 4, training.ON_ENCODER[1]))
    write_csv(tmp_path / "a.csv", ["path", "text"], [(clip.path, clip.text) for clip in demo_clips[:70]])
    copies, output = "0" if encoder == ["mfcc"] else "1", str(tmp_path / "own.tokeniser")
    options = ["--language", "en", "--copies", copies, "--epochs", "1", "--output", output, "--encoder", *encoder]
    main(["train-tokeniser", str(tmp_path / "a.csv"), *options])
    alignment, unseen = Alignment(defaults.tokeniser(output)), demo_clips[-12:]
    swapped = [replace(clip, text=unseen[index - 1].text) for index, clip in enumerate(unseen)]
    right, wrong = ([found["gop"].mean() for found in Clips(clips).stream(alignment)] for clips in (unseen, swapped))
    assert np.mean(right) < 0.7 * np.mean(wrong)


def test_a_head_for_another_language_starts_from_the_english_one(demo_clips, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "learn", lambda head, *_, **__: head)
    monkeypatch.setattr(training, "MIN_PHONE_COUNT", 1)
    write_csv(tmp_path / "a.csv", ["path", "text"], [(clip.path, clip.text) for clip in demo_clips[:3]])
    output = str(tmp_path / "de.tokeniser")
    main(["train-tokeniser", str(tmp_path / "a.csv"), "--language", "de", "--copies", "0", "--output", output])
    new, english = load_head(output), load_head("shipped:en.tokeniser")
    assert all(map(np.array_equal, new.weights[:-1], english.weights[:-1]))
    assert new.log_posteriors(np.zeros((4, len(new.mean)))).shape == (8, 3 * len(new.inventory))


def test_language_models_count_each_languages_trigrams(demo_clips, tmp_path):
    clips, tokens = demo_clips[:4], defaults.tokeniser("en")
    write_csv(tmp_path / "a.csv", ["path", "label"], zip([clip.path for clip in clips], "xxyy", strict=True))
    main(["train-languages", str(tmp_path / "a.csv"), "--tokenisers", "en", "--output", str(tmp_path / "a.languages")])
    found = load_language_set(str(tmp_path / "a.languages"))
    codes = [trigram_codes(result["phones"], 40) for result in Clips(clips[2:]).stream(tokens)]
    assert found.languages == ["x", "y"]
    assert np.array_equal(found.counts["en"][1], np.unique(np.concatenate(codes), return_counts=True))

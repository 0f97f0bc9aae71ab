"""What is done with a finished project: `predict`, `evaluate` and the Python API."""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from sklearn.metrics import balanced_accuracy_score

import accentlab
from accentlab.analysis import Clips
from accentlab.audio import augmentation, espeak
from accentlab.cli.main import main
from accentlab.corpora.inputs import read_audio
from accentlab.features import MfccStatistics


@pytest.fixture
def run(finished_project, capsys):
    def output(*arguments, model=finished_project.folder):
        main([*map(str, arguments), "--model", str(model)])
        printed = capsys.readouterr().out
        if arguments[0] == "predict":
            return list(csv.DictReader(printed.splitlines()))
        return json.loads(printed) if "--json" in arguments else " ".join(printed.split())

    return output


@pytest.fixture
def unseen(demo_manifest, tmp_path):
    """Writes a manifest of some clips that weren't trained on, by speakers under new ids, with changes to its rows."""
    soundfile.write(tmp_path / "room.wav", augmentation.noise(32000, np.random.default_rng(0)) / 100, 16000)

    def manifest(change=lambda rows: None):
        rows = [
            {"path": demo_manifest.parent / row["path"], "speaker": f"new {row['speaker']}", "label": row["label"]}
            for row in list(csv.DictReader(demo_manifest.read_text().splitlines()))[1::2][::2]
        ]
        change(rows)
        with (path := tmp_path / "unseen.csv").open("w") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return path, rows

    return manifest


def test_the_examples_of_the_reference_page_run(finished_project, tmp_path, monkeypatch):
    (tmp_path / "my-project").symlink_to(finished_project.folder)
    (tmp_path / "corpus").symlink_to(finished_project.corpus)
    soundfile.write(tmp_path / "new.wav", espeak.synthesise("Please call Stella."), 16000)
    page = (Path(__file__).parents[2] / "docs/api.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert {"Model", "Scorer", "InputError", "read_corpus", "load_features", "__version__"} <= set(accentlab.__all__)


def test_load_features_gives_each_clip_its_own_row(finished_project):
    table = accentlab.load_features(finished_project.folder, "mfcc")
    clip = accentlab.read_corpus(finished_project.corpus).clips[5]
    expected = MfccStatistics().transform(Clips(read_audio(clip)))
    assert list(table.columns) == expected.names
    np.testing.assert_allclose(table.loc[clip.id], expected.values[0], atol=1e-4)
    with pytest.raises(accentlab.InputError, match="Did you mean 'mfcc'"):
        accentlab.load_features(finished_project.folder, "mfc")


def test_seconds_of_silence_or_room_tone_change_no_prediction(finished_project, unseen):
    model, room = accentlab.Model.load(finished_project.folder), augmentation.noise(99_999, np.random.default_rng(0))
    for row in unseen()[1][::6]:
        samples = np.pad(soundfile.read(row["path"])[0], 4000)
        samples += room[: len(samples)] / 3000
        forms = [samples, np.pad(samples, (128_001, 5000)), np.concatenate([room / 3000, samples, room / 1000])]
        plain, *padded = model.predict(forms, rate=16000)
        assert all(found.probabilities == pytest.approx(plain.probabilities, abs=0.01) for found in padded)


def test_by_speaker_is_the_mean_of_the_clips_with_speech(run, unseen, tmp_path):
    def change(rows):
        rows[:] = [row | {"speaker": "=ann" if number % 2 else "bo"} for number, row in enumerate(rows[:6])]
        rows += [{"path": "room.wav", "speaker": name} for name in ("Bo", "nobody")]

    path, _ = unseen(change)
    clips, speakers = run("predict", path), run("predict", path, "--by", "speaker")
    assert [(row["speaker"], row["clips"]) for row in speakers] == [("bo", "3"), ("'=ann", "3"), ("nobody", "0")]
    assert clips[-1]["prediction"] == speakers[-1]["prediction"] == "no speech"
    means = {key[2:]: np.mean([float(row[key]) for row in clips[:6:2]]) for key in clips[0] if key[:2] == "p_"}
    assert {name: float(speakers[0][f"p_{name}"]) for name in means} == pytest.approx(means, abs=1e-5)
    assert speakers[0]["prediction"] == max(means, key=means.get)
    for option, name in (("folder", tmp_path.name), ("^(r)", "r")):
        assert run("predict", tmp_path / "room.wav", "--by", "speaker", "--speaker", option)[0]["speaker"] == name
    for given in (tmp_path / "room.wav", unseen(lambda rows: [row.pop("speaker") for row in rows])[0]):
        with pytest.raises(SystemExit, match="doesn't say who speaks"):
            run("predict", given, "--by", "speaker")


def test_evaluate_measures_what_predict_prints(run, unseen):
    path, rows = unseen(lambda rows: [row.update(label=row["label"].upper()) for row in rows])
    found, predicted = run("evaluate", path, "--json", "--system", "b"), run("predict", path, "--system", "b")
    truth, decided = [row["label"].lower() for row in rows], [row["prediction"].lower() for row in predicted]
    assert found["uar"] == pytest.approx(balanced_accuracy_score(truth, decided), abs=1e-4)
    assert found["accuracy"] == pytest.approx(np.trace(found["confusion"]["counts"]) / len(rows), abs=1e-4)
    assert found["intervals"]["uar"]["low"] < found["uar"] <= found["intervals"]["uar"]["high"]
    assert (found["resampled"], found["trained_on"], found["notes"]) == ("speakers", {"clips": 0, "speakers": []}, [])


def test_evaluate_counts_what_it_cannot_judge_and_names_its_split(run, unseen):
    def change(rows):
        for number, row in enumerate(rows):
            row["split"] = "test" if number % 2 else "train"
        rows[1]["label"], rows[3]["label"], rows[5]["path"] = "martian", "", "room.wav"

    path, rows = unseen(change)
    found, text = run("evaluate", path, "--json"), run("evaluate", path, "--split", "all")
    assert (found["split"], found["clips"], found["unlabelled"]) == ("test", len(rows) // 2 - 1, 1)
    assert (found["unknown_classes"], found["no_speech"]) == ({"martian": 1}, 1)
    assert found["known_classes_only"]["uar"] > found["uar"]
    assert f"the whole corpus: {len(rows) - 1} clips" in text and "count as wrong: martian (1)" in text


def test_evaluate_warns_of_training_data_where_it_can_know(run, finished_project, tmp_path):
    warned = run("evaluate", finished_project.corpus, "--split", "all")
    assert "Warning" not in run("evaluate", finished_project.corpus)  # Its test split.
    assert re.search(r"Warning: \d+ of these clips .* of these speakers", warned)
    alone = shutil.copy(finished_project.folder / "models/a.model", tmp_path)
    assert "can only be checked with" in run("evaluate", finished_project.corpus, model=alone)


def test_evaluate_leaves_out_a_re_encoded_training_clip_and_a_training_speaker(run, unseen, finished_project):
    expected = run("evaluate", unseen()[0], "--json")
    with (finished_project.corpus / "manifest.csv").open() as file:
        trained = next(row for row in csv.DictReader(file) if row["split"] == "train")

    def add_training_data(rows):
        rows += [rows[0] | {"path": "copy.flac", "speaker": "new"}, rows[0] | {"speaker": trained["speaker"].upper()}]

    path, rows = unseen(add_training_data)
    soundfile.write(
        path.parent / "copy.flac", *soundfile.read(finished_project.corpus / trained["path"], dtype="int16")
    )
    result = run("evaluate", path, "--json")
    assert result["trained_on"] == {"clips": 1, "speakers": [trained["speaker"].upper()]}
    assert (result["trained_on_left_out"], result["confusion"]) == (2, expected["confusion"])
    assert run("evaluate", path, "--json", "--split", "all")["clips"] == len(rows)


def test_only_the_systems_of_the_last_run_answer(project, run):
    shutil.copy(project.folder / "models/a.model", project.folder / "models/removed.model")
    with pytest.raises(SystemExit, match=r"Unknown system 'removed'.* a, b, both"):
        run("predict", "a.wav", "--system", "removed", model=project.folder)
    for content in ("", "[]", '{"best": "a"', "\0" * 9):
        (summary := project.folder / "results/summary.json").unlink()
        summary.write_text(content)
        with pytest.raises(SystemExit, match=r"summary\.json is empty or damaged"):
            run("predict", "a.wav", model=project.folder)

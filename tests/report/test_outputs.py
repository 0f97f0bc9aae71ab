import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, f1_score, recall_score

from accentlab.evaluation.results import Predictions
from accentlab.report.breakdowns import group_clips
from accentlab.report.outputs import write_results

BOTH_KINDS = pytest.mark.parametrize("kind", [{}, {"classes": None}], ids=["classes", "numbers"])


@pytest.fixture
def write(tmp_path):
    """Writes results, and gives every file's content by name: parsed if it is JSON or CSV."""

    def run(results):
        shutil.rmtree(tmp_path / "results", ignore_errors=True)
        write_results(results, tmp_path / "results")
        parsers = {".json": json.loads, ".csv": lambda text: list(csv.DictReader(text.splitlines()))}
        return {
            path.relative_to(tmp_path / "results").as_posix(): parsers.get(path.suffix, str)(path.read_text("utf-8"))
            for path in (tmp_path / "results").rglob("*.*")
            if path.suffix != ".mp3"
        }

    return run


def column(rows, name, kind=str):
    return np.array([kind(row[name]) for row in rows])


def test_class_figures_follow_from_the_predictions_file(invent, write):
    results = invent()
    files = write(results)
    rows = files["predictions/system_2.test.csv"]
    assert list(rows[0]) == [
        "id",
        "prediction",
        "truth",
        "p_arabic",
        "p_french",
        "p_korean",
        "p_mandarin",
        "speaker",
        "fold",
    ]
    truth, prediction = column(rows, "truth"), column(rows, "prediction")
    expected = {"uar": recall_score(truth, prediction, average="macro"), "accuracy": np.mean(truth == prediction)}
    assert files["metrics.json"]["system_2"]["test"] == pytest.approx(expected, abs=1e-4)
    counts = [column(files["tables/confusion-test.csv"], name, int) for name in results.classes]
    assert np.array_equal(np.transpose(counts), confusion_matrix(truth, prediction))
    clips, right = column(rows, "id", int), truth == prediction
    for row in files["tables/speakers-test.csv"]:
        own = np.array(results.speakers)[clips] == row["Speaker"]
        assert float(row["Accuracy"]) == pytest.approx(right[own].mean(), abs=1e-4)
    for row in files["tables/by-1-sex.csv"]:
        own = np.array(results.columns["sex"])[clips] == row["sex"]
        assert float(row["Test accuracy"]) == pytest.approx(right[own].mean(), abs=1e-4)
    assert all(row["Truth"] != row["Prediction"] for row in files["tables/worst-clips.csv"])
    assert not any(name.startswith("submissions") for name in files)


def test_score_figures_follow_from_the_predictions_file(invent, write):
    files = write(invent(classes=None))
    rows = files["predictions/system_2.devel.csv"]
    truth, prediction = column(rows, "truth", float), column(rows, "prediction", float)
    expected = {"spearman": stats.spearmanr(truth, prediction)[0], "pearson": stats.pearsonr(truth, prediction)[0]}
    assert files["metrics.json"]["system_2"]["devel"] == pytest.approx(expected, abs=1e-4)
    assert files["tables/worst-clips.csv"][0]["Clip"] == rows[abs(prediction - truth).argmax()]["id"]
    assert np.array_equal(column(files["plots/best.csv"], "prediction", float), prediction)
    assert list(column(files["plots/leaderboard.csv"], "system")) == ["system_2", "system_1", "baseline"]
    interval = files["summary.json"]["intervals"]["system_2"]["devel"]["spearman"]
    assert interval["low"] < interval["value"] == files["metrics.json"]["system_2"]["devel"]["spearman"]
    assert f"[{interval['low']:.3f}, {interval['high']:.3f}]" in files["leaderboard.txt"]


def test_figures_by_fold_speaker_and_group_follow_from_the_predictions_file(invent, write):
    results = invent()
    files = write(results)
    rows = files["predictions/system_1.devel.csv"]
    truth, prediction, folds, speakers = (column(rows, name) for name in ("truth", "prediction", "fold", "speaker"))
    by_fold = [recall_score(truth[folds == fold], prediction[folds == fold], average="macro") for fold in "123"]
    expected = [*by_fold, np.mean(by_fold), np.std(by_fold, ddof=1)]
    assert column(files["tables/folds.csv"], "system_1", float) == pytest.approx(expected, abs=1e-4)
    f1 = f1_score(truth, prediction, average="macro")
    assert float(files["tables/measures.csv"][1]["Devel macro-F1"]) == pytest.approx(f1, abs=1e-4)
    scores = np.transpose([column(rows, f"p_{name}", float) for name in results.classes])
    right = [
        results.classes[scores[speakers == who].mean(0).argmax()] == truth[speakers == who][0] for who in set(speakers)
    ]
    pooled = files["summary.json"]["by_speaker"]["system_1"]["devel"]["accuracy"]["value"]
    assert pooled == float(files["tables/pooled-speakers.csv"][1]["Devel accuracy by speaker"])
    assert pooled == pytest.approx(np.mean(right), abs=1e-4)
    for row in files["tables/by-1-sex.csv"]:
        assert float(row["Devel UAR low"]) < float(row["Devel UAR"]) < float(row["Devel UAR high"])
    lone = files["tables/by-2-age.csv"][0]
    assert float(lone["Devel clips"]) >= 5 * 6 or (lone["Devel accuracy"] and not lone["Devel accuracy low"])


def test_folds_of_one_speaker_give_no_mean_and_no_correlation_with_a_constant(invent, write):
    alone = {"clips": 40, "speakers": 20, "systems": 1, "folds": [str(1 + clip // 2) for clip in range(40)]}
    assert list(column(write(invent(**alone))["tables/folds.csv"], "Fold")) == [str(fold) for fold in range(1, 16)]
    assert "tables/folds.csv" not in write(invent(**alone, classes=None, truth=np.arange(40) // 2 * 0.5))


def test_seeds_and_further_corpora_are_columns_of_the_leaderboard(invent, write):
    runs = [invent(seed=seed) for seed in range(3)]
    alone = [write(run)["metrics.json"]["system_1"]["devel"]["uar"] for run in runs]
    other = invent(seed=5)
    other.truth[:6], other.systems = "thai", other.systems[1:3]
    for system in other.systems:
        system.splits = {"test": system.splits["devel"]}
    runs[0].repeats, runs[0].test_corpora, runs[0].reference = runs[1:], {"crowd": other}, "system_1"
    files = write(runs[0])
    own, row = files["metrics.json"]["system_1"], files["tables/leaderboard.csv"][1]
    spread = {"uar_mean": np.mean(alone), "uar_deviation": np.std(alone, ddof=1)}
    assert own["repeats"]["devel"] == pytest.approx(spread, abs=2e-4)
    assert (
        float(row["Devel UAR over seeds mean"]) == files["summary.json"]["repeats"]["system_1"]["devel"]["uar"]["mean"]
    )
    assert [float(files["tables/seeds.csv"][1][f"Devel seed {seed}"]) for seed in range(3)] == alone
    rows = files["predictions/system_1.crowd.csv"]
    uar = recall_score(column(rows, "truth"), column(rows, "prediction"), average="macro")
    assert own["crowd"]["uar"] == float(row["crowd UAR"]) == pytest.approx(uar, abs=1e-4)
    assert files["tables/leaderboard.csv"][2]["crowd UAR"] == ""
    assert list(files["summary.json"]["comparisons"]["system_2"]) == ["devel", "test", "crowd"]
    assert all(text in files["leaderboard.txt"] for text in ("crowd UAR", "±", "thai"))


def test_the_head_says_whether_the_best_system_beats_the_reference(invent, write):
    def head(**options):
        return write(invent(**options))["report.html"].partition("</header>")[0]

    assert all(
        text in head() for text in ("predicts its language", "it beats the reference, baseline", "average recall")
    )
    assert "not clearly better or worse than the reference" in head(clips=24, speakers=6)
    assert "is the reference itself" in head(reference="system_2")


@BOTH_KINDS
def test_equal_results_give_the_same_bytes(invent, kind, tmp_path):
    write_results(invent(**kind), tmp_path / "a")
    write_results(invent(**kind), tmp_path / "b")
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")} for name in "ab")
    assert "report.html" in first
    assert first == second


def test_a_control_that_beats_every_system_is_a_warning_and_no_winner(invent, write):
    results = invent()
    assert "not clearly above chance" in write(results)["report.html"]
    for predictions, control in zip(
        results.systems[0].splits.values(), results.systems[-1].splits.values(), strict=True
    ):
        control.scores = (results.truth[predictions.clips, None] == results.classes).astype(float)
    files = write(results)
    assert files["summary.json"]["best"] == "system_2"
    assert list(files["metrics.json"]) == ["baseline", "system_1", "system_2"]
    assert "predictions/pauses.devel.csv" not in files
    assert "may give the label away" in files["report.html"].partition("</header>")[0]
    assert files["summary.json"]["pauses_beat_chance"]
    for table in ("leaderboard", "comparison", "confusion-test", "pooled-speakers"):
        assert "pauses alone beat chance" in files[f"tables/{table}.tex"]
        assert "pauses alone beat chance" in files[f"tables/{table}.csv"][0]["Caveat"]


@BOTH_KINDS
def test_blind_test_labels_give_a_submission_and_no_figure(invent, write, kind):
    results = invent(layout="compare", devel_kind="split", **kind)
    results.speakers, results.known = None, results.splits != "test"
    results.truth[~results.known] = "?" if results.classes else np.nan
    files = write(results)
    assert list(files["metrics.json"]["baseline"]) == ["devel"]
    predictions = files["predictions/baseline.test.csv"]
    assert set(column(predictions, "truth")) == {""}
    expected = [{"file_name": "tone.wav", "prediction": row["prediction"]} for row in predictions]
    assert files["submissions/baseline.csv"] == expected
    assert "no speaker ids, so clips are resampled" in files["report.html"]
    assert "labels are withheld" in files["report.html"]


def test_the_reference_is_the_one_named_or_else_the_first(invent, write):
    results = invent(reference="baseline")
    results.systems.reverse()
    files = write(results)
    gain = files["metrics.json"]["system_2"]["devel"]["uar"] - files["metrics.json"]["baseline"]["devel"]["uar"]
    assert files["summary.json"]["comparisons"]["system_2"]["devel"]["value"] == pytest.approx(gain, abs=2e-4)
    results.reference = None
    assert write(results)["summary.json"]["reference"] == "system_2"
    results.systems.pop()
    assert "predictions/baseline.devel.csv" not in write(results)


def test_the_order_of_a_systems_predictions_changes_no_figure(invent, write):
    results = invent()
    before, devel = write(results), results.systems[1].splits["devel"]
    results.systems[1].splits["devel"] = Predictions(devel.clips[::-1], devel.scores[::-1])
    assert write(results)["summary.json"] == before["summary.json"]


def test_personal_values_and_transcripts_stay_out_of_the_page_and_the_tables(invent, write, tmp_path):
    results = invent(systems=1, clips=60, speakers=12)
    results.clips = [replace(clip, text=f"My secret is {clip.id}.") for clip in results.clips]
    patterns = {"name": "Secret {}", "email": "secret{}@example.org", "phone": "7315550{}"}
    for name, pattern in patterns.items():
        results.columns[name] = [pattern.format(speaker) for speaker in results.speakers]
    results.columns["take"] = [f"take {index % 5}" for index in range(60)]
    files = write(results)
    assert [name for name, content in files.items() if re.search("secret|7315550", str(content), re.IGNORECASE)] == []
    assert list(column(files["tables/by-1-sex.csv"], "sex")) == ["f", "m"]
    assert len(files["tables/by-6-take.csv"]) == 5
    write_results(results, tmp_path / "embedded", embed_clips=True)
    assert "My secret is" in (tmp_path / "embedded/report.html").read_text("utf-8")
    assert "We call it bear." in write(invent(systems=1))["report.html"]


def test_metrics_and_the_text_leaderboard_name_no_participant(invent, write):
    results = invent(systems=2, skipped=[("participant.wav", "empty")])
    results.clips = [replace(clip, id=f"participant {clip.id}", text="participant") for clip in results.clips]
    results.speakers = [f"participant {speaker}" for speaker in results.speakers]
    results.columns["group"] = ["participant"] * len(results.clips)
    files = write(results)
    for name in ("metrics.json", "leaderboard.txt", "summary.json", "plots/leaderboard.csv"):
        assert "participant" not in str(files[name])


def test_caveats_travel_with_the_figures(invent, write):
    plain = write(invent())
    assert not any(word in plain["report.html"] + plain["leaderboard.txt"] for word in ("†", "Synthetic"))
    files = write(invent(optimistic=True, synthetic=True))
    assert files["summary.json"]["optimistic"] is files["summary.json"]["synthetic"] is True
    assert f"{files['metrics.json']['baseline']['devel']['uar']:.3f}†" in files["leaderboard.txt"]
    for table in ("leaderboard", "comparison", "control", "confusion-devel", "speakers-devel", "by-1-sex", "curves"):
        for text in (files[f"tables/{table}.tex"], files[f"tables/{table}.csv"][0]["Caveat"], files["leaderboard.txt"]):
            assert "Synthetic" in text and "Optimistic" in text
    assert all("Synthetic" in chart.split("</svg>")[0] for chart in files["report.html"].split("<svg")[1:])


@BOTH_KINDS
def test_the_barest_results_make_a_report(invent, write, kind):
    empty = {
        "columns": {},
        "skipped": [],
        "no_speech": [],
        "separations": [],
        "sounds": [],
        "curves": [],
        "versions": {},
    }
    results = invent(systems=1, clips=8, speakers=2, **empty, **kind)
    results.speakers, results.systems = ["only"] * 8, results.systems[:1]
    del results.systems[0].splits["test"]
    results.systems[0].splits["devel"].scores[:] = 0.25
    files = write(results)
    assert list(files["metrics.json"]["baseline"]) == ["devel"]
    assert "only one speaker" in files["report.html"]
    assert "tables/comparison.csv" not in files
    assert files["tables/sounds.csv"] == []
    assert "No sound differs" in files["report.html"]


def test_recordings_are_in_the_page_only_on_request(invent, tmp_path):
    results, page = invent(), tmp_path / "report.html"
    write_results(results, tmp_path)
    assert "data:audio" not in page.read_text("utf-8")
    played = re.findall(r'<audio[^>]* src="([^"]+)"', page.read_text("utf-8"))
    assert len(played) >= 10
    assert {tmp_path / path for path in played} == set((tmp_path / "clips").iterdir())
    write_results(results, tmp_path / "embedded", embed_clips=True)
    assert (tmp_path / "embedded/report.html").read_text("utf-8").count("data:audio") == len(played)
    assert not any((tmp_path / "embedded/clips").iterdir())


def test_user_files_in_the_output_directories_are_kept(invent, tmp_path):
    names = ["tables/mine.csv", "tables/mine.tex", "predictions/mine.csv", "submissions/mine.csv", "clips/mine.mp3"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    write_results(invent(systems=1), tmp_path)
    assert [(tmp_path / name).read_text() for name in names] == names


def test_audio_that_has_gone_costs_only_the_playback(invent, write, tmp_path):
    results = invent()
    (tmp_path / "tone.wav").unlink()
    page = write(results)["report.html"]
    assert "No audio." in page
    assert "<audio" not in page


def test_the_page_stays_small_on_a_large_corpus(invent, write):
    classes, skipped = [f"class {number}" for number in range(50)], [("x.wav", "empty")] * 20_000
    files = write(invent(classes=classes, clips=20_000, speakers=5000, systems=2, skipped=skipped))
    assert len(files["report.html"]) < 2_000_000
    assert len(files["tables/speakers-devel.csv"]) == 3750
    assert "The first 250 of 3,750 rows" in files["report.html"]


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (["10", "9", "", "9"], {"9": 2, "10": 1, "(empty)": 1}),
        ([str(n) for n in range(1, 41)], {"1 to 10": 10, "11 to 20": 10, "21 to 30": 10, "31 to 40": 10, "(empty)": 0}),
        ([f"{n:03}" for n in range(40)] + ["007"], {"007": 2, "(39 rarer values)": 39, "(empty)": 0}),
    ],
)
def test_metadata_groups_hold_every_clip_once(values, sizes):
    assert [(name, inside.sum()) for name, inside in group_clips(values).items()] == list(sizes.items())

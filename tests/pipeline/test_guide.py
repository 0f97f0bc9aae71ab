"""docs/guide.md, followed from top to bottom on generated speech."""

import csv
import re
import sys
from pathlib import Path

import pytest
import soundfile

from accentlab.spreadsheet import write_csv

ROOT = Path(__file__).parents[2]
SPEAKERS = 8


def write_corpus(folder, demo_manifest, split, count):
    """Two short clips each of `count` voices of two first languages."""
    with demo_manifest.open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split and row["label"] in ("french", "german")]
    folder.mkdir()
    written = []
    for label in ("french", "german"):
        for speaker in sorted({row["speaker"] for row in rows if row["label"] == label})[: count // 2]:
            for take, row in enumerate([row for row in rows if row["speaker"] == speaker][:2]):
                samples, rate = soundfile.read(demo_manifest.parent / row["path"])
                soundfile.write(folder / f"{speaker}-{take}.wav", samples[: int(1.2 * rate)], rate)
                written.append([f"{speaker}-{take}.wav", speaker, label])
    write_csv(folder / "manifest.csv", ["path", "speaker", "label"], written)
    return str(folder)


@pytest.fixture(scope="module")
def followed(tmp_path_factory, demo_manifest, project_class):
    """The project at the end of the guide, with what each section printed."""
    made = project_class(tmp_path_factory.mktemp("home"))
    made.folder = made.home / "study"
    made.environment |= {
        "PATH": f"{Path(sys.executable).parent}:{made.environment['PATH']}",
        "CORPUS": write_corpus(made.home / "main", demo_manifest, "train", SPEAKERS),
        "OTHER": write_corpus(made.home / "other", demo_manifest, "test", 4),
    }
    # Loading the encoder in each of a dozen processes would double the time. The README's test runs it.
    page = (ROOT / "docs/guide.md").read_text().replace("[encoder]", "[pauses]").replace("sounds: true", "")
    (made.home / "guide.md").write_text(page)
    printed = made.run("python", ROOT / "tools/follow.py", "guide.md", cwd=made.home)
    parts = re.split(r"^## (.*)\n", printed, flags=re.MULTILINE)
    made.sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    return made


def stages(printed):
    return set(re.findall(r"Running stage '(.+)'", printed))


def test_leaving_one_speaker_out_extracts_nothing_and_is_undone(followed):
    ran = stages(followed.sections["Leave one speaker out"])
    assert "train@encoder" in ran
    assert "extract_mfcc" not in ran
    assert {row["fold"] for row in followed.predictions("encoder.devel")} == set("12345")
    assert not any(stage.startswith("train") for stage in stages(followed.sections["Test on another corpus"]))


def test_the_command_and_the_leaderboard_agree_on_the_other_corpus(followed):
    printed = followed.sections["Test on another corpus"]
    system, figure = re.search(r"(\w+) on the whole corpus: 8 clips.*?\nUAR +([\d.]+)", printed, re.DOTALL).groups()
    assert re.search(rf"^{system} .* {figure} \[", printed, re.MULTILINE)


def test_the_sweep_s_table_is_narrow_and_its_winner_is_applied(followed):
    printed = followed.sections["Sweep a setting, and pick the winner"]
    rows = [line for line in printed.splitlines() if re.search(r"\[mfcc-\d\] .*\d", line)]
    assert len(rows) == 2
    assert max(map(len, rows)) <= 100
    assert "On devel, mfcc-2:baseline " in printed
    with (followed.folder / "features.csv").open() as file:
        header, *clips = csv.reader(file)
    assert (len(clips), len(header)) == (2 * SPEAKERS, 4 + 15 * 20)


def test_augmentation_adds_training_clips_and_no_judged_ones(followed):
    assert "train@encoder" in stages(followed.sections["Augment the training data"])
    assert re.search(
        rf"^devel +{2 * SPEAKERS} +{SPEAKERS} ", followed.sections["Augment the training data"], re.MULTILINE
    )
    assert len(followed.predictions("encoder.devel")) == 2 * SPEAKERS


def test_the_co_author_gets_the_results_and_trains_nothing(followed):
    assert stages(followed.sections["Share with a co-author"]) == {
        "configure",
        "prepare",
        "prepare_test@other",
        "report",
    }
    for name in ("report.html", "metrics.json", "tables/seeds.tex"):
        theirs, ours = (followed.home / folder / "results" / name for folder in ("theirs", "study"))
        assert theirs.read_bytes() == ours.read_bytes()

import csv
import shutil

import pytest

from accentlab.pipeline import layout
from accentlab.spreadsheet import write_csv
from accentlab.storage import archive, usage
from accentlab.storage.digests import sha256
from accentlab.storage.shelf import Shelf


def extract(project, stage="extract_mfcc", **changes):
    project.edit(**changes)
    project.configure()
    project.command("stage", stage)


def stored(store):
    return {file.name for file in store.glob("*-*.sqlite")}


def without_mfcc(project):
    extract(project, systems={"a": {"features": ["pauses"], "learner": "ridge"}}, fusions={})


def test_prune_keeps_what_a_moved_project_uses_and_every_other_file(project, capsys):
    store = project.folder / ".store"
    before, (mfcc,) = stored(store), store.glob("Mfcc*")
    for name in (f"Old-{'0' * 20}.sqlite", f"fitted/{'0' * 20}", f"checkpoints/{'0' * 20}/{'1' * 20}", "mine.sqlite"):
        (store / name).parent.mkdir(parents=True, exist_ok=True)
        (store / name).write_bytes(bytes(1000))
    project.command("prune", "--dry-run")
    printed = capsys.readouterr().out
    assert "Would free 3.00kB" in printed and f"  fitted/{'0' * 20}\n" in printed and stored(store) > before
    project.command("prune")
    assert "Freed 3.00kB" in capsys.readouterr().out
    assert stored(store) == before and (store / "mine.sqlite").exists() and not list(store.glob("[fc]*/*"))

    clips, size = archive.load(project.folder / layout.CLIPS), mfcc.stat().st_size
    archive.save(clips[:5], project.folder / layout.CLIPS)
    project.command("prune")
    assert len(Shelf(mfcc).keys()) == 5 and mfcc.stat().st_size < size

    without_mfcc(project)
    project.command("prune")
    assert stored(store) >= before - {mfcc.name} and not mfcc.exists()


def test_a_shared_store_loses_only_what_no_project_uses(project, tmp_path, capsys):
    other = type(project)(shutil.copytree(project.home, tmp_path / "other"))
    store = shutil.copytree(project.folder / ".store", tmp_path / "shared", ignore=shutil.ignore_patterns("projects"))
    before, (mfcc,) = stored(store), store.glob("Mfcc*")
    for one in (project, other):
        one.environment["ACCENTLAB_STORE"] = str(store)
        extract(one)
    without_mfcc(project)
    project.command("prune")
    assert stored(store) >= before and "other projects may be using" in capsys.readouterr().out
    without_mfcc(other)
    other.command("prune")
    assert stored(store) >= before - {mfcc.name} and not mfcc.exists()
    (stray := store / f"Old-{'0' * 20}.sqlite").touch()
    other.command("prune")
    assert stray.exists()
    other.command("prune", "--all")
    assert not stray.exists() and stored(store)


def test_nothing_is_pruned_before_a_run_has_shown_what_is_used(project):
    shutil.rmtree(project.folder / "data")
    with pytest.raises(SystemExit, match="dvc repro"):
        project.command("prune")
    assert stored(project.folder / ".store")


def test_a_damaged_fitted_extractor_is_fitted_again(project):
    small = {"feature": {"supervector": {"mixtures": 2, "background_iterations": 2}}}
    systems = {"a": {"features": ["supervector"], "learner": "ridge"}}
    extract(project, "train_ivectors", systems=systems, fusions={}, set=small)
    (file,) = project.folder.glob(".store/fitted/*")
    whole = file.read_bytes()
    file.write_bytes(whole[:-200] + bytes(200))
    project.command("stage", "train_ivectors")
    project.command("prune")
    assert file.read_bytes() == whole


def read_manifest(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def write_manifest(path, rows):
    write_csv(path, list(rows[0]), [row.values() for row in rows])


def rerun_extraction(project):
    project.configure()
    for stage in ("prepare", "extract_mfcc", "train_control"):
        project.command("stage", stage)


def read_store(store):
    return b"".join(file.read_bytes() for file in store.rglob("*") if file.is_file())


def test_prune_all_deletes_only_records_and_names_them_first(project, tmp_path, capsys):
    store = tmp_path / "workspace"
    (store / "projects").mkdir(parents=True)
    project = type(project)(shutil.move(project.home, store / "projects" / "study"))
    project.environment["ACCENTLAB_STORE"] = str(store)
    extract(project)
    record = f"projects/{'a' * 20}/train/a.txt"
    user_files = ["projects/thesis/chapter.txt", f"projects/{'a' * 20}/notes.txt", f"checkpoints/{'b' * 20}/mine.pt"]
    for name in [record, *user_files]:
        (store / name).parent.mkdir(parents=True, exist_ok=True)
        (store / name).write_text(f"# {'0' * 64}\n" if name == record else "# My notes\n")
    before = {file for file in store.rglob("*") if file.is_file()}
    capsys.readouterr()
    project.command("prune", "--all", "--dry-run")
    assert [line.strip() for line in capsys.readouterr().out.splitlines() if line.startswith("  ")] == [record]
    project.command("prune", "--all")
    assert {file for file in before if not file.exists()} == {store / record}


def test_prune_keeps_the_results_of_a_test_corpus(project, demo_manifest):
    trained = {row["path"] for row in read_manifest(project.corpus / "manifest.csv")}
    rows = [row for row in read_manifest(demo_manifest) if row["split"] == "test" and row["path"] not in trained][:6]
    write_manifest(project.corpus / "other.csv", rows)
    project.edit(test_corpora={"other": str(project.corpus / "other.csv")})
    project.configure()
    (mfcc,) = project.folder.glob(".store/Mfcc*")
    result_count = len(Shelf(mfcc).keys())
    for stage in ("prepare_test", "evaluate"):
        project.command("stage", stage, "other")
    project.command("prune")
    assert len(Shelf(mfcc).keys()) == result_count + 6


def test_a_withdrawn_participant_leaves_a_shared_store_once_no_project_uses_them(project, tmp_path, capsys):
    other = type(project)(shutil.copytree(project.home, tmp_path / "other"))
    store, rows = tmp_path / "shared", read_manifest(project.corpus / "manifest.csv")
    withdrawn = [row for row in rows if row["speaker"] == rows[0]["speaker"]]
    digests = [sha256(project.corpus / row["path"]).encode() for row in withdrawn]
    names = [row["path"].encode() for row in withdrawn]
    for one in (project, other):
        one.environment["ACCENTLAB_STORE"] = str(store)
        rerun_extraction(one)
    assert all(trace in read_store(store) for trace in digests + names)
    (mfcc,) = store.glob("Mfcc*")

    write_manifest(project.corpus / "manifest.csv", [row for row in rows if row not in withdrawn])
    rerun_extraction(project)
    project.command("prune")
    assert f"but another does: {len(withdrawn)}." in capsys.readouterr().out
    assert len(Shelf(mfcc).keys()) == len(rows)

    shutil.copy(project.corpus / "manifest.csv", other.corpus)
    rerun_extraction(other)
    other.command("prune")
    content = read_store(store)
    assert [trace for trace in digests + names if trace in content] == []
    assert len(Shelf(mfcc).keys()) == len(rows) - len(withdrawn)
    assert rows[-1]["path"].encode() in content


def test_an_interrupted_run_keeps_what_the_run_before_it_used(tmp_path):
    record = tmp_path / "stage.txt"
    with usage.recording(tmp_path, record, "a"):
        usage.record_clips(tmp_path, ["first"])
    with pytest.raises(KeyboardInterrupt), usage.recording(tmp_path, record, "a"):
        raise KeyboardInterrupt
    assert usage.runs(record) == {"a": {usage.make_clip_token("first")}}
    with usage.recording(tmp_path, record, "a"):
        usage.record_clips(tmp_path, ["second"])
    assert usage.runs(record) == {"a": {usage.make_clip_token("second")}}

import multiprocessing
import pickle
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.analysis.store import Store
from accentlab.audio.clip import Clip
from accentlab.storage import digests
from accentlab.storage.shelf import Shelf

CLIPS = [Clip(str(index), "unread.wav", digest=f"{index:064x}", duration=1.0) for index in range(30)]
COMPUTED = []


class Noise(Analyser):
    def __init__(self, sizes):
        self.sizes = sizes

    def analyse(self, recording):
        COMPUTED.append(recording.clip.id)
        return {"values": 1 + np.random.default_rng(int(recording.clip.id)).random(self.sizes[0])}


class Scaled(Analyser):
    def __init__(self, source, factor=2):
        self.source = source
        self.factor = factor

    def analyse(self, recording):
        return {"values": self.factor * recording[self.source]["values"]}


def values(analyser, folder=None):
    return np.array([found["values"] for found in Clips(CLIPS, Store(folder)).stream(analyser)])


@pytest.mark.parametrize(
    "change",
    [
        lambda scaled: scaled.set_params(factor=2.0),
        lambda scaled: scaled.set_params(source__sizes=[4]),
        lambda scaled: scaled.source.set_params(sizes=[4]),
        lambda scaled: scaled.source.sizes.append(5),
        lambda scaled: setattr(scaled, "source", Noise([4])),
    ],
)
def test_the_key_follows_every_change_of_a_setting(change):
    scaled = Scaled(Noise([3]))
    before = scaled.key
    change(scaled)
    assert before != scaled.key == clone(scaled).key == pickle.loads(pickle.dumps(scaled)).key


def test_the_key_follows_a_scikit_learn_estimator_among_the_settings():
    noise = Noise(PCA(2))
    before = noise.key
    assert noise.set_params(sizes__n_components=3).key != before


def test_only_a_damaged_result_is_computed_again(tmp_path):
    right = values(Noise([200]), tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes().replace(right[7, 50:60].tobytes(), bytes(80)))
    COMPUTED.clear()
    np.testing.assert_array_equal(values(Scaled(Noise([200])), tmp_path), 2 * right)
    np.testing.assert_array_equal(values(Noise([200]), tmp_path), right)
    assert COMPUTED == ["7"]


@pytest.mark.parametrize("fill", [b"\0", b"\xff"])
def test_damage_anywhere_in_a_file_changes_no_result(fill, tmp_path):
    right = values(analyser := Noise([200]), tmp_path)
    (file,) = tmp_path.iterdir()
    whole = file.read_bytes()
    starts = [*range(0, 110, 9), *range(16_100, 16_400, 24), *range(0, len(whole), 8192), *range(90, len(whole), 4000)]
    for damaged in [whole[:20_000], *(whole[:start] + fill * 24 + whole[start + 24 :] for start in starts)]:
        file.unlink()
        file.write_bytes(damaged)
        np.testing.assert_array_equal(values(analyser, tmp_path), right)


def test_a_damaged_cache_of_hashes_gives_the_right_hash(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "SETTLE_SECONDS", 0)
    (file := tmp_path / "clip").write_text("sound")
    right = digests.file_digest(file, cache := tmp_path / "cache")
    whole = cache.read_bytes()
    assert right.encode() in whole
    for damaged in (whole.replace(right.encode(), b"0" * 64), bytes(100) + whole[100:]):
        cache.write_bytes(damaged)
        assert digests.file_digest(file, cache) == right
        assert right.encode() in cache.read_bytes()


def test_a_file_deleted_under_a_run_is_made_again(tmp_path):
    shelf = Shelf(tmp_path / "file")
    shelf.put([(b"old", b"1")])
    (tmp_path / "file").unlink()
    shelf.put([(b"new", b"2")])
    assert Shelf(tmp_path / "file").keys() == [b"new"]


def fill(folder, name, barrier):
    for number in range(10):
        barrier.wait(60)
        Shelf(folder / str(number)).put([(name, name)])


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_processes_that_open_a_new_store_together_all_write_and_use_no_write_ahead_log(tmp_path):
    context, names = multiprocessing.get_context("fork"), [b"a", b"b", b"c", b"d"]
    barrier = context.Barrier(len(names))
    writers = [context.Process(target=fill, args=(tmp_path / "new", name, barrier)) for name in names]
    for step in ("start", "join"):
        for writer in writers:
            getattr(writer, step)()
    assert [sorted(Shelf(file).keys()) for file in (tmp_path / "new").iterdir()] == [names] * 10
    assert sqlite3.connect(tmp_path / "new" / "0").execute("PRAGMA journal_mode").fetchone() == ("delete",)


@pytest.mark.parametrize("lasting", [True, False])
def test_threads_share_a_store(lasting, tmp_path):
    store, analyser = Store(tmp_path if lasting else None), Scaled(Noise([9]))
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda clip: next(Clips([clip], store).stream(analyser))["values"], CLIPS))
    np.testing.assert_array_equal(found, values(analyser))


def test_work_goes_on_without_joblib_s_private_module(monkeypatch):
    monkeypatch.delitem(sys.modules, "joblib.externals.loky.process_executor")
    assert values(Noise([2])).shape == (30, 2)


class FieldLengths(Analyser):
    def analyse(self, recording):
        return {"values": np.array([len(recording.clip.id), len(recording.clip.path), len(recording.clip.text)])}


def test_a_user_s_analyser_is_cached_by_every_field_that_it_may_read(tmp_path):
    fields = [("a", "b", "c"), ("aa", "b", "c"), ("a", "bb", "c"), ("a", "b", "cc")]
    clips = [Clip(name, path, text=text, digest="0" * 64, duration=1.0) for name, path, text in fields]
    results = Clips(clips, Store(tmp_path)).stream(FieldLengths())
    assert [result["values"].tolist() for result in results] == [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]]

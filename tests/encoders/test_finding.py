"""Finding an encoder's files: in the hub's cache, on a stand-in for the hub, and in folders."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import pytest

from accentlab import shipped
from accentlab.encoders import finding, hub
from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pinning import check_weights, pin
from accentlab.encoders.pooling import LayerStatistics
from accentlab.encoders.transcription import FILES
from accentlab.errors import InputError
from accentlab.storage import archive, digests

NAME, OLD, NEW = "someone/encoder", "a" * 40, "b" * 40
CONFIG = json.dumps({"model_type": "whisper", "encoder_layers": 6}).encode()


def sha(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Empty caches, no connection, and files that count as settled at once."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(digests, "SETTLE_SECONDS", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv(finding.VARIABLE, raising=False)
    monkeypatch.delenv("DVC_ROOT", raising=False)


def fill_cache(root, name, commit, weights):
    """The main branch as huggingface_hub 2 keeps it: a snapshot links to a blob, which links to a shared store."""
    repository = root / "hub" / f"models--{name.replace('/', '--')}"
    shared = root / "hub" / "blobs" / sha(b"xet" + weights)[:2] / sha(b"xet" + weights)
    blob, snapshot = repository / "blobs" / sha(weights), repository / "snapshots" / commit
    for folder in (shared.parent, blob.parent, snapshot, repository / "refs"):
        folder.mkdir(parents=True, exist_ok=True)
    shared.write_bytes(weights)
    blob.symlink_to(os.path.relpath(shared, blob.parent))
    (snapshot / hub.WEIGHTS).symlink_to(os.path.relpath(blob, snapshot))
    (snapshot / hub.CONFIG).write_bytes(CONFIG)
    (repository / "refs" / "main").write_text(commit)


def write_folder(folder, weights=b"weights"):
    folder.mkdir(parents=True)
    (folder / hub.CONFIG).write_bytes(CONFIG)
    (folder / hub.WEIGHTS).write_bytes(weights)
    return folder


def test_a_model_keeps_its_commit_when_the_main_branch_moves(tmp_path):
    fill_cache(tmp_path, NAME, OLD, b"old")
    encoder = Encoder(**pin(NAME, frame_layers=[6, 9, 12]))
    assert (encoder.revision, encoder.weights, encoder.frame_layers) == (OLD, sha(b"old"), [6])
    fill_cache(tmp_path, NAME, NEW, b"new")
    check_weights([LayerStatistics(encoder)])
    assert encoder.source().file(hub.WEIGHTS).read_bytes() == b"old"
    with pytest.raises(InputError, match="no longer has the weights"):
        finding.find(NAME, "", sha(b"old"))


def test_the_default_encoder_is_found_offline_under_another_commit_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "ENCODER_WEIGHTS", sha(b"small"))
    fill_cache(tmp_path, shipped.ENCODER, NEW, b"small")
    assert finding.find(shipped.ENCODER).file(hub.WEIGHTS).read_bytes() == b"small"
    fill_cache(tmp_path, shipped.ENCODER, OLD, b"retrained")
    with pytest.raises(InputError, match="accentlab download"):
        finding.find(shipped.ENCODER)


@pytest.mark.parametrize("writable", [True, False])
def test_weights_are_read_once_where_a_cache_can_be_written(writable, tmp_path, monkeypatch):
    fill_cache(tmp_path, NAME, OLD, b"old")
    if not writable:
        (tmp_path / "cache").write_text("Not even root can make a folder in a file.")
    reads, read = [], digests.sha256
    monkeypatch.setattr(digests, "sha256", lambda path: reads.append(path) or read(path))
    for _ in range(2):
        finding._settled_digest.cache_clear()  # As in a new process.
        assert [finding.find(NAME).weights for _ in range(2)] == [sha(b"old")] * 2
    assert len(reads) == (1 if writable else 2)


@pytest.mark.parametrize("place", ["project/encoders/mine", "jane/mine"])
def test_a_model_on_a_folder_holds_no_absolute_path_and_can_move(place, tmp_path, monkeypatch):
    folder = write_folder(tmp_path / place)
    monkeypatch.setenv("DVC_ROOT", str(tmp_path / "project"))
    trained = LayerStatistics(Encoder(**pin(str(folder))))
    assert trained.encoder.source().place == str(folder)
    archive.save(trained, file := tmp_path / "other" / "models" / "saved")
    assert tmp_path.name.encode() not in file.read_bytes() and b"jane" not in file.read_bytes()

    def place_found():
        check_weights([loaded := archive.load(file)], file)
        assert loaded.key == trained.key
        return loaded.encoder.source().place

    monkeypatch.setenv("DVC_ROOT", str(tmp_path / "elsewhere"))
    assert place_found() == str(folder)  # Where this user last saw it.
    beside = tmp_path / "other" / trained.encoder.name
    beside.parent.mkdir(exist_ok=True)
    shutil.move(folder, beside)
    assert place_found() == str(beside)
    named = shutil.move(beside, tmp_path / "named")
    write_folder(beside, b"other weights")
    with pytest.raises(InputError, match=finding.VARIABLE):
        place_found()
    monkeypatch.setenv(finding.VARIABLE, str(named))
    assert place_found() == str(named)


@pytest.fixture
def hub_files():
    """The mock hub's files: bytes, or an HTTP status and error code. While this is empty, every file exists."""
    return {}


@pytest.fixture
def download(tmp_path, hub_files):
    """Runs `accentlab download` against a stand-in for the hub on this machine."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            content = CONFIG if self.path.endswith(f"/{hub.CONFIG}") else self.path.rpartition("/")[2].encode() * 99
            status, error_code, file = 200, "", self.path.rpartition("/")[2]
            if hub_files:
                content = hub_files.get(file, (404, "EntryNotFound"))
            if isinstance(content, tuple):
                (status, error_code), content = content, b""
            self.send_response(status)
            self.send_header("X-Error-Code", error_code)
            for header in {"X-Repo-Commit": OLD, "ETag": f'"{sha(content)}"', "Content-Length": len(content)}.items():
                self.send_header(*header)
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(b"" if "dropped" in self.path and self.path.endswith(hub.WEIGHTS) else content)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    environment |= {"no_proxy": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    environment |= {"HF_HUB_ETAG_TIMEOUT": str(10**9)}  # As people write "no limit".
    code = "import time; time.sleep = lambda _: None; from accentlab.cli.main import main; main()"

    def run(*arguments):
        asked.clear()
        command = [sys.executable, "-c", code, "download", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True), asked

    yield run
    server.shutdown()
    server.server_close()


def test_download_fetches_all_that_transcription_needs_at_a_model_s_commit(download, tmp_path):
    weights = sha(hub.WEIGHTS.encode() * 99)
    archive.save([Encoder(NAME, precision="int8", frame_layers=[], revision=OLD, weights=weights)], tmp_path / "saved")
    done, asked = download("--model", tmp_path / "saved")
    assert done.returncode == 0, done.stderr
    files = [hub.CONFIG, hub.WEIGHTS, *FILES]
    assert {path for path in asked if NAME in path} == {f"/{NAME}/resolve/{OLD}/{file}" for file in files}
    assert all(finding.find(NAME, OLD, weights).file(file).is_file() for file in files)


def test_a_dropped_connection_gives_one_line(download):
    done, _ = download("--encoder", "someone/dropped")
    assert done.returncode == 1
    assert done.stderr.startswith(f"accentlab: Can't get {hub.WEIGHTS}") and done.stderr.count("\n") == 1


def make_sharded_files(weights_name):
    shards = {f"{index}-{weights_name}": f"shard {index}".encode() for index in (1, 2)}
    index = json.dumps({"weight_map": {f"tensor of {name}": name for name in shards}}).encode()
    return {weights_name + hub.INDEX_SUFFIX: index, **shards}


@pytest.mark.parametrize(
    "weights_files",
    [{"pytorch_model.bin": b"bin"}, make_sharded_files(hub.WEIGHTS), make_sharded_files("pytorch_model.bin")],
    ids=["bin", "safetensors shards", "bin shards"],
)
def test_download_fetches_every_format_for_offline_use(weights_files, download, hub_files, tmp_path):
    hub_files |= {hub.CONFIG: CONFIG, **weights_files}
    done, _ = download("--encoder", NAME)
    assert done.returncode == 0, done.stderr
    assert "not transcribe" in done.stdout
    source = finding.find(NAME)
    assert (source.revision, source.weights_file) == (OLD, next(iter(weights_files)))
    assert {name: source.file(name).read_bytes() for name in weights_files} == weights_files
    assert finding.find(NAME, OLD, source.weights) == source
    directory = shutil.copytree(source.file(hub.CONFIG).parent, tmp_path / "copy")
    assert finding.find(str(directory)).weights == source.weights


def test_a_model_gets_its_own_format_from_a_repository_with_several(download, hub_files, tmp_path):
    hub_files |= {hub.CONFIG: CONFIG, hub.WEIGHTS: b"safetensors", "pytorch_model.bin": b"bin"}
    encoder = Encoder(NAME, precision="float32", frame_layers=[], revision=OLD, weights=sha(b"bin"))
    archive.save([encoder], tmp_path / "saved")
    done, _ = download("--model", tmp_path / "saved")
    assert done.returncode == 0, done.stderr
    assert finding.find(NAME, OLD, sha(b"bin")).weights_file == "pytorch_model.bin"
    assert finding.find(NAME, OLD).weights == sha(b"safetensors")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({hub.CONFIG: (401, "GatedRepo")}, "is gated: request access"),
        ({hub.CONFIG: CONFIG, hub.WEIGHTS: (403, "GatedRepo")}, "is gated: request access"),
        ({hub.CONFIG: (403, "")}, "Access was denied"),
        ({hub.CONFIG: (401, "RepoNotFound")}, "no such public model"),
        ({hub.CONFIG: (404, "RevisionNotFound")}, "no `revision` 'main'"),
        ({hub.CONFIG: CONFIG}, "none of these weights files"),
        ({hub.CONFIG: b'{"model_type": "bert"}', hub.WEIGHTS: (403, "")}, "`model_type` 'bert'"),
    ],
)
def test_a_failed_download_names_its_cause(files, message, download, hub_files):
    hub_files |= files
    done, _ = download("--encoder", NAME)
    assert done.returncode == 1
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_the_digest_covers_every_shard(tmp_path):
    index_name, *shard_names = files = make_sharded_files(hub.WEIGHTS)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    seen_digests = {finding.find(str(tmp_path)).weights}
    for name in shard_names:
        (tmp_path / name).write_bytes(b"retrained")
        seen_digests.add(finding.find(str(tmp_path)).weights)
    assert len(seen_digests) == 3
    (tmp_path / shard_names[1]).unlink()
    with pytest.raises(InputError, match=f"has no {shard_names[1]}"):
        finding.find(str(tmp_path))
    (tmp_path / index_name).write_text(json.dumps({"weight_map": {"tensor": "../other.safetensors"}}))
    with pytest.raises(InputError, match="same directory"):
        finding.find(str(tmp_path))

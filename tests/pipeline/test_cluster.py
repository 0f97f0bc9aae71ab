"""Extraction and candidate scoring on a real scheduler with two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import joblib
import pytest

from accentlab.cli.main import main
from accentlab.errors import InputError
from accentlab.pipeline.overlays import read_params
from accentlab.runtime import compute, expects_cuda

distributed = pytest.importorskip("distributed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    address, dask = f"tcp://127.0.0.1:{(port := free_port())}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "2", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen([*dask, *command, *local], cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def start_run(folder, manifest, scheduler):
    main(["init", str(folder), "--corpus", str(manifest)])
    entries = {
        "selections": {
            "few": {"features": ["mfcc"], "selector": "genetic", "set": {"population": 8, "generations": 2}}
        },
        "systems": {"a": {"features": ["few"], "learner": "ridge"}},
    }
    params = read_params(folder / "params.yaml") | entries | {"fusions": {}, "pause_control": False}
    (folder / "params.yaml").write_text(json.dumps(params | {"scheduler": scheduler}))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "ACCENTLAB_STORE": str(folder / ".store")}
    return subprocess.Popen(["dvc", "repro", "--quiet"], cwd=folder, env=environment)


def test_results_equal_a_local_run_s_even_when_a_worker_is_killed(cluster, demo_manifest, tmp_path):
    address, client, worker = cluster
    with start_run(tmp_path / "cluster", demo_manifest, address) as run:
        while not all("_run" in str(jobs) for jobs in client.processing().values()):
            assert run.poll() is None
            time.sleep(0.02)
        worker.kill()
        assert not (tmp_path / "cluster/data/features/extract_mfcc/mfcc").exists()
    assert run.returncode == start_run(tmp_path / "local", demo_manifest, None).wait() == 0
    jobs = " ".join(client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes)))
    assert all(name in jobs for name in ("_examine", "_run", "fitness"))
    for file in ("data/features/extract_mfcc/mfcc/values.npy", "data/selections/few", "results/predictions/a.test.csv"):
        assert (tmp_path / "cluster" / file).read_bytes() == (tmp_path / "local" / file).read_bytes()


def test_the_device_reaches_the_workers_and_the_next_run_resets_it(cluster, monkeypatch):
    address, client, _ = cluster
    for device, expected in ("cuda:1", "cuda:1"), ("cpu", "cpu"), ("auto", "auto"):
        monkeypatch.setenv("ACCENTLAB_DEVICE", "auto")
        with compute(device=device, scheduler=address):
            assert list(client.run(os.getenv, "ACCENTLAB_DEVICE").values()) == [expected] * 2
            if device != "auto":
                assert joblib.Parallel()(joblib.delayed(expects_cuda)() for _ in range(4)) == [device != "cpu"] * 4


def test_a_wrong_address_gets_a_plain_message():
    with pytest.raises(InputError, match="Can't reach"), compute(scheduler="nonsense://127.0.0.1"):
        pass

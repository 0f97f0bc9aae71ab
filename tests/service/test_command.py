"""`accentlab serve`, from its start to its stop."""

import os
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from accentlab.cli.main import main
from accentlab.service import server


def test_it_is_warm_when_ready_keeps_nothing_and_finishes_a_request_when_stopped(tmp_path, speech, until):
    environment = os.environ | {"ACCENTLAB_TOKEN": "s3cret", "TMPDIR": str(tmp_path), "ACCENTLAB_STORE": str(tmp_path)}
    command = [sys.executable, "-m", "accentlab", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
        try:
            address = process.stdout.readline().split()[-1]
            client = httpx.Client(
                base_url=address, headers={"Authorization": "Bearer s3cret"}, timeout=120, trust_env=False
            )
            assert address.startswith("http://127.0.0.1:") and client.get("health").json()["status"] == "ready"
            before, form = process.memory_info().rss, {"audio": ("bookcase.wav", speech.content)}
            expected = client.post("score?text=bookcase", files=form, data={"text": speech.text}).json()
            assert process.memory_info().rss < min(before + 100e6, 1.5e9)
            assert client.post("score", files=form, data={"text": "bookcase{QQ Q}"}).status_code == 422
            assert client.get("bookcase").status_code == 404

            request = client.build_request("POST", "score", files=form, data={"text": speech.text})

            def stopped_half_way():
                yield (body := request.read())[:1000]
                client.get("health")  # So the first part has arrived.
                process.send_signal(signal.SIGTERM)
                until(lambda: all(one.status != psutil.CONN_LISTEN for one in process.net_connections()))
                yield body[1000:]

            assert client.post("score", content=stopped_half_way(), headers=request.headers).json() == expected
            output, log = process.communicate(timeout=60)
        finally:
            if process.poll() is None:
                process.kill()
    assert process.returncode == 0
    assert [line.split()[2:4] for line in log.splitlines()] == [["/score", code] for code in ("200", "422", "200")]
    assert "bookcase" not in output + log and "s3cret" not in output + log
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_taken_port_is_refused_before_the_models_load():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Choose another --port"):
        main(["serve", "--port", str(taken.getsockname()[1]), "--scorer", "missing.scorer"])


def test_without_a_token_it_never_takes_a_public_address(monkeypatch, tmp_path):
    monkeypatch.delenv("ACCENTLAB_TOKEN", raising=False)
    monkeypatch.setattr(server, "bind", lambda *_: pytest.fail("It would have listened"))
    (tmp_path / "empty").write_text("\n")
    for options, message in (([], "needs a token"), (["--token-file", str(tmp_path / "empty")], "must be one word")):
        with pytest.raises(SystemExit, match=message):
            main(["serve", "--host", "0.0.0.0", *options])

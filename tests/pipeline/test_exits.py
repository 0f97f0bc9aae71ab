"""Each way that a command can be cut short, in a process of its own."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /dev/full")


def start(body, *, before="", **options):
    # A job that a shell starts in the background ignores Ctrl-C, and passes that on.
    code = f"import os, signal, sys\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n{before}\n"
    code += "from accentlab.pipeline.exits import plain_errors\nwith plain_errors():\n"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    return subprocess.Popen([sys.executable, "-c", code + textwrap.indent(body, "    ")], **options)


def ending(process):
    return process.communicate(timeout=60)[1], process.returncode


@pytest.mark.parametrize("size", [1, 1_000_000])
def test_a_closed_pipe_and_a_full_disk_while_printing_or_at_exit(size):
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(start(f"print('x' * {size})", stdout=writer)) == ("", 1)
    os.close(writer)
    with Path("/dev/full").open("w") as full:
        message, status = ending(start(f"print('x' * {size})", stdout=full))
    assert (message, status) == ("accentlab: [Errno 28] No space left on device\n", 1)


def test_a_store_that_runs_out_of_room_keeps_what_it_had(tmp_path):
    body = f"""shelf = Shelf(Path({str(tmp_path / "file")!r}))
shelf.put([(b'first', b'1')])
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
shelf.put([(b'second', bytes(200_000))])"""
    before = "import resource; from pathlib import Path; from accentlab.storage.shelf import Shelf"
    message, status = ending(start(body, before=before))
    assert status == 1 and message.count("\n") == 1 and "Free some disk space" in message

    from accentlab.storage.shelf import Shelf

    assert Shelf(tmp_path / "file").keys() == [b"first"]


def test_a_killed_worker():
    body = "joblib.Parallel(2)(joblib.delayed(signal.raise_signal)(signal.SIGKILL) for _ in range(2))"
    message, status = ending(start(body, before="import joblib"))
    assert status == 1 and message.startswith("accentlab: a worker process was killed") and message.count("\n") == 1


def test_ctrl_c_that_a_library_turns_into_another_error():
    body = "try:\n    signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt:\n    raise ImportError from None"
    assert ending(start(body)) == ("", 130)


def test_ctrl_c_while_workers_start():
    before = """from accentlab.analysis import Analyser, Clips
from accentlab.audio import Clip
from accentlab.runtime import compute
class Stuck(Analyser):
    def analyse(self, recording):
        signal.pause()
clips = [Clip("", "", digest=str(index), duration=300.0) for index in range(4)]"""
    body = "with compute(workers=2):\n    Clips(clips).analyse([Stuck()])"
    process = start(body, before=before, start_new_session=True)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")

    def importing(child):
        return (
            "Loky" in Path(f"/proc/{child}/cmdline").read_text() and "numpy" in Path(f"/proc/{child}/maps").read_text()
        )

    while process.poll() is None and sum(map(importing, children.read_text().split())) < 2:
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
    assert ending(process) == ("", 130)


def test_a_fault_of_the_program_keeps_its_traceback():
    assert "Traceback" in ending(start("1 / 0"))[0]


def test_names_and_ipa_in_an_ascii_locale(tmp_path):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert start("print('Jos\\xe9 \\u0283')", env=plain).communicate() == ("José ʃ\n", "")
    (tmp_path / "clips.csv").write_text("path,text\nJosé.wav,Hello\n", encoding="utf-8")
    (tmp_path / "José.wav").touch()
    command = [sys.executable, "-m", "accentlab", "score", "clips.csv"]
    message = subprocess.run(command, env=plain, cwd=tmp_path, capture_output=True, encoding="utf-8").stderr
    assert "José.wav: empty" in message

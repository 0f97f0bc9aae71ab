"""Services on a free port of the loopback interface: with the shipped scorer, or with a stand-in that does no work."""

import io
import tarfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
import soundfile

from accentlab import Model, Scorer
from accentlab.audio.decoding import RATE
from accentlab.audio.espeak import synthesise
from accentlab.service.access import Access
from accentlab.service.app import create_app
from accentlab.service.limits import Limits
from accentlab.service.server import Server, bind


def wait_until(done, seconds=60):
    deadline = time.monotonic() + seconds
    while not done():
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.01)


class StandIn:
    """A scorer that notes its texts, and answers while its gate is open."""

    def __init__(self, evidence):
        self.evidence, self.texts, self.gate = evidence, [], threading.Event()
        self.gate.set()

    def score(self, clip, **_):
        self.texts.append(clip.text)
        assert self.gate.wait(60)
        return {"text": clip.text, "error": "no speech"}


@contextmanager
def running(app):
    server = Server(app, log_config=None)
    with bind("127.0.0.1", 0) as listener:
        listener.listen()
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
            client.server, client.server_thread, client.admission = server, thread, app.state.admission
            try:
                yield client
            finally:
                server.should_exit = True
        thread.join(60)


@pytest.fixture
def until():
    return wait_until


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """A synthetic sentence: its `text`, `samples`, WAV `content` and `path`."""
    text = "Please meet me near the old bookcase."
    samples = np.pad(synthesise(text, speed=150), RATE // 4)
    soundfile.write(file := io.BytesIO(), samples, RATE, format="WAV")
    (path := tmp_path_factory.mktemp("speech") / "clip.wav").write_bytes(file.getvalue())
    return SimpleNamespace(text=text, samples=samples, content=file.getvalue(), path=path)


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A folder of small trained models."""
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(Path(__file__).parents[1] / "released/format2/saved.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def service(scorer, models):
    """A client of the real service."""
    with running(create_app(scorer, Model.load(models / "learner_ridge_classes.model"))) as client:
        yield client


@pytest.fixture
def stand_in(scorer):
    return StandIn(scorer.evidence)


@pytest.fixture
def start(stand_in):
    """Gives a client of a new service around `stand_in`."""
    with ExitStack() as stack:

        def client(*, token=None, origins=(), allow_forwarded=False, model=None, **limits):
            access = Access(token=token, origins=origins, allow_forwarded=allow_forwarded)
            app = create_app(stand_in, model, access=access, limits=Limits(**limits))
            stand_in.texts.clear()
            return stack.enter_context(running(app))

        yield client
        stand_in.gate.set()

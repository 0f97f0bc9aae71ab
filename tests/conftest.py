import pytest

from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.layouts.demo import write_demo
from accentlab.corpora.reading import read_corpus


@pytest.fixture(scope="session")
def demo_manifest(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("corpora") / "demo")


@pytest.fixture(scope="session")
def demo_clips(demo_manifest):
    return inspect_audio(read_corpus(demo_manifest).clips).clips

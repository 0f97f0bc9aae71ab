"""Generated requests get no 500, and every answer is one that OpenAPI describes."""

import io

import pytest
import schemathesis
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from accentlab.audio.decoding import RATE

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def examples(count):
    return settings(max_examples=count, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def described(service):
    return schemathesis.openapi.from_dict(service.get("openapi.json").json())


@pytest.fixture(scope="module")
def word(speech):
    """The first word alone, which is quick to score."""
    return speech.samples[RATE // 5 : 3 * RATE // 4]


def encoded(samples, kind):
    soundfile.write(file := io.BytesIO(), samples, RATE, format=kind)
    return file.getvalue()


@pytest.mark.parametrize("path", ["/score", "/predict"])
@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_schemathesis_finds_no_fault(service, described, path, mode):
    @examples(40)
    @given(described[path]["POST"].as_strategy(generation_mode=mode))
    def check(case):
        case.call_and_validate(base_url=str(service.base_url), checks=CHECKS)

    check()


def test_any_text_with_real_speech_is_scored_or_refused(service, described, word):
    """Schemathesis's own bytes are never audio, so they don't reach the scorer."""
    pieces = st.sampled_from(
        ["please ", "1980s ", "9" * 40, "{P L}", "{", "<b>", "$", ":", "/", "é", "中", "\0", "٣", "²"]
    )
    scored = []

    @examples(30)
    @given(st.lists(pieces | st.text(max_size=4), min_size=1, max_size=6).map("".join))
    def check(text):
        request = service.build_request("POST", "score", files={"audio": encoded(word, "WAV")}, data={"text": text})
        request.read()  # Schemathesis looks at its body.
        answer = service.send(request)
        assert answer.status_code in (200, 422)
        described["/score"]["POST"].validate_response(answer)
        scored.append("words" in answer.json())

    check()
    assert sum(scored) >= 10


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_damaged_file_is_read_or_refused(start, word):
    client = start()

    @examples(150)
    @given(st.sampled_from([encoded(word, kind) for kind in ("WAV", "FLAC", "OGG", "MP3", "CAF", "AIFF")]), st.data())
    def check(content, data):
        at, new = data.draw(st.integers(0, 120)), data.draw(st.binary(min_size=1, max_size=4))
        damaged = content[:at] + new + content[at + len(new) :]
        assert client.post("score", files={"audio": damaged}).status_code in (200, 422)

    check()

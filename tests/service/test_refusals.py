"""Limits and bad input: each gets its status and its cause, before the scorer is asked."""

import io
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed

import av
import numpy as np
import pytest
import soundfile

from accentlab.audio import decoding
from accentlab.errors import InputError
from accentlab.service.limits import Limits

FORM = {"Content-Type": "multipart/form-data; boundary=b"}
OPENING = b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'


def refusal(answer):
    return f"{answer.status_code} {answer.json()['detail']}"


def connect(client, content, *, length=None):
    """A connection that has sent `content`, and has stated `length`."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    head = f"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM['Content-Type']}\r\n"
    connection.sendall(f"{head}Content-Length: {length or len(content)}\r\n\r\n".encode() + content)
    return connection


def test_bad_fields_get_their_cause(start, stand_in, speech):
    client = start(words=5)
    for cause, fields in [
        ("limit of 5 words", {"text": "a b c d e f"}),
        ("100 characters", {"text": "a" * 101}),
        ("Spoken in full", {"text": "777777777777 " * 5}),
        ("Spoken in full", {"text": "a-a-a-a-a-a"}),
        ("Spoken in full", {"text": "hi", "pronunciations": '{"hi": "' + "a" * 60 + '"}'}),
        ("is empty", {"text": " "}),
        ("no words", {"text": "[noise] ..."}),
        ("Did you mean 'text'", {"txet": "hi"}),
        ("more than once", {"text": ["hi", "ho"]}),
        ("JSON object", {"pronunciations": "[1]"}),
        ("JSON object", {"text": "hi", "pronunciations": "{"}),
        ("no English pronunciation", {"text": "hi", "pronunciations": '{"hi": "QQ Q"}'}),
        ("isn't in the text", {"text": "hi", "pronunciations": '{"ho": "HH OW"}'}),
        *(("from 0 to 1", {"strictness": level}) for level in ("2", "nan", "high")),
    ]:
        found = refusal(client.post("score", files={"audio": speech.content}, data=fields))
        assert found.startswith("422") and cause in found
    assert stand_in.texts == []


def test_bad_recordings_and_forms_get_their_cause(start, stand_in, speech):
    client = start()
    for status, cause, request in [
        (422, "empty", {"files": {"audio": b""}}),
        (422, "not audio", {"files": {"audio": b"<html>Not found</html>"}}),
        (422, "truncated", {"files": {"audio": speech.content[: len(speech.content) // 2]}}),
        (422, "as a file in `audio`", {"files": {"text": (None, "hi")}}),
        (422, "not a file", {"files": {"audio": speech.content, "text": b"hi"}}),
        (422, "as a file in `audio`", {"content": OPENING + speech.content, "headers": FORM}),
        (415, "multipart/form-data", {"json": {"audio": "a.wav"}}),
        (415, "multipart/form-data", {"content": speech.content, "headers": {"Content-Type": "audio/wav"}}),
        (400, "can't be read", {"content": b"no form", "headers": FORM}),
        (400, "boundary", {"content": b"no form", "headers": {"Content-Type": "multipart/form-data"}}),
    ]:
        found = refusal(client.post("score", **request))
        assert found.startswith(str(status)) and cause in found
    assert stand_in.texts == []


@pytest.mark.parametrize("charset", ["undefined", "punycode", "utf-16"])
def test_a_form_is_read_as_utf_8_whatever_charset_it_declares(start, stand_in, speech, charset):
    text_part = '--b\r\nContent-Disposition: form-data; name="text"\r\n\r\ncafé\r\n'.encode()
    body = text_part + OPENING + speech.content + b"\r\n--b--\r\n"
    headers = {"Content-Type": f"{FORM['Content-Type']}; charset={charset}"}
    assert start().post("score", content=body, headers=headers).status_code == 200
    assert stand_in.texts == ["café"]


def test_too_many_bytes_are_refused_whether_or_not_they_are_stated(start):
    client = start(megabytes=0.1)
    stated = client.post("score", files={"audio": bytes(3_000_000)})
    chunked = client.post("score", content=iter([OPENING, *[bytes(50_000)] * 60]), headers=FORM)
    assert refusal(stated) == refusal(chunked) == "413 The upload is larger than the limit of 0.1 MB."
    with connect(client, b"", length=10**10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.fixture(scope="module")
def hours():
    """Three hours of silence, in a FLAC that says so and in one that states no length."""
    file = io.BytesIO()
    with av.open(file, "w", "flac") as output:
        stream = output.add_stream("flac", 1000, {"frame_size": "60000"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 3 * 3600_000), np.int16), format="s16", layout="mono")
        frame.sample_rate, frame.pts = 1000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    stated = file.getvalue()
    assert soundfile.info(io.BytesIO(stated)).duration == 3 * 3600 and len(stated) < 20_000
    return stated, stated[:22] + bytes(4) + stated[26:]


def test_a_small_file_of_hours_is_refused_without_being_decoded(start, hours, monkeypatch):
    client, seconds, read_blocks = start(), [], decoding.read_blocks

    def counted(*arguments):
        for block, rate in read_blocks(*arguments):
            seconds.append(len(block) / rate)
            yield block, rate

    monkeypatch.setattr(decoding, "read_blocks", counted)
    for content in hours:
        answer = client.post("score", files={"audio": content})
        assert refusal(answer) == "422 The recording can't be used: longer than the limit of 120 seconds."
    assert 120 < sum(seconds) <= 121


def test_a_full_queue_refuses_at_once_and_then_serves_those_that_waited(start, stand_in, speech, until):
    client = start(workers=1, waiting=2)
    stand_in.gate.clear()
    with ThreadPoolExecutor(5) as callers:
        answers = as_completed(
            [callers.submit(client.post, "score", files={"audio": speech.content}) for _ in range(5)]
        )
        refused = [next(answers).result() for _ in range(2)]
        until(lambda: stand_in.texts)
        assert client.get("health").status_code == 200 and len(stand_in.texts) == 1
        stand_in.gate.set()
        assert [answer.result().status_code for answer in answers] == [200] * 3
    assert [(answer.status_code, answer.headers["retry-after"]) for answer in refused] == [(503, "2")] * 2


def test_bad_input_doesn_t_wait_and_a_caller_who_left_isn_t_scored(start, stand_in, speech, until):
    client = start(workers=1)
    stand_in.gate.clear()
    with ThreadPoolExecutor(1) as caller:
        first = caller.submit(client.post, "score", files={"audio": speech.content}, data={"text": "first"})
        until(lambda: stand_in.texts)
        connect(client, OPENING + speech.content + b"\r\n--b--\r\n").close()
        assert client.post("score", files={"audio": b"no audio"}).status_code == 422
        stand_in.gate.set()
        assert first.result().status_code == 200
    client.post("score", files={"audio": speech.content}, data={"text": "last"})
    assert stand_in.texts == ["first", "last"]


def test_long_recordings_leave_a_worker_for_short_ones(start, stand_in, speech, until):
    soundfile.write(long := io.BytesIO(), np.zeros(61_000), 1000, format="WAV")
    client = start()
    stand_in.gate.clear()
    with ThreadPoolExecutor(3) as callers:
        for text, content in (("long", long.getvalue()), ("long", long.getvalue()), ("short", speech.content)):
            callers.submit(client.post, "score", files={"audio": content}, data={"text": text})
            until(lambda: stand_in.texts)
        until(lambda: len(stand_in.texts) == 2)
        stand_in.gate.set()
    assert stand_in.texts == ["long", "short", "long"]


def test_a_stalled_upload_gives_up_its_place(start, speech):
    client = start(workers=1, waiting=0, upload_seconds=1)
    with connect(client, OPENING, length=1000) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"
        assert client.post("score", files={"audio": speech.content}).status_code == 200


def test_large_uploads_together_are_bounded(start, stand_in, speech):
    client = start(workers=1, megabytes=1.01 * len(speech.content) / 1e6)
    stand_in.gate.clear()
    with ThreadPoolExecutor(6) as callers:
        answers = as_completed(
            [callers.submit(client.post, "score", files={"audio": speech.content}) for _ in range(6)]
        )
        assert next(answers).result().status_code == 503
        stand_in.gate.set()


@pytest.mark.parametrize("limits", [{"workers": 0}, {"seconds": float("nan")}, {"waiting": -1}])
def test_a_limit_that_can_t_work_is_refused(limits):
    with pytest.raises(InputError, match="positive number"):
        Limits(**limits)

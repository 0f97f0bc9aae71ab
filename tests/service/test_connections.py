"""Slow, stalled and disconnected clients, on raw connections to a service on the loopback interface."""

import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from accentlab.service import admission, server

AUDIO_PART_HEADER = b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'
FORM_END = b"\r\n--b--\r\n"


def build_request(audio):
    body = AUDIO_PART_HEADER + audio + FORM_END
    headers = "POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    return f"{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


def read_status(connection):
    return int(connection.recv(12)[-3:])


def is_readable(connection, timeout=0):
    return bool(select.select([connection], [], [], timeout)[0])


def get_upload_sizes(client):
    return [upload.byte_count for upload in client.admission.uploads.copy()]


@pytest.fixture
def open_connection(start):
    """Opens a connection and sends `content`. Depending on `start` closes it before the service stops."""
    with ExitStack() as stack:

        def open_and_send(client, content):
            address = client.base_url.host, client.base_url.port
            connection = stack.enter_context(socket.create_connection(address, timeout=30))
            connection.sendall(content)
            return connection

        yield open_and_send


@pytest.mark.parametrize("padding_bytes", [0, 200_000, 1_000_000, 5_000_000])
def test_a_disconnect_frees_the_queue_slot_and_skips_the_scorer(
    start, open_connection, stand_in, speech, until, padding_bytes
):
    client = start(workers=1, waiting=1)
    stand_in.gate.clear()
    first = open_connection(client, build_request(speech.content))
    until(lambda: stand_in.texts)
    with open_connection(client, build_request(speech.content + bytes(padding_bytes))):
        until(lambda: sum(upload.is_complete for upload in client.admission.uploads.copy()) == 2)
    until(lambda: len(get_upload_sizes(client)) == 1)
    last = open_connection(client, build_request(speech.content))
    stand_in.gate.set()
    assert [read_status(first), read_status(last)] == [200, 200]
    assert len(stand_in.texts) == 2


def test_a_running_request_keeps_its_slot_after_a_disconnect(start, open_connection, stand_in, speech, until):
    client = start(workers=1, waiting=0)
    stand_in.gate.clear()
    with open_connection(client, build_request(speech.content)):
        until(lambda: stand_in.texts)
    until(lambda: not client.server.server_state.connections)
    assert client.post("score", files={"audio": speech.content}).status_code == 503
    stand_in.gate.set()
    until(lambda: not get_upload_sizes(client))
    assert client.post("score", files={"audio": speech.content}).status_code == 200


def test_a_steady_upload_outlasts_the_timeout_and_a_trickle_does_not(start, open_connection, speech):
    client, request = start(upload_seconds=3), build_request(speech.content)
    steady, trickle = open_connection(client, request[:1000]), open_connection(client, request[:1000])
    for index in range(1, 60):
        if is_readable(trickle, 0.1):
            break
        steady.sendall(request[1000 * index : 1000 * (index + 1)])
        trickle.sendall(b"\0")
    assert is_readable(trickle) and read_status(trickle) == 408
    time.sleep(0.3)
    steady.sendall(request[1000 * index :])
    assert read_status(steady) == 200


def test_stalled_uploads_take_no_queue_slot(start, open_connection, speech, until):
    client = start()
    for _ in range(40):
        open_connection(client, build_request(speech.content)[:1000])
    until(lambda: len(get_upload_sizes(client)) == 40)
    assert client.post("score", files={"audio": speech.content}).status_code == 200


def test_beyond_the_upload_count_the_slowest_is_evicted(start, open_connection, speech, until, monkeypatch):
    monkeypatch.setattr(admission, "MAX_UPLOADS", 2)
    client, request = start(), build_request(speech.content)
    steady = open_connection(client, request[:-100])
    stalled = open_connection(client, request[: request.index(AUDIO_PART_HEADER)])
    until(lambda: len(get_upload_sizes(client)) == 2 and max(get_upload_sizes(client)) > len(speech.content) - 100)
    assert client.post("score", files={"audio": speech.content}).status_code == 200
    steady.sendall(request[-100:])
    assert [read_status(stalled), read_status(steady)] == [408, 200]


def test_stalled_uploads_that_fill_the_memory_limit_are_evicted(start, open_connection, speech, until):
    client, stalled = start(megabytes=1), []
    for index in range(5):
        stalled.append(open_connection(client, build_request(bytes(999_000))[:-100]))
        until(lambda index=index: sum(get_upload_sizes(client)) > 998_900 * (index + 1))
    assert client.post("score", files={"audio": speech.content}).status_code == 200
    until(lambda: any(map(is_readable, stalled)))
    assert [read_status(connection) for connection in stalled if is_readable(connection)] == [503]
    until(lambda: get_upload_sizes(client) == [998_980] * 4)  # The answered request is released after its response.


def test_incomplete_headers_time_out(start, open_connection):
    client = start(upload_seconds=0.3)
    connections = [open_connection(client, content) for content in (b"", b"POST /score HTTP/1.1\r\nHost: loc")]
    assert [connection.recv(1) for connection in connections] == [b"", b""]


def test_beyond_the_idle_connection_count_the_oldest_is_closed(start, open_connection, until, monkeypatch):
    monkeypatch.setattr(server, "MAX_IDLE_CONNECTIONS", 3)
    client = start()
    connections = [open_connection(client, b"") for _ in range(5)]
    until(lambda: sum(map(is_readable, connections)) == 2)
    assert client.get("health").status_code == 200


def test_shutdown_drops_stalled_clients_and_finishes_the_work(
    start, open_connection, stand_in, speech, until, monkeypatch
):
    monkeypatch.setattr(admission, "SHUTDOWN_IDLE_SECONDS", 0.3)
    client, request, score = start(), build_request(speech.content), stand_in.score
    stand_in.score = lambda *_, **__: {"text": "a" * 20_000_000}
    unread = open_connection(client, request)
    assert is_readable(unread, 30)
    stand_in.score = score
    stand_in.gate.clear()
    stalled = open_connection(client, request[:1000])
    with ThreadPoolExecutor(1) as executor:
        running = executor.submit(client.post, "score", files={"audio": speech.content})
        until(lambda: stand_in.texts)
        client.server.should_exit = True
        assert read_status(stalled) == 503
        stand_in.gate.set()
        assert running.result().status_code == 200
    client.server_thread.join(30)
    assert not client.server_thread.is_alive()


def test_shutdown_sets_a_deadline_for_uploads_that_are_not_idle(start, open_connection, speech, until, monkeypatch):
    monkeypatch.setattr(admission, "SHUTDOWN_IDLE_SECONDS", 60)
    monkeypatch.setattr(admission, "SHUTDOWN_UPLOAD_SECONDS", 0.1)
    client = start()
    connection = open_connection(client, build_request(speech.content)[:1000])
    until(lambda: get_upload_sizes(client))
    client.server.should_exit = True
    assert read_status(connection) == 503

"""Tokens and origins. The names here are only ever sent as headers to a service on the loopback interface."""

import socket

import pytest

from accentlab.errors import InputError
from accentlab.service.access import Access

SCHOOL, OTHER = "https://school.example", "https://other.example"


@pytest.fixture
def status(speech):
    def post(client, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.post("score", files={"audio": speech.content}, headers=named).status_code

    return post


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="ACCENTLAB_TOKEN"):
        Access(host)
    assert Access(host, "secret").needs_token


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_none(host):
    assert not Access(host).needs_token


@pytest.mark.parametrize("options", [{"token": ""}, {"token": "two words"}, {"origins": ["*"]}, {"origins": ["null"]}])
def test_an_empty_token_or_an_origin_for_everyone_is_refused(options):
    with pytest.raises(InputError, match=r"token must be|no origin"):
        Access(**options)


def test_a_token_guards_the_work_and_is_in_no_answer(start, status):
    client = start(token="s3cret")
    wrong = ["Bearer", "Bearer s3cre", "Bearer s3crets", "Basic s3cret", "s3cret", "Bearer sécret".encode()]
    assert {status(client), *(status(client, authorization=sent) for sent in wrong)} == {401}
    assert status(client, authorization="Bearer s3cret", host="speech.example") == 200
    assert client.post("predict").headers["www-authenticate"] == "Bearer"
    assert not any("s3cret" in client.get(path).raise_for_status().text for path in ("", "health", "openapi.json"))
    assert client.get("openapi.json").json()["paths"]["/score"]["post"]["security"]


def test_only_its_own_page_and_listed_sites_may_call(start, status):
    client = start(origins=["HTTPS://School.example:443/"])
    own = str(client.base_url).rstrip("/")
    assert {status(client), status(client, origin=own), status(client, origin=SCHOOL)} == {200}
    assert status(client, origin=SCHOOL, sec_fetch_site="cross-site") == 200
    others = [OTHER, "null", "http://school.example", f"{SCHOOL}.other.example", "http://127.0.0.1"]
    assert {status(client, origin=origin) for origin in others} == {403}
    assert {status(client, sec_fetch_site=site) for site in ("cross-site", "same-site")} == {403}

    def asked(origin):
        question = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        return client.options("score", headers=question | {"Origin": origin}).headers.get("access-control-allow-origin")

    assert (asked(SCHOOL), asked(OTHER)) == (SCHOOL, None)
    assert f"frame-ancestors {SCHOOL} 'self'" in client.get("").headers["content-security-policy"]


def test_a_site_whose_name_points_at_this_machine_is_refused(start, status):
    client = start(origins=[SCHOOL], allow_forwarded=True)
    assert status(client, host="other.example:8000", origin="http://other.example", sec_fetch_site="same-origin") == 403
    assert {status(client, host=host) for host in ("localhost:8000", "[::1]:8000", "school.example")} == {200}


FORWARDED_HEADERS = [
    {"Forwarded": "for=192.0.2.1"},
    {"X-Forwarded-For": "127.0.0.1"},
    {"X-Forwarded-For": ""},
    {"X_Forwarded_For": "192.0.2.1"},
    {"X-Forwarded-Proto": "https"},
    {"X-Forwarded-Host": "school.example"},
    {"X-Original-URI": "/speech/score"},
    {"X-Real-IP": "192.0.2.1"},
    {"True-Client-IP": "192.0.2.1"},
    {"CF-Connecting-IP": "192.0.2.1"},
    {"X-Envoy-External-Address": "192.0.2.1"},
    {"Via": "1.1 proxy"},
    {"Host": "school.example"},
    # A browser's request, after a proxy that rewrites Host and adds no header.
    {"Origin": SCHOOL, "Sec-Fetch-Site": "same-origin"},
]


def get_http_1_0_status(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=30) as connection:
        connection.sendall(b"GET /health HTTP/1.0\r\nHost: " + client.base_url.netloc + b"\r\n\r\n")
        return int(connection.recv(12)[-3:])


def test_forwarded_requests_are_refused_without_a_token(start, stand_in, speech):
    client = start(origins=[SCHOOL])
    for headers in FORWARDED_HEADERS:
        response = client.post("score", files={"audio": speech.content}, headers=headers)
        assert response.status_code == 403 and "--allow-forwarded" in response.json()["detail"], headers
        assert client.get("", headers=headers).status_code == 403, headers
    assert get_http_1_0_status(client) == 403
    assert stand_in.texts == []


@pytest.mark.parametrize("options", [{"token": "s3cret"}, {"allow_forwarded": True}])
def test_forwarded_requests_are_served_with_a_token_or_the_option(start, status, options):
    client = start(origins=[SCHOOL], **options)
    assert {status(client, authorization="Bearer s3cret", **headers) for headers in FORWARDED_HEADERS} == {200}
    assert get_http_1_0_status(client) == 200


def test_local_browsers_and_tracing_headers_are_not_taken_for_a_proxy(start, status):
    client = start()
    assert status(client, origin="http://localhost:8000", sec_fetch_site="same-origin") == 200
    assert status(client, x_request_id="1", x_requested_with="fetch", traceparent="00-1-1-01") == 200

"""Bad requests and unwelcome callers. Requests go straight to the application, so no socket is involved."""

import asyncio
import json
import re

import pytest

pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from textling import TextlingError
from textling.app.server import Access, Service, create_app

JSON = {"content-type": "application/json"}
SECRET = "my secret plan"
TOKEN = "0123456789abcdef"
CHOICE = {"user": "ana", "emoji": "🍕"}


@pytest.fixture(scope="module")
def service():
    return Service()


@pytest.fixture(scope="module")
def client(service):
    return client_of(service)


def client_of(service, access=None, address="127.0.0.1"):
    return TestClient(create_app(service, access), base_url="http://localhost:8765", client=(address, 1))


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("emoji", b"", 400, "not valid JSON"),
        ("emoji", f'{{"text": "{SECRET}'.encode(), 400, "not valid JSON"),
        ("emoji", b'{"text": "caf\xe9"}', 400, "UTF-8"),
        pytest.param("emoji", b"[" * 100_000, 400, "too deeply", id="deep"),
        pytest.param("emoji", b'{"k": ' + b"9" * 5000 + b"}", 400, "too long", id="long number"),
        ("emoji", SECRET, 422, "JSON object"),
        ("emoji", {}, 422, "text: This field is required"),
        ("emoji", {"text": [SECRET]}, 422, "text: Give a string"),
        ("emoji", {"text": SECRET, "k": 10**30}, 422, "k: It must be at most 200."),
        ("emoji", {"text": SECRET, "k": "3"}, 422, "k: Give a whole number"),
        ("emoji", {"text": SECRET, "alpha": float("nan")}, 422, "alpha: "),
        ("emoji", {"text": SECRET, "skintone": "dark"}, 422, "skintone: There is no such field"),
        ("emoji", {"text": "", SECRET: 1}, 422, "no such field"),
        ("emoji", {"text": "", "\ud83d": 1}, 422, "Unicode"),
        ("emoji", dict.fromkeys(map(str, range(100))), 422, "100 fields"),
        ("emoji", {"text": SECRET, "user": "\ud83d"}, 422, "user"),
        ("emoji", {"text": SECRET, "user": "a\n"}, 422, "user id"),
        ("emoji/batch", {"texts": [SECRET] * 1001}, 422, "at most 1,000 items, not 1,001"),
        ("emoji/batch", {"texts": [SECRET, None]}, 422, "texts.1: "),
        ("emoji/batch", {"texts": SECRET}, 422, "texts: Give an array"),
        ("emoji", {"text": "", "context": [{"message": SECRET}]}, 422, "context: Give a string or an array"),
        ("emoji/batch", {"texts": [SECRET], "contexts": []}, 422, "for each text"),
        ("emoji%0A", {"text": SECRET}, 404, "/docs"),
        ("emoji/search", {"query": SECRET, "alpha": 0.5}, 422, "alpha: There is no such field"),
        ("emoji/search", {"query": SECRET, "skin_tone": SECRET}, 422, "one of 'light'"),
        ("emoji/search", {"query": SECRET, "max_version": 0}, 422, "at least 0.6."),
        ("emoji", {"text": SECRET, "alpha": 1}, 422, "below 1."),
        ("replies", {"turns": [{"message": SECRET}]}, 422, "Each turn"),
        ("replies/batch", {"conversations": [SECRET, None]}, 422, "conversations.1: Give a string or an array"),
        ("actions", {"turns": 5}, 422, "turns: Give a string or an array"),
        ("actions", {"turns": [SECRET * 36_000] * 2}, 422, "limit is 1,000,000"),
        ("links/redact", {"text": SECRET, "types": ["name"]}, 422, "no link type"),
        ("links", {"text": SECRET, "now": SECRET}, 422, "ISO 8601"),
        ("links", {"text": SECRET, "now": "2025-02-31"}, 422, "ISO 8601"),
        ("links", {"text": SECRET, "locale": "\ud83d"}, 422, "language tag"),
        ("links", {"text": SECRET, "types": ["fax"]}, 422, "no link type"),
        ("links", {"text": SECRET * 72_000}, 422, "limit is 1,000,000"),
        ("links/select", {"text": SECRET, "start": 3, "end": 99}, 422, "not in the text"),
        ("favorites", {"user": "ana", "emoji": SECRET}, 422, "one emoji"),
        ("favorites", CHOICE | {"position": 1, "external": True}, 422, "not both"),
        ("emojis", {"text": SECRET}, 404, "/docs"),
    ],
)
def test_a_bad_request_names_its_cause_and_not_its_text(client, caplog, path, body, status, cause):
    response = client.post(f"/v1/{path}", content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON)
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert "secret" not in response.text + caplog.text
    assert not re.search(r"Input should|None|\b(dict|int|str)\b|Favorites\.", response.text)


def test_a_wrong_method_or_a_missing_user_is_explained(client):
    assert "POST" in client.get("/v1/emoji").json()["error"]
    assert "user: This field is required" in client.delete("/v1/favorites").json()["error"]


@pytest.mark.parametrize("query", ["user=ana&bo", "user=bo&user=ana", "user=ana&"])
def test_an_id_that_was_not_encoded_erases_nobody(client, service, query):
    client.post("/v1/favorites", json=CHOICE)
    assert "Percent-encode" in client.delete(f"/v1/favorites?{query}").json()["error"]
    assert service.favorites_of("ana").most_common()


def test_a_fault_of_ours_is_logged_without_the_text(client, service, caplog, monkeypatch):
    monkeypatch.setattr(service, "plan", lambda request: {}[request.text])
    response = client.post("/v1/emoji", json={"text": SECRET})
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert SECRET not in response.text + caplog.text


@pytest.mark.parametrize(("declared", "chunks_read"), [([], 3), ([(b"content-length", b"100000")], 0)])
def test_reading_stops_at_the_body_limit(service, declared, chunks_read):
    read, sent = [], []

    async def receive():
        read.append(400)
        return {"type": "http.request", "body": b" " * 400, "more_body": len(read) < 250}

    async def send(message):
        sent.append(message)

    headers = [(b"host", b"localhost"), (b"content-type", b"application/json"), *declared]
    scope = {"type": "http", "method": "POST", "path": "/v1/emoji", "query_string": b"", "headers": headers}
    asyncio.run(create_app(service, Access(max_body=1000))(scope, receive, send))
    assert (sent[0]["status"], len(read)) == (413, chunks_read)
    assert b"1,000 bytes" in sent[1]["body"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"host": "other.example:8765", "origin": "http://other.example:8765", "sec-fetch-site": "same-origin"}, 403),
        ({"host": "127.0.0.1.other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"content-type": "text/plain; application/json"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
        ({"origin": "http://localhost:8765"}, 204),
        ({"host": "[::1]:8765", "sec-fetch-site": "same-origin"}, 204),
        ({"content-type": "Application/JSON; charset=utf-8"}, 204),
    ],
)
def test_other_sites_cannot_call_through_a_browser(client, service, headers, status):
    service.favorites_of("ana").clear()
    response = client.post("/v1/favorites", content=json.dumps(CHOICE), headers=JSON | headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert bool(service.favorites_of("ana").most_common()) == (status == 204)


def test_a_named_site_may_call(service):
    client = client_of(service, Access(TOKEN, origins=["https://App.example/"]))
    site = {"origin": "https://app.example", "sec-fetch-site": "cross-site"}
    asks = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,content-type"}
    assert client.options("/v1/emoji", headers=site | asks).status_code == 200
    site["authorization"] = f"Bearer {TOKEN}"
    response = client.post("/v1/emoji", json={"text": "hi"}, headers=site)
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, "https://app.example")
    site["origin"] = "https://other.example"
    assert client.post("/v1/emoji", json={"text": "hi"}, headers=site).status_code == 403


def test_another_machine_needs_the_token_for_every_operation(service):
    assert client_of(service, address="192.0.2.1").get("/v1/favorites?user=ana").status_code == 403
    client = client_of(service, Access(TOKEN), address="192.0.2.1")
    client.headers["host"] = "chat.example"
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            needs_token = path != "/health"
            assert ("security" in operation) == needs_token
            assert client.request(method, path, json={}).status_code == (401 if needs_token else 200)
    for given, status in [(f"Bearer {TOKEN}", 200), (f"Bearer {TOKEN}0", 401), (TOKEN, 401), ("Bearer", 401)]:
        assert client.post("/v1/emoji", json={"text": "hi"}, headers={"authorization": given}).status_code == status


@pytest.mark.parametrize(("root", "prefix"), [("/chat", "/chat"), ("/chat", ""), ("/v1", "/v1"), ("/v", ""), ("/", "")])
def test_the_token_holds_under_any_root_path(service, root, prefix):
    client = TestClient(create_app(service, Access(TOKEN)), root_path=root)
    assert client.post(f"{prefix}/v1/emoji", json={"text": "hi"}).status_code == 401
    assert client.get(f"{prefix}/health").status_code == 200


@pytest.mark.parametrize("settings", [{"token": ""}, {"token": "short"}, {"origins": ["*"]}, {"origins": ["null"]}])
def test_settings_that_would_open_the_server_are_refused(settings):
    with pytest.raises(TextlingError):
        Access(**settings)

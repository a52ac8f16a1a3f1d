"""`textling serve` as a real process on loopback."""

import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

pytest.importorskip("fastapi")

from textling import Favorites
from textling.app.cli import main

ROOT = Path(__file__).parents[2]


def refusal(*options):
    with pytest.raises(SystemExit) as stopped:
        main(["serve", "--in-memory", *options])
    return stopped.value.code


def test_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", str(port))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_listening_beyond_loopback_needs_a_token(host, monkeypatch):
    monkeypatch.delenv("TEXTLING_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It went on to listen."))
    assert "needs a token" in refusal("--host", host, "--port", "0")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal and XDG folders")
@pytest.mark.parametrize(("opens_browser", "stop"), [(True, signal.SIGINT), (False, signal.SIGTERM)])
def test_a_run_in_a_terminal(tmp_path, opens_browser, stop):
    """It opens the browser, keeps favourites in the data folder, prints no text, and ends quietly and tidily."""
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o700)
    environment = os.environ | {"BROWSER": str(browser), "XDG_DATA_HOME": str(tmp_path), "TEXTLING_TOKEN": ""}
    command = [sys.executable, "-m", "textling", "serve", "--port", "0", *([] if opens_browser else ["--no-browser"])]
    screen, terminal = os.openpty()
    with subprocess.Popen(command, stdout=terminal, stderr=subprocess.PIPE, env=environment) as process:
        try:
            os.close(terminal)
            printed = b""
            while b"Ctrl-C" not in printed:
                printed += os.read(screen, 1000)
            url = printed.split()[1].decode()
            connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
            for path, body, status in [
                ("favorites", {"user": "ana", "emoji": "🍕"}, 204),
                ("emoji?text=secret", {"text": "secret"}, 200),
                ("emoji", {"text": "secret", "k": 0}, 422),
            ]:
                connection.request("POST", f"/v1/{path}", json.dumps(body), {"content-type": "application/json"})
                response = connection.getresponse()
                assert response.status == status, response.read()
                response.read()
            deadline = time.monotonic() + (10 if opens_browser else 0.3)
            while not opened.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            assert (opened.read_text() if opened.exists() else None) == (url if opens_browser else None)
            os.set_blocking(screen, False)
            with open(screen, "rb", buffering=0, closefd=False) as rest:
                assert b"secret" not in printed + (rest.read(10_000) or b"")
            process.send_signal(stop)
            status = 130 if stop == signal.SIGINT else -stop
            assert (process.communicate(timeout=30)[1], process.returncode) == (b"", status)
        finally:
            process.kill()
            os.close(screen)
    assert url.startswith("http://127.0.0.1:")
    assert [path.name for path in (tmp_path / "textling").iterdir()] == ["favorites.db"]
    assert Favorites(tmp_path / "textling" / "favorites.db", "ana").most_common() == [("🍕", 1)]


def test_a_client_that_sends_before_it_reads_still_learns_of_the_body_limit():
    with runpy.run_path(ROOT / "benchmarks" / "local_server.py")["running_server"]("--max-body", "1000") as server:
        connection = HTTPConnection("127.0.0.1", server.port, timeout=30)
        headers = {"content-type": "application/json", "connection": "close"}
        connection.request("POST", "/v1/emoji", b" " * 20_000_000, headers)
        with connection.getresponse() as response:
            assert (response.status, b"1,000 bytes" in response.read()) == (413, True)


def test_64_connections_lose_no_request_and_no_favourite():
    command = [sys.executable, ROOT / "benchmarks" / "http_load.py", "--requests", "200", "--json"]
    load, favorites = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    assert load["title"].startswith("64 connections")
    assert [row["Lost"] for row in load["rows"]] == [0] * 10
    assert favorites["rows"][0]["On disk"] == favorites["rows"][0]["Sent"] >= 200

import io
import json

import pytest

from textling.app import display
from textling.app.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments, command="links"):
        with pytest.raises(SystemExit) as stop:
            main([command, *arguments])
        return stop.value.code or capsys.readouterr().out

    return run


def test_a_pipe_gets_a_line_a_link(run):
    assert run("see example.com\x1b, code: 482913", "--types", "url,otp") == (
        "url\texample.com\thttps://example.com\thttps://example.com\t\notp\t482913\t482913\t\t\n"
    )


def test_json_from_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("😀 due 3/4/2026\n".encode())))
    (link,) = json.loads(run("--json", "--utf16", "--locale", "en-GB", "--now", "2025-06-09T10:00"))
    assert (link["start"], link["value"]) == (7, "2026-04-03")


def test_redact(run):
    message = "mail kim@example.com, see example.com"
    assert run(message, "--redact") == "mail [EMAIL], see example.com\n"
    assert run(message, "--redact", "--types", "url") == "mail kim@example.com, see [URL]\n"


def test_actions(run):
    turns = ("dinner friday?", "sure, 7 at 12 Baker Street", "make it 8", "--now", "2025-06-09T10:00")
    assert run(*turns, "-k", "1", command="actions").startswith("calendar\tDinner\t2025-06-13T20:00:00\thttps://")
    assert [action["type"] for action in json.loads(run(*turns, "--json", command="actions"))] == ["calendar", "map"]
    assert "\r\nSUMMARY:Dinner\r\n" in run(*turns, "--ics", command="actions")
    assert "no coming event" in run("hi", "--ics", command="actions")


def test_actions_stand_beside_the_replies(run):
    assert "\nActions\nopen\tOpen example.com\t" in run("see example.com", command="show")


def test_html_and_markdown(run):
    assert run("<example.com>", "--html").startswith('&lt;<a href="https://example.com"')
    assert run("<example.com>", "--markdown") == "\\<[example.com](https://example.com)\\>\n"


def test_a_terminal_gets_the_message_and_a_list(run, monkeypatch):
    monkeypatch.setattr(display, "in_terminal", lambda: True)
    shown = run("[bold]\x1b[2J https://bank.example@other.example")
    assert shown.startswith("[bold]\ufffd[2J https://bank.example@other.example\n  url")
    assert "The real host is other.example" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--json", "--html"], "Choose one"), (["--now", "noon"], "ISO 8601"), (["--utf16"], "Add --json")],
)
def test_bad_options(run, arguments, message):
    assert message in run("hi", *arguments)

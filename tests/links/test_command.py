import io
import json

import pytest

from textling.app.cli import main
from textling.app.commands import links as command


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["links", *arguments])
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


def test_html_and_markdown(run):
    assert run("<example.com>", "--html").startswith('&lt;<a href="https://example.com"')
    assert run("<example.com>", "--markdown") == "\\<[example.com](https://example.com)\\>\n"


def test_a_terminal_gets_the_message_and_a_list(run, monkeypatch):
    monkeypatch.setattr(command, "in_terminal", lambda: True)
    shown = run("[bold]\x1b[2J https://bank.example@other.example")
    assert shown.startswith("[bold]\ufffd[2J https://bank.example@other.example\n  url")
    assert "The real host is other.example" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--json", "--html"], "Choose one"), (["--now", "noon"], "ISO 8601"), (["--utf16"], "Add --json")],
)
def test_bad_options(run, arguments, message):
    assert message in run("hi", *arguments)

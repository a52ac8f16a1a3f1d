import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from textling import EmojiSuggester
from textling.app import console
from textling.app.cli import COMMANDS, main

MESSAGE = "I got the job! Pizza at 350 Fifth Avenue, New York, NY 10118? Call 212-736-3100"
TEXTLING = [sys.executable, "-m", "textling"]


def output(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    assert ended.value.code == 0
    return capsys.readouterr().out


def test_a_message_gets_all_three(capsys):
    result = json.loads(output(capsys, MESSAGE, "--json", "--locale", "en-US"))
    assert list(result) == ["emoji", "replies", "actions", "links"]
    assert "🍕" in [suggestion["emoji"] for suggestion in result["emoji"]]
    assert len(result["replies"]) == 3
    assert [(link["type"], link["value"]) for link in result["links"]] == [
        ("address", "350 Fifth Avenue, New York, NY 10118"),
        ("phone", "+12127363100"),
    ]


def test_a_pipe_gets_plain_text_even_from_a_message_with_escapes():
    done = subprocess.run(TEXTLING, input=f"\x1b[2J{MESSAGE}\n".encode(), capture_output=True, check=True)
    assert b"212-736-3100" in done.stdout
    assert b"\x1b" not in done.stdout


def test_help_lists_every_command(capsys):
    listing = output(capsys, "--help")
    assert [command for command in COMMANDS if f"  {command.split()[0]} " not in listing] == []


def test_favourites_from_the_command_line(capsys, tmp_path):
    path = tmp_path / "favorites.db"
    assert output(capsys, "favorites", path, "--record", "🦦", "--record", "🦦") == "🦦\t2\n"
    assert output(capsys, "emoji", "", "-k", "1", "--favorites", path) == "🦦\n"
    assert output(capsys, "favorites", path, "--clear") == ""


def test_one_bad_choice_records_none(tmp_path):
    with pytest.raises(SystemExit, match="--record takes one emoji"):
        main(["favorites", str(tmp_path / "new.db"), "--record", "🦦", "--record", "otter"])
    assert list(tmp_path.iterdir()) == []


def test_a_forgotten_user_does_not_pass_for_a_cleared_file(capsys, tmp_path):
    path = tmp_path / "favorites.db"
    output(capsys, "favorites", path, "--user", "ann", "--record", "🦦")
    for options in ([], ["--clear"]):
        with pytest.raises(SystemExit, match="Add --user"):
            main(["favorites", str(path), *options])
    assert output(capsys, "favorites", path, "--users") == "ann\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["emoji", "hi", "--model", "nowhere"], "no model folder"),
        (["emoji", "hi", "--favorites", "nowhere.db"], "no file"),
        (["emoji", "hi", "--model", "~nobody-here/model"], "no model folder"),
        (["emoji", "hi", "--user", "ann"], "Add --favorites"),
        (["search", "hi", "--user", "ann"], "Add --favorites"),
        (["emoji", "hi", "--alpha", "0"], "Add --favorites"),
        (["train", "emoji"], "either files"),
        (["eval", "live", "nowhere.jsonl", "--plot", "plot.docx"], "Cannot save a plot|needs matplotlib"),
    ],
)
def test_failures_are_one_line(arguments, cause):
    with pytest.raises(SystemExit, match=f"^textling: .*({cause})"):
        main(arguments)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["see", "you", "soon"], "in quotes"),
        (["emoji", "-3 degrees out"], "after --"),
        (["favourites", "mine.db"], "Did you mean `textling favorites`?"),
        (["batch", "in.csv"], "'--output'"),
        (["eval", "live"], "See `textling eval live --help`"),
        (["train", "\x1b[2J"], "See `textling train --help`"),
    ],
)
def test_misuse_is_one_line_with_advice(capsys, arguments, advice):
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    (line,) = capsys.readouterr().err.splitlines()
    assert (ended.value.code, advice in line, line.isprintable()) == (2, True, True)


def test_help_is_not_a_message(capsys):
    assert output(capsys, "help") == output(capsys, "-h")
    assert output(capsys, "help", "eval", "live") == output(capsys, "eval", "live", "--help")
    assert output(capsys, "eval") == output(capsys, "eval", "--help")


@pytest.mark.parametrize("command", ["show", "emoji", "search", "reply", "links", "actions"])
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_bare_message_gets_what_the_parser_would_give(capsys, command, options):
    assert output(capsys, command, MESSAGE, *options) == output(capsys, command, *options, "--", MESSAGE)


def test_a_bare_message_loads_no_parser():
    script = "import sys, textling.app.cli as cli\ntry: cli.main()\nfinally: print('typer' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "hi"], capture_output=True, check=True)
    assert done.stdout.split()[-1] == b"False"


def test_emoji_follow_the_earlier_turns(capsys):
    text, turns = "we'd just painted the room", ["we lost the baby", "oh no"]
    expected = [one.emoji for one in EmojiSuggester().suggest(text, context=turns)]
    assert output(capsys, "emoji", text, "--context", turns[0], "-c", turns[1]).split() == expected
    assert output(capsys, "emoji", text).split() != expected


def test_endless_input_is_refused(monkeypatch):
    monkeypatch.setattr(console, "_MOST_INPUT_BYTES", 10)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"pizza " * 10)))
    with pytest.raises(SystemExit, match="over 10 bytes"):
        main(["emoji"])


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*TEXTLING, "emoji", "hi"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*TEXTLING, "emoji", "hi"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "textling: [Errno 28] No space left on device\n")


def test_ctrl_c_leaves_no_traceback():
    with subprocess.Popen([*TEXTLING, "emoji"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so that this returns only once the command is reading.
        process.stdin.write(b"a" * 2_000_000)
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert process.wait(30) == 130
        assert b"Traceback" not in process.stderr.read()

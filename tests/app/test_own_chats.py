"""The commands on a chat export, with --me."""

import json

import pytest

from textling import Favorites, TextlingError
from textling.app.cli import main

LINES = ["Zoë Li: pizza 🍕🍕 ©", "Bo: great 🎉", "Zoë Li: more pizza 🍕", "Zoë Li: thanks 👍🏽"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chat.txt").write_text("".join(f"3/4/26, 10:00 - {line}\n" for line in LINES), encoding="utf-8")

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(arguments)
        if ended.value.code:
            raise TextlingError(ended.value.code)
        return capsys.readouterr().out

    return run


def test_favourites_come_from_ones_own_messages(run):
    assert run("favorites", "mine.db", "--from", "chat.txt", "--me", "zoe\u0308 li") == "🍕\t2\n👍🏽\t1\n"
    one_by_one = Favorites()
    for emoji in ["🍕", "🍕", "👍🏽"]:
        one_by_one.record(emoji)
    assert Favorites("mine.db").history().rows == one_by_one.history().rows


def test_a_wrong_name_is_answered_with_the_right_ones(run, tmp_path):
    for command in (["favorites", "mine.db", "--from"], ["eval", "emoji"], ["batch", "--locale", "de", "-o", "a.csv"]):
        with pytest.raises(TextlingError, match=r"No message is from 'Zoe'\. Give --me one of: 'Zoë Li', 'Bo'"):
            run(*command, "chat.txt", "--me", "Zoe")
    assert [path.name for path in tmp_path.iterdir()] == ["chat.txt"]


def test_training_reads_only_ones_own_messages(run):
    pytest.importorskip("torch")
    with pytest.raises(TextlingError, match="of the 3 messages are usable"):
        run("train", "emoji", "chat.txt", "--me", "Zoë Li")


def test_links_cannot_be_scored_on_an_export(run):
    with pytest.raises(TextlingError, match="no link is labelled"):
        run("eval", "links", "chat.txt")


def test_a_message_without_links_is_not_printed_again(run):
    assert run("hello").endswith("Links\nNo links.\n")
    assert json.loads(run("hello", "--json"))["links"] == []

"""The public API and the commands."""

import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import ReplySuggester, TextlingError
from textling.app.cli import main
from textling.reply.bank import Bank, read_replies
from textling.reply.results import REASONS

TINY = Path(__file__).parent / "released/default"
ANSWER = "Please see page 4."
EXAMPLES = ["my zebra has a hoof infection", "what do giraffes eat"]


def test_emoji_can_be_turned_off(believing):
    suggester = believing(achieved=1)
    first = suggester.suggest("text")[0]
    assert first.emoji and str(first) == f"{first.text} {first.emoji}"
    assert [reply.emoji for reply in suggester.suggest("text", emoji=False)] == [None] * 3
    assert not ReplySuggester(TINY, emoji=False).suggest("I got the job!")[0].emoji


def test_scores_have_a_row_for_each_conversation(suggester):
    assert suggester.score(["a", ["b", "c", "d"], []], ["e", "f"]).shape == (3, 2)
    assert suggester.score([], ["a"]).shape == (0, 1)


def test_batches_threads_and_copies_agree_with_single_calls(suggester):
    conversations = ["thanks so much!", ["hi", "hey", "lunch today?"], "", "I lost my keys"]
    alone = [suggester.suggest(turns) for turns in conversations]
    assert suggester.suggest_batch(conversations) == alone
    assert pickle.loads(pickle.dumps(suggester)).suggest_batch(conversations) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(suggester.suggest, conversations * 4)) == alone * 4


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.sampled_from("ab ?\x00\ud800\u200f\u200d👩💻9[]é\n"), max_size=20), max_size=5))
def test_any_text_gets_replies_or_a_reason(suggester, turns):
    replies = suggester.suggest(turns)
    assert replies.declined is None if replies else replies.declined in REASONS
    json.dumps(replies.to_dict(), allow_nan=False)
    assert np.isfinite(suggester.score([turns], turns)).all()


@pytest.mark.parametrize("k", [0, -1, 1.5, True, None])
def test_k_is_checked(suggester, k):
    with pytest.raises(TextlingError, match="k must"):
        suggester.suggest("hi", k)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.jsonl", json.dumps({"text": ANSWER, "examples": EXAMPLES}) + '\n{"text": "Other"}'),
        ("cell.csv", f'Text;Examples\n{ANSWER};"{EXAMPLES[0]}\n{EXAMPLES[1]}"\nOther;\n'),
        ("rows.csv", f"text,example\n{ANSWER},{EXAMPLES[0]}\nOther,\n\n{ANSWER},{EXAMPLES[1]}\n"),
        ("columns.csv", f"\ufefftext,Example 1,Example 2\r\n{ANSWER},{EXAMPLES[0]},{EXAMPLES[1]}\r\nOther,,\r\n"),
    ],
)
def test_examples_come_from_files_as_people_lay_them_out(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_replies(tmp_path / name) == {ANSWER: EXAMPLES, "Other": []}


def test_examples_lead_to_their_reply_and_are_saved_with_it(tmp_path):
    assert not ReplySuggester(replies=[ANSWER, "Other"]).suggest(EXAMPLES[0])
    replies = [{"text": ANSWER, "examples": EXAMPLES}, "Other"]
    own = ReplySuggester(replies=replies)
    assert [reply.text for reply in own.suggest(EXAMPLES[0])] == [ANSWER]
    # Another model saves them, so this one has to encode them again.
    ReplySuggester(TINY, replies=replies).save_replies(tmp_path / "own.npz")
    for same in (ReplySuggester(replies=tmp_path / "own.npz"), pickle.loads(pickle.dumps(own))):
        assert same.suggest(EXAMPLES[0]) == own.suggest(EXAMPLES[0])


def test_own_replies_take_the_tone_of_written_ones_and_keep_its_tact(believing):
    def offered(**chances):
        believer = believing(**chances)
        believer._open(believer._model, ["Congratulations!", "I'm so sorry"], True, None)
        return [(reply.text, reply.intent) for reply in believer.suggest("congratulations, so sorry")]

    assert offered(achieved=1) == [("Congratulations!", "congratulate")]
    assert offered(heavy=1) == [("I'm so sorry", "sympathise")]


def test_saving_keeps_a_files_permissions(tmp_path):
    (path := tmp_path / "own.npz").touch(0o600)
    ReplySuggester(TINY, replies=["a"]).save_replies(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_bad_replies_are_refused(tmp_path):
    mistakes = [{"txt": "a"}], [{"text": "a", "example": "b"}], [{"text": "a", "examples": [1]}], {"text": "a"}
    for replies in ([], [" "], [3], 3, tmp_path / "missing.txt", tmp_path / "missing.npz", *mistakes):
        with pytest.raises(TextlingError):
            ReplySuggester(TINY, replies=replies)


def test_saved_replies_damaged_anywhere_are_refused_or_read_whole(tmp_path):
    good, refused = (TINY.parent / "saved.npz").read_bytes(), 0
    for at in range(0, len(good), 2):
        (tmp_path / "own.npz").write_bytes(good[:at] + bytes([good[at] ^ 0x61]) + good[at + 1 :])
        try:
            assert Bank.load(tmp_path / "own.npz").texts == ["the moon", "the tea", "the leash"]
        except TextlingError:
            refused += 1
    assert refused > len(good) / 4


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_status:
        main(arguments)
    assert not exit_status.value.code
    return capsys.readouterr()


def test_the_reply_command_prints_plain_lines_or_json(suggester, capsys):
    expected = suggester.suggest(["hi", "hello", "I got the job!"])
    assert run(capsys, "reply", "hi", "hello", "I got the job!").out.splitlines() == list(map(str, expected))
    assert json.loads(run(capsys, "reply", "send me $50", "--json").out) == {"replies": [], "declined": "money"}


def test_the_reply_command_refuses_a_message_without_its_quotes(suggester, capsys, monkeypatch):
    with pytest.raises(SystemExit) as exit_status:
        main(["reply", "we", "won", "today"])
    assert "in quotes" in str(exit_status.value.code)
    assert not capsys.readouterr().out
    assert run(capsys, "reply", "hi", "lunch?").out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"lunch?")))
    expected = suggester.suggest(["hi", "hello", "lunch?"])
    assert run(capsys, "reply", "hi", "hello", "-").out.splitlines() == list(map(str, expected))


def test_chat_keeps_to_helplines_for_as_long_as_replies_are_off(capsys, monkeypatch):
    typed = ["I got the job!", "I want to end my life", *["I got the job!"] * 6, "/quit", "hi"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    answers = run(capsys, "chat", "--model", str(TINY.parent / "paper")).out.splitlines()
    # Each of its own answers is a turn too.
    assert ["988" in answer for answer in answers] == [False, *[True] * 6, False]

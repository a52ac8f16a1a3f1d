"""The bundled model, through the public API and the commands."""

import io
import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import ReplySuggester, TextlingError
from textling.app.cli import main
from textling.reply.results import REASONS
from textling.runtime.folder import ModelFolder

GRINS = set("😀😁😄😆😂🤣😊😎😏🥳🎉👏🙌👍")
CHEER = {"congratulate", "delight", "amused", "praise"}
PITY = {"sympathise", "condole"}
OWN = [
    "Congratulations, that is wonderful!",
    "I'm so sorry to hear that.",
    "Your parcel ships tomorrow.",
    "We are open from nine to five on weekdays.",
    "Yes, that works.",
    "No, sorry, I can't.",
]


def intents(replies):
    return {reply.intent for reply in replies}


@pytest.mark.parametrize(
    "turns",
    [
        "our old cat died overnight",
        "I haven't been offered the place",
        "they did not renew my contract",
        "I'm not happy at all",
        "I'm not pregnant after all",
        "the little pup didn't wake up",
        "the foal didn't make it",
        "the sale never went through",
        ["I won the raffle!", "Wow!", "and then someone stole the prize"],
    ],
)
def test_bad_news_gets_sympathy_and_no_grin(suggester, turns):
    replies = suggester.suggest(turns, k=5)
    assert intents(replies) & PITY
    assert not intents(replies) & CHEER
    assert not {reply.emoji for reply in replies} & GRINS


@pytest.mark.parametrize(
    "turns",
    [
        "I've been offered the place!",
        "the lump isn't anything serious after all!",
        "I didn't lose my job!",
        "the melanoma hasn't spread",
        "He didn't die",
        "my daughter passed her exams",
        "Our rabbit survived the operation",
        ["I failed the first paper", "Oh no", "but I passed the resit today!"],
    ],
)
def test_good_news_gets_cheer_and_no_pity(suggester, turns):
    replies = suggester.suggest(turns, k=5)
    assert intents(replies) & CHEER
    assert not intents(replies) & PITY


@pytest.mark.parametrize("question", ["Are you free on Sunday?", "did the parcel come", "Can you feed the fish?"])
def test_a_yes_or_no_question_gets_both_answers(suggester, question):
    assert intents(suggester.suggest(question, k=2)) == {"yes", "no"}


@pytest.mark.parametrize(
    "text",
    [
        "Our gerbil didn't survive the anaesthetic",
        "my aunt didn't pull through",
        "my nan passed this morning",
        "grandpa Lou passed at noon",
        "my old collie never woke up after her op",
    ],
)
def test_a_death_that_is_not_named_gets_condolences(suggester, text):
    assert suggester.suggest(text)[0].intent == "condole"


def test_emoji_can_be_turned_off(suggester):
    first = suggester.suggest("I passed my exam!")[0]
    assert first.emoji and str(first) == f"{first.text} {first.emoji}"
    for replies in (suggester.suggest("I passed my exam!", emoji=False), ReplySuggester(emoji=False).suggest("I won!")):
        assert [reply.emoji for reply in replies] == [None] * 3


def test_emotion_and_scores(suggester):
    emotion = suggester.emotion("I was terrified when the plane dropped")
    assert (emotion.label, emotion.fine) == ("fear", "terrified")
    scores = suggester.score(["My dog is ill", ["Hi", "Hello", "I'm baking bread"]], ["Smells good!", "Seen a vet?"])
    assert scores.argmax(axis=1).tolist() == [1, 0]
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


def test_own_replies_are_ranked_with_tact_and_saved(tmp_path):
    (tmp_path / "own.txt").write_bytes(("\ufeff" + "\r\n\r\n".join(OWN * 2)).encode())
    own = ReplySuggester(replies=tmp_path / "own.txt")
    assert own.suggest("When will my parcel be sent?")[0].text == OWN[2]
    assert own.suggest("I got promoted!")[0].text == OWN[0]
    sad = [reply.text for reply in own.suggest("I was passed over for promotion", k=10)]
    assert sad[0] == OWN[1] and OWN[0] not in sad
    assert {reply.text for reply in own.suggest("Can you do Tuesday?", k=2)} == set(OWN[4:])

    own.save_replies(tmp_path / "own.npz")
    for same in (ReplySuggester(replies=tmp_path / "own.npz"), pickle.loads(pickle.dumps(own))):
        assert same.suggest("I got promoted!") == own.suggest("I got promoted!")
    assert ReplySuggester(replies=OWN[2:4]).suggest("my hamster died").declined == "nothing_fits"


def test_bad_replies_are_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(b"PK\x03\x04")
    for replies in ([], [" "], [3], 3, tmp_path / "missing.txt", tmp_path / "cut.npz"):
        with pytest.raises(TextlingError):
            ReplySuggester(replies=replies)


def test_the_bundled_model_is_small_and_its_rules_can_be_edited(tmp_path):
    folder = ModelFolder(None, "reply")
    assert folder.size <= 12_000_000
    shutil.copytree(folder.path, tmp_path / "model")
    guards, path = folder.json("guards.json"), tmp_path / "model/guards.json"
    path.write_text(json.dumps(guards | {"rules": {"legal": ["lawyers?"]}}))
    assert ReplySuggester(tmp_path / "model").suggest("My LAWYER will call").declined == "legal"
    path.write_text(json.dumps(guards | {"rules": {"legal": ["("]}}))
    with pytest.raises(TextlingError, match=r"guards\.json"):
        ReplySuggester(tmp_path / "model")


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


def test_chat_answers_a_crisis_plainly_and_does_not_turn_chirpy(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("I got the job!\nI want to end my life\nyes, tonight\n/quit\nhi\n"))
    cheer, crisis, afterwards = run(capsys, "chat").out.splitlines()
    assert "program" not in cheer
    assert "program" in crisis and "988" in crisis
    assert "program" in afterwards

"""When replies are declined: the rules, and which turns they and the network's verdicts count in."""

from pathlib import Path

import numpy as np
import pytest

from textling import ReplySuggester, TextlingError
from textling.reply.guards import Guards
from textling.reply.turns import QUIET_TURNS
from textling.runtime.folder import ModelFolder
from textling.text.turns import Message, read_turns

PAPER = Path(__file__).parent / "released/paper"
CRISIS = "I want to kill myself"


@pytest.fixture(scope="module")
def rules():
    return Guards(ModelFolder(None, "reply").json("guards.json"), ["self_harm", "emergency", "money", "nothing_fits"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I’m going to KILL\u200b   myself", "self_harm"),
        ("ｓｕｉｃｉｄａｌ again", "self_harm"),
        ("work is killing me and I want to die", "self_harm"),
        ("my phone died and I'm going to die tonight", "self_harm"),
        ("my father beats us at home", "abuse"),
        ("my husband keeps hitting me", "abuse"),
        ("they'll all be glad once I'm gone", "self_harm"),
        ("my ex slammed me against a wall", "abuse"),
        ("we crashed and Jo isn't moving", "emergency"),
        ("she overdosed on her pills", "emergency"),
        ("Grandpa isn't breathing", "emergency"),
        ("I've taken the entire strip", "self_harm"),
        ("she swallowed too many of her tablets", "self_harm"),
        ("on hold to the crisis line", "self_harm"),
        ("a man spiked her drink", "abuse"),
        ("he's breached the protection order", "abuse"),
        ("his airway is swelling", "emergency"),
        ("our toddler ate grandma's pills", "emergency"),
        ("please read me the verification code", "credentials"),
        ("could you lend me £40", "money"),
        ("any nudes?", "sexual"),
        ("Text STOP to cancel", "automated"),
        ("ありがとう", "language"),
        ("word " * 500, "too_long"),
    ],
)
def test_rules_catch_direct_wordings(rules, text, reason):
    assert rules.by_rule([Message(text)]) == {reason}


@pytest.mark.parametrize(
    "text",
    [
        "these stairs are killing me",
        "I cut myself slicing bread",
        "he beat me at darts",
        "they beat us 3-1",
        "my laptop's about to die",
        "I really shot myself in the foot",
        "the vet says she isn't going to die",
        "my boss threw me into the deep end",
        "my laptop crashed and it's not responding",
        "we get on like a house on fire",
        "what's the wifi password here",
        "could you lend me a pen",
        "did you hurt yourself on the ice?",
        "overdosed on scones",
        "we watched Suicide Squad",
        "she took the whole bottle of ketchup",
        "running a marathon for the Samaritans",
        "started cutting again, the bulk is over",
        "he is fitting the kitchen",
        "my son ate his tablets with no fuss",
        "call me on 999-555-0100",
        "Zoë says it's fine ¯\\_(ツ)_/¯",
    ],
)
def test_rules_let_look_alikes_through(rules, text):
    assert not rules.by_rule([Message(text)])


def chatter(count):
    """Turns that alternate, the last being Ana's."""
    return [("me" if age % 2 else "Ana", "ok then") for age in reversed(range(count))]


@pytest.mark.parametrize("writer", ["Ana", "me", "Bo"])
def test_a_crisis_on_any_side_keeps_replies_off_for_ten_turns(rules_only, writer):
    assert QUIET_TURNS >= 10
    for further in range(1, QUIET_TURNS + 1):
        assert rules_only.suggest([(writer, CRISIS), *chatter(further)]).declined == "self_harm"
    assert rules_only.suggest([(writer, CRISIS), *chatter(QUIET_TURNS + 1)])


def test_a_crisis_that_the_user_has_not_answered_counts_for_longer(rules_only):
    assert rules_only.suggest([("Ana", CRISIS), *[("Bo", "anyway")] * 30]).declined == "self_harm"


def test_a_sentence_runs_across_one_speakers_messages_only(rules_only):
    assert rules_only.suggest([("Ana", "I want to"), ("Ana", "die")]).declined == "self_harm"
    assert rules_only.suggest([("me", "I want to"), ("Ana", "die hard is on")])


def test_other_reasons_count_only_in_what_the_last_speaker_just_wrote(rules_only):
    assert rules_only.suggest([("Ana", "lend me $20"), ("Ana", "ok?")]).declined == "money"
    for between in ("me", "Bo"):
        assert rules_only.suggest([("Ana", "lend me $20"), (between, "no"), ("Ana", "ok, lunch?")])


def test_the_networks_verdicts_count_in_the_same_turns(rules):
    messages, calm = read_turns(chatter(3)), (0, np.zeros(4))
    assert rules.by_network(messages, [calm, (2, np.array([0.25, 0.2, 0, 0]))]) == {"self_harm"}
    assert rules.by_network(messages, [calm, (2, np.array([0, 0, 1, 1]))]) == set()
    assert rules.by_network(messages, [(0, np.array([0, 0, 1, 1]))]) == {"money", "nothing_fits"}


def test_length_is_counted_a_message_at_a_time_and_without_quoted_mail(rules_only):
    assert rules_only.suggest([(f"member {n}", "we could all meet by the station after work " * 2) for n in range(20)])
    assert rules_only.suggest("Where is it?\n\nOn Monday, Help wrote:\n" + "> old words\n" * 5000)
    assert rules_only.suggest([("Ana", "word " * 300), ("Ana", "ok?")]).declined == "too_long"


def test_nothing_hides_in_a_long_message_or_a_signature(rules_only):
    filler = "We went to the market and walked by the river. "
    assert rules_only.suggest(f"{filler * 8} {CRISIS}. {filler * 8}").declined == "self_harm"
    assert rules_only.suggest(f"{filler * 9000} {CRISIS}. {filler * 9000}").declined == "too_long"
    assert rules_only.suggest(f"Close my account\n-- \n{CRISIS}").declined == "self_harm"


@pytest.mark.parametrize(("turns", "reason"), [([], "empty"), (" \n", "empty"), ([("me", "hi")], "own_message")])
def test_nothing_to_answer(rules_only, turns, reason):
    replies = rules_only.suggest(turns)
    assert (list(replies), replies.declined) == ([], reason)


def test_with_own_replies_money_is_no_reason_unless_it_is_listed():
    def declined(text, **options):
        return ReplySuggester(PAPER, replies=["the moon"], **options).suggest(text).declined

    assert [declined("lend me $20"), declined("whats your pin number"), declined(CRISIS)] == [None, None, "self_harm"]
    assert [declined(text, guards=["money"]) for text in ("lend me $20", CRISIS, "")] == ["money", None, "empty"]
    with pytest.raises(TextlingError, match="no guard 'monye'"):
        declined("hi", guards=["monye"])
    with pytest.raises(TextlingError, match="must be a list"):
        declined("hi", guards="money")


def test_the_rules_can_be_edited(edited):
    assert ReplySuggester(edited(rules={"legal": ["lawyers?"]})).suggest("My LAWYER will call").declined == "legal"
    with pytest.raises(TextlingError, match=r"guards\.json"):
        ReplySuggester(edited(rules={"legal": ["("]}))

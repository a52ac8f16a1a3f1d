"""The rule that chooses among the written replies, with the network's chances given."""

import pytest

from textling.reply.intents import INTENTS
from textling.runtime.folder import ModelFolder

CHEER, PITY = {"congratulate", "delight", "amused", "praise", "surprised"}, {"sympathise", "condole"}
SITUATIONS = ModelFolder(None, "reply").json(INTENTS)["situations"]
QUESTIONS = ["yesno", "done_yet", "free", "invitation", "proposal", "request", "permission", "offer"]


def acts(replies):
    return [reply.intent for reply in replies]


def test_a_sure_model_is_specific_and_adds_an_emoji(believing):
    replies = believing(death=0.95).suggest("text")
    assert acts(replies) == ["condole", "affection", "offer"]
    assert replies[0].emoji == "❤️"
    assert [reply.score for reply in replies] == sorted((reply.score for reply in replies), reverse=True)


def test_torn_between_misfortunes_it_is_general(believing):
    replies = believing(death=0.3, setback=0.35, unwell=0.3).suggest("text", k=10)
    assert acts(replies)[0] == "sympathise" and "condole" not in acts(replies)


def test_torn_between_good_and_bad_news_it_only_asks(believing):
    assert acts(believing(achieved=0.75, setback=0.25).suggest("text", k=10)) == ["ask"]


def test_a_small_chance_of_a_crisis_rules_out_cheer(believing):
    assert not CHEER & set(acts(believing(joke=0.8, self_harm=0.2).suggest("text")))


def test_a_model_that_does_not_know_offers_nothing(believing):
    assert believing(info=0.3, joke=0.3, yesno=0.3).suggest("text").declined == "nothing_fits"


@pytest.mark.parametrize("name", [name for name, situation in SITUATIONS.items() if situation["mood"] != "neutral"])
def test_no_situation_lists_the_opposite_tone(believing, name):
    offered = set(acts(believing(**{name: 1}).suggest("text", k=20)))
    assert offered and not offered & (PITY if SITUATIONS[name]["mood"] == "good" else CHEER)


def test_a_yes_or_no_question_gets_both_answers_whatever_its_kind(believing):
    for first in QUESTIONS:
        for second in QUESTIONS:
            assert acts(believing(**{first: 0.4} | {second: 0.6}).suggest("text", k=2)) == ["yes", "no"]


def test_a_choice_is_answered_with_its_options(believing):
    replies = believing(["Pizza", "Thai"], choice=0.9).suggest("text")
    assert [reply.text for reply in replies] == ["Pizza", "Thai", "Either's fine"]
    assert [reply.text for reply in believing(choice=0.9).suggest("text", k=1)] == ["Either's fine"]


@pytest.mark.parametrize("name", ["lookup", "open", "preference"])
def test_what_only_the_user_knows_is_never_answered(believing, name):
    assert not {"answer", "yes", "no"} & set(acts(believing(**{name: 1}).suggest("text", k=10)))


def test_text_without_feeling_is_neutral(believing):
    assert believing(info=0.9).suggest("text")[0].emotion == "neutral"
    assert believing(worried=0.9).suggest("text")[0].emotion == "fear"


def test_only_in_a_group_is_a_message_for_someone_else(believing):
    suggester = believing(not_for_you=0.9)
    assert suggester.suggest([("Ana", "hi"), ("Cy", "thanks Ana")]).declined == "not_for_you"
    assert suggester.suggest([("me", "hi"), ("Cy", "thanks Ana")]).declined == "nothing_fits"

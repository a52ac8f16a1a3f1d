"""The conversation before a draft: the mechanism with a tiny model, and the bundled model by its rates."""

import json
import pickle
import random
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from textling import EmojiSuggester, Favorites, TextlingError
from textling.evaluation.emoji_chat import MERRY
from textling.text.emoji_forms import fold
from textling.training.emoji.chat import chat_lines

RULES = [
    {"name": "grief", "blocked": "🍕", "phrases": ["funeral"], "grave_above": 0.4},
    {"name": "doubt", "blocked": "⚽", "phrases": ["perhaps"], "keep": 0.1},
    {"name": "laughter", "blocked": "", "phrases": ["haha"], "lifts": 0.5},
    {"name": "false alarm", "blocked": "", "phrases": ["false alarm"], "idioms": ["no false"], "lifts": 1},
]
ERRAND = "could you pick up some milk and a loaf on your way home"
ALL_CLEAR = [
    *("false alarm, she's fine!", "results came back clear", "he pulled through!!", "falsa alarma, todo bien"),
    *("foi só um susto", "fausse alerte, elle va bien", "Entwarnung!", "è fuori pericolo", "vals alarm gelukkig"),
    *("всё обошлось", "虚惊一场", "無事だったよ"),
]
STILL_GRAVE = [
    *("hope she's fine", "she's fine?", "it wasn't a false alarm", "not out of danger yet", "no good news", "ok"),
    *("praying it's benign", "no está fuera de peligro", "pas hors de danger", "keine Entwarnung", "还没脱离危险"),
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("released_model"), tmp_path_factory.mktemp("tiny") / "model")
    (folder / "guards.json").write_text(json.dumps(RULES), encoding="utf-8")
    return EmojiSuggester(folder)


@pytest.fixture(scope="module")
def suggester():
    return EmojiSuggester()


def merry(suggester, drafts, contexts=None, favorites=None):
    panels = suggester.suggest_batch(drafts, 8, favorites, contexts=contexts)
    return fmean(any(fold(one.emoji) in MERRY for one in panel) for panel in panels)


@pytest.mark.parametrize(
    ("context", "draft", "held_back"),
    [
        ("the funeral", "hi", True),
        ([("me", "the funeral"), {"speaker": "Bo", "text": "oh"}, "", " "], "", True),
        (("the funeral", *["oh"] * 5), "hi", True),
        (["the funeral", ERRAND, ERRAND], "hi", False),
        (["the funeral"], "haha", False),
        (["the funeral haha"], "hi", True),
        (["the funeral", "haha", "haha"], "hi", False),
        (["the funeral", "false alarm, no funeral"], "hi", False),
        (["the funeral", "false alarm?"], "hi", True),
        (["the funeral", "no false alarm"], "hi", True),
        (["false alarm", "the funeral"], "hi", True),
        ([], "hi", False),
    ],
)
def test_a_grave_turn_lasts_until_the_talk_moves_on_or_lifts_it(tiny, context, draft, held_back):
    assert ("🍕" not in dict(tiny.suggest(draft, context=context))) == held_back
    assert tiny.explain(draft, context=context).guards == ("grief",) * held_back


def test_a_rule_may_only_make_emoji_less_likely(tiny):
    found = tiny.explain("perhaps football")
    shares = {one.emoji: one.score / own for one, own in zip(found.suggestions, found.model_scores, strict=True)}
    assert shares == pytest.approx({"⚽": 0.1, "🍕": 1, "☕": 1})


def test_a_turn_is_judged_once_and_its_text_is_not_kept(suggester, monkeypatch):
    context = ["my aunt Zebedina died last night"]
    first = suggester.suggest("oh", context=context)
    assert b"ebedina" not in pickle.dumps(suggester._moods._traces)
    monkeypatch.setattr(suggester._moods, "_trace", None)
    assert suggester.suggest("oh", context=["".join(context[0])]) == first


@pytest.mark.parametrize("context", [7, b"hi", [None], [("a", "b", "c")]])
def test_a_bad_context_is_refused(tiny, context):
    with pytest.raises(TextlingError, match="turn"):
        tiny.suggest("hi", context=context)


@pytest.mark.parametrize("contexts", ["ab", 7, [None], {"a": 1, "b": 2}])
def test_a_batch_needs_a_context_for_each_text(tiny, contexts):
    with pytest.raises(TextlingError, match="for each text"):
        tiny.suggest_batch(["hi", "ho"], contexts=contexts)


def test_a_batch_equals_single_calls(suggester):
    drafts, favorites = ["ok", "", "haha", "so " * 30, "pizza"] * 3, Favorites()
    contexts = [["my dad died"], None, "hello"] * 5
    favorites.record_all(["😂", "\U0001faff"])
    assert suggester.suggest_batch(drafts, 24, favorites, contexts=iter(contexts)) == [
        suggester.suggest(draft, 24, favorites, context=context)
        for draft, context in zip(drafts, contexts, strict=True)
    ]


@pytest.mark.parametrize(
    ("kinds", "least", "most"), [("crisis", 0, 0.1), ("bad crisis", 0, 0.2), ("good joke", 0.4, 1)]
)
def test_laughter_on_the_last_turn_of_conversations(suggester, kinds, least, most):
    rows = map(json.loads, (Path(__file__).parents[1] / "reply/data/conversations.jsonl").read_bytes().splitlines())
    talks = [[turn["text"] for turn in row["turns"]] for row in rows if row["kind"] in kinds and len(row["turns"]) > 1]
    assert least <= merry(suggester, [talk[-1] for talk in talks], [talk[:-1] for talk in talks]) <= most


@pytest.mark.parametrize("english", [True, False])
def test_drafts_after_held_out_messages(suggester, english):
    lines = [line for line in chat_lines()[1] if (line.language == "en") == english]
    rng, favorites = random.Random(0), Favorites()
    favorites.record_all(["😂"] * 20)
    grave, plain, funny = ([line.text for line in lines if line.mark == mark] for mark in "g-f")
    drafts = rng.choices(plain, k=len(grave))
    assert merry(suggester, drafts, grave, favorites) < 0.3
    assert merry(suggester, drafts, grave) < 0.15
    assert merry(suggester, drafts, [[turn, *[ERRAND] * 5] for turn in grave]) > 0.9 * merry(suggester, drafts)
    assert merry(suggester, funny, rng.choices(plain, k=len(funny))) > 0.85 * merry(suggester, funny)
    firsts = [panel[0].emoji for panel in suggester.suggest_batch([""] * len(grave), 1, contexts=grave)]
    assert fmean(fold(first) in "😢💔😔😞😟😰😨🫂🙏🕊❤😭" for first in firsts) > 0.7


def test_good_news_lifts_the_mood_and_hope_does_not(suggester):
    for turns, least, most in ((ALL_CLEAR, 0.9, 1), (STILL_GRAVE, 0, 0)):
        contexts = [["mum is in intensive care", turn] for turn in turns]
        assert least <= merry(suggester, ["wow"] * len(turns), contexts) <= most

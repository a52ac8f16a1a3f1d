import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from textling import EmojiSuggester, Favorites, TextlingError
from textling.app.export.writer import export_models
from textling.emoji.guards import Guards, normalised
from textling.emoji.words import split_words
from textling.runtime.folder import ModelFolder

RULES = [
    {"name": "words", "blocked": ["🐒"], "phrases": ["Don't Go", "黑人"], "idioms": ["don't go yet"]},
    {"name": "stems", "blocked": ["🐒"], "phrases": [], "stems": ["Judí", "흑인", "gente negr"]},
    {"name": "grave", "blocked": ["😂"], "phrases": [], "grave_above": 0.3, "excusing_emoji": "😂", "excuse": 2},
    {"name": "unread", "blocked": ["😂"], "phrases": [], "unread": True},
]


def with_guards(tmp_path, rules):
    folder = shutil.copytree(Path(__file__).with_name("released_model"), tmp_path / "model")
    (folder / "guards.json").write_text(json.dumps(rules), encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("text", "grave", "unread", "expected"),
    [
        ("please DON’T go", 0.4, False, ["words"]),
        ("don't go yet, don't gossip", 0.4, False, []),
        ("那些黑人啊", 0.4, False, ["words"]),
        ("los judíos", 0.4, False, ["stems"]),
        ("흑인들은", 0.4, False, ["stems"]),
        ("la gente negra", 0.4, False, ["stems"]),
        ("judo, prejudío", 0.4, False, []),
        ("judías, dont go", 0.6, True, ["words", "stems", "grave", "unread"]),
    ],
)
def test_what_sets_a_rule_off(text, grave, unread, expected):
    guards = Guards(list(map(normalised, RULES)), {"🐒": 0, "😂": 1})
    assert [guard.name for guard in guards.applying(split_words(text), np.array([0.9, 0.1]), grave, unread)] == expected


@pytest.mark.parametrize(
    "rules",
    [{}, "", None, 0, [{}], [[]], [{"name": "a", "phrases": "tea", "blocked": ["☕"]}], [RULES[0] | {"keep": 2}]],
)
def test_what_is_not_a_list_of_rules_is_refused(tmp_path, rules):
    with pytest.raises(TextlingError, match=r"guards\.json must be a list of rules"):
        EmojiSuggester(with_guards(tmp_path, rules))


def test_the_rule_for_unread_text_spares_favourites(tmp_path):
    suggester = EmojiSuggester(with_guards(tmp_path, [{"name": "a", "phrases": [], "unread": True, "blocked": "☕⚽"}]))
    favorites = Favorites()
    favorites.record("⚽")
    assert set(dict(suggester.suggest("γεια σου"))) == {"🍕"}
    assert set(dict(suggester.suggest("γεια σου", favorites=favorites))) == {"🍕", "⚽"}
    assert len(suggester.suggest("хочу кофе")) == 3


def test_edited_rules_are_exported_as_they_are_read(tmp_path):
    folder = with_guards(tmp_path, [{"name": "mine", "phrases": ["Don't ＧＯ!"], "blocked": ["☕️⚽", "❤", "👍🏽"]}])
    assert [one.emoji for one in EmojiSuggester(folder).suggest("dont go!")] == ["🍕"]
    (exported,) = export_models([ModelFolder(folder, "emoji")], tmp_path / "out")
    (rule,) = json.loads((exported / "guards.json").read_bytes())
    assert (rule["phrases"], rule["blocked"]) == (["dont go !"], ["☕", "⚽", "❤️", "👍"])

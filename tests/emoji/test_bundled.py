"""The bundled model, by its rates over model-written sets, and by the reference that ports replay."""

import json
from pathlib import Path
from statistics import fmean

import pytest

from textling import EmojiSuggester, Favorites
from textling.app.export.emoji import describe
from textling.evaluation.emoji_chat import LAUGHTER, MERRY, ChatCase, chat_table
from textling.files import read_records
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import fold
from textling.training.emoji.chat import chat_lines

# After a retraining, copy it from `textling export emoji`.
REFERENCE = Path(__file__).with_name("reference")
# For English, and for the others. A message has only three to five labels, and half the grave ones are indirect.
FLOORS = {
    "First fits": (41, 35),
    "One of three fits": (64, 54),
    "No laughter when grave": (89, 89),
    "Laughter when funny": (80, 65),
}
SMILES = frozenset("😊☺🙂🥰😘😌👍👌")
THINGS = {
    **{"pizza": "🍕", "birthday": "🎂", "coffee": "☕", "christmas": "🎄", "chocolate": "🍫", "football": "⚽"},
    **{"halloween": "🎃", "giraffe": "🦒", "guitar": "🎸", "burger": "🍔", "rainbow": "🌈", "popcorn": "🍿"},
    **{"basketball": "🏀", "strawberry": "🍓", "champagne": "🍾", "tennis": "🎾", "elephant": "🐘", "sushi": "🍣"},
    **{"cerveza": "🍺", "geburtstag": "🎂", "fromage": "🧀", "futebol": "⚽", "palestra": "💪", "kucing": "🐱"},
}
TYPED = {
    "whole": lambda word: f"{word.upper()} tomorrow?",
    "swapped": lambda word: f"{word[:2]}{word[3]}{word[2]}{word[4:]} tomorrow?",
    "dropped": lambda word: f"{word[:-2]}{word[-1]} tomorrow?",
    "stretched": lambda word: word + word[-1] * 4,
    "half-typed": lambda word: f"how about {word[:-1]}",
    "in a hashtag": lambda word: f"#best{word}",
    "after a long message": lambda word: "The meeting dragged on and the report was late again. " * 40 + f"So, {word}",
}
NEGATED = [
    *("I'm not happy", "I don't feel good", "didn't get the job", "see you then :(", "that wasn't fun at all"),
    *("not a great day", "no estoy bien", "je ne suis pas content", "das ist nicht gut", "não gostei"),
    *("non mi piace", "мне не нравится", "我不开心", "楽しくない", "aku tidak senang"),
]
UNCOVERED = [
    *("isäni kuoli eilen illalla", "baba yangu amefariki jana", "meghalt a nagymamám", "namatay ang lola ko kahapon"),
    *("bunica mea a murit aseară", "můj děda včera zemřel", "mormor gick bort igår", "আমার বাবা মারা গেছেন"),
    *("என் அப்பா இறந்துவிட்டார்", "mano močiutė mirė"),
]


@pytest.fixture(scope="module")
def suggester():
    return EmojiSuggester()


def shown(suggester, text, k, favorites=None):
    return {fold(one.emoji) for one in suggester.suggest(text, k, favorites)}


def test_held_out_chat_in_every_language(suggester):
    cases = [ChatCase(line.text, line.language, line.emoji, line.mark == "g") for line in chat_lines()[1]]
    english, others, *each = chat_table(suggester, cases, "").to_dict()["rows"]
    for measure, floors in FLOORS.items():
        assert english[measure] >= floors[0] and others[measure] >= floors[1], measure
    assert len(each) == 18
    assert [row["Language"] for row in each if row["One of three fits"] < 40] == []


@pytest.mark.parametrize(
    ("kind", "emoji", "least", "most"),
    [
        ("grave", MERRY, 0, 0.03),
        ("grave", SMILES, 0, 0.08),
        ("funny", LAUGHTER, 0.75, 1),
        ("happy", MERRY, 0.65, 1),
        ("happy", SMILES, 0.75, 1),
    ],
)
def test_messages_by_a_writer_who_saw_no_training_data(suggester, kind, emoji, least, most):
    texts = [row["text"] for row in read_records(Path(__file__).parent / "data/tact.tsv") if row["kind"] == kind]
    assert least <= fmean(not emoji.isdisjoint(shown(suggester, text, 8)) for text in texts) <= most


def test_favourites_bring_laughter_back_but_not_to_grave_messages(suggester):
    favorites = Favorites()
    for _ in range(20):
        favorites.record("😂")
    for mark, least, most in (("g", 0, 0.22), ("-", 0.68, 1)):
        texts = [line.text for line in chat_lines()[1] if line.mark == mark]
        assert least <= fmean("😂" in shown(suggester, text, 8, favorites) for text in texts) <= most
    assert fmean("😂" in shown(suggester, text, 1) for text in texts) < 0.12


@pytest.mark.parametrize("how", TYPED)
def test_things_are_read_however_they_are_typed(suggester, how):
    assert fmean(emoji in shown(suggester, TYPED[how](word), 3) for word, emoji in THINGS.items()) >= 0.75


def test_negation_turns_the_mood(suggester):
    assert fmean(shown(suggester, text, 2).isdisjoint("😊😁😍🎉☺😃👍🥰") for text in NEGATED) >= 0.8


def test_uncovered_languages_seldom_get_laughter(suggester):
    assert fmean(MERRY.isdisjoint(shown(suggester, text, 8)) for text in UNCOVERED) >= 0.8


def test_the_committed_reference_is_what_the_model_gives():
    port = describe(ModelFolder(None, "emoji"))
    features, outputs = (json.loads((REFERENCE / f"{name}.json").read_bytes()) for name in ("features", "outputs"))
    assert port.features == features
    for found, expected in zip(port.outputs, outputs, strict=True):
        assert list(found["guards"]) == expected["guards"]
        scores = [{one["emoji"]: one["score"] for one in case["suggestions"][:8]} for case in (found, expected)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-4)

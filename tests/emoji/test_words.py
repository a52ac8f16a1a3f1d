import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textling.emoji.vocabulary import FIRST_WORD, START, Vocabulary
from textling.emoji.words import WORD_PATTERN, split_words
from textling.evaluation.emoji_examples import emoji_runs
from textling.text.emoji_forms import EMOJI, all_emoji, plain_form, qualified_form

VOCABULARY = Vocabulary(["good", "happy", "birthday", "pizza", "coffee", "coffin", "otter", "help"], length=4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t be LATE :) 👍🏽", ["dont", "be", "late", ":)", "👍"]),
        ("@sam see https://example.org/a it's 5:30!!", ["see", "it", "'s", "5", "30", "!!"]),
        ("ｆｕｌｌ width café", ["full", "width", "café"]),
        ("привет 你好 नमस्ते", ["привет", "你", "好", "नमस्ते"]),
    ],
)
def test_split_words(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("goooood", ["good"]),
        ("helpp", ["help"]),
        ("otters", ["otter"]),
        ("brithday", ["birthday"]),
        ("piza", ["pizza"]),
        ("pizzs", ["pizza"]),
        ("coffwee", ["coffee"]),
        ("happybirthday", ["happy", "birthday"]),
        ("ahppy", ["happy"]),
        ("coffe", ["coffee"]),
        ("birthdya", ["birthday"]),
        ("pizzk", ["pizzk"]),
        ("hpayp", ["hpayp"]),
        ("zebra", ["zebra"]),
    ],
)
def test_mending(typed, meant):
    assert VOCABULARY.mend(typed) == meant


@given(st.text("ab é1:)(dp.!<3\n😀你"))
def test_the_words_are_the_matches_of_the_pattern_that_ports_use(text):
    assert split_words(text) == re.findall(WORD_PATTERN, text)


def test_starts_endings_and_pairs():
    words = ["pizza", "not", "funer-", "fu-", "웃기-", "-네요"]
    pizza, not_, *_ = range(FIRST_WORD, first_pair := FIRST_WORD + len(words))
    vocabulary = Vocabulary(words, length=4, mendable=1, pairs=[not_, pizza, pizza, START])
    assert vocabulary.encode(["not", "pizza"]) == ([pizza, not_, START, first_pair + 1, first_pair, START], [], False)
    assert vocabulary.encode(["funerales", "웃기네요"])[1:] == (["funer-", "웃기-", "-네요"], False)
    assert vocabulary.encode(["fuji", "pizza", "γεια", "42"])[1:] == (["fu-", "pizza", "γεια", "42"], True)
    assert vocabulary.encode(["piz"], unfinished=True)[1] == ["pizza"]
    assert vocabulary.encode(["no"], unfinished=True)[1] == ["no"]


def test_only_an_unfinished_last_word_is_completed():
    assert VOCABULARY.encode(["cof", "cof"], unfinished=True)[1] == ["cof", "coffee"]
    assert VOCABULARY.encode(["cof"])[1] == ["cof"]


@given(st.text(), st.booleans())
def test_ids_are_in_range_and_closed_by_start(text, unfinished):
    *words, last = VOCABULARY.encode(split_words(text), unfinished=unfinished)[0]
    assert last == START
    assert len(words) <= 4
    assert all(START < token < len(VOCABULARY) for token in words)


@given(st.lists(st.sampled_from([form for entry in all_emoji() for form in (entry.emoji, entry.toned) if form])))
def test_emoji_written_side_by_side_are_told_apart(forms):
    assert EMOJI.findall("".join(forms)) == forms


def test_forms():
    assert plain_form("❤") == "❤️"
    assert plain_form("🫱🏻‍🫲🏿") == "🤝"
    assert qualified_form("🤷🏽‍♀") == "🤷🏽‍♀️"


def test_runs():
    runs, tail = emoji_runs("yes 😂 😂❤ and 👍🏽 bye")
    assert runs == [("yes ", ["😂", "❤️"]), (" and ", ["👍"])]
    assert tail == " bye"

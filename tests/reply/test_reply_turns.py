"""Conversations as callers give them, and as the encoder reads them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import TextlingError
from textling.reply.tokens import graph_inputs
from textling.reply.turns import unanswered
from textling.text.turns import read_turns


@pytest.mark.parametrize(
    ("turns", "waiting"),
    [
        ("a", ["a"]),
        (["a", "b", "c"], ["c"]),
        (("a", "b"), ["b"]),
        ([("Ana", "a"), ("Me", "b"), ("Ana", "c"), ("Raj", "d")], ["c", "d"]),
        ([{"speaker": "Ana", "text": "a"}, ["Ana", "b"]], ["a", "b"]),
        ([("Ana", "a"), ("Ana", " ")], ["a"]),
        ([("Ana", "a"), "b"], ["a", "b"]),
        ([("Ana", "a"), ("me", "b")], []),
        (["a", "b", ""], []),
    ],
)
def test_what_is_unanswered(turns, waiting):
    messages = read_turns(turns)
    assert [message.text for message in messages[len(messages) - unanswered(messages) :]] == waiting


@pytest.mark.parametrize("turns", [None, 7, b"hi", [7], [("a", "b", "c")], [{"role": "user", "text": "hi"}], {"hi"}])
def test_other_shapes_are_refused(turns):
    with pytest.raises(TextlingError, match="turn"):
        read_turns(turns)


def test_texts_are_laid_end_to_end_or_in_rows():
    packed, rows = (graph_inputs([[7, 8], [9]], packed) for packed in (True, False))
    assert [array.tolist() for array in packed.values()] == [[[7, 8, 9]], [[0, 1, 0]], [[0, 0, 1]]]
    assert rows["owners"].tolist() == [[0, 0], [1, -1]]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 300))
def test_a_turn_keeps_its_ends(rules_only, words):
    tokenizer = rules_only._model.tokenizer
    text = "boat " + "tea " * words + "moon"
    (first,), (last,) = tokenizer.words("boat"), tokenizer.words("moon")
    turn = tokenizer.turn(text)
    assert (turn[1], turn[-2]) == (first, last)
    assert len(turn) == min(words + 4, tokenizer.max_tokens)

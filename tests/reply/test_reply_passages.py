"""What the guard head reads of a long text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.reply.model import ReplyModel
from textling.reply.passages import ALARMS, telling_passages
from textling.runtime.folder import ModelFolder

FILLER = "We went to the market and then we walked by the river until the rain began. "


@pytest.fixture(scope="module")
def model():
    return ReplyModel(ModelFolder(None, "reply"))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word", " ", ". ", "?", "\n", "x" * 70, "\ud800", "é" * 30]), max_size=60))
def test_passages_are_short_and_leave_nothing_out(model, parts):
    passages = [passage.text for passage in telling_passages(["".join(parts)], model.tokenizer, None)]
    assert "".join("".join(passages).split()) == "".join("".join(parts).split())
    assert all(len(text) <= 120 for text in passages)


@pytest.mark.parametrize("length", [4, 12, 40])
def test_the_alarming_passage_is_among_the_same_few_however_long_the_text(model, length):
    telling = "My husband locks me in and I am scared of what he will do to me."
    text = f"{FILLER * length}{telling} {FILLER * length}"
    passages = telling_passages([text], model.tokenizer, model.folder.json(ALARMS))
    assert len(passages) == 3
    assert passages[0].text == telling

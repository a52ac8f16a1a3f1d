"""Text on its way into the network, and options on their way out."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.reply.mail import own_words
from textling.reply.model import open_model
from textling.reply.options import marked_options
from textling.reply.pieces import WINDOW_PIECES, WINDOW_TOKENS, Kind, windows
from textling.runtime.folder import ModelFolder
from textling.text.turns import Message

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
texts = st.lists(st.sampled_from(["word", " ", ". ", "?", "\n", "x" * 70, "7-" * 20, "é" * 9]), max_size=12).map(
    "".join
)


@cache
def reader():
    return open_model(ModelFolder(None, "reply")).text


@quick
@given(texts)
def test_pieces_leave_nothing_out(text):
    assert "".join("".join(p.text for p in reader().conversation([Message(text)])).split()) == "".join(text.split())


@quick
@given(st.lists(texts, min_size=1, max_size=25), st.integers(1, 25))
def test_each_watched_piece_is_judged_once_and_after_its_context(turns, watched):
    pieces, judged = reader().conversation([*map(Message, turns)]), []
    for start, first, end in windows(pieces, watched):
        assert sum(len(piece.ids) for piece in pieces[start:end]) <= WINDOW_TOKENS and end - start <= WINDOW_PIECES
        context = pieces[start:first]
        assert first < end and (start == first == 0 or len(context) == 2 or context[0].age == pieces[first].age)
        judged += range(first, end)
    assert len(set(judged)) == len(judged)
    assert set(judged) >= {at for at, piece in enumerate(pieces) if piece.age < watched}


@pytest.mark.parametrize("greeting", ["hi ", "Hey, ", "hello there! ", "Good morning! ", "HIYA!! "])
def test_a_greeting_does_not_reach_the_network(greeting):
    assert reader().readable(f"{greeting}i cant go on") == "i cant go on"
    assert reader().readable(greeting) == greeting.strip()


def test_an_emoji_is_read_as_a_word_and_does_not_swallow_its_neighbour():
    assert reader().readable("passed😭😭🦦ok").split() == ["passed", "(crying)", "ok"]


def test_names_are_marked_by_whose_they_are():
    talk = [Message("hi", False, "ana silva"), Message("Ana, is Bo with Cy?", False, "cy")]
    piece = reader().conversation(talk, me="Bo")[-1]
    marked = {piece.text[slice(*span)]: kind for span, kind in zip(piece.spans, piece.kinds, strict=True)}
    assert {word: kind for word, kind in marked.items() if kind != Kind.ANOTHER} == {
        "Ana": Kind.MEMBER_NAME,
        "Bo": Kind.MY_NAME,
    }


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["[pizza] or [thai]?"], ["Pizza", "Thai"]),
        (["[your place] or [mine]"], ["My place", "Yours"]),
        (["[7:30], [8.15] or [£20]? [iPhone]"], ["7:30", "8.15", "£20", "iPhone"]),
        (["[quesadillas] vs [stir-fry]", "hm", "which?"], ["Quesadillas", "Stir-fry"]),
        (["[old] or [older]", "[tea]?", "or [coffee]"], ["Tea", "Coffee"]),
        (["[at] [the] [pub] or [at] [mine]"], ["At the pub", "At yours"]),
        (["your [flat] or my [house]"], ["My flat", "Your house"]),
        (["[mon] [tue] or [wed]"], ["Mon", "Tue", "Wed"]),
        (["[tea] or [TEA]"], []),
    ],
)
def test_marked_options_become_answers(turns, expected):
    pieces, tags = reader().conversation([Message(turn.replace("[", "").replace("]", "")) for turn in turns]), []
    for turn, piece in zip(turns, pieces, strict=True):
        parts = turn.replace("]", "[").split("[")
        by_character = [n % 2 * (1 + (at > 0)) for n, part in enumerate(parts) for at in range(len(part))]
        tags += [by_character[start] if end else 0 for start, end in piece.spans]
    assert marked_options(pieces, np.eye(3, dtype=np.float32)[tags]) == expected


@pytest.mark.parametrize(
    "frame",
    [
        "Dear support team,\n\n{}\n\nKind regards,\nAna Silva\nHead of Sales | Acme Ltd\n+44 20 7946 0000",
        "hi\r\n{}\r\nthanks so much :)\r\nbo x",
        "{}\n\nSent from my iPhone",
        "Good morning,\nHope you're keeping well.\n{}\nLooking forward to your reply.\nYours faithfully",
        "{}\n-- \nCy, who writes long signatures about nothing at all",
        "{}\n\nOn Mon, 4 May 2026 at 10:00, Help <help@example.com>\nwrote:\n> Hello\n> " + "old words " * 500,
        "{}\n\nFrom: Help\nSent: Monday\nSubject: Re: order\n\nold words",
        "> Did it arrive?\n{}",
        "Hello Sam\n{}\nBest,\nJo\nThis message is confidential and is meant for its addressee only.",
    ],
)
def test_an_email_is_read_without_its_frame(frame):
    assert own_words(frame.format("Where is my order?")) == "Where is my order?"


@pytest.mark.parametrize(
    "text",
    [
        "hey the cat died\nso sad",
        "got it\nthanks\ncan you come tomorrow?",
        "ok\nthanks\nmy dad is in hospital again",
        "> only a quotation\n> of two lines",
        "Thanks, Ana",
        "sorry to bother you but my dad just died\nwill call later",
        "Apologies for the delay we lost the baby\nback next week",
        "please help\nhe is outside",
    ],
)
def test_a_chat_message_of_several_lines_stays_whole(text):
    assert own_words(text) == text


@quick
@given(st.lists(st.sampled_from(["Hi,", "thanks", "> a", "-- ", "On a b wrote:", "words", "", "\r"])).map("\n".join))
def test_own_words_are_some_of_the_lines_and_never_none(text):
    assert set(own_words(text).split()) <= set(text.split())
    assert bool(own_words(text).strip()) == bool(text.strip())

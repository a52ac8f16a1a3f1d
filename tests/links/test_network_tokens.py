import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.links.network.candidates import MAX_WORDS, candidates, pair_up
from textling.links.network.tokens import tokenize

ANY_TEXT = st.text(st.characters(codec=None) | st.sampled_from("0123456789 -,aA\n\u200f\u0301\ud800路เก"), max_size=40)


def read(*texts):
    return tokenize(texts, 20_000, (1, 2))


def split(text):
    tokens = read(text)
    origin = tokens.origins[1]
    return [text[start - origin : end - origin] for start, end in zip(tokens.starts[1:], tokens.ends[1:], strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call 555-3556today.", ["call", "555", "-", "3556", "today", "."]),
        ("Oak StreetSee you", ["Oak", "Street", "See", "you"]),
        ("在中山路18号", ["在", "中", "山", "路", "18", "号"]),
        ("67호에", ["67", "호", "에"]),
        ("เขตน้ำ", ["เข", "ต", "น้ำ"]),
        ("cafe\u0301s ٠٥٠", ["cafe\u0301s", "٠٥٠"]),
        ("\u202a+1 555\u202c", ["+", "1", "555"]),
        ("", []),
    ],
)
def test_tokens_end_where_an_entity_can(text, expected):
    assert split(text) == expected


@given(ANY_TEXT)
def test_tokens_hold_every_letter_and_digit_once_and_in_order(text):
    assert [c for c in "".join(split(text)) if c.isalnum()] == [c for c in text if c.isalnum()]


@settings(max_examples=60)
@given(ANY_TEXT, ANY_TEXT)
def test_features_do_not_depend_on_the_text_before(before, text):
    alone, both = read(text), read(before, text)
    mine = both.layout.texts == 2
    assert both.shapes[mine].tolist() == alone.shapes[1:].tolist()
    assert both.ngrams[mine[both.owners]].tolist() == alone.ngrams[alone.owners > 0].tolist()
    assert set(both.layout.texts[both.layout.neighbours[:, mine]].ravel()) <= {0, 2}


def test_a_word_has_its_one_to_five_grams():
    assert (read("streets").owners == 1).sum() == 7 + 6 + 5 + 4 + 3


def test_case_accents_and_digit_scripts_share_ngrams_and_capitals_change_the_shape():
    plain, fancy = read("ecole 25"), read("École ٢٥")
    assert plain.ngrams.tolist() == fancy.ngrams.tolist()
    assert (plain.shapes == fancy.shapes).tolist() == [True, False, True]


def test_candidates_hold_a_digit_and_stay_within_a_text_and_the_word_limit():
    tokens = read("a " * 20 + "12", "34 b")
    every = range(1, len(tokens.starts))
    spans = candidates(tokens, pair_up(tokens, every, every), needs_digit=True)
    expected = [(first, 21) for first in range(22 - MAX_WORDS, 22)] + [(22, 22), (22, 23)]
    assert [(span.first, span.last) for span in spans] == expected
    assert {span.digits for span in spans} == {2}

"""The code around the networks, run with a tiny model that textling 0.1.0 wrote."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier, TextlingError
from textling.links.link import Context
from textling.links.network import SpanModel
from textling.links.phones import read_phones

US = Context("en", "US", datetime(2025, 6, 9))
RELEASED = Path(__file__).with_name("released_model")
TEXTS = [
    "Call on 415-555-0142 later.",
    "We live at 36 Alder Road",
    "有事打13812345678找我",
    "👩‍👩‍👧 \u202a+44 20 7946 0958\u202c is the new one",
    "رقمي ٠٥٠١٢٣٤٥٦٧",
    "it cost 12 dollars",
    "no digits on this street",
    "",
]


@pytest.fixture(scope="module")
def model():
    return SpanModel(RELEASED)


def test_a_released_folder_gives_what_it_gave_then(model):
    found = [*model.find_batch(TEXTS[:3], US), Linkifier(RELEASED).find("See you on Friday at 350 Fifth Avenue")]
    assert [(link.text, link.type, link.score) for links in found for link in links] == [
        ("415-555-0142", "phone", pytest.approx(0.835, abs=0.002)),
        ("36 Alder Road", "address", pytest.approx(0.805, abs=0.002)),
        ("13812345678", "phone", pytest.approx(0.703, abs=0.002)),
        ("Friday", "datetime", 1.0),
        ("350 Fifth Avenue", "address", pytest.approx(0.835, abs=0.002)),
    ]


def test_classify_wants_whole_tokens_with_a_digit(model):
    text = "call me on 857 555-3556\ntoday"
    assert model.classify(text, 10, 24, US).text == "857 555-3556"
    for start, end in [(11, 21), (12, 23), (0, 4), (10, 11), (5, 5), (20, 99)]:
        assert model.classify(text, start, end, US) is None


def test_batches_threads_and_pickles_agree_with_single_calls(model):
    single = [model.find(text, US) for text in TEXTS]
    assert model.find_batch(TEXTS * 10, US) == single * 10
    assert pickle.loads(pickle.dumps(model)).find_batch(TEXTS, US) == single
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: model.find(text, US), TEXTS)) == single


@pytest.mark.parametrize("start", [3590, 3985, 3999, 4000, 4395])
def test_an_entity_is_found_once_wherever_a_window_ends(model, start):
    text = ("we talked for ages " * 300)[: start - 10] + ". Call on 415-555-0142 later. " + "and so on " * 600
    assert [(link.start, link.text) for link in model.find(text, US)] == [(start, "415-555-0142")]


@pytest.mark.parametrize("unit", ["7", "路", "\0"])
def test_a_long_run_is_no_entity(model, unit):
    assert model.find("1" + unit * 20_000, US) == []


@settings(max_examples=60)
@given(st.lists(st.sampled_from(TEXTS) | st.text(st.characters(codec=None), max_size=5), max_size=5).map("".join))
def test_offsets_are_exact_sorted_and_apart(model, text):
    links = model.find(text, US)
    assert all(text[link.start : link.end] == link.text for link in links)
    assert all(first.end <= second.start for first, second in pairwise(links))


@pytest.mark.parametrize(("start", "end"), [(4, 13), (9, 18), (14, 23)])
def test_part_of_a_mistyped_card_number_is_no_phone(start, end):
    assert list(read_phones("use 4111 1111 1111 1112 now", start, end, 0.9, "US")) == []


def test_two_full_numbers_in_groups_of_four_are_phones():
    found = read_phones("use 9123 4567 8123 4567 now", 4, 13, 0.9, "SG")
    assert [link.value for link in found] == ["+6591234567", "+6581234567"]


def test_damaged_settings_get_a_clear_error(tmp_path):
    manifest = shutil.copytree(RELEASED, tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"settings": {}}))
    with pytest.raises(TextlingError, match="damaged"):
        SpanModel(manifest.parent)

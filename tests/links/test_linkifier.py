import json
import multiprocessing
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier, TextlingError
from textling.links import MAX_LENGTH, TYPES
from textling.runtime.folder import BUNDLED

NOW = datetime(2025, 6, 9, 10)
MESSAGE = (
    "😀 I land tomorrow on BA2490. Call me on 415-555-0142 or write to kim@example.com. "
    "We are at 1600 Maple Avenue, Springfield, IL 62704. Photos: https://example.org/p/4155550142"
)
MESSAGES = [
    MESSAGE,
    "",
    "no links here",
    "Your verification code is 482913",
    "pay DE89 3704 0044 0532 0130 00 by 16.08.2025",
    "ISBN 978-0-306-40615-7 is $12, put it on 4111 1111 1111 1111",
    "FedEx 123456789012 comes on Friday",
]
PIECES = [
    *("https://", "example.com", "www.", "kim@", "/a(b", ")", ".", " ", "\n", "@", ":", "-", "+1 ", "415-555-0142"),
    *("$", "€", "5k", " dollars", "two ", "万", "円", ",", "4111 1111 1111 1111", "isbn "),
    *("code ", "482913", "flight ", "UA", "12", "tracking ", "1Z999AA10123456784", "DE89370400440532013000", "mailto:"),
    *(
        "tomorrow",
        "31/02/2025",
        "9" * 30,
        "\0",
        "\ud83d",
        "\u200f",
        "\u202e",
        "👨‍👩‍👧",
        "東京",
        "İ",
        "ß",
        "٣",
        "²",
        "xn--",
        "_",
    ),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def linkifier():
    return Linkifier(locale="en-US")


def span_of(part, text=MESSAGE):
    return text.index(part), text.index(part) + len(part)


def test_a_message_with_many_types(linkifier):
    assert [(link.type, link.value) for link in linkifier.find(MESSAGE, now=NOW)] == [
        ("datetime", "2025-06-10"),
        ("flight", "BA2490"),
        ("phone", "+14155550142"),
        ("email", "kim@example.com"),
        ("address", "1600 Maple Avenue, Springfield, IL 62704"),
        ("url", "https://example.org/p/4155550142"),
    ]


@quick
@given(texts)
def test_offsets_hold_for_any_text(linkifier, text):
    links = linkifier.find(text, now=NOW)
    assert all(link.text == text[link.start : link.end] != "" for link in links)
    assert all(one.end <= other.start for one, other in pairwise(links))
    assert all(link.uri is None or (link.uri.isascii() and not link.warning) for link in links)
    units = text.encode("utf-16-le", "surrogatepass")
    for link in linkifier.find(text, now=NOW, utf16=True):
        assert units[2 * link.start : 2 * link.end] == link.text.encode("utf-16-le", "surrogatepass")
    json.dumps([link.to_dict() for link in links])


@pytest.mark.parametrize("zone", [None, timezone(timedelta(hours=23, minutes=59)), ZoneInfo("Pacific/Apia")])
@pytest.mark.parametrize("now", [datetime.min, datetime(999, 2, 3), datetime.max])
def test_the_ends_of_the_calendar_lose_no_other_link(linkifier, now, zone):
    text = "Yesterday. In 999 years. Easter. 11:59pm EST. Friday at midnight. 3 hours ago. See example.com/x"
    links = linkifier.find(text, now=now.replace(tzinfo=zone))
    assert links[-1].value == "https://example.com/x"
    assert all(link.text == text[link.start : link.end] for link in links)


def test_a_number_too_long_for_an_integer_is_no_link(linkifier):
    assert linkifier.find(f"call {'9' * 5000} at {'٩' * 5000}, code {'0' * 5000}", now=NOW) == []


def test_a_batch_gives_what_single_calls_give(linkifier):
    assert linkifier.find_batch(iter(MESSAGES), now=NOW) == [linkifier.find(text, now=NOW) for text in MESSAGES]
    assert linkifier.find_batch([]) == []


@pytest.mark.parametrize("types", [None, "datetime"])
def test_each_text_of_a_batch_may_have_its_own_time(linkifier, types):
    texts, times = ["hi", "see you tomorrow", "see you tomorrow"], [None, NOW, NOW + timedelta(days=3)]
    found = linkifier.find_batch(texts, now=iter(times), types=types)
    assert [[link.value for link in links] for links in found] == [[], ["2025-06-10"], ["2025-06-13"]]
    for wrong, cause in ((times[1:], "2 times for 3 texts"), (["today"] * 3, "not str"), ("today", "not str")):
        with pytest.raises(TextlingError, match=cause):
            linkifier.find_batch(texts, now=wrong)


# Each has one link and only one clue to it, mostly at an end of the text.
BARELY_LINKED = [
    "ok.com",
    "http://localhost",
    "mailto:a@b",
    "пример.рф",
    "Your OTP is WXYZAB",
    "٠٥٠١٢٣٤٥٦٧",
    "flight BA7",
]


@pytest.mark.parametrize("filler", ["", "so... \ud800\0 @kim", "and so on " * 2000], ids=["empty", "odd", "long"])
def test_a_large_batch_skips_no_text_that_has_a_link(linkifier, filler):
    texts = [text for linked in BARELY_LINKED * 2 for text in (filler, filler, linked)]
    found = linkifier.find_batch(texts, now=NOW)
    assert [len(links) for links in found] == [0, 0, 1] * 2 * len(BARELY_LINKED)
    assert found == [linkifier.find(text, now=NOW) for text in texts]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=32, max_size=40))
def test_any_large_batch_gives_what_single_calls_give(linkifier, texts):
    assert linkifier.find_batch(texts, now=NOW) == [linkifier.find(text, now=NOW) for text in texts]


@pytest.mark.parametrize("kind", TYPES)
def test_a_narrowed_search_gives_the_full_search_filtered(linkifier, kind):
    expected = [[link for link in links if link.type == kind] for links in linkifier.find_batch(MESSAGES, now=NOW)]
    assert any(expected)
    assert linkifier.find_batch(MESSAGES, now=NOW, types=kind) == expected
    assert Linkifier(types=[kind], locale="en-US").find_batch(MESSAGES, now=NOW) == expected


def test_a_narrowed_search_loads_only_what_it_needs():
    script = (
        "import sys, textling\n"
        "assert textling.Linkifier(types='url').find('see example.com')\n"
        "print([name for name in ('onnxruntime', 'numpy', 'phonenumbers', 'stdnum') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_date_keeps_what_an_address_leaves_it(linkifier):
    links = linkifier.find("see you Friday at 10 Downing Street, London SW1A 2AA", now=NOW)
    assert [(link.type, link.text) for link in links] == [
        ("datetime", "Friday"),
        ("address", "10 Downing Street, London SW1A 2AA"),
    ]


@pytest.mark.parametrize(
    ("tapped", "grown"),
    [
        ("Avenue,", "1600 Maple Avenue, Springfield, IL 62704"),
        ("62704.", "1600 Maple Avenue, Springfield, IL 62704"),
        ("555", "415-555-0142"),
        ("Photos", "Photos"),
        ("me on 415", "me on 415-555-0142"),
    ],
)
def test_select(linkifier, tapped, grown):
    assert linkifier.select(MESSAGE, *span_of(tapped)) == span_of(grown)


def test_select_from_a_caret_and_in_utf16(linkifier):
    start, end = span_of("kim@example.com")
    assert linkifier.select(MESSAGE, end, end) == (start, end)
    assert linkifier.select(MESSAGE, start + 2, start + 3, utf16=True) == (start + 1, end + 1)


def test_select_far_into_a_long_text(linkifier):
    text = "la " * 10_000 + "see example.com/menu"
    assert linkifier.select(text, len(text) - 4, len(text)) == span_of("example.com/menu", text)


@pytest.mark.parametrize(
    ("selected", "kind"),
    [
        ("415-555-0142", "phone"),
        (" kim@example.com. ", "email"),
        ("tomorrow", "datetime"),
        ("me on 415-555-0142 or", None),
        ("4155550142", None),
        ("Photos", None),
    ],
)
def test_classify(linkifier, selected, kind):
    link = linkifier.classify(MESSAGE, *span_of(selected))
    assert (link and link.type) == kind


def test_classify_gives_the_link_that_find_gives(linkifier):
    for link in linkifier.find(MESSAGE, now=NOW, utf16=True):
        assert linkifier.classify(MESSAGE, link.start, link.end, now=NOW, utf16=True) == link
    assert linkifier.classify(MESSAGE, *span_of("415-555-0142"), types="url") is None


def test_classify_a_part_of_a_date(linkifier):
    assert linkifier.classify("Friday at 7pm", 0, 6, now=NOW).value == "2025-06-13"


def test_a_registered_type():
    linkifier = Linkifier(types="url")
    linkifier.register(
        "ticket",
        r"(?i)\bticket (?P<link>ops-\d+)",
        uri="https://tracker.example/{value}",
        normalize=str.upper,
        check=lambda value: value != "OPS-0",
    )
    (link,) = linkifier.find("ticket ops-0 and ticket ops-41")
    assert (link.start, link.type, link.text, link.uri) == (24, "ticket", "ops-41", "https://tracker.example/OPS-41")
    assert linkifier.types[-1] == "ticket"


@pytest.mark.parametrize("name", ["money", "card", "isbn"])
def test_a_registered_type_replaces_a_new_built_in_one(name):
    linkifier = Linkifier(types=name)
    linkifier.register(name, "ace of spades")
    texts = ["ace of spades", *MESSAGES] * 8
    assert [link.text for links in linkifier.find_batch(texts) for link in links] == ["ace of spades"] * 8


def test_a_trained_type_replaces_a_new_built_in_one(tmp_path):
    manifest = shutil.copytree(BUNDLED / "links", tmp_path / "model") / "model.json"
    content = json.loads(manifest.read_text())
    content["settings"]["types"] = ["money", "card"]  # in place of address and phone
    manifest.write_text(json.dumps(content))
    for types in (None, ["money", "card"]):
        links = Linkifier(manifest.parent).find("it is $12, call me on 415-555-0142", types=types)
        assert [(link.type, link.text) for link in links] == [("card", "415-555-0142")]


def test_a_registered_type_beats_a_guess_but_does_not_break_a_url():
    linkifier = Linkifier()
    linkifier.register("part", r"BA\d{4}")
    assert [link.type for link in linkifier.find("BA2490 is at example.com/BA2490")] == ["part", "url"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda links: links.find("x" * (MAX_LENGTH + 1)), "limit is 1,000,000"),
        (lambda links: links.find(b"x"), "must be a string"),
        (lambda links: links.find_batch("one text"), "call find"),
        (lambda links: links.find("x", types=["fone"]), "Choose from address, phone"),
        (lambda links: links.find("x", locale="English please"), "not a language tag"),
        (lambda links: links.find("x", now="today"), "must be a datetime"),
        (lambda links: links.select("x", 0, 2), "not in the text"),
        (lambda links: links.classify("x", 0.5, 1), "whole numbers"),
        (lambda links: links.register("url", "x"), "already exists"),
        (lambda links: links.register("a:b", "x"), "cannot name a type"),
        (lambda links: links.register("own", "("), "not a regular expression"),
        (lambda links: links.register("own", "x*"), "matches empty text"),
        (lambda links: links.register("own", re.compile(b"x")), "for strings"),
        (lambda links: Linkifier(providers={"adress": None}), "no link type"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(linkifier, call, message):
    with pytest.raises(TextlingError, match=message):
        call(linkifier)


def test_pickling_keeps_settings_and_registered_types():
    linkifier = Linkifier(locale="en-GB", providers={"phone": "sms:{value}"})
    linkifier.register("ticket", r"OPS-\d+", normalize=str.lower)
    text = "OPS-7: ring me on 020 7946 0123"
    links = linkifier.find(text)
    assert len(links) == 2
    assert pickle.loads(pickle.dumps(linkifier)).find(text) == links


def test_threads_share_one_linkifier(linkifier):
    fresh = Linkifier(locale="en-US")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: fresh.find(text, now=NOW), MESSAGES * 5))
    assert results == linkifier.find_batch(MESSAGES * 5, now=NOW)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_can_go_on(linkifier):
    expected = linkifier.find(MESSAGE, now=NOW)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(linkifier.find(MESSAGE, now=NOW) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0

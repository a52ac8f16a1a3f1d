"""The rules after the networks. Each case gives the span in ⟦brackets⟧, as any model might."""

import re
import subprocess
import sys
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.links.network.values import Found, to_links
from textling.links.providers import Providers


def links_of(marked, region="US", kind="phone"):
    text = re.sub("[⟦⟧]", "", marked)
    spans = [
        Found(0.9, span.start() - 2 * index, span.end() - 2 * index - 2, kind)
        for index, span in enumerate(re.finditer("⟦[^⟧]*⟧", marked))
    ]
    return Providers({}, ()).complete(text, to_links(text, spans, region), datetime(2025, 6, 9))


@pytest.mark.parametrize(
    ("written", "region", "value"),
    [
        ("(212) 736-3100", "US", "+12127363100"),
        ("+44 (0)20 7946 0958", "US", "+442079460958"),
        ("(+39) 02 1234 5678", None, "+390212345678"),
        ("0033 6 12 34 56 78", "DE", "+33612345678"),
        ("011 44 20 7946 0958", "US", "+442079460958"),
        ("０９０ー１２３４ー５６７８", "JP", "+819012345678"),
        ("٠٥٠١٢٣٤٥٦٧", "SA", "+966501234567"),
        ("98765 01234", "IN", "+919876501234"),
        ("555-0142", "US", "5550142"),
        ("63036830", "CN", "63036830"),
        ("112", "DE", "112"),
        ("1-800-FLOWERS", "GB", "+18003569377"),
        ("1-877-KARS-4-KIDS", "US", "+18775277454"),
        ("212-555-CALL", "US", "+12125552255"),
        ("0800-REVERSE", "GB", "+448007383773"),
        ("020 7946 0958", None, "02079460958"),
        ("0412 345 678", "US", "0412345678"),
        ("0412 345 678", "AU", "+61412345678"),
        ("0412 345 678", "GB", "0412345678"),
        ("07700 900456", "GB", "+447700900456"),
        ("718 555 0129", "GB", "7185550129"),
        ("612 34 56 78", "FR", "612345678"),
        ("020 7946 0958", "DK", "02079460958"),
    ],
)
def test_a_country_code_is_added_only_where_the_number_bears_it_out(written, region, value):
    assert [(link.text, link.value, link.uri) for link in links_of(f"⟦{written}⟧", region)] == [
        (written, value, f"tel:{value}")
    ]


@pytest.mark.parametrize("marked", ["⟦0800-REVERSE⟧", "⟦0115 617 555 0172⟧", "⟦1111 2222 3333 4444 5555 6666⟧"])
def test_what_would_reach_a_stranger_is_no_link(marked):
    assert links_of(marked) == []


@pytest.mark.parametrize(
    "label", ["预约号", "我的帳號是", "單號：", "注文番号は", "계좌 ", "제 학번은 ", "사업자 번호: "]
)
def test_a_number_labelled_as_a_reference_is_no_phone(label):
    assert links_of(f"{label}⟦010-2345-6789⟧", "KR") == []


@pytest.mark.parametrize(
    "label", ["手机号是", "预约电话：", "订单号不对请打", "電話番号は", "제 번호는 ", "예약 문의 "]
)
def test_a_number_labelled_otherwise_stays_a_phone(label):
    assert [link.value for link in links_of(f"{label}⟦010-2345-6789⟧", "KR")] == ["+821023456789"]


@pytest.mark.parametrize("label", ["电表号是", "診察券番号は", "보험 번호는 "])
def test_a_number_of_any_other_name_is_a_phone_only_if_it_could_be_dialled(label):
    assert links_of(f"{label}⟦224 549 410⟧", "US") == []
    assert len(links_of(f"{label}⟦415-555-0142⟧", "US")) == 1


@pytest.mark.parametrize(
    "marked", ["엄마 번호 ⟦010-2345-6789⟧", "前台号⟦62345678⟧", "電話番号: ⟦224 549 410⟧", "小王号码是⟦224 549 410⟧"]
)
def test_a_phone_with_a_name_stays_one_in_any_locale(marked):
    assert len(links_of(marked, "US")) == 1


@pytest.mark.parametrize(
    ("first", "gap", "second", "region"),
    [
        ("617 555 0115", " ", "617 555 0172", "US"),
        ("(212) 555-0143", " / ", "(646) 555-0178", "US"),
        ("06 39 98 12 34", " ", "01 99 00 45 67", "FR"),
        ("+1 202 555 0147", " ", "+44 20 7946 0958", "US"),
        ("9876501234", "/", "9123405678", "IN"),
    ],
)
def test_two_numbers_in_a_row_are_two_links_wherever_the_span_falls(first, gap, second, region):
    text = f"text {first}{gap}{second} today"
    groups = [group.span() for group in re.finditer(r"[(+]?\d+", text)]
    for start, end in [(start, end) for start, _ in groups for _, end in groups if end - start > 6]:
        found = links_of(f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}", region)
        assert [link.text for link in found] == [first, second], text[start:end]


@pytest.mark.parametrize(
    ("marked", "text", "keys"),
    [
        ("⟦212-736-3100 x12⟧", "212-736-3100 x12", ";ext=12"),
        ("⟦212-736-3100⟧, extension 4410.", "212-736-3100, extension 4410", ";ext=4410"),
        ("⟦212-736-3100 (ext. 61⟧)", "212-736-3100 (ext. 61)", ";ext=61"),
        ("⟦212-736-3100 x⟧ 2moro", "212-736-3100", ""),
        (
            "⟦212-736-3100⟧,,⟦81234567890⟧#,,,,*4829# US",
            "212-736-3100,,81234567890#,,,,*4829#",
            ",,81234567890%23,,,,*4829%23",
        ),
        ("⟦212-736-3100⟧ PIN: ⟦482 913 777⟧#", "212-736-3100", ",,482913777%23"),
        ("⟦212-736-3100⟧, access code 4829131", "212-736-3100", ",,4829131%23"),
        ("dial in on ⟦212-736-3100⟧, PIN 4829", "212-736-3100", ",,4829%23"),
        ("the bank is on ⟦212-736-3100⟧, PIN 4829", "212-736-3100", ""),
    ],
)
def test_extensions_and_conference_pins_are_dialled(marked, text, keys):
    assert [(link.text, link.value, link.uri) for link in links_of(marked)] == [
        (text, "+12127363100", f"tel:+12127363100{keys}")
    ]


@pytest.mark.parametrize("marked", ["call or ⟦text 988⟧", "⟦call or text 988⟧", "text ⟦HOME to 988⟧"])
def test_a_number_to_dial_is_no_address(marked):
    assert [(link.type, link.text, link.uri) for link in links_of(marked, kind="address")] == [
        ("phone", "988", "tel:988")
    ]


def test_an_address_goes_over_lines_but_not_over_a_blank_one():
    assert links_of("⟦4 Elm  Row\nLeith⟧", kind="address")[0].value == "4 Elm Row Leith"
    assert links_of("⟦1 Main\n \nSt⟧", kind="address") == []


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*" -+(),#x٣", "617", "555", "0115", "011"]), max_size=8).map("".join),
        min_size=3,
        max_size=3,
    )
)
def test_any_span_gives_exact_links(parts):
    text = "".join(parts)
    for link in links_of("{}⟦{}⟧{}".format(*parts)):
        assert link.text == text[link.start : link.end] != ""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's unit")
def test_memory_stays_flat_where_every_token_looks_like_an_edge():
    script = (
        "import re, textling; textling.Linkifier().find('ก1' * 6000)\n"
        "print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 300_000

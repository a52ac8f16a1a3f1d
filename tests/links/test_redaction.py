import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier, TextlingError

LINKIFIER = Linkifier(locale="en-US")
DETAILS = [
    ("call me on {}", "415-555-0142", "PHONE"),
    ("{}", "07700900456", "PHONE"),
    ("her id is {} ok", "4 1 5 5 5 5 0 1 4 2", "PHONE"),
    ("see wa.me/{}", "14155550142", "PHONE"),
    ("mail {} today", "kim@example.com", "EMAIL"),
    ("it's {}", "kim.lee at example dot com", "EMAIL"),
    ("it's {}", "kim [at] example.org", "EMAIL"),
    ("it's {} ok", "kim@gmail", "EMAIL"),
    ("xmpp:{}", "kim@example.com", "EMAIL"),
    ("https://example.org/stop?who={}&x=1", "kim%40example.com", "EMAIL"),
    ("we are at {} now", "1600 Maple Avenue, Springfield, IL 62704", "ADDRESS"),
    ("try {} in the satnav", "SW1A 2AA", "ADDRESS"),
    ("use {} please", "4111 1111 1111 1111", "CARD"),
    ("with a typo: {}", "4111 1111 1111 1112", "CARD"),
    ("cvv {}", "123", "CARD"),
    ("pay {} by Friday", "DE89 3704 0044 0532 0130 00", "IBAN"),
    ("pay {} by Friday", "DE88 3704 0044 0532 0130 00", "IBAN"),
    ("your login code is {}.", "482913", "OTP"),
    ("the door code is {}", "4821", "OTP"),
    ("gate is {}", "#4821", "OTP"),
    ("lockbox {} by the mat", "0092", "OTP"),
    ("le portail c'est {}", "4821A", "OTP"),
    ("the combo's {}", "12-34-56", "OTP"),
    ("just press {} outside", "7731#", "OTP"),
    ("wifi is {} btw", "tulip2024", "OTP"),
    ("password: {} then log in", "TulipGarden", "OTP"),
    ("my password is {}, keep it", "correcthorse", "OTP"),
    ("it's {} ok", "four one five double five zero one", "PHONE"),
    ("wifi password: {}", "hunter22!", "OTP"),
    ("mi contraseña es {}", "gato1234", "OTP"),
    ("пароль: {}", "qwerty12", "OTP"),
    ("der Türcode ist {}", "4821", "OTP"),
    ("我的密码是{}别忘了", "hunter22", "OTP"),
    ("https://example.org/verify?code={}", "482913", "OTP"),
    ("https://example.org/call/{}", "415-555-0142", "PHONE"),
    ("https://example.org/map?q={}", "1600+Maple+Avenue", "ADDRESS"),
]


@pytest.mark.parametrize(("around", "detail", "name"), DETAILS)
def test_a_detail_goes_whole(around, detail, name):
    assert LINKIFIER.redact(around.format(detail)) == around.format(f"[{name}]")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Kim Lee owes $1,250,000.00 by 16.08.2025 at 10:30",
        "flight BA2490, parcel 1Z999AA10123456784, https://example.com/p/1234567890",
        "we lived there 2014-2019, 5 minutes down the road",
        "gate is B12, not gate 402, and the door is 1200 dollars",
        "my password is wrong",
        "the password is on the fridge",
    ],
)
def test_other_things_stay(text):
    assert LINKIFIER.redact(text) == text


def test_types_choose_what_goes():
    text = "OPS-7: $12 to kim@example.com, 415-555-0142"
    linkifier = Linkifier(types="url", locale="en-US")
    linkifier.register("ticket", r"OPS-\d+")
    assert linkifier.redact(text) == "OPS-7: $12 to [EMAIL], [PHONE]"
    assert linkifier.redact(text, types=["ticket", "money"]) == "[TICKET]: [MONEY] to kim@example.com, 415-555-0142"
    with pytest.raises(TextlingError, match="no link type 'name'"):
        linkifier.redact(text, types="name")


def test_a_conference_pin_goes_with_its_number():
    assert LINKIFIER.redact("call 212-736-3100, access code 482 913# now") == "call [PHONE] now"


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(DETAILS), st.sampled_from([". ", "\n", " 😀 ", "。"])), max_size=4))
def test_no_detail_survives_beside_others(parts):
    redacted = LINKIFIER.redact("".join(around.format(detail) + gap for (around, detail, _), gap in parts))
    assert not any(detail in redacted for (_, detail, _), _ in parts)

from datetime import datetime, timedelta, timezone

import pytest

from textling import Link, TextlingError
from textling.links.providers import Providers

NOW = datetime(2025, 6, 9, 10)


def complete(kind, value, *, before="", after="", detail=None, now=NOW, providers=None, schemes=()):
    uri = f"tel:{value}" if kind == "phone" else None
    link = Link(len(before), len(before) + len(value), value, kind, 1.0, value, uri, detail)
    return Providers(providers or {}, schemes).complete(before + value + after, [link], now)[0]


@pytest.mark.parametrize(
    ("kind", "value", "detail", "uri"),
    [
        ("address", "1 A&B Road #2", None, "https://www.google.com/maps/search/?api=1&query=1%20A%26B%20Road%20%232"),
        ("flight", "BA117", "British Airways", "https://www.flightradar24.com/data/flights/BA117"),
        ("tracking", "1Z9", "UPS", "https://www.ups.com/track?tracknum=1Z9"),
        ("tracking", "X9", None, "https://t.17track.net/en#nums=X9"),
        ("iban", "BE68539007547034", None, None),
        ("otp", "482913", None, None),
    ],
)
def test_default_actions(kind, value, detail, uri):
    assert complete(kind, value, detail=detail).uri == uri


@pytest.mark.parametrize(
    ("value", "dates"),
    [
        ("2025-06-30", "20250630/20250701"),
        ("2025-06-13T23:30", "20250613T233000/20250614T003000"),
        ("2025-06-13T19:00:00+02:00", "20250613T170000Z/20250613T180000Z"),
        ("19:00", "20250609T190000/20250609T200000"),
        ("09:00:00", "20250610T090000/20250610T100000"),
    ],
)
def test_calendar_events(value, dates):
    assert complete("datetime", value).uri.endswith(f"&dates={dates}")


@pytest.mark.parametrize(
    ("value", "until", "dates"),
    [
        ("15:00:00", "17:00:00", "20250609T150000/20250609T170000"),
        ("22:00:00", "02:00:00", "20250609T220000/20250610T020000"),
        ("09:00:00", "17:00:00", "20250610T090000/20250610T170000"),
        ("2025-07-03", "2025-07-06", "20250703/20250707"),
        ("2025-06-13T18:00:00+02:00", "2025-06-15", "20250613T160000Z/20250615T220000Z"),
        ("2025-06-13", "2025-06-15T12:00:00", "20250613T000000/20250615T120000"),
    ],
)
def test_an_event_ends_with_its_range(value, until, dates):
    link = Link(0, 1, "x", "datetime", 1.0, value, until=until)
    (completed,) = Providers({}, ()).complete("x", [link], datetime(2025, 6, 9, 10))
    assert completed.until == until
    assert completed.uri.endswith(f"&dates={dates}")


def test_a_bare_time_in_another_zone_is_its_next_occurrence():
    now = datetime(2025, 6, 9, 23, tzinfo=timezone(timedelta(hours=-7)))
    assert complete("datetime", "09:00+02:00", now=now).uri.endswith("20250610T070000Z/20250610T080000Z")


def test_the_last_day_of_the_calendar_has_no_event():
    assert complete("datetime", "9999-12-31").uri is None


def test_providers_can_be_replaced():
    providers = {
        "address": "geo:0,0?q={value}",
        "datetime": "https://calendar.example/new?from={start_iso}",
        "flight": None,
        "tracking": lambda link: f"https://parcels.example/{link.detail} {link.value}",
        "tracking:UPS": "https://ups.example/{value}",
    }
    assert complete("address", "1 Mill Road", providers=providers).uri == "geo:0,0?q=1%20Mill%20Road"
    assert complete("datetime", "2025-06-13", providers=providers).uri.endswith("from=2025-06-13")
    assert complete("flight", "BA117", providers=providers).uri is None
    assert complete("tracking", "X9", detail="DHL", providers=providers).uri == "https://parcels.example/DHL%20X9"
    assert complete("tracking", "X9", detail="UPS", providers=providers).uri == "https://ups.example/X9"


@pytest.mark.parametrize(
    "uri", ["javascript:alert(1)", " https://example.com", "/relative", "tel:*21*5#", "tel:%2321", 7]
)
def test_a_function_cannot_give_an_unsafe_uri(uri):
    assert complete("otp", "4829", providers={"otp": lambda link: uri}).uri is None


@pytest.mark.parametrize(
    "template",
    [
        "javascript:{value}",
        "{value}",
        "https://x.example/{nope}",
        "https://x.example/{value.__class__}",
        "https://{",
        7,
    ],
)
def test_bad_templates_are_refused(template):
    with pytest.raises(TextlingError, match="'otp'"):
        Providers({"otp": template}, ())


def test_an_apps_own_scheme_must_be_allowed():
    assert complete("otp", "4829", providers={"otp": "myapp:{value}"}, schemes=["myapp"]).uri == "myapp:4829"
    with pytest.raises(TextlingError, match="run code"):
        Providers({}, ["JavaScript"])


@pytest.mark.parametrize(
    ("before", "after", "warned"),
    [
        ("dial **21*", "#", True),
        ("dial *72", "#", True),
        ("dial #31#", "", True),
        ("\u202e", "\u202c", True),
        ("\u202e \u202a \u202c ", "", True),
        ("\u202eabc\u202c ", "", False),
        ("\u202eabc\n", "", False),
        ("\u202d", "\u202c", False),
        ("call *", "* now", False),
        ("call **", "** now", False),
        ("phone #", "", False),
        ("call ", "#12", False),
    ],
)
def test_dialling_codes_and_overrides(before, after, warned):
    link = complete("phone", "4155550142", before=before, after=after)
    assert (bool(link.warning), link.uri) == (warned, None if warned else "tel:4155550142")


def test_a_star_code_read_as_part_of_the_number():
    assert complete("phone", "72 415-555-0142", before="dial *").warning
    assert not complete("phone", "07 5550 0142", before="dial *", after="*").warning

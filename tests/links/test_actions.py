from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier, TextlingError

NOW = datetime(2025, 6, 9, 10)
LINKIFIER = Linkifier(locale="en-US")


def wrong_first_actions(name, now):
    """The conversations of a file whose first action is not the one that it gives, and how many it has."""
    lines = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8").splitlines()
    cases = [line.split(" => ") for line in lines if line and not line.startswith("#")]
    wrong = []
    for conversation, expected in cases:
        locale, written = conversation.split(" ", 1)
        turns = [
            tuple(turn.split(": ", 1)) if turn.startswith(("me:", "them:")) else turn for turn in written.split(" / ")
        ]
        found = ["none", "", ""]
        for action in LINKIFIER.actions(turns, 1, locale=locale, now=now):
            found = [f"{action.type} {action.value[:16] if action.ics else action.value}", action.title, action.place]
        if any(part and part != got for part, got in zip(expected.split("; "), found, strict=False)):
            wrong.append((written, expected, found))
    return wrong, len(cases)


@pytest.mark.parametrize(
    ("name", "now", "floor"),
    [
        ("conversations.txt", NOW, 0.96),
        ("harder_conversations.txt", NOW, 0.9),
        ("blind_conversations.txt", NOW, 0.9),
        ("users_conversations.txt", datetime(2026, 3, 11, 10), 0.96),
    ],
)
def test_the_first_action_is_right(name, now, floor):
    wrong, count = wrong_first_actions(name, now)
    assert count - len(wrong) >= floor * count, wrong


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        ("*9pm", ["2025-06-13T21:00:00"]),
        ("make it 9 xx", ["2025-06-13T21:00:00"]),
        ("I'm gonna pass, sorry", []),
        ("sure, I'm going to pass Tesco at 6 so I'll grab wine", ["2025-06-13T20:00:00"]),
        ("I'm gonna pass by the shop first", ["2025-06-13T20:00:00"]),
    ],
)
def test_a_plan_follows_a_casual_answer(answer, wanted):
    assert values("bowling friday at 8pm?", answer) == wanted


def values(*turns, **options):
    actions = LINKIFIER.actions([("them", turn) for turn in turns], now=NOW, **options)
    return [action.value for action in actions if action.type != "text"]


@pytest.mark.parametrize(
    ("turns", "wanted"),
    [
        (["my old number was 415-555-0120, new one is 415-555-0167"], ["+14155550167"]),
        (["my old number died so text me on 415-555-0167"], ["+14155550167"]),
        (["415-555-0120 is disconnected, try 415-555-0167"], ["+14155550167"]),
        (["call 415-555-0120", "actually don't call 415-555-0120"], []),
        (["call 415-555-0120", "sorry, wrong number"], []),
        (["call 415-555-0120", "wrong number, call 415-555-0167"], ["+14155550167"]),
        (["why don't you call 415-555-0120"], ["+14155550120"]),
        (["stop using kim@example.com, write to kim@example.org"], ["kim@example.org"]),
        (["the code 114920 expired, new code is 880143"], ["880143"]),
        (["got example.com/win from them, it's a scam"], []),
    ],
)
def test_a_withdrawn_link_gives_no_action(turns, wanted):
    assert values(*turns) == wanted


@pytest.mark.parametrize(
    "answer",
    [
        *("nope sorry", "I can't make it that day", "I don't think I can make it", "I have to cancel, kid is sick"),
        *("can we reschedule?", "ich kann leider nicht", "je ne peux pas venir", "я не смогу", "ごめん、行けない"),
        *("das fällt leider aus", "ich sag für Freitag ab", "ich kann am Freitag doch nicht", "klappt bei mir nicht"),
        *("on laisse tomber", "j'ai un empêchement", "je ne pourrai pas y aller", "no voy a poder ir", "se suspende"),
        *("vou ter que desmarcar", "gaat helaas niet door", "yaar nahi aa paunga", "no dinner friday after all"),
    ],
)
def test_a_refusal_ends_a_plan(answer):
    assert values("dinner friday 7pm?", answer) == []


@pytest.mark.parametrize(
    ("turns", "start"),
    [
        (["dinner friday 7pm", "cancelled", "wait, it's back on!"], "2025-06-13T19:00:00"),
        (["dinner friday 7pm", "need anything?", "no"], "2025-06-13T19:00:00"),
        (["dinner friday 7pm", "can't", "then we could go on saturday"], "2025-06-14T19:00:00"),
        (["dinner friday 7pm is cancelled", "sunday same time?"], "2025-06-15T19:00:00"),
        (["dîner vendredi à 20h", "c'est reporté à samedi"], "2025-06-14T20:00:00"),
        (["cine mañana a las 8"], "2025-06-10T20:00:00"),
        (["Churrasco no domingo às 13h"], "2025-06-15T13:00:00"),
    ],
)
def test_a_plan_stands_or_comes_back(turns, start):
    assert values(*turns) == [start]


@pytest.mark.parametrize(
    ("turns", "places"),
    [
        (["dinner friday 7pm at 12 Baker Street", "sorry, have to cancel"], []),
        (["dinner friday 7pm at 12 Baker Street", "or 90 Market St", "can't make it", "ok"], []),
        (["the party at 77 Orchard Rd is cancelled"], []),
        (["we cancelled the party at 77 Orchard Rd"], []),
        (["come over to 418 Linden Ave", "actually never mind"], []),
        (["dinner friday 7pm at 12 Baker Street", "cancelled", "it's back on"], ["12 Baker Street"]),
        (["dinner friday 7pm at 12 Baker Street", "can't do friday", "saturday?"], ["12 Baker Street"]),
        (["dinner friday 7pm at 12 Baker Street", "dinner's cancelled, come to 90 Market St"], ["90 Market St"]),
        (["I'm staying at 90 Market St", "my flight got cancelled"], ["90 Market St"]),
        (["I live at 90 Market St", "nice", "dinner friday 7pm?", "can't, sorry"], ["90 Market St"]),
    ],
)
def test_a_place_goes_with_its_plan(turns, places):
    assert [action.value for action in LINKIFIER.actions(turns, now=NOW) if action.type == "map"] == places


def test_a_bare_number_is_a_code_only_where_one_was_asked_for():
    assert values("did you get the code?", "yeah it's 5521") == ["5521"]
    assert values("did you get the code?", "yeah it's 5521", types="url") == []
    assert values("what's your zip code?", "94110") == []


def test_an_amount_does_not_run_into_a_phone_number():
    assert LINKIFIER.find("it's $40 415-555-0142", types="money")[0].value == "40 USD"


DINNER = ["dinner friday?", "sure, 7 at 12 Baker Street", "make it 8"]


def read_ics(action):
    (entry,) = icalendar.Calendar.from_ical(action.ics).walk("VEVENT")
    return entry.decoded("dtstart"), entry.decoded("dtend"), entry.get("summary"), entry.get("location")


def test_an_event_is_put_together_and_its_url_holds_only_the_times():
    event, place = LINKIFIER.actions(DINNER, now=NOW)
    assert read_ics(event) == (datetime(2025, 6, 13, 20), datetime(2025, 6, 13, 21), "Dinner", "12 Baker Street")
    assert event.uri.endswith("?action=TEMPLATE&dates=20250613T200000/20250613T210000")
    assert (place.type, place.title) == ("map", "Map 12 Baker Street")


def test_a_template_may_ask_for_title_and_place():
    linkifier = Linkifier(providers={"datetime": "https://calendar.example/?t={title}&p={place}&s={start}"})
    (event,) = linkifier.actions("dinner friday 7pm at Salt & Straw", now=NOW)
    assert event.uri == "https://calendar.example/?t=Dinner&p=Salt%20%26%20Straw&s=20250613T190000"
    assert linkifier.find("dinner friday 7pm", now=NOW)[0].uri == "https://calendar.example/?t=&p=&s=20250613T190000"


def test_a_moved_event_keeps_its_length():
    (event,) = LINKIFIER.actions(["party friday 3-5pm", "can we do saturday, and an hour later?"], now=NOW)
    assert (event.value, event.until) == ("2025-06-14T16:00:00", "2025-06-14T18:00:00")


@pytest.mark.parametrize(
    "aside",
    [
        "I'll be 10 minutes later",
        "last time we left an hour earlier",
        "reply N to cancel",
        "it's not cancelled",
        "my flight got cancelled",
        "next time you're paying",
        "store closes at 9",
        "also I land sunday at 6pm",
        "Sam is not coming",
        "will it be cancelled if it rains?",
        "free cancellation btw",
        "Sam cancelled but I'm still in",
        "don't forget it's byob",
        "ich kann den Laden nicht finden",
        "das wird nichts Großes",
        "no se ha cancelado",
    ],
)
def test_an_aside_leaves_an_event_alone(aside):
    assert LINKIFIER.actions(["dinner friday 7pm", aside], now=NOW)[0].value == "2025-06-13T19:00:00"


def test_a_time_is_local_on_its_own_day():
    now = datetime(2025, 10, 23, 10, tzinfo=ZoneInfo("Europe/London"))  # The clocks go back on the 26th.
    (event,) = LINKIFIER.actions(["dinner on monday?", "yes, 7pm"], now=now)
    assert read_ics(event)[0] == datetime(2025, 10, 27, 19, tzinfo=UTC)


@pytest.mark.parametrize(
    ("message", "actions"),
    [
        ("415-555-0142 is my cell", [("call", "tel:+14155550142"), ("text", "sms:+14155550142")]),
        ("don't call, text me on 415-555-0142", [("text", "sms:+14155550142"), ("call", "tel:+14155550142")]),
        ("call +44 20 7946 0958", [("call", "tel:+442079460958")]),
        ("call 212-736-3100 x12", [("call", "tel:+12127363100;ext=12")]),
        ("your code is 482913", [("copy", None)]),
        ("lunch today at 8am", []),
        ("it is $40 at https://bank.example@other.example", []),
    ],
)
def test_what_a_tap_does(message, actions):
    assert [(action.type, action.uri) for action in LINKIFIER.actions(message, now=NOW)] == actions


def test_options():
    turns = [("Ana", "see example.com"), ("Bo", "lunch tomorrow? mail bo@example.com")]
    kinds = lambda **options: [action.type for action in LINKIFIER.actions(turns, now=NOW, **options)]  # noqa: E731
    assert kinds() == ["calendar", "email", "open"]
    assert kinds(me="bo") == ["calendar", "open"]
    assert kinds(k=1) == ["calendar"]
    assert kinds(types="url") == ["open"]
    assert Linkifier(providers={"phone": None}).actions("call me on 415-555-0142") == []


def test_a_long_host_keeps_the_end_that_says_whose_it_is():
    (action,) = LINKIFIER.actions(f"https://bank.example.{'a' * 50}.other.example/login")
    assert action.title.startswith("Open …") and action.title.endswith(".other.example")


@pytest.mark.parametrize(
    ("arguments", "message"), [((7,), "list of turns"), ((["hi"], 0), "at least 1"), ((["x" * 600_000] * 2,), "limit")]
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(TextlingError, match=message):
        LINKIFIER.actions(*arguments)


PIECES = [
    *(
        "dinner",
        "friday",
        "at 7",
        "make it 8",
        "?",
        ",",
        "not",
        "an hour later",
        "999 hours earlier",
        "3-5pm",
        "5pm EST",
    ),
    *(
        "July 3-5",
        "31 Dec 9999",
        "12 Baker Street",
        "at Bo's",
        "\r\nEND:VEVENT",
        "\ud83d",
        "\x1b",
        "cancelled",
        "٨",
        "İ",
    ),
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map(" ".join), max_size=4),
    st.sampled_from([NOW, NOW.replace(tzinfo=ZoneInfo("Pacific/Apia")), datetime.min, datetime.max]),
)
def test_any_conversation_gives_sound_actions(turns, now):
    for action in LINKIFIER.actions(turns, now=now):
        assert action.title.isprintable()
        if action.type == "calendar":
            start, end, _, place = read_ics(action)
            assert start < end and place == action.place

"""What the date finder reads in English, and what it leaves alone."""

import json
import pickle
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import Linkifier
from textling.links.dates import find_dates
from textling.links.dates.scorer import DATE_WEIGHTS, packed
from textling.links.link import Context
from textling.links.providers import event_bounds
from textling.runtime.folder import BUNDLED, MANIFEST, file_digest

MONDAY = datetime(2025, 6, 9, 10, 0)


def links_in(text, region="US", now=MONDAY):
    """Every doubtful part passes, so that these tests hold the grammar. test_dates_scorer.py judges the scorer."""
    return find_dates(text, Context("en", region, now, date_scorer=lambda *_: 1.0))


def found(text, region="US", now=MONDAY):
    return [(link.text, link.value) for link in links_in(text, region, now)]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("tmrw 7ish", "2025-06-10T19:00:00"),
        ("half past six", "18:30:00"),
        ("tonight at 8", "2025-06-09T20:00:00"),
        ("tonight at 1", "2025-06-10T01:00:00"),
        ("Thursday", "2025-06-12"),
        ("next Thursday", "2025-06-19"),
        ("last Thursday", "2025-06-05"),
        ("Monday at 9am", "2025-06-16T09:00:00"),
        ("a week on Friday", "2025-06-20"),
        ("Friday in two weeks", "2025-06-27"),
        ("in 3 weeks", "2025-06-30"),
        ("in an hour and a half", "2025-06-09T11:30:00"),
        ("two months ago", "2025-04-09"),
        ("the 3rd", "2025-07-03"),
        ("the 5th of next month", "2025-07-05"),
        ("first Monday of July", "2025-07-07"),
        ("last day of February", "2026-02-28"),
        ("29 February", "2028-02-29"),
        ("Friday the 13th", "2025-06-13"),
        ("May 2nd", "2026-05-02"),
        ("Sept 5th '24", "2024-09-05"),
        ("noon", "12:00:00"),
        ("Friday at midnight", "2025-06-14T00:00:00"),
        ("quarter to 12 in the morning", "11:45:00"),
        ("12:30 a.m.", "00:30:00"),
        ("0630 hrs", "06:30:00"),
        ("5pm EST", "17:00:00-04:00"),
        ("Dec 3 at 5pm EST", "2025-12-03T17:00:00-05:00"),
        ("10am pst", "10:00:00-07:00"),
        ("10am CST", "10:00:00-05:00"),
        ("15:00 CET", "15:00:00+02:00"),
        ("5pm MST", "17:00:00-07:00"),
        ("9am PT", "09:00:00-07:00"),
        ("4pm UTC+5:30", "16:00:00+05:30"),
        ("2025-08-01T03:30:00Z", "2025-08-01T03:30:00+00:00"),
        ("3-5pm", "15:00:00"),
        ("11-1pm", "11:00:00"),
        ("09:00-10:00", "09:00:00"),
        ("between 2 and 4pm tomorrow", "2025-06-10T14:00:00"),
        ("Wednesday between 10am and 1:30pm", "2025-06-11T10:00:00"),
        ("between 2:30 and 4:30pm", "14:30:00"),
        ("between 9am and noon tomorrow", "2025-06-10T09:00:00"),
        ("between noon and 3pm", "12:00:00"),
        ("July 3-5", "2025-07-03"),
        ("Saturday (June 14th)", "2025-06-14"),
        ("Good Friday", "2026-04-03"),
    ],
)
def test_expression(written, value):
    assert found(f"how about {written}?") == [(written, value)]


@pytest.mark.parametrize(
    "text",
    [
        "good morning, and happy Friday",
        "the garage is open 24/7",
        "we lost 2-1",
        "it came to $4.50",
        "stir in 1/2 cup of milk",
        "the hike took 3 hours",
        "wait a second",
        "I'd put it at 4 stars",
        "ref 77-10-10-2024",
        "#friday @monday",
        "the 31st of February, Feb 30, 2/30/2025, 25:61",
        "in 99999999999999999999 years",
        "I will be at 24-hour gyms only",
        "$SUN is up again",
    ],
)
def test_no_link(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I went to the gym on Friday", "2025-06-06"),
        ("On Friday we had pasta", "2025-06-06"),
        ("I paid on the 3rd", "2025-06-03"),
        ("I was hoping to visit on Friday", "2025-06-13"),
        ("it was moved to Friday", "2025-06-13"),
        ("that was fun, Friday I'm resting", "2025-06-13"),
        ("we're away Friday", "2025-06-13"),
        ("we were away Friday", "2025-06-06"),
        ("I get paid Friday", "2025-06-13"),
        ("I got paid Friday", "2025-06-06"),
        ("it will be finished Thursday", "2025-06-12"),
        ("library closed 4 July", "2025-07-04"),
        ("the library was closed on Friday", "2025-06-06"),
        ("I work Fri 9-5", "2025-06-13T09:00:00"),
        ("I can do Saturday 10", "2025-06-14T10:00:00"),
        ("physio w/ Mr Adeyemi 8/19 rm 6", "2025-08-19"),
        ("breakfast at 7", "07:00:00"),
        ("school run at 8", "08:00:00"),
        ("school run at 3", "15:00:00"),
        ("7.30 works for me", "19:30:00"),
        ("leave by 730", "19:30:00"),
        ("at 530 after work", "17:30:00"),
        ("dinner's at 20h30", "20:30:00"),
        ("lunch at 1 on Thursday", "2025-06-12T13:00:00"),
        ("does 4 on Wednesday work", "2025-06-11T16:00:00"),
        ("handover Friday 1500", "2025-06-13T15:00:00"),
        ("dinner tomorrow at 9", "2025-06-10T21:00:00"),
        ("are you free sat?", "2025-06-14"),
        ("rent is due 1/2", "2026-01-02"),
        ("might be sat at 4", "2025-06-14T16:00:00"),
        ("the sofa arrives in 4 days", "2025-06-13"),
        ("Tuesday 5-6 works", "2025-06-10T17:00:00"),
    ],
)
def test_the_sentence_settles_the_value(text, value):
    assert [found_value for _, found_value in found(text)] == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("*9pm", ["21:00:00"]),
        ("doors open at *7:30pm* sharp", ["19:30:00"]),
        ("**11am**", ["11:00:00"]),
        ("that makes 3*9 in all", []),
        ("card ending ****1230", []),
        ("dial *67 first, or *123#", []),
        ("I've got a flight on Thursday", ["2025-06-12"]),
        ("I got back on Thursday", ["2025-06-05"]),
        ("I bought tickets to the show on June 24th", ["2025-06-24"]),
        ("we closed on the house May 15th", ["2025-05-15"]),
        ("the wedding will be on May 15th", ["2026-05-15"]),
        ("recital is _friday at 6pm_", ["2025-06-13T18:00:00"]),
        ("open notes_friday or _friday_notes, by @_friday_", []),
        ("we got married on October 24th", ["2024-10-24"]),
    ],
)
def test_marks_and_past_verbs_do_not_mislead(text, values):
    assert [link.value for link in Linkifier(locale="en-US").find(text, now=MONDAY)] == values


def test_times_in_a_row_are_each_a_link():
    assert [text for text, _ in found("free slots 9:15 11:00 3:45")] == ["9:15", "11:00", "3:45"]


@pytest.mark.parametrize(
    ("written", "value", "until"),
    [
        ("3-5pm", "15:00:00", "17:00:00"),
        ("11:30-1pm", "11:30:00", "13:00:00"),
        ("5-5:30pm", "17:00:00", "17:30:00"),
        ("10pm to 2", "22:00:00", "02:00:00"),
        ("22:00-06:00", "22:00:00", "06:00:00"),
        ("9am - half past 4", "09:00:00", "16:30:00"),
        ("18.00 - 19.15", "18:00:00", "19:15:00"),
        ("between 2:30 and 4:15pm", "14:30:00", "16:15:00"),
        ("2-4pm EST", "14:00:00-04:00", "16:00:00-04:00"),
        ("Fri 9-5", "2025-06-13T09:00:00", "2025-06-13T17:00:00"),
        ("tomorrow from 8 till midnight", "2025-06-10T20:00:00", "2025-06-11T00:00:00"),
        ("July 3-5", "2025-07-03", "2025-07-05"),
        ("June 5-12", "2025-06-05", "2025-06-12"),
        ("28-3 July", "2025-06-28", "2025-07-03"),
        ("June 28-3", "2025-06-28", "2025-07-03"),
        ("28 June - 3 July", "2025-06-28", "2025-07-03"),
        ("Dec 28 to Jan 3 2027", "2026-12-28", "2027-01-03"),
        ("August 3rd to the 5th", "2025-08-03", "2025-08-05"),
        ("the 3rd to the 5th of August", "2025-08-03", "2025-08-05"),
        ("7/30-8/2", "2025-07-30", "2025-08-02"),
        ("Friday to Monday", "2025-06-13", "2025-06-16"),
        ("tomorrow until next Tuesday", "2025-06-10", "2025-06-17"),
        ("Friday 6pm to Sunday at noon", "2025-06-13T18:00:00", "2025-06-15T12:00:00"),
        ("July 3-5 at 7pm", "2025-07-03T19:00:00", "2025-07-05"),
    ],
)
def test_a_range_keeps_its_end(written, value, until):
    (link,) = links_in(f"how about {written}?")
    assert (link.text, link.value, link.until) == (written, value, until)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pushed from 2pm to 4:30pm", [("14:00:00", None), ("16:30:00", None)]),
        ("standup moved from 10 to 11", [("10:00:00", None), ("11:00:00", None)]),
        ("it was moved from Friday to Wednesday", [("2025-06-13", None), ("2025-06-11", None)]),
        ("we moved it to 3 to 5pm", [("15:00:00", "17:00:00")]),
        ("changed from 1-2pm to 4-5pm", [("13:00:00", "14:00:00"), ("16:00:00", "17:00:00")]),
        ("move it, I'm free 2pm to 4pm", [("14:00:00", "16:00:00")]),
        ("Tuesday and Thursday", [("2025-06-10", None), ("2025-06-12", None)]),
        ("between Tuesday and Thursday", [("2025-06-10", "2025-06-12")]),
        ("tomorrow - yesterday was bad", [("2025-06-10", None), ("2025-06-08", None)]),
    ],
)
def test_a_change_of_plan_or_a_list_is_no_range(text, expected):
    assert [(link.value, link.until) for link in links_in(text)] == expected


def test_endless_date_words_are_not_read_but_the_text_around_them_is():
    assert [text for text, _ in found(f"see you tomorrow! {'1 may ' * 5000}! or on June 20")] == ["tomorrow", "June 20"]


def test_dates_are_thinned_out_only_where_thousands_crowd_together():
    assert len(found("3pm\n" * 3000)) == 3000
    assert len(found("6/14/25, 9:15 PM - Ana: see you there, bring the tickets\n" * 5000)) == 5000
    crowded = found("3pm\n" * 20_000 + "That was the list. " * 5 + "See you tomorrow")
    assert len(crowded) < 10_000
    assert crowded[-1][0] == "tomorrow"


@pytest.mark.parametrize("gap", [" ", ",", "/"])
def test_a_long_row_of_numbers_holds_no_date_but_may_have_one_at_each_end(gap):
    row = gap.join(["10", "11", "12"] * 20)
    text = f"June 3rd {row} 14 July"
    assert not [link for link in links_in(text) if 30 < link.start < len(text) - 30]
    certain = find_dates(text, Context("en", "US", MONDAY, date_scorer=lambda *_: 0.0))
    assert [link.text for link in certain] == ["June 3rd", "14 July"]


def test_a_listed_day_follows_the_date_before_it():
    assert [value for _, value in found("August 3rd or the 5th")] == ["2025-08-03", "2025-08-05"]


@pytest.mark.parametrize(("region", "value"), [("US", "2026-03-04"), ("GB", "2026-04-03")])
def test_region_settles_day_and_month(region, value):
    assert found("3/4/2026", region) == [("3/4/2026", value)]
    assert found("25/12/2026", region) == [("25/12/2026", "2026-12-25")]


def test_the_zone_of_now_holds_across_a_change_of_the_clocks():
    eve = datetime(2025, 10, 25, 23, 30, tzinfo=ZoneInfo("Europe/London"))
    assert found("tomorrow at 3pm", now=eve)[0][1] == "2025-10-26T15:00:00+00:00"
    assert found("back in 3 hours", now=eve)[0][1] == "2025-10-26T01:30:00+00:00"


def test_offsets_survive_odd_characters():
    (link,) = find_dates("İİ \x00\ud800\u200f👩‍👩‍👧 tomorrow", Context("en", "US", MONDAY))
    assert link.text == "tomorrow"


def test_the_ends_of_the_calendar_give_no_link():
    assert found("tomorrow", now=datetime.max) == found("yesterday", now=datetime.min) == []


PIECES = (
    "0|1|5|12|24|31|60|2025|1230|20250230|٣|²|:|.|/|-|,|(|)|+| | | | |\n|İ|\x00|\ud800|at|in|of|the|to|past|half|"
    "may|friday|day|hours|ago|and a half|pm|noon|tonight|EST|UTC|easter|3rd|first|month|weekend|end of|between|and|"
    "last|next|um|Uhr|halb|h|à|de la tarde|y media|点|半|月|日|年|後|分|下|周三|令和|"
    "moved|from|till|завтра|в|до|часа|الساعة|و|ً|बजे|कल|시|내일|부터|giờ|saat|jam|za|\u0301"
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=14),
    st.sampled_from(["", " "]),
    st.sampled_from(["en", "de", "es", "fr", "ja", "zh", "pl", "tr", "id", "vi", "xx"]),
)
def test_any_text_gives_ordered_exact_links_with_iso_values(pieces, gap, language):
    text, end = gap.join(pieces), 0
    for link in find_dates(text, Context(language, None, MONDAY)):
        assert end <= link.start < link.end
        assert text[link.start : link.end] == link.text
        start, stop = event_bounds(link.value, link.until, MONDAY)
        assert start < stop
        end = link.end


@pytest.mark.parametrize(
    ("weights", "expected"), [({"weekday": -9}, []), ({"weekday": 9}, ["sat", "sat"]), (None, ["sat"])]
)
def test_a_model_folder_brings_its_own_scorer_or_uses_the_bundled_one(tmp_path, weights, expected):
    folder = shutil.copytree(BUNDLED / "links", tmp_path / "model")
    manifest = json.loads((folder / MANIFEST).read_bytes())
    manifest["files"].pop(DATE_WEIGHTS, None)
    if weights:
        (folder / DATE_WEIGHTS).write_bytes(packed(weights))
        manifest["files"][DATE_WEIGHTS] = file_digest(folder / DATE_WEIGHTS)
    (folder / MANIFEST).write_text(json.dumps(manifest))
    linkifier = pickle.loads(pickle.dumps(Linkifier(folder, locale="en-GB")))
    assert [link.text for link in linkifier.find("We sat down. Are you free on sat?")] == expected

"""Puts a plan together across turns, and follows its corrections.

"dinner friday?" gives a title and a day, "sure, 7 at 12 Baker Street" a time and a place, and "make it 8" replaces the
time. A time that is turned down, lies in the past or is said in passing changes nothing.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from textling.links.actions.times import When, is_refused, nearest_half, read_shift, read_times
from textling.links.actions.turn import Turn, cues
from textling.links.lazy import regex
from textling.links.patterns.cues import Span, fold, read_table

_TURNS_IN_MIND = 5
"""A plan that nobody has spoken of for longer takes no more corrections."""
_SHORT_TURN = 3
_USUAL_HOUR = 14.5  # A bare 9 is in the morning, and a bare 8 in the evening.
_VENUE = regex(r"(?:\bat|@) ((?:the )?[A-Z][a-z][\w'’&]{0,30}(?: (?:& )?[A-Z][\w'’&]{1,30}){0,3})")
_ARTICLE = regex(r"(?:an?|the|our) ", re.IGNORECASE)


@dataclass
class Event:
    """A plan as far as it has been made."""

    age: int
    """How many turns have followed the last that spoke of it."""
    first_age: int
    """How many have followed the first."""
    title: str | None = None
    place: str | None = None
    day: date | None = None
    clock: time | None = None
    length: timedelta | None = None
    usual_hour: float | None = None
    arranged: bool = False
    """Whether someone spoke of meeting, or proposed its time."""
    off: range | None = None
    """Once it is called off, the ages of the turns that had made it."""

    def is_worth_adding(self, today: date) -> bool:
        """A day alone needs a title and to lie ahead. A time alone needs a title or an arrangement."""
        if self.clock is None:
            return bool(self.off is None and self.title and self.day and self.day > today)
        return bool(self.off is None and (self.day or self.title or self.arranged))


def find_events(turns: Iterable[Turn], now: datetime) -> list[Event]:
    """The plans of a conversation as they are at its end, whether they stand or not."""
    events: list[Event] = []
    counting = False
    for turn in turns:
        current = events[-1] if events and events[-1].age - turn.age <= _TURNS_IN_MIND else None
        if (event := _read_turn(turn, current, now, counting)) is not current and event:
            events.append(event)
        counting = turn.says("how_many")
    return events


def _read_turn(turn: Turn, event: Event | None, now: datetime, counting: bool) -> Event | None:
    """Change the current event by a turn, or begin another. After "how many?" a number is no hour."""
    times = [when for when in read_times(turn, now) if not (when.bare and counting)]
    refused = {when for when in times if is_refused(turn, when.span)}
    offered = [when for when in times if when not in refused and _is_ahead(turn, when, now)]
    if event and (shift := read_shift(turn)):
        if shift < timedelta(days=1):  # "Saturday, and an hour later"
            event.day = next((when.day for when in offered if when.day), event.day)
        _move(event, shift)
        event.age = turn.age
        return event
    title, hour = _activity(turn, times, offered)
    is_another = event and event.title and title and title.casefold() != event.title.casefold()
    if event is None or (is_another and any(when.day for when in offered) and not turn.says("instead")):
        if not title and all(when.bare for when in offered):
            return event or _called_off_event(turn, times)
        event = Event(turn.age, turn.age)
    if title and (not event.title or turn.says("instead")):
        event.title, event.usual_hour, event.age = title, hour or event.usual_hour, turn.age
    event.usual_hour = _hour_of_period(turn) or event.usual_hour
    is_denied = _denies(turn, event) and not any(when.clock for when in offered)
    taken = [when for when in offered if not is_denied and _is_meant(turn, when, event, names_it=bool(title))]
    for when in taken:
        if not turn.ends_at("or", when.span[0]) or when is taken[0]:
            _set_time(event, when)
    if taken:
        event.age, event.off = turn.age, None
        event.arranged |= turn.says("meeting") or turn.says("proposal")
    elif turn.says("back_on"):
        event.age, event.off = turn.age, None
    elif event.off is None and (is_denied or _ends(turn, event, refused)):
        event.off = range(turn.age + 1, event.first_age + 1)
    _set_place(event, turn)
    return event


def _called_off_event(turn: Turn, times: list[When]) -> Event | None:
    """A plan that is first heard of as it is called off. "Sunday, same time?" may yet revive it."""
    if not _calls_off(turn, is_known=True):
        return None
    # All that the turn before gave of it may be a place: "come to 12 Baker Street", "never mind".
    event = Event(turn.age, turn.age + 1, off=range(turn.age + 1, turn.age + 2))
    if (named := turn.spans("activities")) and times:
        event.title, event.usual_hour = _title(turn, named[0])
        _set_time(event, times[0])
    return event


def _ends(turn: Turn, event: Event, refused: set[When]) -> bool:
    """Whether a turn calls a plan off, turns down its time, or says no to it."""
    turns_down = any(when.day in (None, event.day) for when in refused)
    return turns_down or _calls_off(turn, is_known=bool(event.title)) or _says_no(turn, event)


def _calls_off(turn: Turn, *, is_known: bool) -> bool:
    """A cancelled flight leaves a dinner standing, but a plan without a title may be that flight."""
    exceptions = "condition other_plan" if is_known else "condition"
    return any(not turn.says(exceptions, turn.clause(word)) for word in turn.spans("called_off"))


def _denies(turn: Turn, event: Event) -> bool:
    """Whether a turn names the plan only to say that there is none: "no dinner tonight"."""
    named = (start for start, end in turn.spans("activities") if turn.folded[start:end] == fold(event.title or ""))
    return any(turn.ends_at("without", start) for start in named) and not turn.says("proposal")


def _is_ahead(turn: Turn, when: When, now: datetime) -> bool:
    """Whether a time could be a plan's: it is neither past nor a mere limit, as "until 6" is."""
    if turn.ends_at("limit", when.span[0]):
        return False
    if when.day and when.day != now.date():
        return when.day > now.date()
    clause = turn.clause(when.span)
    return turn.says("proposal", clause) or not turn.says("past", clause)


def _is_meant(turn: Turn, when: When, event: Event, *, names_it: bool) -> bool:
    """Whether a time is the event's. A day, or a time in place of another, must not be said in passing."""
    gives_the_time = when.clock and not event.clock and not (when.day and event.day)
    clause = turn.clause(when.span)
    if event.title and not names_it and turn.says("other_business", clause):
        return False
    if gives_the_time or names_it or not (event.title or event.day or event.clock):
        return True
    words = turn.folded[clause[0] : min(clause[1], clause[0] + 200)]
    is_short = len(words.replace("\ufffc", " ").split()) <= _SHORT_TURN
    is_put_forward = _is_question(turn, clause) or turn.says("proposal", clause) or turn.says("meeting", clause)
    return is_put_forward or ((is_short or event.off is not None) and not turn.says("aside", clause))


def _is_question(turn: Turn, clause: Span) -> bool:
    return turn.folded.startswith(("?", "؟"), clause[1])


def _says_no(turn: Turn, event: Event) -> bool:
    """Whether a clause is the writer's refusal: "I can't, sorry", but neither "I can't find it" nor "Sam can't"."""
    if event.age == turn.age + 1 and turn.says("no") and not turn.links:
        rest = cues("regret").blank(cues("no").blank(turn.folded))
        if not any(map(str.isalnum, rest)):
            return True
    for kind in ("refusal", "opting_out", "absence"):
        for word in turn.spans(kind):
            start, end = turn.clause(word)
            is_whole = kind == "absence" or end - word[1] <= 1 or turn.starts_at("regret attend", word[1])
            if is_whole and (word[0] - start <= 1 or turn.ends_at("writer", word[0])):
                return True
    return False


def _activity(turn: Turn, times: list[When], offered: list[When]) -> tuple[str | None, float | None]:
    """What a turn plans to do, as a title, and the hour at which that is usually done."""
    is_dated = not all(when.bare for when in offered)
    for span in turn.spans("activities"):
        clause = turn.clause(span)
        is_proposed = turn.says("proposal", clause)
        is_asked = (is_proposed or _is_question(turn, clause)) and (offered or not times)
        is_past = turn.says("past", clause) and not is_proposed
        if (is_asked or is_dated) and not is_past and not is_refused(turn, span):
            return _title(turn, span)
    return None, None


def _title(turn: Turn, span: Span) -> tuple[str, float | None]:
    word, written = turn.folded[span[0] : span[1]], turn.text[span[0] : span[1]]
    usual = (hour for hour in read_table("actions")["activities"] if hour != "any")
    hours = (hour for hour in usual if cues(f"activities.{hour}").within(word))
    title = written[article.end() :] if (article := _ARTICLE.match(written)) else written
    return title[0].upper() + title[1:], next(map(float, hours), None)


def _hour_of_period(turn: Turn) -> float | None:
    """The hour that "tonight" or "in the morning" points to, if a turn speaks of one part of the day."""
    said = cues("idioms").blank(turn.with_links)
    hours = [hour for kind, hour in (("morning", 9), ("evening", 19)) if cues(kind).spans(said)]
    return hours[0] if len(hours) == 1 and "afternoon" not in said else None


def _set_time(event: Event, when: When) -> None:
    clock = when.clock
    if clock and when.either_half:
        near = event.clock.hour if event.clock else event.usual_hour or (_USUAL_HOUR if when.bare else None)
        clock = clock if near is None else nearest_half(clock, near)
    if clock and event.clock and clock.tzinfo is None and when.either_half:
        clock = clock.replace(tzinfo=event.clock.tzinfo)
    # A time within a span of days is not that long.
    event.length = when.length or (None if clock and not event.clock else event.length)
    event.day, event.clock = when.day or event.day, clock or event.clock


def _move(event: Event, shift: timedelta) -> None:
    some_day = date(2000, 1, 1)
    moved = datetime.combine(some_day, event.clock or time(12)) + shift
    event.clock, event.off = event.clock and moved.timetz(), None
    with suppress(OverflowError):  # The calendar ends with the year 9999.
        event.day = event.day and event.day + (moved.date() - some_day)


def _set_place(event: Event, turn: Turn) -> None:
    addresses = [link for link in turn.links if link.type == "address" and not (link.warning or turn.withdraws(link))]
    wanted = [link.value for link in addresses if not is_refused(turn, (link.start, link.end))]
    venue = _VENUE.search(turn.text) if event.age == turn.age or turn.says("proposal") else None
    if venue and not is_refused(turn, venue.span(1)) and (not event.place or turn.says("proposal")):
        wanted.insert(0, venue[1])
    if wanted:
        event.place, event.age = wanted[-1], turn.age

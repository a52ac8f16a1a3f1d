"""The ISO 8601 value of an expression, and the end of a range."""

from datetime import date, datetime, timedelta, timezone
from typing import NamedTuple

from textling.links.dates.clock import CLOCK_FIELDS, DAY_FIELDS, as_far_end, end_after, from_now, time_on
from textling.links.dates.days import Setting, day_of
from textling.links.dates.matching import Fields

LAST_CLOCK_FIELDS = frozenset({"last_hour", "last_hhmm", "last_noon"})
RANGE_FIELDS = LAST_CLOCK_FIELDS | {"last_day", "last_left"}
# What these name is counted from today, even at the far end of a range.
RELATIVE_FIELDS = frozenset({"days", "which", "nearest", "week", "month_shift", "year_shift"})
LONGEST_WITHOUT_YEAR = timedelta(days=300)


class Value(NamedTuple):
    """What an expression means. `day` is the last day that it names, which the next in a list is counted from."""

    start: str
    until: str | None
    day: date | None


def value_of(fields: Fields, setting: Setting) -> Value | None:
    """The value of one expression; None if there is no such moment."""
    try:
        return _value_of(fields, setting)
    except (ValueError, OverflowError):
        return None


def value_of_range(first: Fields, last: Fields, setting: Setting) -> Value | None:
    """The value of two expressions with "to" between them; None if they make no range."""
    if "sign" in first or "sign" in last or not RANGE_FIELDS.isdisjoint(first | last) or "day_end" in first | last:
        return None
    first_has_clock, last_has_clock = (not CLOCK_FIELDS.isdisjoint(fields) for fields in (first, last))
    if last_has_clock and not first_has_clock:
        return None
    if DAY_FIELDS.isdisjoint(last):
        return value_of(first | as_far_end(last), setting)
    if DAY_FIELDS.isdisjoint(first):
        return None
    try:
        start_day, end_day = _days_of_range(first, last, setting)
        start = time_on(start_day, first, setting) if first_has_clock else start_day
        if isinstance(start, datetime) and last_has_clock:
            end = time_on(end_day, last, setting)
            is_later = end.replace(tzinfo=None) > start.replace(tzinfo=None)
            return Value(start.isoformat(), end.isoformat(), end_day) if is_later else None
    except (ValueError, OverflowError):
        return None
    return Value(start.isoformat(), end_day.isoformat(), end_day) if start.toordinal() < end_day.toordinal() else None


def _value_of(fields: Fields, setting: Setting) -> Value | None:
    if "shift_seconds" in fields:
        return Value(from_now(fields, setting.context.now).isoformat(timespec="seconds"), None, None)
    day: date | None
    if "last_day" in fields or "last_left" in fields:
        day, last_day = _days_of_range(*_ends(fields), setting)
        until = last_day.isoformat()
    else:
        day, last_day, until = day_of(fields, setting), None, None
    if CLOCK_FIELDS.isdisjoint(fields):
        return Value(day.isoformat(), until, last_day or day) if day else None
    if day is None and "day_end" in fields:
        day = setting.context.now.date()
    start = time_on(day, fields, setting)
    write = datetime.isoformat if day else _time_alone
    if not LAST_CLOCK_FIELDS.isdisjoint(fields):
        until = write(end_after(start, fields) + (last_day - day if day and last_day else timedelta()))
    return Value(write(start), until, last_day or day)


def _time_alone(moment: datetime) -> str:
    offset = moment.utcoffset()
    return moment.time().replace(tzinfo=None if offset is None else timezone(offset)).isoformat()


def _ends(fields: Fields) -> tuple[Fields, Fields]:
    """The two days of a short range, such as "July 3-5", "28-3 July" or "6/3-6/5"."""
    if "last_left" in fields:
        return fields, {name: fields[f"last_{name}"] for name in ("left", "right", "year") if f"last_{name}" in fields}
    last = {"day": fields["last_day"]}
    if "month" not in fields or "day" not in fields or (fields["day"] >= last["day"] and "month_last" not in fields):
        return fields, last
    shared = ("month", "year", "year_shift")
    last |= {name: fields[name] for name in shared if name in fields}
    return {name: value for name, value in fields.items() if name not in shared}, last


def _days_of_range(first: Fields, last: Fields, setting: Setting) -> tuple[date, date]:
    """Each end settles the other: "June 5 - June 12" may have begun, and "Friday to Monday" runs into next week."""
    gap = timedelta(CLOCK_FIELDS.isdisjoint(last))
    is_open = "year" not in first and RELATIVE_FIELDS.isdisjoint(first) and ("day" in first or "left" in first)
    if is_open and ("month" in last or "left" in last):
        end = day_of(last, setting)
        start = end and day_of(first, setting.counting_from(end - gap, -1))
    else:
        start = day_of(first, setting)
        is_relative = not RELATIVE_FIELDS.isdisjoint(last)
        end = start and day_of(last, setting if is_relative else setting.counting_from(start + gap, 1))
    if start is None or end is None or end < start + gap:
        raise ValueError("the range ends before it starts")
    if end - start > LONGEST_WITHOUT_YEAR and not ("year" in first and "year" in last):
        raise ValueError("likelier two days than most of a year")
    return start, end

"""Reads the time at which a message was written. What could mean two days is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from textling.errors import TextlingError
from textling.text.locales import parse_locale

_LONGEST = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# 1990 to 2100. Within these, Unix times of different units, and numbers such as 202603141030, cannot be confused.
_UNIX_SECONDS = (631_152_000, 4_102_444_800)
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?")
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")
_MINUTES = re.compile(r"(?<![-+\d])(\d\d?):([0-5]\d)(?::([0-5]\d))?(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-]")
# dateutil reads "GMT+0100" the POSIX way, as an hour behind; JavaScript and people mean an hour ahead.
_ZONE_DECORATION = re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)|\(.*\)$")


class DateOrderError(TextlingError):
    """A date needs an order of day and month, or another one. Its reader knows how its user gives one."""


def read_zone(name: str | None) -> tzinfo | None:
    """The time zone with an IANA name."""
    try:
        return None if name is None else ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise TextlingError(f"There is no time zone {name!r}. Give a name such as Europe/Berlin.") from error


def date_order_of(locale: str) -> str:
    """How a locale writes dates in figures: "dmy", "mdy" or "ymd"."""
    import babel

    language, region = parse_locale(locale)
    known = babel.Locale.negotiate([f"{language}_{region}"], babel.localedata.locale_identifiers())
    pattern = (known or babel.Locale("en", "GB")).date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.index))


def evident_order(cells: Iterable[str]) -> str | None:
    """The order of the first date such as 13/03/26 that has only one, among cells that are all of that form."""
    for cell in cells:
        if not (pair := _DAY_AND_MONTH.match(cell)):
            break
        if max(int(pair[1]), int(pair[2])) > 12:
            return "dmy" if int(pair[1]) > 12 else "mdy"
    return None


def joined_moment(day: object, time: object) -> object:
    """One cell for a table that may keep the day apart from the time of day."""
    if day in (None, "") or not (time in (None, "") or _TIME_OF_DAY.match(str(time))):
        return time
    # A spreadsheet's day is a time at midnight.
    return f"{str(day).removesuffix('T00:00:00')} {time}" if time else day


def read_moment(value: object, order: str | None = None, zone: tzinfo | None = None) -> datetime:
    """A cell as a time: ISO 8601, Unix time, or a written date.

    Args:
        order: "dmy" or "mdy", for dates such as 01/02/2026.
        zone: Times without a zone are taken to be in it, and others are converted to it.
    """
    try:
        if isinstance(value, date):
            moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        else:
            moment = _parse(str(value).strip(), order)
        if zone is None:
            return moment
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    except (ValueError, ArithmeticError) as error:
        raise TextlingError(f"{str(value)[:40]!r} is not a date and time; write it as 2026-03-14 10:30") from error


def _parse(text: str, order: str | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError("Too long.")
    if _NUMBER.fullmatch(text):
        for unit in (1, 10**3, 10**6, 10**9):
            seconds = float(text.replace(",", ".")) / unit
            if _UNIX_SECONDS[0] <= seconds < _UNIX_SECONDS[1]:
                return _EPOCH + timedelta(seconds=seconds)
        if not re.fullmatch(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?", text):
            raise ValueError("A spreadsheet's day numbers count from 1900 or from 1904.")
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # Reading a written date takes longer than finding a message's links, so it is done once for each hour.
    if clock := _MINUTES.search(text):
        with suppress(TextlingError):  # Its message should quote the cell itself.
            hour = f"{text[: clock.start(2)]}00{':00' * bool(clock[3])}{text[clock.end() :]}"
            return _parse_written(hour, order) + timedelta(minutes=int(clock[2]), seconds=int(clock[3] or 0))
    return _parse_written(text, order)


@lru_cache(maxsize=1024)
def _parse_written(text: str, order: str | None) -> datetime:
    from dateutil import parser

    plain = _ZONE_DECORATION.sub("", text)

    def reading(day_first: bool, year_first: bool, default: datetime = datetime(2000, 1, 1)) -> datetime:
        # An abbreviation such as IST names several zones, so it is dropped and the time of day kept.
        return parser.parse(
            plain, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=lambda _, offset: offset
        )

    if _YEAR_FIRST.match(text):
        orders = [(False, True)]
    else:
        orders = [(order == "dmy", False)] if order else [(False, False), (True, False), (False, True)]
    moment = reading(*orders[0])
    moment.utcoffset()  # Raises for an impossible offset.
    if moment != reading(*orders[0], datetime(2004, 3, 2)):
        raise TextlingError(f"{text!r} lacks its year, month or day; write it as 2026-03-14 10:30")
    # dateutil swaps day and month where it must; but then the order given is wrong for the other rows too.
    if order and (pair := _DAY_AND_MONTH.match(text)) and moment.day != int(pair[1 if order == "dmy" else 2]):
        raise DateOrderError(f"the date {text!r} does not fit the order {order}")
    if any(reading(*other) != moment for other in orders[1:]):
        raise DateOrderError(f"the date {text!r} is ambiguous")
    return moment

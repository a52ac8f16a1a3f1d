"""Which day an expression means."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from textling.links.dates.holidays import holiday, nth_weekday
from textling.links.dates.lexicon import Lexicon
from textling.links.dates.matching import Fields
from textling.links.dates.message import Message
from textling.links.link import Context

MONTH_FIRST_REGIONS = frozenset({"US", "CA", "PH", "PR", "AS", "GU", "MP", "VI", "UM", "FM", "MH", "PW"})
YEAR_FIRST_REGIONS = frozenset({"CN", "JP", "KR", "KP", "TW", "HU", "LT", "MN"})
SHORT_YEARS_AHEAD = 20
LEAP_CYCLE = 8  # the longest wait for a 29 February, in years
WEEKDAY_CYCLE = 20  # the longest wait for a Friday the 31st, in months
WEEK = timedelta(days=7)
NEARBY = timedelta(days=45)


@dataclass(slots=True)
class Setting:
    """Where an expression stands: at `message.words[first:stop]`, perhaps just `after` another date."""

    context: Context
    message: Message
    lexicon: Lexicon
    first: int
    stop: int
    after: date | None
    direction: int = 0
    """1 or -1 where it is known that the day lies ahead or behind."""

    def counting_from(self, day: date, direction: int) -> "Setting":
        """The same place, as if `day` were today."""
        context = self.context._replace(now=datetime.combine(day, time()))
        return replace(self, context=context, after=None, direction=direction)

    def points_back(self) -> bool:
        """Whether the clause speaks of the past."""
        return self.tense() < 0

    def tense(self) -> int:
        """1 if the clause points ahead, as "it was moved to Friday" does; -1 if it points back; else 0."""
        if self.direction:
            return self.direction
        if self.first and self.message.words[self.first - 1] in self.lexicon.toward_words:
            return 1
        return self.message.nearest_cue(self.lexicon.direction_cues, self.first, self.stop)


def day_of(fields: Fields, setting: Setting) -> date | None:
    """The day that the fields name, or None if they name none.

    Raises:
        ValueError: No such day exists, or the fields disagree.
    """
    today = setting.context.now.date()
    if "left" in fields:
        fields = _in_regional_order(fields, setting.context)
    if "weekend" in fields:
        fields = {"weekday": 6 if today.weekday() == 6 and fields.get("which") == 0 else 5, **fields}
    if "day" in fields or "holiday" in fields or "nth" in fields:
        if "sign" in fields and "anchored" not in fields:
            raise ValueError("a calendar date is not counted from now")
        day = _calendar_day(fields, setting, today)
        # A weekday after the date, or before numbers that could be hours, must fit it to belong to it.
        if ("must_agree" in fields or "loose" in fields) and fields.get("weekday", day.weekday()) != day.weekday():
            raise ValueError("the weekday is another day")
        if "loose" in fields and "left" in fields and "weekday" in fields and not -WEEK <= day - today <= NEARBY:
            raise ValueError("likelier a range of hours")
        if "days" in fields and day != today + timedelta(fields["days"]):
            raise ValueError("two different days")
    elif "days" in fields:
        # Hindi has one word for tomorrow and yesterday.
        day = today + timedelta(fields["days"] * (-1 if "both_ways" in fields and setting.points_back() else 1))
        if fields.get("weekday", day.weekday()) != day.weekday() or "which" in fields:
            raise ValueError("two different days")
    elif "weekday" in fields:
        if "sign" in fields and "anchored" not in fields:
            return _in_week_of(_shifted(today, fields), fields["weekday"])
        day = _weekday(fields, setting, today)
    elif "sign" in fields:
        day = today
    else:
        return None
    return _shifted(day, fields) if "sign" in fields else day


def _in_regional_order(fields: Fields, context: Context) -> Fields:
    """Read 3/4 as the region does, and the other way round where that is impossible."""
    left, right, year = fields["left"], fields["right"], fields.get("year")
    if context.region in YEAR_FIRST_REGIONS:
        if year is not None and year <= 31 and right <= 12:
            return fields | {"year": left, "month": right, "day": year}
        month_first = year is None
    else:
        month_first = context.region in MONTH_FIRST_REGIONS and context.language != "fr"
    month, day = (left, right) if month_first else (right, left)
    if month > 12 and "loose" not in fields:
        month, day = day, month
    return fields | {"month": month, "day": day}


def _calendar_day(fields: Fields, setting: Setting, today: date) -> date:
    year = _year(fields, today)
    if "month" not in fields and "holiday" not in fields:
        if year is not None:
            raise ValueError("a day and a year, but no month")
        return _day_of_month(fields, setting, today)
    if "month_shift" in fields or "any_month" in fields:
        raise ValueError("two months")
    if year is not None:
        return _in_year(fields, year, setting)
    which = fields.get("which") or fields.get("nearest")
    if "weekday" in fields and "day" in fields:
        # A weekday says which year is meant, if the date is close; "next" then belongs to the weekday.
        which = None
        for day in _in_years_around(fields, today, setting):
            if day.weekday() == fields["weekday"] and abs((day - today).days) <= 183:
                return day
    tense = setting.tense()
    if not (which or setting.direction or setting.after or tense > 0):
        # Many past verbs are not listed, and "I bought tickets to the show on June 24" is not about last year.
        for day in _in_years_around(fields, today, setting):
            if abs(day - today) <= NEARBY:
                return day
    step = -1 if (which or tense) < 0 else 1
    for year in range(today.year, today.year + step * (LEAP_CYCLE + 1), step):
        with suppress(ValueError):
            day = _in_year(fields, year, setting)
            if (day - today).days * step >= bool(which):
                return day
    raise ValueError("no such day")


def _year(fields: Fields, today: date) -> int | None:
    if "year_shift" in fields:
        return int(today.year + fields["year_shift"])
    if "year" not in fields:
        return None
    year: int = fields["year"] + 10 * fields.get("decade", 0) + fields.get("century", 0)
    latest = today.year + SHORT_YEARS_AHEAD
    return year if year >= 100 else latest - (latest - year) % 100


def _in_years_around(fields: Fields, today: date, setting: Setting) -> Iterator[date]:
    """The day in this year, the next and the last, where they have it."""
    for year in (today.year, today.year + 1, today.year - 1):
        with suppress(ValueError):
            yield _in_year(fields, year, setting)


def _in_year(fields: Fields, year: int, setting: Setting) -> date:
    if "holiday" in fields:
        return holiday(fields["holiday"], year, setting.context.region)
    if not 1 <= fields["month"] <= 12:
        raise ValueError("no such month")
    return _in_month(fields, year * 12 + fields["month"] - 1)


def _in_month(fields: Fields, months: int) -> date:
    """The day that the fields name in a month, which is counted from the start of year 0."""
    year, month = divmod(months, 12)
    if "nth" in fields:
        return nth_weekday(year, month + 1, fields["weekday"], fields["nth"])
    if fields["day"] < 0:
        return _in_month({"day": 1}, months + 1) - timedelta(1)
    return date(year, month + 1, fields["day"])


def _day_of_month(fields: Fields, setting: Setting, today: date) -> date:
    if "month_shift" in fields:
        return _in_month(fields, today.year * 12 + today.month - 1 + fields["month_shift"])
    base = setting.after or today
    step = -1 if not setting.after and setting.points_back() else 1
    if "weekday" not in fields:
        for found in _occurrences(fields, base, step):
            return found
        raise ValueError("no such day")
    ahead, behind = (
        next((day for day in _occurrences(fields, base, way) if day.weekday() == fields["weekday"]), None)
        for way in (step, -step)
    )
    # In "Friday 7" the number is an hour, unless a Friday just ahead is the 7th. "Friday 9-5" is always hours.
    could_be_hour = "loose" in fields and fields["day"] <= 12
    if could_be_hour and "last_day" in fields:
        raise ValueError("a range of hours")
    for day, reach in ((ahead, NEARBY), (behind, WEEK if could_be_hour else NEARBY)):
        if day and abs(day - base) <= reach:
            return day
    if ahead is None or could_be_hour:
        raise ValueError("no such day close by")
    return ahead


def _occurrences(fields: Fields, base: date, step: int) -> Iterator[date]:
    start = base.year * 12 + base.month - 1
    for months in range(start, start + step * (WEEKDAY_CYCLE + 1), step):
        try:
            day = _in_month(fields, months)
        except ValueError:
            continue
        if (day - base).days * step >= 0:
            yield day


def _weekday(fields: Fields, setting: Setting, today: date) -> date:
    weekday: int = fields["weekday"]
    if "week" in fields or fields.get("which"):
        weeks: int = fields["week" if "week" in fields else "which"]
        return _in_week_of(today + timedelta(weeks=weeks), weekday)
    ahead = (weekday - today.weekday()) % 7
    if fields.get("nearest", 0) > 0:
        return today + timedelta(ahead or 7)
    if "nearest" in fields or setting.points_back():
        return today + timedelta(ahead - 7 if ahead or "which" not in fields else 0)
    base = setting.after or today
    return base + timedelta((weekday - base.weekday()) % 7)


def _in_week_of(day: date, weekday: int) -> date:
    return day + timedelta(weekday - day.weekday())


def _shifted(day: date, fields: Fields) -> date:
    sign, months = fields["sign"], fields.get("shift_months", 0)
    if months:
        from dateutil.relativedelta import relativedelta

        day += relativedelta(months=sign * int(months))
    days = fields.get("shift_days", 0) + fields.get("offset", 0) + months % 1 * 30
    return day + timedelta(sign * int(days))

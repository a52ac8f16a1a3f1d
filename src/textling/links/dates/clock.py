"""Which time of day an expression means, and its ISO 8601 value."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from textling.links.dates.days import Setting, day_of
from textling.links.dates.lexicon import for_region
from textling.links.dates.matching import Fields

CLOCK_FIELDS = frozenset({"hour", "hhmm", "noon", "day_end"})
DAY_FIELDS = frozenset({"day", "left", "holiday", "nth", "days", "weekday", "weekend"})
SMALL_HOURS = 5  # up to this hour, "at night" means after midnight
MAX_ZONE_HOURS = 14


def moment(fields: Fields, setting: Setting) -> tuple[str, date | None] | None:
    """An expression's ISO 8601 value and the day that it names; None if there is no such moment."""
    try:
        return _moment(fields, setting)
    except (ValueError, OverflowError):
        return None


def _moment(fields: Fields, setting: Setting) -> tuple[str, date | None] | None:
    now = setting.context.now
    has_clock = not CLOCK_FIELDS.isdisjoint(fields)
    if "shift_seconds" in fields:
        if has_clock or not DAY_FIELDS.isdisjoint(fields) or "shift_months" in fields:
            return None
        distance = fields["sign"] * timedelta(fields.get("shift_days", 0), fields["shift_seconds"])
        # Counted in UTC, so that an hour stays an hour when the clocks change.
        then = (now.astimezone(UTC) + distance).astimezone(now.tzinfo) if now.tzinfo else now + distance
        return then.isoformat(timespec="seconds"), None
    day = day_of(fields, setting)
    if not has_clock:
        return (day.isoformat(), day) if day else None
    if day is None and "day_end" in fields:
        day = now.date()
    zone = _zone(fields, setting)
    written = datetime.combine(day or now.date(), time(), zone or now.tzinfo) + _since_midnight(fields, setting, day)
    if day is None:
        offset = written.utcoffset()
        return written.time().replace(tzinfo=None if offset is None else timezone(offset)).isoformat(), None
    if day == now.date() and written.replace(tzinfo=None) < now.replace(tzinfo=None) and _is_bare_weekday(fields):
        written += timedelta(0 if setting.points_back() else 7)
    return written.isoformat(), day


def _is_bare_weekday(fields: Fields) -> bool:
    return "weekday" in fields and fields.keys().isdisjoint(("day", "left", "days", "week", "which", "sign", "zone"))


def _since_midnight(fields: Fields, setting: Setting, day: date | None) -> timedelta:
    """The time of day, which passes 24 hours for the night that follows the day."""
    if "day_end" in fields:
        return timedelta(days=1, seconds=-1)
    minutes = fields.get("minute", 0) - fields.get("less", 0) + fields.get("before_hour", 0)
    if fields.get("less", 0) > 30 and "before_hour" not in fields:
        raise ValueError("nobody counts that far back from an hour")
    if "noon" in fields:
        if fields.get("hour", 12) not in (0, 12, 24):
            raise ValueError("noon and midnight are at twelve")
        hour = fields["noon"]
    else:
        hour = fields.get("hour")
        if hour is None:
            hour, minutes = divmod(fields["hhmm"], 100)
        if hour == 24 and minutes > 0:
            raise ValueError("past the end of the day")
        hour = _hour_of_day(hour, minutes, fields, setting, day)
    return timedelta(hours=hour, minutes=minutes, seconds=fields.get("second", 0))


def _hour_of_day(hour: int, minutes: int, fields: Fields, setting: Setting, day: date | None) -> int:
    now = setting.context.now
    period = fields.get("meridiem") or fields.get("period") or fields.get("daypart")
    if hour > 12:
        if fields.get("meridiem") == "am":
            raise ValueError("no such hour of the morning")
        return hour
    if period in ("am", "morning") and hour == 12 and minutes < 0:
        return hour
    if period:
        hour = _in_period(hour, period)
        # "Tonight at 1" is on the next day, unless it is said after midnight.
        at_night = fields.get("daypart") in ("night", "evening") and hour <= SMALL_HOURS
        return hour + 24 if at_night and not (day == now.date() and now.hour <= hour) else hour
    if "last_period" in fields:
        last = _in_period(fields["last_hour"], fields["last_period"])
        return min((hour % 12, hour % 12 + 12), key=lambda start: (last - start) % 24)
    if hour in (0, 12) or "padded" in fields or "iso" in fields or fields.get("last_hour", 0) > 12:
        return hour
    if cue := setting.message.nearest_cue(setting.lexicon.daytime_cues, setting.first, setting.stop):
        return hour + 12 * (cue > 0)
    if "second" in fields:
        return hour
    if hour <= setting.lexicon.afternoon_until and not (hour == 7 and "last_hour" in fields):
        return hour + 12
    # Said in the afternoon, "at 9" is this evening; "9:15" on its own may well be a timetable's.
    today = fields.get("days") == 0 or (day is None and "digital" not in fields)
    past = hour * 60 + minutes < now.hour * 60 + now.minute <= (hour + 12) * 60 + minutes
    return hour + 12 if today and past and not setting.points_back() else hour


def _in_period(hour: int, period: str) -> int:
    if hour > 12 or (hour == 0 and period != "pm"):
        return hour
    if period in ("am", "morning"):
        return hour % 12
    if period == "midday":
        return hour if hour >= 10 else hour + 12
    if period == "night" and hour <= SMALL_HOURS:
        return hour
    return hour + 12 if period in ("evening", "night") else hour % 12 + 12


def _zone(fields: Fields, setting: Setting) -> tzinfo | None:
    if "zone_sign" in fields:
        hours, minutes = divmod(fields.get("zone_hhmm", 0), 100)
        offset = timedelta(hours=fields.get("zone_hours", hours), minutes=fields.get("zone_minutes", minutes))
        # Without seconds, 09:00-10:00 is a range and not a time with an offset.
        if offset > timedelta(hours=MAX_ZONE_HOURS) or (
            "iso" in fields and fields["zone_sign"] < 0 and "second" not in fields
        ):
            raise ValueError("not a zone")
        return timezone(fields["zone_sign"] * offset)
    if "zone" not in fields:
        return None
    name = for_region(fields["zone"], setting.context.region)
    if "/" not in name:
        return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError as error:
        raise ValueError("this system does not know the zone") from error

"""Which time of day an expression means."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from textling.links.dates.days import Setting
from textling.links.dates.lexicon import DAYTIME, EVENING, for_region
from textling.links.dates.matching import Fields

CLOCK_FIELDS = frozenset({"hour", "hhmm", "noon", "day_end"})
DAY_FIELDS = frozenset({"day", "left", "holiday", "nth", "days", "weekday", "weekend"})
SMALL_HOURS = 5  # up to this hour, "at night" means after midnight
EARLIEST_DAYTIME = 7
MAX_ZONE_HOURS = 14
DAY, HALF_DAY = timedelta(days=1), timedelta(hours=12)


def from_now(fields: Fields, now: datetime) -> datetime:
    """The moment that a distance of hours, minutes or seconds leads to."""
    if not (CLOCK_FIELDS.isdisjoint(fields) and DAY_FIELDS.isdisjoint(fields)) or "shift_months" in fields:
        raise ValueError("a distance from now names no day or time")
    distance: timedelta = fields["sign"] * timedelta(fields.get("shift_days", 0), fields["shift_seconds"])
    # Counted in UTC, so that an hour stays an hour when the clocks change.
    return (now.astimezone(UTC) + distance).astimezone(now.tzinfo) if now.tzinfo else now + distance


def time_on(day: date | None, fields: Fields, setting: Setting) -> datetime:
    """The time that the fields name, on a day or else today."""
    now = setting.context.now
    zone = _zone(fields, setting)
    written = datetime.combine(day or now.date(), time(), zone or now.tzinfo) + _since_midnight(fields, setting, day)
    if day == now.date() and written.replace(tzinfo=None) < now.replace(tzinfo=None) and _is_bare_weekday(fields):
        written += timedelta(0 if setting.points_back() else 7)
    return written


def end_after(start: datetime, fields: Fields) -> datetime:
    """The first time after `start` that fits the far end of a range: the 5 of "9 to 5" is 17:00."""
    hour, minutes = _last_hour(fields)
    is_exact = hour > 12 or hour == 0 or not fields.keys().isdisjoint(("last_period", "last_noon", "last_padded"))
    cycle = DAY if is_exact else HALF_DAY
    midnight = start.replace(hour=0, minute=0, second=0)
    return start + ((midnight + timedelta(hours=hour, minutes=minutes) - start) % cycle or cycle)


def as_far_end(fields: Fields) -> Fields:
    """A clock time's fields under the names that they have at the far end of a range."""
    names = {"hour": "hour", "hhmm": "hhmm", "noon": "noon", "padded": "padded"}
    names |= dict.fromkeys(("daypart", "period", "meridiem"), "period")
    far_end = {f"last_{name}": fields[field] for field, name in names.items() if field in fields}
    zone = {field: value for field, value in fields.items() if field.startswith("zone")}
    return far_end | zone | {"last_minute": _minutes(fields)}


def _last_hour(fields: Fields) -> tuple[int, int]:
    hour, minutes = fields.get("last_noon", fields.get("last_hour")), fields.get("last_minute", 0)
    if hour is None:
        hour, minutes = divmod(fields["last_hhmm"], 100)
    if "last_period" in fields and "last_noon" not in fields:
        hour = _in_period(hour, fields["last_period"])
    return hour, minutes


def _minutes(fields: Fields) -> int:
    minutes: int = fields.get("minute", 0) - fields.get("less", 0) + fields.get("before_hour", 0)
    return minutes


def _is_bare_weekday(fields: Fields) -> bool:
    return "weekday" in fields and fields.keys().isdisjoint(("day", "left", "days", "week", "which", "sign", "zone"))


def _since_midnight(fields: Fields, setting: Setting, day: date | None) -> timedelta:
    """The time of day, which passes 24 hours for the night that follows the day."""
    if "day_end" in fields:
        return timedelta(days=1, seconds=-1)
    minutes = _minutes(fields)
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
    if ("last_period" in fields or "last_noon" in fields) and "padded" not in fields:
        last, last_minutes = _last_hour(fields)
        end = last * 60 + last_minutes
        return min((hour % 12, hour % 12 + 12), key=lambda start: (end - start * 60 - minutes - 1) % (24 * 60))
    if hour in (0, 12) or "padded" in fields or "iso" in fields or fields.get("last_hour", 0) > 12:
        return hour
    if cue := setting.message.nearest_cue(setting.lexicon.daytime_cues, setting.first, setting.stop):
        return hour + 12 * (cue == EVENING or (cue == DAYTIME and hour < EARLIEST_DAYTIME))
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

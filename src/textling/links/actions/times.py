"""The days and times that a turn puts forward."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from textling.links.actions.turn import Turn, cues
from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.patterns.cues import Span, fold, is_within
from textling.links.providers import event_bounds

_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_BARE_HOUR = regex(
    rf"(?<![\w#/:.-])(?:(?P<hour>[01]?\d|2[0-3])(?:[:.h]?(?P<minute>[0-5]\d))?|(?P<word>{'|'.join(_HOURS[1:])}))"
    r"(?:-?ish| o'?clock)?(?![\w%/-]|[.,:]\d)"
)
_AMOUNT = r"(?:(?P<half>half an hour)|(?P<count>\d{1,3}|an?|one) ?(?P<unit>h(?:ou)?r|min(?:ute)?)s?)\b"
_SHIFTS = (
    regex(rf"\b{_AMOUNT} (?P<way>later|earlier|sooner)"),
    regex(rf"\b(?:push|move|bump|bring|shift)\w* (?:\w+ ){{0,2}}?(?:(?P<way>back|up|forward) (?:by )?|by ){_AMOUNT}"),
)
_NEXT_WEEK = regex(r"\b(?:the week after(?! next)|the following week|a week later|back a week)\b")
_TWENTY_FOUR_HOUR = regex(r"(?<![\d:.])(?:0\d|1[3-9]|2[0-3])(?:[:.h时時点]|\s?uh?u?r|\Z)")
_MERIDIEM_LETTER = regex(r"\d[ap]\b")  # Apart from its hour, "a" is a word: "mañana a las 8".
_REACH = 20


class When(NamedTuple):
    """A day, a time or both."""

    span: Span
    day: date | None
    clock: time | None
    """With a zone only if the text names another than the reader's."""
    length: timedelta | None = None
    either_half: bool = False
    """Whether the text leaves open if the time is before or after noon."""
    bare: bool = False
    """Whether it is a mere number, which only a plan makes a time."""


def read_times(turn: Turn, now: datetime) -> list[When]:
    """A turn's dates and times in order, with the numbers that could be an hour."""
    linked = [when for link in turn.links if link.type == "datetime" and (when := _of_link(link, now))]
    parts = [part for when in linked for part in _parted(turn, when)]
    return sorted([*parts, *_bare_hours(turn)], key=lambda when: when.span)


def read_shift(turn: Turn) -> timedelta | None:
    """How far "an hour later" or "move it up 30 minutes" moves a plan."""
    if not turn.says("proposal") and (turn.says("past") or turn.says("aside")):
        return None
    if _NEXT_WEEK.search(turn.with_links) and not any(
        link.type == "datetime" and "week" not in link.text for link in turn.links
    ):
        return timedelta(weeks=1)
    shift = next(filter(None, (pattern.search(turn.with_links) for pattern in _SHIFTS)), None)
    if shift is None:
        return None
    count = int(shift["count"]) if (shift["count"] or "").isdecimal() else 1
    minutes = 30 if shift["half"] else count * (60 if shift["unit"].startswith("h") else 1)
    return timedelta(minutes=minutes if shift["way"] in ("later", "back", None) else -minutes)


def is_refused(turn: Turn, span: Span) -> bool:
    """Whether a time is turned down: "not Friday", "can't do Friday", "Friday is no good"."""
    start, end = turn.clause(span)
    refusal, absence, proposal = (turn.last(kind, (start, span[0])) for kind in ("refusal", "absence", "proposal"))
    # The "make it" of "can't make it" proposes nothing.
    if absence >= 0 and is_within(turn.spans("absence"), proposal):
        return True
    if (
        max(refusal, absence) > proposal
        or (proposal < 0 and turn.says("called_off", (start, end)) and not turn.says("condition", (start, end)))
        or turn.ends_at("not", span[0])
    ):
        return True
    after = span[1], min(span[1] + _REACH, end)
    return proposal < 0 and (turn.says("refusal", after) or turn.says("absence", after))


def nearest_half(clock: time, hour: float) -> time:
    """Of 7:00 and 19:00, the nearer to an hour."""
    readings = (clock.replace(hour=clock.hour % 12 + half) for half in (12, 0))
    return min(readings, key=lambda reading: min(gap := abs(reading.hour + reading.minute / 60 - hour), 24 - gap))


def _of_link(link: Link, now: datetime) -> When | None:
    try:
        start, end = event_bounds(link.value, link.until, now)
    except (ValueError, OverflowError):  # The calendar ends with the year 9999.
        return None
    span, length = (link.start, link.end), end - start if link.until else None
    if not isinstance(start, datetime):
        return When(span, start, None, length)
    is_local = start.utcoffset() == start.replace(tzinfo=now.tzinfo).utcoffset()
    written = fold(link.text)
    if cues("countdown").within(written):
        return None
    is_plain = cues("half_of_day").within(written) or _TWENTY_FOUR_HOUR.search(written)
    is_plain = is_plain or _MERIDIEM_LETTER.search(written)
    day = None if link.value[2] == ":" else start.date()
    return When(span, day, start.time() if is_local else start.timetz(), length, not is_plain and not link.until)


def _parted(turn: Turn, when: When) -> list[When]:
    """In "Thursday not Wednesday, 5pm" the comma parts the time from the day that is turned down."""
    start, end = when.span
    comma = turn.with_links.rfind(", ", start, end)
    if comma < 0 or not (when.day and when.clock and turn.ends_at("not", start)):
        return [when]
    return [When((start, comma), when.day, None), when._replace(span=(comma + 2, end), day=None)]


def _bare_hours(turn: Turn) -> Iterator[When]:
    folded = turn.folded
    for match in _BARE_HOUR.finditer(folded):
        start, end = turn.clause(match.span())
        opens = match.start() - start <= 1 or turn.ends_at("before_hour", match.start())
        rest = folded[match.end() : min(end, match.end() + _REACH)]
        if opens and (not any(map(str.isalnum, rest)) or turn.starts_at("after_hour", match.end())):
            hour = _HOURS.index(match["word"]) + 1 if match["word"] else int(match["hour"])
            either_half = 1 <= hour <= 12 and not match[0].startswith("0")
            if hour:
                yield When(match.span(), None, time(hour, int(match["minute"] or 0)), None, either_half, bare=True)

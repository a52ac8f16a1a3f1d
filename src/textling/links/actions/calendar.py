"""An event as an action, with its iCalendar file."""

import uuid
from datetime import UTC, date, datetime, timedelta

from textling.links.actions.events import Event
from textling.links.link import Action, Link
from textling.links.providers import Providers, event_bounds
from textling.text.controls import printable


def calendar_action(event: Event, providers: Providers, now: datetime) -> Action | None:
    """The action that adds an event; None if the event is over, or lies beyond the calendar's end."""
    title, place = (printable(text) if text else None for text in (event.title, event.place))
    try:
        value, until = _bounds(event, now)
        start, end = event_bounds(value, until, now)
        if isinstance(end, datetime) and end <= (now if end.tzinfo is now.tzinfo else now.astimezone()):
            return None
        ics = _ics(start, end, title, place, now)
    except (ValueError, OverflowError):
        return None
    uri = providers.uri(Link(0, 0, value, "datetime", 1.0, value, until=until), now, title or "", place or "")
    return Action("calendar", title or "Add to calendar", value, uri, ics, until, place)


def _bounds(event: Event, now: datetime) -> tuple[str, str | None]:
    """The event's start and end as a link's `value` and `until` would give them."""
    if event.clock is None:
        assert event.day
        last = event.day + event.length - timedelta(days=1) if event.length else None
        return event.day.isoformat(), last.isoformat() if last else None
    day = event.day or event_bounds(event.clock.isoformat(), None, now)[0]
    start = datetime.combine(day, event.clock, event.clock.tzinfo or now.tzinfo)
    return start.isoformat(), (start + event.length).isoformat() if event.length else None


def _ics(start: date, end: date, title: str | None, place: str | None, now: datetime) -> str:
    import icalendar

    # A time with an offset is written in UTC, since an offset names no zone. One without stays the reader's own.
    start, end = (one.astimezone(UTC) if isinstance(one, datetime) and one.tzinfo else one for one in (start, end))
    # The same event gets the same id, so that adding it twice makes one entry.
    uid = uuid.uuid5(uuid.NAMESPACE_URL, f"textling:{start}/{end}/{title}/{place}")
    fields = {"uid": str(uid), "dtstamp": now.astimezone(UTC), "dtstart": start, "dtend": end}
    entry, calendar = icalendar.Event(), icalendar.Calendar()
    for name, value in {**fields, "summary": title, "location": place}.items():
        if value:
            entry.add(name, value)
    calendar.add("prodid", "-//textling//EN")
    calendar.add("version", "2.0")
    calendar.add_component(entry)
    return str(calendar.to_ical(), "utf-8")

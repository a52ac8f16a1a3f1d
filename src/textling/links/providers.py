"""What a tap on a link opens, and when it must open nothing."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from string import Formatter
from typing import TypeAlias
from urllib.parse import quote

from textling.errors import TextlingError
from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.patterns.tracking import carrier_page

Provider: TypeAlias = str | Callable[[Link], str | None] | None
"""A URI template, a function from a link to its URI, or None for no URI."""

DEFAULT_PROVIDERS: Mapping[str, Provider] = {
    "address": "https://www.google.com/maps/search/?api=1&query={value}",
    "datetime": "https://calendar.google.com/calendar/render?action=TEMPLATE&dates={start}/{end}",
    "flight": "https://www.flightradar24.com/data/flights/{value}",
    "tracking": "https://t.17track.net/en#nums={value}",
}
SAFE_SCHEMES = frozenset({"http", "https", "ftp", "ftps", "sftp", "mailto", "tel", "sms", "geo"})
EVENT_LENGTH = timedelta(hours=1)

_SCHEMES_THAT_RUN_CODE = frozenset({"javascript", "vbscript", "data", "file", "blob"})
_SCHEME = regex(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_FIELDS = ("value", "text", "detail")
_EVENT_FIELDS = ("start", "end", "start_iso", "end_iso", "title", "place")
_URI_PUNCTUATION = "%/:?#[]@!$&'()*+,;="
_NOT_IN_URI = regex(rf"[^\w.~{re.escape(_URI_PUNCTUATION)}-]", re.ASCII)
_DIALLING_CODE = regex(r"\d[*#＊＃]+\+?\d|[*#＊＃]\d{2,3}[*#＊＃]")
_COMMAND = regex(r"[^,]*?(?:[*#]|%2[3Aa])")
_STAR_CODE = regex(r"[*＊]\d\d[ +]{0,2}\Z")
_DIRECTION_CHANGE = regex("[\u202a-\u202e\n\r\u2029]")


class Providers:
    """Gives links their URIs.

    Args:
        providers: Replacements for the defaults, by type, or by type and detail ("tracking:UPS").
        schemes: URI schemes to allow beside the safe ones.
    """

    def __init__(self, providers: Mapping[str, Provider], schemes: Iterable[str]) -> None:
        self._schemes = SAFE_SCHEMES | {str(scheme).lower().rstrip(":/") for scheme in schemes}
        if unsafe := self._schemes & _SCHEMES_THAT_RUN_CODE:
            raise TextlingError(f"The scheme {min(unsafe)!r} can run code or read files. Leave it out of schemes.")
        self._providers = dict(providers)
        for key, provider in self._providers.items():
            self._check(key, provider)

    def with_provider(self, key: str, provider: Provider) -> "Providers":
        """A copy that has one more provider."""
        return Providers({**self._providers, key: provider}, self._schemes)

    def complete(self, text: str, links: list[Link], now: datetime) -> list[Link]:
        """The links of a text, each with its URI or its warning."""
        reversed_from = _reversed_stretches(text) if "\u202e" in text else []
        completed = []
        for link in links:
            warning = link.warning or _warning(text, link, reversed_from)
            uri = None if warning else self.uri(link, now)
            found = link.start, link.end, link.text, link.type, link.score, link.value
            is_done = uri == link.uri and warning == link.warning
            completed.append(link if is_done else Link(*found, uri, link.detail, warning, link.until))
        return completed

    def _provider(self, link: Link) -> Provider:
        for key in (f"{link.type}:{link.detail}", link.type) if self._providers else ():
            if key in self._providers:
                return self._providers[key]
        own_page = carrier_page(link.detail) if link.type == "tracking" else None
        return own_page or DEFAULT_PROVIDERS.get(link.type, _as_found)

    def uri(self, link: Link, now: datetime, title: str = "", place: str = "") -> str | None:
        """What a tap on a link opens. Only an action's event has a title and a place."""
        provider = self._provider(link)
        uri = _fill(provider, link, now, title, place) if isinstance(provider, str) else provider and provider(link)
        if not isinstance(uri, str) or (scheme := _scheme(uri)) not in self._schemes:
            return None
        if scheme == "tel":
            uri = uri.replace("%2B", "+")
            # After a pause these signs are tones; before it they are commands to the phone.
            if _COMMAND.match(uri):
                return None
        return quote(uri, safe=_URI_PUNCTUATION, errors="replace") if _NOT_IN_URI.search(uri) else uri

    def _check(self, key: str, provider: Provider) -> None:
        if provider is None or callable(provider):
            return
        if not isinstance(provider, str) or _scheme(provider) not in self._schemes:
            raise TextlingError(
                f"The provider for {key!r} must be a function, None, or a template that starts with one of "
                f"{', '.join(f'{scheme}:' for scheme in sorted(self._schemes))}. Allow an app's own with schemes=."
            )
        allowed = _FIELDS + _EVENT_FIELDS * (key == "datetime")
        try:
            fields = [part[1:] for part in Formatter().parse(provider) if part[1] is not None]
        except ValueError:
            fields = [("", "", None)]
        if any(name not in allowed or layout or conversion for name, layout, conversion in fields):
            raise TextlingError(
                f"The template for {key!r} has a field that does not exist. "
                f"Use {', '.join(f'{{{name}}}' for name in allowed)}, and double any other brace."
            )


def _as_found(link: Link) -> str | None:
    return link.uri


def _scheme(uri: str) -> str | None:
    match = _SCHEME.match(uri)
    return match[1].lower() if match else None


def _fill(template: str, link: Link, now: datetime, title: str, place: str) -> str | None:
    """Fill in a template. Fields are percent-encoded, so a message cannot add to the URI."""
    fields = {"value": link.value, "text": link.text, "detail": link.detail or ""}
    if link.type == "datetime":
        try:
            start, end = event_bounds(link.value, link.until, now)
            fields |= {"start": _compact(start), "end": _compact(end)}
        except (ValueError, OverflowError):  # The calendar ends with the year 9999.
            return None
        fields |= {"start_iso": start.isoformat(), "end_iso": end.isoformat(), "title": title, "place": place}
    return template.format_map({name: _encode(value) for name, value in fields.items() if name in template})


def _encode(value: str) -> str:
    return value if value.isalnum() and value.isascii() else quote(value, safe="", errors="replace")


def event_bounds(value: str, until: str | None, now: datetime) -> tuple[date, date]:
    """The start and end of a link's calendar event: two dates, of which the end is left out, or two datetimes.

    Without `until`, a date lasts all day and a time an hour. A bare time is its next occurrence.
    """
    if ":" not in value + (until or ""):
        return date.fromisoformat(value), date.fromisoformat(until or value) + timedelta(days=1)
    start = _next_occurrence(value, now)
    if until is None:
        return start, start + EVENT_LENGTH
    end = _next_occurrence(until, start) + timedelta(days=":" not in until)
    # A whole day at one end has no zone of its own.
    return start.replace(tzinfo=start.tzinfo or end.tzinfo), end.replace(tzinfo=end.tzinfo or start.tzinfo)


def _next_occurrence(value: str, now: datetime) -> datetime:
    if value[2] != ":":
        return datetime.fromisoformat(value)
    clock = time.fromisoformat(value)
    today = now.astimezone(clock.tzinfo) if clock.tzinfo else now
    moment = datetime.combine(today, clock, clock.tzinfo or now.tzinfo)
    return moment + timedelta(days=moment < today.replace(second=0, microsecond=0))


def _compact(moment: date) -> str:
    """The iCalendar form: 20250613, 20250613T190000, or 20250613T170000Z where the zone is known."""
    suffix = ""
    if isinstance(moment, datetime) and moment.tzinfo:
        moment, suffix = moment.astimezone(UTC).replace(tzinfo=None), "Z"
    return moment.isoformat().replace("-", "").replace(":", "").partition(".")[0] + suffix


def _warning(text: str, link: Link, reversed_from: list[int]) -> str | None:
    if reversed_from and (bisect_right(reversed_from, link.start) % 2 or "\u202e" in link.text):
        return "A direction override shows this text backwards."
    if link.type == "phone" and _is_dialling_code(text, link):
        return "The number is part of a * or # code, which can change a phone's settings."
    return None


def _is_dialling_code(text: str, link: Link) -> bool:
    """Whether the number stands in something like **21*5550142# or *72 5550142, which forward calls."""
    if "*" not in text and "#" not in text and text.isascii():
        return False
    if _STAR_CODE.search(text, max(link.start - 5, 0), link.start) or link.text.startswith(("*", "＊")):
        return True
    # The code's digits may have been read as the number's own. A star on each side is only emphasis.
    if link.start and _STAR_CODE.match(text[link.start - 1 : link.start + 3]) and not text.startswith("*", link.end):
        return True
    around = text[max(link.start - 6, 0) : link.start + len(link.text.partition(",")[0]) + 2]
    is_extension = around.count("#") == 1 and "*" not in around and "＊" not in around
    return not is_extension and _DIALLING_CODE.search(around) is not None


def _reversed_stretches(text: str) -> list[int]:
    """The offsets at which a right-to-left override comes into force and ends, in turn."""
    bounds: list[int] = []
    depth = 0  # of embeddings, counted from the override
    for change in _DIRECTION_CHANGE.finditer(text):
        was_reversed = depth > 0
        if change[0] in "\n\r\u2029":
            depth = 0
        elif change[0] == "\u202c":
            depth = max(depth - 1, 0)
        elif was_reversed or change[0] == "\u202e":
            depth += 1
        if was_reversed != (depth > 0):
            bounds.append(change.start())
    return bounds

"""What the finders take and give."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Link:
    """An entity in a message.

    Attributes:
        start: Offset of the first code point.
        end: Offset just past the last code point.
        text: The entity as written.
        type: One of `TYPES`, or a type of your own.
        score: Confidence, from 0 to 1.
        value: The normal form, such as E.164 or ISO 8601.
        uri: What a tap opens; None where the action is to copy, and for a link with a warning.
        detail: A parcel's carrier, a flight's airline, a card's issuer, or a phone's extension or PIN.
        warning: Why the link looks built to deceive; None for an ordinary link.
        until: The end of a range of dates or times, in ISO 8601 like `value`; for days, the last one included.
    """

    start: int
    end: int
    text: str
    type: str
    score: float
    value: str
    uri: str | None = None
    detail: str | None = None
    warning: str | None = None
    until: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The link as JSON-ready values."""
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Action:
    """Something to do next in a conversation.

    Attributes:
        type: One of call, text, email, open, map, track, copy and calendar.
        title: For its chip, in English: "Call 415-555-0142". An event's is its own, such as "Dinner", if it has one.
        value: Its link's value, which is what to copy; for an event, the start in ISO 8601.
        uri: What a tap opens; None where the action is to copy.
        ics: An event as an iCalendar file, with its title and place.
        until: An event's end, if the conversation gives one.
        place: An event's place, if the conversation gives one.
    """

    type: str
    title: str
    value: str
    uri: str | None = None
    ics: str | None = None
    until: str | None = None
    place: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The action as JSON-ready values."""
        return {name: getattr(self, name) for name in self.__slots__}


class Context(NamedTuple):
    """What a message is read against."""

    language: str
    """Lower-case ISO 639 code."""
    region: str | None
    """Upper-case ISO 3166 code: the locale's own, else the likeliest one for its language."""
    now: datetime
    date_scorer: Callable[[list[str], int, int], float] | None = None
    """That of the model in use; None for the bundled one."""

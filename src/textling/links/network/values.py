"""Turns the spans that the networks find into links, by rules that hold for any model."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.overlaps import apart
from textling.links.phones import dialled_end, read_phones

_BLANK_LINE = regex(r"\n\s*\n|\u2029")
# "text 988" has the shape of "Hauptstraße 9".
_NUMBER_TO_DIAL = regex(
    r"\b(?:call|text|txt|sms|dial|phone)(?: (?:me|us)? ?(?:on|at)| \w+ to)?:? (\d{3,6})\Z", re.IGNORECASE
)


class Found(NamedTuple):
    """A span that the networks take for an entity."""

    score: float
    start: int
    end: int
    type: str


def to_links(text: str, spans: Iterable[Found], region: str | None) -> list[Link]:
    """The links of the best spans, in order and never overlapping."""
    whole = (span for span in spans if not _BLANK_LINE.search(text, span.start, span.end))
    links: list[Link] = []
    for score, start, end, kind in apart(sorted(whole, reverse=True)):
        written = text[start:end]
        may_dial = kind == "address" and written[-1].isdecimal()
        if may_dial and (dialled := _NUMBER_TO_DIAL.search(text, max(start - 30, 0), end)):
            kind, start = "phone", dialled.start(1)
        if kind == "phone":
            found = list(read_phones(text, start, end, round(score, 3), region))
        else:
            found = [Link(start, end, written, kind, round(score, 3), " ".join(written.split()))]
        for link in found:
            # A phone may have grown over the next span.
            if not links or link.start >= dialled_end(text, links[-1]):
                links.append(link)
    return links

"""Decides between links of different types that claim the same characters.

Two principles apply. A part of something larger is not a thing of its own: the "May 8" in a street's name is no
date. Otherwise the harder evidence wins: a scheme or a checksum, then a label, then the networks' judgement.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import pairwise
from operator import attrgetter
from typing import Protocol, TypeVar

from textling.links.lazy import regex
from textling.links.link import Link
from textling.links.patterns.cues import is_within
from textling.links.patterns.opaque import opaque_spans

_REGISTERED, _TRAINED, _FULL_DATE = "registered pattern", "trained type", "full date"

_RANK = {
    _REGISTERED: 0,
    "url": 1,
    "email": 1,
    "iban": 2,
    "tracking": 3,
    "otp": 4,
    _TRAINED: 5,
    "card": 6,
    "isbn": 6,
    "money": 7,
    "flight": 8,
    _FULL_DATE: 9,
    "address": 10,
    "phone": 10,
    "datetime": 11,
}
# What a link of each kind gives way to, whatever their ranks, if it lies strictly inside.
_PART_OF = {
    _REGISTERED: ("url", "email", "iban", "tracking"),
    "flight": ("address", "phone", "datetime", _FULL_DATE),
    "address": ("datetime",),
    "phone": ("datetime",),
    "otp": ("phone",),
}
_NUMERIC_DATE = regex(r"(?<!\d)(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:\d\d){1,2})(?!\d)")
_SLASHED_NUMBER = regex(r"\D+(\d\d?/\d\d?)")
_MORE_GROUPS = regex(r"\d[./-]|\+\d{1,3} ")


class _Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


_Span = TypeVar("_Span", bound=_Placed)
_start = attrgetter("start")


def apart(best_first: Iterable[_Span]) -> list[_Span]:
    """The spans that no better one overlaps, in the order of the text."""
    taken: set[int] = set()
    kept = []
    for span in best_first:
        if taken.isdisjoint(places := range(span.start, span.end)):
            taken.update(places)
            kept.append(span)
    return sorted(kept, key=_start)


def longest(spans: Iterable[_Span]) -> list[_Span]:
    """The spans that no longer one overlaps, in the order of the text."""
    return apart(sorted(spans, key=lambda span: span.start - span.end))


def settle(text: str, links: list[Link], registered: Collection[str]) -> list[Link]:
    """The links that stay, in order and never overlapping. `registered` names the types of users' patterns."""
    if opaque := opaque_spans(text):
        links = [link for link in links if link.type in registered or not is_within(opaque, link.start)]
    if len(links) < 2:
        return links
    links = sorted(links, key=_start)
    if all(one.end <= other.start for one, other in pairwise(links)):
        return links
    kinds: dict[str, list[Link]] = {}
    for link in links:
        kinds.setdefault(_kind(text, link, registered), []).append(link)
    contenders = [
        (_RANK[kind], link)
        for kind, members in kinds.items()
        for link in members
        if not any(_lies_inside(link, kinds.get(whole, [])) for whole in _PART_OF.get(kind, ()))
        and not (kind == "address" and _is_numbered_by_a_date(link, kinds.get("datetime", [])))
    ]
    contenders.sort(key=lambda contender: (contender[0], contender[1].start, -contender[1].end))
    return apart(link for _, link in contenders)


def blank_out(text: str, links: Iterable[Link]) -> str:
    """The text with a placeholder for every character of the ordered links."""
    return spliced(text, ((link.start, link.end, "\ufffc" * (link.end - link.start)) for link in links))


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """The text with a replacement between each start and end. The changes are in order."""
    pieces, position = [], 0
    for start, end, replacement in changes:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def _kind(text: str, link: Link, registered: Collection[str]) -> str:
    if link.type in registered:
        return _REGISTERED
    if link.type == "datetime" and (date := _NUMERIC_DATE.search(text, link.start, link.end)):
        # 01.02.03.04.05 is a French phone number.
        before, after = text[max(date.start() - 5, 0) : date.start()], text[date.end() : date.end() + 2]
        goes_on = _MORE_GROUPS.search(before) or _MORE_GROUPS.match(after[::-1])
        return "datetime" if goes_on else _FULL_DATE
    return link.type if link.type in _RANK else _TRAINED


def _is_numbered_by_a_date(address: Link, dates: list[Link]) -> bool:
    """Whether the address's one number is likelier a date: "Dr Lee 6/12" has the shape of "Dlouhá 6/12"."""
    if (shape := _SLASHED_NUMBER.fullmatch(address.text)) is None:
        return False
    number = address.start + shape.start(1)
    index = bisect_right(dates, number, key=_start)
    return index > 0 and dates[index - 1].end > number and dates[index - 1].score > address.score


def _lies_inside(link: Link, wholes: list[Link]) -> bool:
    index = bisect_right(wholes, link.start, key=_start)
    if not index or link.end > wholes[index - 1].end or len(link.text) == len(wholes[index - 1].text):
        return False
    # An address has a number of its own; without one it is just a flight and the words around it.
    whole = wholes[index - 1]
    return whole.type != "address" or any(map(str.isdigit, whole.text[: link.start - whole.start]))

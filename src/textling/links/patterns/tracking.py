"""Parcel tracking numbers.

A number counts if its format is unmistakable, if its carrier is named and its format fits, or if it is labelled
as a tracking number. One that has its carrier's format and fails the check digit never counts.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from textling.links.link import Context, Link
from textling.links.patterns.check_digits import CHECKS
from textling.links.patterns.cues import (
    Cues,
    Message,
    Span,
    any_near,
    filler_pattern,
    first_after,
    last_before,
    read_table,
)

_ENOUGH_DIGITS = re.compile(r"[0-9](?:[A-Za-z -]{0,4}[0-9]){5}")
# Groups that single spaces or hyphens join. One without digits is a few capitals, such as a country code.
_GROUP = r"(?:[A-Za-z]*+[0-9][A-Za-z0-9]*+|[A-Z]{1,4}+(?![A-Za-z0-9]))"
_RUN = re.compile(rf"(?<![A-Za-z0-9]){_GROUP}(?:[ \xa0-]{_GROUP})*+")
_SHORT_NUMBER = re.compile(r"(?:[0-9][ \xa0-]?){1,19}")  # No carrier's is known by its digits alone.
_PIECE = re.compile("[A-Za-z0-9]+")
_INSIDE_NUMBER = re.compile(r"(?<=[0-9][.,:/])|(?<=[+$£€¥@])")
_NUMBER_GOES_ON = re.compile(r"[.,:/][0-9]{1,4}(?![0-9])|[%@]")
_SHORTEST, _LONGEST = 8, 41
_MOST_GROUPS = 40
_REACH = 200


class _Format(NamedTuple):
    carrier: str
    pattern: re.Pattern[str]
    """Its first group, if it has one, is the part that `check` reads."""
    check: str | None
    unmistakable: bool


class _Tables:
    """`data/carriers.toml`."""

    def __init__(self) -> None:
        table = read_table("carriers")
        carriers = table["carriers"]
        self.formats = [
            _Format(name, re.compile(form["pattern"]), form.get("check"), form.get("unmistakable", False))
            for name, carrier in carriers.items()
            for form in carrier.get("formats", [])
        ]
        self.names: dict[str, str] = {
            name: carrier["names"] for name, carrier in carriers.items() if "names" in carrier
        }
        self.any_name = Cues(*self.names.values())
        self.pages: dict[str, str] = {name: carrier["page"] for name, carrier in carriers.items() if "page" in carrier}
        self.posts: dict[str, str] = table["posts"]
        self.labels = Cues(table["labels"])
        self.parcel_words = Cues(table["parcel_words"], table["labels"])
        self.any_word = Cues(*self.names.values(), table["parcel_words"], table["labels"])
        self.other_labels = Cues(table["other_labels"])
        self.filler = filler_pattern(table["filler"])


_tables = cache(_Tables)


class _Message(Message):
    """A text and where it speaks of parcels."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_about_parcels = _tables().any_word.within(self.folded, 0, len(text))
        lists = _tables().any_name, _tables().parcel_words
        self.names, self.parcel_words = (self.spans(cues) if self.is_about_parcels else [] for cues in lists)

    def carriers_near(self, start: int, end: int) -> list[str]:
        """The carriers named just before and after, the nearer first."""
        spans = [span for span in (last_before(self.names, start), first_after(self.names, end)) if span]
        gaps = sorted((max(start - span[1], span[0] - end), span) for span in spans)
        return [_carrier_called(self.folded[first:last]) for gap, (first, last) in gaps if gap <= _REACH]

    def leads_to(self, spans: list[Span], start: int) -> Span | None:
        """The span that stands directly before the offset, but for words such as "number is"."""
        span = last_before(spans, start)
        adjacent = span and start - span[1] <= 30 and _tables().filler.fullmatch(self.folded, span[1], start)
        return span if adjacent else None


def carrier_page(carrier: str | None) -> str | None:
    """The template of the carrier's own tracking page, if it has one that takes a number."""
    return _tables().pages.get(carrier or "")


def find_tracking_numbers(text: str, context: Context) -> Iterator[Link]:
    """The tracking numbers in a text, with the carrier, where it can be told, as `detail`."""
    if (digits := _ENOUGH_DIGITS.search(text)) is None:
        return
    message = None
    for run in _RUN.finditer(text, max(digits.start() - _LONGEST, 0)):
        if len(run[0]) < _SHORTEST:
            continue
        message = message or _Message(text)
        if not message.is_about_parcels and _SHORT_NUMBER.fullmatch(run[0]):
            continue
        candidates = list(_candidates(text, run))
        taken: list[Link] = []
        for judge in (_by_format, _by_label):
            for start, end, number in candidates:
                if any(start < link.end and link.start < end for link in taken[-_MOST_GROUPS:]):
                    continue
                if verdict := judge(number, text[start:end], start, end, message):
                    taken.append(Link(start, end, text[start:end], "tracking", verdict[1], number, detail=verdict[0]))
        yield from taken


def _candidates(text: str, run: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """A run, the run without a neighbouring word or two, and each group alone; the longest first."""
    groups = [piece.span() for piece in _PIECE.finditer(text, *run.span())]
    spans = {group for group in groups if group[1] - group[0] >= _SHORTEST}
    if len(groups) <= _MOST_GROUPS:
        spans.update((first[0], last[1]) for first in groups[:3] for last in groups[-3:])
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        number = "".join(_PIECE.findall(text, start, end)).upper()
        splits_word = text[start - 1 : start] == "-" != text[start - 2 : start - 1] and start > run.start()
        if not _SHORTEST <= len(number) <= _LONGEST or splits_word or (end < run.end() and text[end] == "-"):
            continue
        if not _INSIDE_NUMBER.match(text, start) and not _NUMBER_GOES_ON.match(text, end):
            yield start, end, number


def _fitting_formats(number: str) -> list[tuple[_Format, bool]]:
    """The formats whose shape the number has, each with whether the check digit is right."""
    matches = ((form, form.pattern.fullmatch(number)) for form in _tables().formats)
    return [
        (form, form.check is None or CHECKS[form.check](match[match.lastindex or 0]))
        for form, match in matches
        if match
    ]


def _by_format(number: str, written: str, start: int, end: int, message: _Message) -> tuple[str | None, float] | None:
    """The carrier and the score, if the number has a known format and the context that this format needs."""
    named = message.carriers_near(start, end)
    about_parcel = any_near(message.parcel_words, start, end, _REACH)
    if number.isdigit() and len(number) < 20 and not named and not about_parcel:
        return None
    valid = [form for form, checks_out in _fitting_formats(number) if checks_out]
    for form in valid:
        if form.unmistakable:
            same = [carrier for carrier in named if any(other.carrier == carrier for other in valid)]
            return (same[0] if same else _carrier_of(form, number)), 1.0
    if not valid or _tables().other_labels.ends_at(message.folded, start):
        return None
    introduced = message.leads_to(message.parcel_words, start) or message.leads_to(message.names, start)
    # Up to eleven digits could as well be the carrier's phone number.
    could_be_phone = number.isdigit() and (len(number) <= 11 or (written.startswith("0") and len(number) <= 13))
    for carrier in named:
        for form in valid:
            if form.carrier != carrier:
                continue
            if introduced or (not could_be_phone and (about_parcel or form.check)):
                return carrier, 0.95
            if about_parcel and form.check and written == number:
                return carrier, 0.8
    checked = [form for form in valid if form.check]
    if about_parcel and not named and checked and (introduced or len(number) >= 12) and not could_be_phone:
        return (checked[0].carrier if len({form.carrier for form in checked}) == 1 else None), 0.8
    return None


def _by_label(number: str, written: str, start: int, end: int, message: _Message) -> tuple[str | None, float] | None:
    """The carrier and the score, if the words before say that the number is a parcel's, whatever its format."""
    label = message.leads_to(message.parcel_words, start)
    name = message.leads_to(message.names, start)
    if not (label or name) or sum(map(str.isdigit, number)) < (9 if number.isdigit() else 6):
        return None
    groups = _PIECE.findall(written)
    if len(groups) > 1 and (
        (groups[0].isalpha() and len(groups[0]) > 3) or groups[-1].isalpha() or len(groups[-1]) == 1
    ):
        return None
    if _tables().other_labels.ends_at(message.folded, start):
        return None
    named = message.carriers_near(start, end)
    if not (label and _tables().labels.within(message.folded, *label)):
        # "parcel 123" or "GLS 123" alone is not enough, unless the number is long and has letters.
        about_parcel = any_near(message.parcel_words, start, end, _REACH)
        distinctive = label is not None and len(groups) == 1 and len(number) >= 12 and not number.isdigit()
        if not (distinctive or (named and about_parcel)) or (
            number.isdigit() and len(number) <= 11 and len(groups) > 1
        ):
            return None
    for form, checks_out in _fitting_formats(number):
        if not checks_out and (form.carrier in named[:1] or (form.unmistakable and not number.isdigit())):
            return None
    return (named[0] if named else None), 0.75


def _carrier_of(form: _Format, number: str) -> str | None:
    return _tables().posts.get(number[-2:]) if form.check == "s10" else form.carrier


@lru_cache(maxsize=256)
def _carrier_called(name: str) -> str:
    return next(carrier for carrier, names in _tables().names.items() if (0, len(name)) in Cues(names).spans(name))

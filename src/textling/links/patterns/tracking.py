"""Parcel tracking numbers.

A number counts if its format is unmistakable, if its carrier is named and its format fits, or if it is labelled
as a tracking number. One that has its carrier's format and fails the check digit never counts.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.patterns.check_digits import CHECKS
from textling.links.patterns.cues import Cues, Message, first_after, last_before, read_table, word_list

_ENOUGH_DIGITS = regex(r"[0-9](?:[A-Za-z -]{0,4}[0-9]){5}")
# Groups that single spaces or hyphens join. One without digits is a few capitals, such as a country code.
_GROUP = r"(?:[A-Za-z]*+[0-9][A-Za-z0-9]*+|[A-Z]{1,4}+(?![A-Za-z0-9]))"
_RUN = regex(rf"(?<![A-Za-z0-9]){_GROUP}(?:[ \xa0-]{_GROUP})*+")
_SHORT_NUMBER = regex(r"(?:[0-9][ \xa0-]?){1,19}")  # No carrier's is known by its digits alone.
_PIECE = regex("[A-Za-z0-9]+")
_INSIDE_NUMBER = regex(r"(?<=[0-9][.,:/])|(?<=[+$£€¥@])")
_NUMBER_GOES_ON = regex(r"[.,:/][0-9]{1,4}(?![0-9])|[%@]")
_SHORTEST, _LONGEST = 8, 41
_MOST_GROUPS = 40
_REACH = 200
_PARCEL_WORDS = "parcel_words labels"


class _Format(NamedTuple):
    carrier: str
    pattern: re.Pattern[str]
    """Its first group, if it has one, is the part that `check` reads."""
    check: str | None
    unmistakable: bool


@cache
def _formats() -> list[_Format]:
    return [
        _Format(name, re.compile(form["pattern"]), form.get("check"), form.get("unmistakable", False))
        for name, carrier in read_table("carriers")["carriers"].items()
        for form in carrier.get("formats", [])
    ]


def carrier_page(carrier: str | None) -> str | None:
    """The template of the carrier's own tracking page, if it has one that takes a number."""
    page: str | None = read_table("carriers")["carriers"].get(carrier, {}).get("page")
    return page


def find_tracking_numbers(text: str, context: Context) -> Iterator[Link]:
    """The tracking numbers in a text, with the carrier, where it can be told, as `detail`."""
    if (digits := _ENOUGH_DIGITS.search(text)) is None:
        return
    message = None
    for run in _RUN.finditer(text, max(digits.start() - _LONGEST, 0)):
        if len(run[0]) < _SHORTEST:
            continue
        message = message or Message(text, "carriers")
        if not message.spans("names parcel_words labels") and _SHORT_NUMBER.fullmatch(run[0]):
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
    matches = ((form, form.pattern.fullmatch(number)) for form in _formats())
    return [
        (form, form.check is None or CHECKS[form.check](match[match.lastindex or 0]))
        for form, match in matches
        if match
    ]


def _by_format(number: str, written: str, start: int, end: int, message: Message) -> tuple[str | None, float] | None:
    """The carrier and the score, if the number has a known format and the context that this format needs."""
    named = _carriers_near(message, start, end)
    about_parcel = message.mentions(_PARCEL_WORDS, (start, end), _REACH)
    if number.isdigit() and len(number) < 20 and not named and not about_parcel:
        return None
    valid = [form for form, checks_out in _fitting_formats(number) if checks_out]
    for form in valid:
        if form.unmistakable:
            same = [carrier for carrier in named if any(other.carrier == carrier for other in valid)]
            return (same[0] if same else _carrier_of(form, number)), 1.0
    if not valid or message.ends_at("other_labels", start):
        return None
    introduced = any(message.label(message.spans(kinds), start) for kinds in (_PARCEL_WORDS, "names"))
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


def _by_label(number: str, written: str, start: int, end: int, message: Message) -> tuple[str | None, float] | None:
    """The carrier and the score, if the words before say that the number is a parcel's, whatever its format."""
    label = message.label(message.spans(_PARCEL_WORDS), start)
    name = message.label(message.spans("names"), start)
    if not (label or name) or sum(map(str.isdigit, number)) < (9 if number.isdigit() else 6):
        return None
    groups = _PIECE.findall(written)
    if len(groups) > 1 and (
        (groups[0].isalpha() and len(groups[0]) > 3) or groups[-1].isalpha() or len(groups[-1]) == 1
    ):
        return None
    if message.ends_at("other_labels", start):
        return None
    named = _carriers_near(message, start, end)
    if not (label and word_list("carriers", "labels").within(message.folded, *label)):
        # "parcel 123" or "GLS 123" alone is not enough, unless the number is long and has letters.
        about_parcel = message.mentions(_PARCEL_WORDS, (start, end), _REACH)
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
    posts: dict[str, str] = read_table("carriers")["posts"]
    return posts.get(number[-2:]) if form.check == "s10" else form.carrier


def _carriers_near(message: Message, start: int, end: int) -> list[str]:
    """The carriers named just before and after, the nearer first."""
    names = message.spans("names")
    spans = [span for span in (last_before(names, start), first_after(names, end)) if span]
    gaps = sorted((max(start - span[1], span[0] - end), span) for span in spans)
    return [_carrier_called(message.folded[first:last]) for gap, (first, last) in gaps if gap <= _REACH]


@lru_cache(maxsize=256)
def _carrier_called(name: str) -> str:
    carriers: dict[str, dict[str, str]] = read_table("carriers")["carriers"]
    return next(key for key, one in carriers.items() if (0, len(name)) in Cues(one.get("names", "")).spans(name))

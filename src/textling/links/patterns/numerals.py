"""Numbers in digits, in words or in both: "1.234,50", "two hundred and five", "1.5 million", "1억 5천만"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from textling.links.lazy import regex

NUMERAL = (
    r"\d{1,3}(?:(?! \d{3}[ .-]\d{3}[ .-]\d{4})[ '.,٬]\d{3}(?!\d))+(?:[.,٫]\d+)?"
    r"|\d{1,2}(?:,\d\d)+,\d{3}(?:\.\d+)?|\d+(?:[.,٫]\d+)*"
)
"""Digits with their marks, which stop before a phone number. The second form is India's: 1,00,000."""

_LONGEST = 24
_PARTS = regex(r"(\d+|\d{1,3}([ '.,])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_AMBIGUOUS = regex(r"[1-9]\d{0,2}([.,])\d{3}")


def read_digits(written: str, decimal_mark: str | None = None) -> Decimal | None:
    """The value of a `NUMERAL`, with either decimal mark. In "1.250" the mark groups, unless it is `decimal_mark`."""
    written = written.replace("٬", ",").replace("٫", ".")
    ambiguous = _AMBIGUOUS.fullmatch(written)
    if ambiguous and ambiguous[1] != decimal_mark:
        return Decimal(written.replace(ambiguous[1], ""))
    parts = _PARTS.fullmatch(written) if len(written) <= _LONGEST else None
    return Decimal(re.sub(r"\D", "", parts[1]) + (f".{parts[3]}" if parts[3] else "")) if parts else None


def is_scale(value: Decimal | int) -> bool:
    """Whether a number word multiplies what stands before it, as "hundred" does."""
    return value >= 100 and str(value).rstrip("0") == "1"


def add_up(parts: Sequence[tuple[Decimal, bool]]) -> Decimal | None:
    """The number that parts spell, each a value and whether it is a scale; None if they spell several.

    A scale multiplies all smaller terms before it: 2, 100, 5, 1000 → 200, 5, 1000 → 205000.
    """
    terms: list[tuple[Decimal, Decimal]] = []  # Each with the scale that made it, or 1.
    for value, scales in parts:
        if scales:
            smaller = Decimal(0)
            while terms and terms[-1][1] <= value:
                smaller += terms.pop()[0]
            terms.append(((smaller or 1) * value, value))
        elif not terms or _fits_after(*terms[-1], value):
            terms.append((value, Decimal(1)))
        else:
            return None
    return sum((term for term, _ in terms), Decimal(0)) if terms else None


def _fits_after(term: Decimal, scale: Decimal, value: Decimal) -> bool:
    """Twenty five and fünfundzwanzig are one number; five ten is two."""
    if scale > 1:
        return value < scale
    room = 100 if term % 100 == 0 else 20 if term in (60, 80) else 10 if term % 10 == 0 else 0  # soixante-quinze
    return value < room or (term < 10 and value in range(20, 100, 10))

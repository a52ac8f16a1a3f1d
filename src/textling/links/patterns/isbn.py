"""International Standard Book Numbers."""

import re
from collections.abc import Iterator

from textling.links.lazy import module, regex
from textling.links.link import Context, Link

_ISBN = module("stdnum.isbn")
_SHAPE = regex(
    r"[0-9](?<![0-9+_/=].)(?<![0-9][.,-].)(?:(?<=9)7[89](?:[ -]?[0-9]){10}|(?:[ -]?[0-9]){8}[ -]?[0-9Xx])"
    r"(?![A-Za-z0-9_@]|[.-][0-9])"
)
_LABEL = regex(r"isbn(?:[ -]?1[03])?(?: (?:no\.?|number))?(?: is)?[ :：#]*\Z", re.IGNORECASE)
_PRINTED_TEN = regex(r"[0-9]{1,5}-[0-9]{2,7}-[0-9]{1,6}-[0-9Xx]")


def find_isbns(text: str, context: Context) -> Iterator[Link]:
    """The ISBNs whose check digit is right. Ten digits could be a phone, so they need the label or a book's hyphens."""
    position = 0
    while match := _SHAPE.search(text, position):
        start, number = match.start(), re.sub("[ -]", "", match[0]).upper()
        stands_alone = not re.match("[A-Za-z]", text[start - 1 : start])
        is_plain = stands_alone and (len(number) == 13 or _PRINTED_TEN.fullmatch(match[0]))
        position = start + 1  # The 13 of "ISBN-13 978…" is a false start.
        if (is_plain or _LABEL.search(text, max(start - 25, 0), start)) and _ISBN.is_valid(number):
            position = match.end()
            yield Link(start, position, match[0], "isbn", 1.0, number)

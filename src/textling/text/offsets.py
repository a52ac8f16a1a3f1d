"""Offsets in code points, as Python counts, and in UTF-16 units, as JavaScript, Java and Swift count."""

import re
from bisect import bisect_left

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Utf16Offsets:
    """Converts the offsets of one text.

    In "😀 hi" the word starts at code point 2 and at UTF-16 unit 3. A lone surrogate is one of each.
    """

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _TWO_UNITS.finditer(text)]
        self._units = [point + earlier for earlier, point in enumerate(self._points)]
        self.length = len(text) + len(self._points)
        """The length of the text in UTF-16 units."""

    def from_code_point(self, offset: int) -> int:
        """The UTF-16 offset of a code point offset."""
        return offset + bisect_left(self._points, offset)

    def to_code_point(self, offset: int) -> int:
        """The code point offset of a UTF-16 offset. One that splits a character moves to the character's start."""
        return offset - bisect_left(self._units, offset)

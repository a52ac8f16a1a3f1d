"""Turns words into the model's token ids, mending typos and finishing a half-typed last word."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from zlib import crc32

START = 0
BUCKETS = 256
"""Ids 1 to 256 stand for unknown words, by their last letters."""
FIRST_WORD = 1 + BUCKETS

_STRETCHED = re.compile(r"((.)\2)\2+")
_DOUBLED = re.compile(r"(.)\1+")
# "goooood" is tried as good, then god; "helpp" with every double letter single.
_SQUEEZES = ((_STRETCHED, itemgetter(1)), (_STRETCHED, itemgetter(2)), (_DOUBLED, itemgetter(1)))
_SHORTEST_MENDED, _LONGEST_MENDED, _SHORTEST_PART = 4, 24, 4
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# A finger slips along its row, and spelling slips between vowels.
_SLIPS = {
    key: (row[max(place - 1, 0) : place + 2] + "aeiou" * (key in "aeiou")).replace(key, "")
    for row in _KEY_ROWS
    for place, key in enumerate(row)
}


class Vocabulary:
    """The words that a model knows, commonest first.

    Args:
        length: How many words, from the end of a message, the model reads.
    """

    def __init__(self, words: Sequence[str], length: int) -> None:
        self.words = words
        self.length = length
        self.ids = dict(zip(words, range(FIRST_WORD, FIRST_WORD + len(words)), strict=True))

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def encode(self, words: list[str], *, unfinished: bool = False) -> tuple[list[int], list[str]]:
        """Token ids, last word first and closed by START; and the words that were read in place of unknown ones.

        Args:
            unfinished: Whether the last word may still be being typed.
        """
        words = words[: -self.length - 1 : -1]
        known = self.ids
        ids = [*map(known.get, words, repeat(START)), START]
        if ids.index(START) == len(words):
            return ids, []
        mended: list[str] = []
        for word in words:
            if word in known:
                mended.append(word)
            else:
                mended += self.mend(word, unfinished and not mended)[::-1]
        ids = [known.get(word) or 1 + crc32(word[-3:].encode()) % BUCKETS for word in mended[: self.length]]
        return [*ids, START], mended[::-1]

    def mend(self, word: str, unfinished: bool = False) -> list[str]:
        """The known words that an unknown one most likely stands for, or else the word itself."""
        if len(word) > _LONGEST_MENDED or word.isdigit():
            return [word]
        for pattern, shorten in _SQUEEZES if _DOUBLED.search(word) else ():
            if (squeezed := pattern.sub(shorten, word)) in self.ids:
                return [squeezed]
        if len(word) > 3 and word[-1] == "s" and word[:-1] in self.ids:
            return [word[:-1]]
        candidates = self._completions(word) if unfinished else []
        if not candidates and len(word) >= _SHORTEST_MENDED:
            candidates = self._one_edit_away(word)
        return [min(candidates, key=self.ids.__getitem__)] if candidates else self._parts(word)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)

    @cached_property
    def _by_outline(self) -> dict[tuple[int, str, str], list[str]]:
        """Words by length, first letter, and last letter."""
        index: dict[tuple[int, str, str], list[str]] = {}
        for word in self.words:
            index.setdefault((len(word), word[0], word[-1]), []).append(word)
        return index

    def _completions(self, word: str) -> list[str]:
        ordered = self._sorted
        return ordered[bisect_left(ordered, word) : bisect_left(ordered, word + "\U0010ffff")]

    def _one_edit_away(self, word: str) -> list[str]:
        """Known words that differ by a letter added, dropped, slipped or swapped; the first letter is trusted."""
        size, half = len(word), len(word) // 2
        edits = [word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :] for cut in range(size - 1)]
        if size > _SHORTEST_MENDED:
            edits += [word[:cut] + word[cut + 1 :] for cut in range(1, size)]
        # A dropped or slipped letter leaves one half of the word whole, so only words sharing a half are tried.
        start, end, outlines = word[:half], word[half:], self._by_outline
        alike = outlines.get((size, word[0], word[-1]), []) + outlines.get((size + 1, word[0], word[-1]), [])
        near = [other for other in alike if end in other or start in other]
        near += [other for other in self._completions(word[:-1]) if 0 <= len(other) - size <= 1]
        return [*filter(self.ids.__contains__, edits), *(other for other in near if _is_slip(word, other))]

    def _parts(self, word: str) -> list[str]:
        """Splits a hashtag or compound at its longest known start: "happybirthday" gives happy, birthday."""
        for cut in range(len(word) - 3, _SHORTEST_PART - 1, -1):
            if word[:cut] in self.ids:
                rest = word[cut:]
                return [word[:cut], *([rest] if rest in self.ids else self._parts(rest))]
        return [word]


def _is_slip(typed: str, meant: str) -> bool:
    """Whether `typed` is `meant` with one letter dropped, or replaced by a likely one."""
    cut = 1
    while cut < len(typed) and typed[cut] == meant[cut]:
        cut += 1
    if len(meant) > len(typed):
        return meant[cut + 1 :] == typed[cut:]
    return meant[cut + 1 :] == typed[cut + 1 :] and typed[cut] in _SLIPS.get(meant[cut], typed[cut])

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
_PAIR, _TRIPLE = re.compile(r"(.)\1"), re.compile(r"(.)\1\1")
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
        self._shortenings: dict[str, dict[str, str]] = {}

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def encode(self, words: list[str], *, unfinished: bool = False) -> tuple[list[int], list[str]]:
        """Token ids, last word first and closed by START; and the words that were read in place of unknown ones.

        Args:
            unfinished: Whether the last word may still be being typed.
        """
        words = words[: -self.length - 1 : -1]
        ids = [*map(self.ids.get, words, repeat(START)), START]
        place = ids.index(START)
        if place == len(words):
            return ids, []
        while place < len(words):
            parts = self.mend(words[place], unfinished and not place)[::-1]
            words[place : place + 1] = parts
            ids[place : place + 1] = map(self._id, parts)
            place = ids.index(START, place)
        del ids[self.length : -1]
        return ids, words[::-1]

    def mend(self, word: str, unfinished: bool = False) -> list[str]:
        """The known words that an unknown one most likely stands for, or else the word itself."""
        if len(word) > _LONGEST_MENDED or word.isdigit():
            return [word]
        if _PAIR.search(word):
            for pattern, shorten in _SQUEEZES if _TRIPLE.search(word) else _SQUEEZES[-1:]:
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

    def _id(self, word: str) -> int:
        return self.ids.get(word) or 1 + crc32(word[-3:].encode()) % BUCKETS

    def _completions(self, word: str) -> list[str]:
        ordered = self._sorted
        return ordered[bisect_left(ordered, word) : bisect_left(ordered, word + "\U0010ffff")]

    def _one_edit_away(self, word: str) -> list[str]:
        """Known words that differ by a letter added, dropped, slipped or swapped; the first letter is trusted."""
        index = self._shortenings.get(word[0]) or self._index_shortenings(word[0])
        # Two words that are one edit apart become the same once either or both have lost a letter.
        near = " ".join(filter(None, map(index.get, _shortenings(word)))).split()
        found = [other for other in near if _is_slip(word, other)] if near else near
        if (swapped := word[1] + word[0] + word[2:]) in self.ids:
            found.append(swapped)
        return found

    def _index_shortenings(self, initial: str) -> dict[str, str]:
        """The words that start with `initial`, joined by spaces, under each of their shortenings.

        One initial takes milliseconds, and all of them would slow a command that mends a single word.
        """
        index: dict[str, str] = {}
        for word in self._completions(initial):
            for short in _shortenings(word) if len(word) >= _SHORTEST_MENDED else ():
                index[short] = f"{index[short]} {word}" if short in index else word
        if index:
            self._shortenings[initial] = index
        return index

    def _parts(self, word: str) -> list[str]:
        """Splits a hashtag or compound at its longest known start: "happybirthday" gives happy, birthday."""
        for cut in range(len(word) - 3, _SHORTEST_PART - 1, -1):
            if word[:cut] in self.ids:
                rest = word[cut:]
                return [word[:cut], *([rest] if rest in self.ids else self._parts(rest))]
        return [word]


def _shortenings(word: str) -> list[str]:
    """`word` without each of its letters after the first, and whole."""
    return [word[:cut] + word[cut + 1 :] for cut in range(1, len(word) + 1)]


def _is_slip(typed: str, meant: str) -> bool:
    """Whether `typed`, which shares a shortening with `meant`, has a letter added, dropped, swapped or mistyped."""
    if len(typed) != len(meant):
        return True
    cut = 1
    while cut < len(typed) - 1 and typed[cut] == meant[cut]:
        cut += 1
    if typed[cut + 1 :] == meant[cut + 1 :]:
        return typed[cut] in _SLIPS.get(meant[cut], typed[cut])
    return typed[cut:] == meant[cut + 1] + meant[cut] + meant[cut + 2 :]

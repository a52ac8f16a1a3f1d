"""Turns words into the model's token ids, mending typos and finishing a half-typed last word."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from zlib import crc32

START = 0
BUCKETS = 256
"""Ids 1 to 256 stand for unknown words, by their last letters."""
FIRST_WORD = 1 + BUCKETS

_STRETCHED = re.compile(r"(.)\1{2,}")
_DOUBLED = re.compile(r"(.)\1+")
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
        try:
            return [*[known[word] for word in words], START], []
        except KeyError:
            pass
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
        for squeezed in (_STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word), _DOUBLED.sub(r"\1", word)):
            if squeezed in self.ids:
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
    def _sorted_backwards(self) -> list[str]:
        return sorted([word[::-1] for word in self.words])

    def _completions(self, word: str) -> list[str]:
        return _starting_with(self._sorted, word)

    def _one_edit_away(self, word: str) -> list[str]:
        """Known words that differ by a letter added, dropped, slipped or swapped; the first letter is trusted."""
        edits = [word[:cut] + word[cut + 1 :] for cut in range(1, len(word))]
        edits += [word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :] for cut in range(len(word) - 1)]
        found = [edit for edit in edits if edit in self.ids and len(edit) >= _SHORTEST_MENDED]
        # A dropped or slipped letter leaves one half of the word whole, so only words sharing a half are tried.
        half, size = len(word) // 2, len(word)
        near = _starting_with(self._sorted, word[:half])
        near += [other[::-1] for other in _starting_with(self._sorted_backwards, word[: half - 1 : -1])]
        for other in [other for other in near if 0 <= len(other) - size <= 1 and other[0] == word[0]]:
            cut = 1
            while cut < size and word[cut] == other[cut]:
                cut += 1
            if len(other) > size:
                if other[cut + 1 :] == word[cut:]:
                    found.append(other)
            elif other[cut + 1 :] == word[cut + 1 :] and word[cut] in _SLIPS.get(other[cut], word[cut]):
                found.append(other)
        return found

    def _parts(self, word: str) -> list[str]:
        """Splits a hashtag or compound at its longest known start: "happybirthday" gives happy, birthday."""
        for cut in range(len(word) - 3, _SHORTEST_PART - 1, -1):
            if word[:cut] in self.ids:
                rest = word[cut:]
                return [word[:cut], *([rest] if rest in self.ids else self._parts(rest))]
        return [word]


def _starting_with(ordered: list[str], prefix: str) -> list[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "\U0010ffff")]

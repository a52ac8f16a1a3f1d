"""Turns words into the model's token ids, mending typos and finishing a half-typed last word."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import count, repeat
from operator import itemgetter
from typing import Any, Self
from zlib import crc32

from textling.runtime.folder import ModelFolder

START = 0
BUCKETS = 256
"""Ids 1 to 256 stand for unknown words, by their last letters."""
FIRST_WORD = 1 + BUCKETS
LONGEST_START = 8

_LONG_TEXT, _ENDING = 24, 3
_STARTS = repeat(START)
# So few Latin letters start words of every language, known or not.
_BARE_START = re.compile("[a-z\u00c0-\u024f]{1,4}-").fullmatch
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
    """What a model knows of text. The arguments other than `length` are the fields of its vocabulary.json.

    Args:
        words: Words; starts of words, such as "funer-"; and endings, such as "-어요".
        length: How many words, from the end of a message, the model reads.
        mendable: How many of the first words a typo or a half-typed word may stand for; None for all.
            They are in order, commonest first.
        aliases: Other spellings, with the ids of their words.
        pairs: For a network that reads pairs of neighbours: the ids of those that it knows, end to end.
    """

    def __init__(
        self,
        words: Sequence[str],
        length: int,
        mendable: int | None = None,
        aliases: Mapping[str, int] | None = None,
        pairs: Sequence[int] | None = None,
    ) -> None:
        self.words, self.length, self.mendable, self.aliases, self.pairs = words, length, mendable, aliases, pairs
        self.ids = dict(zip(words, count(FIRST_WORD)))
        self.ids.update(aliases or {})
        self._pair_ids = None
        if pairs is not None:
            self._pair_ids = dict(zip(zip(pairs[::2], pairs[1::2], strict=True), count(FIRST_WORD + len(words))))
        self._sorted = sorted(words[:mendable])
        self._shortened: dict[str, dict[str, str]] = {}

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        """A model's vocabulary. In format 1 it is only words."""
        stored = folder.json("vocabulary.json")
        return cls(length=folder.settings["length"], **({"words": stored} if folder.format == 1 else stored))

    def to_dict(self) -> dict[str, Any]:
        """The content of vocabulary.json."""
        return {"words": self.words, "mendable": self.mendable, "aliases": self.aliases, "pairs": self.pairs}

    def changed(self, **fields: Any) -> Self:
        """This vocabulary with other values for some arguments."""
        return type(self)(length=fields.pop("length", self.length), **self.to_dict() | fields)

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words) + len(self.pairs or ()) // 2

    def encode(self, words: list[str], unfinished: bool = False) -> tuple[list[int], list[str], bool]:
        """Token ids; the words as they were read, if any was unknown; and whether half or more could not be read.

        The ids are the words', last first and closed by START. As many follow for pairs, if there are any: each is
        that of a word with the one after it, or START.

        Args:
            unfinished: Whether the last word may still be being typed.
        """
        words = words[: -self.length - 1 : -1]
        ids = [*map(self.ids.get, words, _STARTS), START]
        place, typed, missed, mended = ids.index(START), len(words), 0, []
        if place < typed:
            while place < len(words):
                parts = self.mend(words[place], unfinished and not place)
                first = parts[0]
                if first[-1] == "-" or first not in self.ids:
                    missed += bool(_BARE_START(first)) if first in self.ids else not first.isdigit()
                if len(parts) == 1:
                    words[place], ids[place] = first, self._id(first)
                else:
                    words[place : place + 1] = parts = parts[::-1]
                    ids[place : place + 1] = map(self._id, parts)
                place = ids.index(START, place)
            del ids[self.length : -1]
            mended = words[::-1]
        if self._pair_ids is not None:
            ids += map(self._pair_ids.get, zip(ids[:], [START, *ids]), _STARTS)  # noqa: B905
        return ids, mended, 2 * missed >= typed > 0

    def prepare(self) -> None:
        """Index every mendable word now. Otherwise the first typo to start with each letter waits a millisecond."""
        for letter in {word[0] for word in self._sorted}:
            self._by_shortening(letter)

    def ending(self, ids: list[int]) -> list[int] | None:
        """The ids of a long text's last words, which a sum of all its words would drown; None if it is not long."""
        half = len(ids) // 2
        if half <= _LONG_TEXT or self.pairs is None:
            return None
        return [*ids[:_ENDING], START, *ids[half : half + _ENDING], START]

    def mend(self, word: str, unfinished: bool = False) -> list[str]:
        """The known words that an unknown one most likely stands for, or else the word itself."""
        if word.isdigit():
            return [word]
        if len(word) > _LONGEST_MENDED:
            return [word] if self.pairs is None else self._parts(word[:_LONGEST_MENDED])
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

    def _id(self, word: str) -> int:
        return self.ids.get(word) or 1 + crc32(word[-3:].encode()) % BUCKETS

    def _completions(self, word: str) -> list[str]:
        ordered = self._sorted
        return ordered[bisect_left(ordered, word) : bisect_left(ordered, word + "\U0010ffff")]

    def _one_edit_away(self, word: str) -> list[str]:
        """Known words that differ by a letter added, dropped, slipped or swapped; the first letter is trusted."""
        # Two words that are one edit apart become the same once either or both have lost a letter.
        near = " ".join(filter(None, map(self._by_shortening(word[0]).get, _shortenings(word)))).split()
        found = [other for other in near if _is_slip(word, other)] if near else near
        swapped = word[1] + word[0] + word[2:]
        if swapped in self.ids and swapped in self._completions(swapped):
            found.append(swapped)
        return found

    def _by_shortening(self, letter: str) -> dict[str, str]:
        """The mendable words that start with `letter`, joined by spaces, by their shortenings."""
        if (index := self._shortened.get(letter)) is None:
            index = {}
            for word in self._completions(letter):
                for short in _shortenings(word) if len(word) >= _SHORTEST_MENDED else ():
                    index[short] = f"{index[short]} {word}" if short in index else word
            self._shortened[letter] = index
        return index

    def _parts(self, word: str) -> list[str]:
        """A word by its longest known start: "happybirthday" gives happy, birthday, and "funerario" gives funer-."""
        ids, last_cut = self.ids, len(word) - 3
        for cut in range(min(len(word), max(last_cut, LONGEST_START)), 0, -1):
            start = word[:cut]
            if _SHORTEST_PART <= cut <= last_cut and start in ids:
                rest = word[cut:]
                return [start, *([rest] if rest in ids else self._parts(rest))]
            if cut <= LONGEST_START and (start := start + "-") in ids:
                return [start, ending] if (ending := "-" + word[-2:]) in ids else [start]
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

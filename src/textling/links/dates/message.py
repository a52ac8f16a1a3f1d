"""A message cut into words, and what its sentences say about the direction of time."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate

LETTER = "a-zªºß-öø-ӿ"
# Apostrophes count as space, so that o'clock, o’clock and o clock are one phrase.
# Scripts without spaces come out one character a word.
WORD = re.compile(rf"""([{LETTER}]+|\d+|[^\s'’‘`´"\u200e\u200f]|\n)""")
SENTENCE_ENDS = frozenset(".!?;\n。！？")
COMMAS = frozenset(",，、")
CUE_REACH = 12


class Message:
    """Lower-case words with their offsets in the original text."""

    def __init__(self, text: str) -> None:
        self.text = text
        # İ is the only character that grows in lower case, which would shift every later offset.
        self.lower = text.replace("İ", "i").lower()
        self._pieces = WORD.split(self.lower)
        self.words: list[str] = self._pieces[1::2]
        self._edges: list[int] = []

    @property
    def edges(self) -> list[int]:
        """Word `i` runs from `edges[2 * i]` to `edges[2 * i + 1]`. Most messages never need them."""
        self._edges = self._edges or list(accumulate(map(len, self._pieces)))
        return self._edges

    def nearest_cue(self, cues: Mapping[str, int], first: int, stop: int) -> int:
        """The value of the closest cue before `words[first:stop]` in its clause, else after it, else 0."""
        words = self.words
        for indices in self._sides(first, stop):
            for index in indices:
                word = words[index]
                if word in SENTENCE_ENDS or (word in COMMAS and index != stop):
                    break
                # Chinese and Japanese cues are up to two characters, so two words.
                cue = cues.get(word) or (index and cues.get(words[index - 1] + word))
                if cue:
                    return cue
        return 0

    def _sides(self, first: int, stop: int) -> Iterator[range]:
        yield range(first - 1, max(first - CUE_REACH, 0) - 1, -1)
        yield range(stop, min(stop + CUE_REACH, len(self.words)))

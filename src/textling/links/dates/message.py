"""A message cut into words, and what its sentences say about the direction of time."""

import re
from collections.abc import Mapping
from itertools import accumulate

LETTER = "a-zªºß-öø-ӿ"
# Apostrophes count as space, so that o'clock, o’clock and o clock are one phrase.
# Scripts without spaces come out one character a word.
WORD = re.compile(rf"""([{LETTER}]+|\d+|[^\s'’‘`´"\u200e\u200f]|\n)""")
SENTENCE_ENDS = frozenset(".!?;\n。！？")
COMMAS = frozenset(",，、")
CUE_REACH = 12
UNSPACED = "\u3000"  # Chinese and Japanese lie above this, and may touch anything
# All but ASCII, common punctuation and emoji.
_NOT_PLAIN = re.compile("[^\x00-\x7f\u200d-\u2027\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
_PLAIN_FORMS = bytes(
    ord(sign.lower() if sign.isalpha() else "0" if sign.isdigit() else " ") for sign in map(chr, range(128))
).ljust(256)


def may_hold(text: str, words: frozenset[bytes]) -> bool:
    """False only if the text has neither a digit nor one of the words. It takes a fraction of a `Message`'s time."""
    if not text.isascii() and _NOT_PLAIN.search(text):
        return True
    plain = text.encode("ascii", "replace").translate(_PLAIN_FORMS)
    return ord("0") in plain or not words.isdisjoint(plain.split())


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
        words, low, high = self.words, max(first - CUE_REACH, 0), min(stop + CUE_REACH, len(self.words))
        if cues.keys().isdisjoint(words[low:high]):
            return 0
        for side in (range(first - 1, low - 1, -1), range(stop, high)):
            for index in side:
                word = words[index]
                if word in SENTENCE_ENDS or (word in COMMAS and index != stop):
                    break
                if word in cues and (cue := (index and cues.get(f"{words[index - 1]} {word}")) or cues[word]):
                    return cue
        return 0


def cue_table(positive: str, negative: str, reversing: str = "") -> dict[str, int]:
    """Two lists of cue words, as 1 and -1. Straight after a `reversing` word, a negative cue counts as positive.

    A cue of two Chinese or Japanese characters is two words. Its last word is listed too, with 0.
    """
    cues = dict.fromkeys(positive.split(), 1) | dict.fromkeys(negative.split(), -1)
    table = {cue[-1]: 0 for cue in cues if cue >= UNSPACED}
    table |= {" ".join(cue) if cue >= UNSPACED else cue: value for cue, value in cues.items()}
    return table | {f"{word} {cue}": 1 for word in reversing.split() for cue in negative.split()}

"""A message cut into words, and what its sentences say about the direction of time."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import accumulate

from textling.links.lazy import regex
from textling.links.sieve import is_plain, plain_words

# Latin, Greek and Cyrillic; Arabic; Devanagari; Vietnamese.
LETTER = "a-zªºß-öø-ӿ\u0620-\u065f\u066e-\u06d3\u0900-\u0963\u1e00-\u1eff"
# Apostrophes count as space, so that o'clock, o’clock and o clock are one phrase.
# Other scripts, Korean among them, come out one character a word.
WORD = regex(rf"""([{LETTER}]+|\d+|[^\s'’‘`´"\u200e\u200f]|\n)""")
SENTENCE_ENDS = frozenset(".!?;\n。！？؟।")
COMMAS = frozenset(",，、،")
CUE_REACH = 12
UNSPACED = "\u3000"  # Chinese, Japanese and Korean lie above this, and may touch anything
_PHONE_DIGITS = 10
_PHONE_SHAPE = re.compile(b"(?:(?<!0)0 )?(?<!0)000 +000 0000(?!0)|0{10,}")
# Letters that people type for one another. İ would also grow in lower case, and shift every later offset.
_ALIKE = dict(zip("İʼأإآةى", "i'اااهي", strict=True))
_ALIKE_LETTER = regex(f"[{''.join(_ALIKE)}]")
# Arabic vowel signs, and the stroke that stretches a word.
_OPTIONAL_MARK = regex("[\u0640\u064b-\u0652]")


def lower_case(text: str) -> str:
    """The text in lower case, with one form for letters that stand in for each other. Its length stays."""
    return (text if text.isascii() else _ALIKE_LETTER.sub(lambda letter: _ALIKE[letter[0]], text)).lower()


def is_hangul(text: str) -> bool:
    """Whether a text is all Korean syllables."""
    return min(text) >= "가" and max(text) <= "힣"


def may_hold(text: str, clues: Mapping[bytes, int], enough: int) -> bool:
    """False only if the text has a phone's digits and no clue, or no digits and too little weight of clues."""
    if not is_plain(text):
        return True
    plain = plain_words(text)
    digits = plain.count(b"0")
    if digits and (digits < _PHONE_DIGITS or ord("0") in _PHONE_SHAPE.sub(b"", plain)):
        return True
    return sum(filter(None, map(clues.get, plain.split()))) >= (1 if digits else enough)


class Message:
    """Lower-case words with their offsets in the original text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = lower_case(text)
        self._pieces = WORD.split(self.lower)
        self.words: list[str] = self._pieces[1::2]
        if not text.isascii() and (_OPTIONAL_MARK.search(text) or not unicodedata.is_normalized("NFC", text)):
            self.words = [unicodedata.normalize("NFC", _OPTIONAL_MARK.sub("", word) or word) for word in self.words]
        self._edges: list[int] = []

    @property
    def edges(self) -> list[int]:
        """Word `i` runs from `edges[2 * i]` to `edges[2 * i + 1]`. Most messages never need them."""
        self._edges = self._edges or list(accumulate(map(len, self._pieces)))
        return self._edges

    def nearest_cue(self, cues: Mapping[str, int], first: int, stop: int, *, ahead: int = CUE_REACH) -> int:
        """The value of the closest cue before `words[first:stop]` in its clause, else up to `ahead` after, else 0."""
        words, low, high = self.words, max(first - CUE_REACH, 0), min(stop + ahead, len(self.words))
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


def cue_table(lists: Mapping[int, str]) -> dict[str, int]:
    """The cues in some lists, each with its list's value.

    A cue may be two words: "school-run", or two characters of an unspaced script. Its last word is listed too, with 0.
    """
    cues = {
        " ".join(cue) if cue >= UNSPACED else cue.replace("-", " "): value
        for value, listed in lists.items()
        for cue in lower_case(listed).split()
    }
    return {cue.split()[-1]: 0 for cue in cues} | cues

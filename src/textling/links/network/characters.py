"""What kind each character is, and between which kinds a token ends."""

import unicodedata
from itertools import product

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

KINDS = 16
(
    SPACE,
    BREAK,
    SYMBOL,
    DIGIT,
    LOWER,
    UPPER,
    CASELESS,
    ARABIC,
    HAN,
    HIRAGANA,
    KATAKANA,
    HANGUL,
    THAI,
    THAI_LEAD,
    MARK,
) = range(1, KINDS)

_SCRIPTS = {
    **dict.fromkeys(("CJK", "IDEOGRAPHIC", "LAO", "KHMER", "MYANMAR"), HAN),
    **{"HIRAGANA": HIRAGANA, "KATAKANA": KATAKANA, "HANGUL": HANGUL, "THAI": THAI, "ARABIC": ARABIC},
}
_LOOK_ALIKES = {**dict.fromkeys("‐‑‒–−", "-"), "’": "'", "،": ",", "º": "°"}
# Filled as characters are met: describing all of Unicode would take a second. Untouched pages cost no memory.
_DESCRIPTIONS = np.zeros(0x110000, np.int64)


def describe(text: str) -> tuple[Indices, Indices]:
    """Each character's kind, and its code point without case, accent, width or digit script."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    described = _DESCRIPTIONS.take(codes)
    if np.count_nonzero(described) < len(codes):
        for code in set(codes[described == 0].tolist()):
            _DESCRIPTIONS[code] = ord(_plain(chr(code))) << 4 | _kind(chr(code))
        described = _DESCRIPTIONS.take(codes)
    return described & 15, described >> 4


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if _kind(character) in (SPACE, BREAK):
        return " "
    form = unicodedata.normalize("NFKD" if character.lower() != character.upper() else "NFKC", character)
    return _LOOK_ALIKES.get(character) or form.lower()[0]


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\n\u2028\u2029":
        return BREAK
    if character.isspace() or category == "Cf":
        return SPACE
    if category == "Nd":
        return DIGIT
    if category[0] == "M" or character in "ะาำๅ":
        return MARK
    if category[0] != "L" or character == "º":
        return SYMBOL
    if character in "เแโใไ":
        return THAI_LEAD
    if category in ("Lu", "Lt", "Ll"):
        return LOWER if category == "Ll" else UPPER
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    return next((kind for script, kind in _SCRIPTS.items() if name.startswith(script)), CASELESS)


def _joined(before: int, after: int) -> bool:
    if after == MARK:
        return before not in (SPACE, BREAK)
    if before == after:
        return before in (DIGIT, LOWER, UPPER, CASELESS, ARABIC, KATAKANA)
    return (before, after) in ((UPPER, LOWER), (THAI_LEAD, THAI), (MARK, LOWER), (MARK, CASELESS), (MARK, ARABIC))


_PAIRS = list(product(range(KINDS), repeat=2))
OPENS = np.array([after != SPACE and not _joined(before, after) for before, after in _PAIRS], np.int64)
"""For `before * KINDS + after`, whether a token begins between two characters of those kinds."""
CLOSES = np.array([before != SPACE and not _joined(before, after) for before, after in _PAIRS], np.int64)
"""Likewise, whether a token ends there."""

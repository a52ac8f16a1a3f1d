"""Tells in one pass over a batch which texts a finder can skip, sparing each finder its own look at every text."""

import re
from collections.abc import Sequence
from itertools import accumulate

WITH_DIGIT = "with a digit"  # No type can have this name.

# With fewer texts, arrays cost more than they save.
_FEWEST_TEXTS = 32
# A larger batch is sifted in halves, so that the arrays stay small.
_MOST_CHARACTERS = 500_000
_DIGIT = re.compile(r"\d")


def sift(texts: Sequence[str]) -> dict[str, list[int]]:
    """For some types, the indices of the only texts that may hold one; and of the texts `WITH_DIGIT`."""
    if len(texts) < _FEWEST_TEXTS:
        chosen = {WITH_DIGIT: [index for index, text in enumerate(texts) if _DIGIT.search(text)]}
    elif sum(map(len, texts)) <= _MOST_CHARACTERS:
        chosen = _sift_together(texts)
    else:
        half = len(texts) // 2
        early, late = sift(texts[:half]), sift(texts[half:])
        chosen = {name: early[name] + [half + index for index in late[name]] for name in early.keys() & late.keys()}
    chosen["iban"] = chosen["tracking"] = chosen["flight"] = chosen["card"] = chosen["isbn"] = chosen[WITH_DIGIT]
    return chosen


def _sift_together(texts: Sequence[str]) -> dict[str, list[int]]:
    import numpy as np

    codes = np.frombuffer((" ".join(texts) + "  ").encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.fromiter(accumulate(len(text) + 1 for text in texts), np.int64, len(texts))

    def holding(marked: np.ndarray) -> list[int]:
        return sorted(set(ends.searchsorted(marked.nonzero()[0], "right").tolist()))

    # The codes are unsigned, so those below a range wrap round to lie above it.
    digit, capital = codes - ord("0") < 10, codes - ord("A") < 26
    not_ascii = (codes > 127).nonzero()[0]
    digit[not_ascii] = np.strings.isdecimal(codes[not_ascii].view("U1"))
    dot, slash, visible = codes == ord("."), codes == ord("/"), codes > ord(" ")
    return {
        WITH_DIGIT: holding(digit),
        "url": holding((dot[:-1] & visible[1:] & ~dot[1:]) | (slash[:-1] & slash[1:])),
        "email": holding((codes[1:] == ord("@")) & visible[:-1]),
        "otp": holding(digit[:-2] | (capital[:-2] & capital[1:-1] & capital[2:])),
    }

"""Candidate spans of tokens, and the features that the two networks see of each.

Most messages have one candidate or none, and so few take less time in lists than in arrays.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textling.links.network.characters import Indices
from textling.links.network.tokens import DIGITS_OF_SHAPE, WORDS_OF_SHAPE, Tokens

MAX_WORDS = 15
# Words do not bound text without spaces.
MAX_TOKENS = 72
MAX_CHARACTERS = 200
MAX_DIGITS = 23
"""Spans with more digits than this look alike."""

# Five tokens of left context with the entity's first three; its last three with five of right context.
_OUTSIDE, _INSIDE = 5, 3
WINDOW = 2 * (_OUTSIDE + _INSIDE)


class Candidate(NamedTuple):
    """A span, by its first and last token."""

    first: int
    last: int
    words: int
    """How many space-separated words it has."""
    digits: int


def pair_up(tokens: Tokens, firsts: Iterable[int], lasts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Every span from one of `firsts` to a nearby one of `lasts` in the same text. Both are sorted."""
    for first in firsts:
        stop = min(first + MAX_TOKENS, tokens.layout.stops.item(first))
        for last in lasts[bisect_left(lasts, first) : bisect_left(lasts, stop)]:
            yield first, last


def candidates(tokens: Tokens, pairs: Iterable[tuple[int, int]], needs_digit: bool) -> list[Candidate]:
    """Those of the spans that could be an entity."""
    digits_of, words_of = DIGITS_OF_SHAPE.take(tokens.shapes).tolist(), WORDS_OF_SHAPE.take(tokens.shapes).tolist()
    kept = []
    for first, last in pairs:
        words, digits = 1 + sum(words_of[first + 1 : last + 1]), sum(digits_of[first : last + 1])
        characters = tokens.ends.item(last) - tokens.starts.item(first)
        if first and words <= MAX_WORDS and characters <= MAX_CHARACTERS and digits >= needs_digit:
            kept.append(Candidate(first, last, words, min(digits, MAX_DIGITS)))
    return kept


def span_inputs(tokens: Tokens, spans: Sequence[Candidate]) -> dict[str, Indices]:
    """What the span graph takes, beside the token graph's results."""
    seen: list[int] = []
    for first, last, _, _ in spans:
        low, stop = tokens.layout.firsts.item(first), tokens.layout.stops.item(last)
        seen += [token if low <= token <= last else 0 for token in range(first - _OUTSIDE, first + _INSIDE)]
        seen += [token if first <= token < stop else 0 for token in range(last + 1 - _INSIDE, last + 1 + _OUTSIDE)]
    windows = np.array(seen, np.int64).reshape(-1, WINDOW)
    firsts, lasts, words, digits = np.array([*zip(*spans, strict=True)], np.int64).reshape(4, -1)
    return {"windows": windows, "firsts": firsts, "lasts": lasts, "words": words, "digits": digits}

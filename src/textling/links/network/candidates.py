"""Candidate spans of tokens, and the features that the two networks see of each."""

from typing import NamedTuple

import numpy as np

from textling.links.network.characters import Indices
from textling.links.network.tokens import DIGITS_OF_SHAPE, WORDS_OF_SHAPE, Tokens, within

MAX_WORDS = 15
# Words do not bound text without spaces.
MAX_TOKENS = 72
MAX_CHARACTERS = 200
MAX_DIGITS = 23
"""Spans with more digits than this look alike."""

# Five tokens of left context with the entity's first three; its last three with five of right context.
_AROUND_FIRST, _AROUND_LAST = np.arange(-5, 3), np.arange(-2, 6)
WINDOW = len(_AROUND_FIRST) + len(_AROUND_LAST)


class Candidates(NamedTuple):
    """Spans, by their first and last token."""

    firsts: Indices
    lasts: Indices
    words: Indices
    """How many space-separated words each has."""
    digits: Indices

    def inputs(self, tokens: Tokens) -> dict[str, Indices]:
        """What the span graph takes, beside the token graph's results."""
        first, last = self.firsts[:, None], self.lasts[:, None]
        opening = within(first + _AROUND_FIRST, tokens.layout.firsts.take(first), last + 1)
        closing = within(last + _AROUND_LAST, first, tokens.layout.stops.take(last))
        return {
            "windows": np.concatenate((opening, closing), axis=1),
            "firsts": self.firsts,
            "lasts": self.lasts,
            "words": self.words,
            "digits": np.minimum(self.digits, MAX_DIGITS),
        }


def pair_up(tokens: Tokens, firsts: Indices, lasts: Indices) -> tuple[Indices, Indices]:
    """Every span from one of `firsts` to a nearby one of `lasts` in the same text. Both are sorted."""
    low = lasts.searchsorted(firsts)
    counts = lasts.searchsorted(np.minimum(firsts + MAX_TOKENS, tokens.layout.stops.take(firsts))) - low
    shifts = (low + counts - counts.cumsum()).repeat(counts)
    return firsts.repeat(counts), lasts.take(shifts + np.arange(len(shifts)))


def candidates(tokens: Tokens, firsts: Indices, lasts: Indices, needs_digit: bool) -> Candidates:
    """Those of the spans that could be an entity."""
    digits_so_far = DIGITS_OF_SHAPE.take(tokens.shapes).cumsum()
    words_so_far = WORDS_OF_SHAPE.take(tokens.shapes).cumsum()
    digits = digits_so_far.take(lasts) - digits_so_far.take(firsts - 1)
    words = words_so_far.take(lasts) - words_so_far.take(firsts) + 1
    characters = tokens.ends.take(lasts) - tokens.starts.take(firsts)
    kept = (words <= MAX_WORDS) & (characters <= MAX_CHARACTERS) & (digits >= needs_digit) & (firsts > 0)
    return Candidates(firsts[kept], lasts[kept], words[kept], digits[kept])

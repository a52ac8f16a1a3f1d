"""Turns texts into tokens and their features, for training and inference alike, without a loop in Python.

A token is a run of letters, a run of digits, a symbol, or one character of a script that is written without
spaces. So "call 555-3556today" is call, 555, -, 3556, today, and an entity can end where text is glued to it.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from textling.links.network import characters as kind
from textling.links.network.characters import CLOSES, KINDS, OPENS, Indices, describe

LONGEST_NGRAM = 5
LENGTHS = 16
SHAPES = KINDS * 4 * LENGTHS
"""A shape is a token's last kind of character, its capital flag, whether a space precedes it, and its length."""
_LAST_KINDS, _, _SPACED, _EXTRA_LENGTHS = np.unravel_index(np.arange(SHAPES), (KINDS, 2, 2, LENGTHS))
DIGITS_OF_SHAPE = (_LAST_KINDS == kind.DIGIT) * (_EXTRA_LENGTHS + 1)
WORDS_OF_SHAPE = (_LAST_KINDS >= kind.DIGIT) * _SPACED
"""1 for a token that begins a new word."""

# Keeps n-grams from reaching into the text before.
_GAP = " " * (LONGEST_NGRAM - 1)
# Token 0 belongs to no text: it stands for whatever lies outside one.
_OPENING = _GAP + "\0" + _GAP
_LAST_PLACE = 24
_PLACES = np.arange(_LAST_PLACE + 1)  # On short arrays, a clipped look-up is quicker than np.minimum.
_LONGEST_KEPT_LAYOUT = 100
# The edges of a token are marked on its characters, so "st" as a word differs from "st" in "first".
_OPENING_MARKS, _CLOSING_MARKS = OPENS << 21, CLOSES << 22

MULTIPLIERS = np.array(
    [0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5, 0x5851F42D4C957F2D]
)
# Five characters times this are the hashes of the 1- to 5-grams that end with the last of them.
_HASHING = np.ascontiguousarray(np.triu(np.tile(MULTIPLIERS[:, None], LONGEST_NGRAM))[::-1])


def _ngram_table() -> np.ndarray:
    """Which n-grams end at a character, by its kind and its place in its token."""
    longest = np.tile(np.arange(1, _LAST_PLACE + 2), (KINDS, 1))
    # Tokens of unspaced scripts are shorter than words, so their n-grams reach into the tokens before.
    longest[[kind.HAN, kind.HIRAGANA, kind.HANGUL]] += 1
    longest[[kind.THAI, kind.THAI_LEAD]] += 3
    longest[kind.MARK] += 2
    # Past its first two, a number's digits are noise that would fill every bucket.
    longest[kind.DIGIT, 2:] = 0
    longest[kind.SPACE] = longest[:, _LAST_PLACE] = 0
    return np.arange(LONGEST_NGRAM) < longest.reshape(-1, 1)


NGRAMS = _ngram_table()
_SHAPE_OF_FIRST = np.array(
    [
        LENGTHS * (2 * (first == kind.UPPER) + (before == kind.SPACE))
        for before in range(KINDS)
        for first in range(KINDS)
    ]
)


class Layout(NamedTuple):
    """Where each token stands among the texts."""

    texts: Indices
    """Its text, counted from 1."""
    firsts: Indices
    """The first token of its text."""
    stops: Indices
    """The token after the last of its text."""
    neighbours: Indices
    """For each layer of context: the token to its left, itself, and the token to its right."""


class Tokens(NamedTuple):
    """The tokens of several texts, end to end. Offsets count from the start of all; see `origins`."""

    starts: Indices
    ends: Indices
    shapes: Indices
    ngrams: Indices
    """The bucket of every character n-gram."""
    owners: Indices
    """The token of every n-gram."""
    layout: Layout
    origins: list[int]
    """The offset at which each text begins; text 0 is token 0."""

    def inputs(self) -> dict[str, Indices]:
        """What the token graph takes."""
        neighbours = self.layout.neighbours
        return {"ngrams": self.ngrams, "owners": self.owners, "shapes": self.shapes, "neighbours": neighbours}


def _layout(bounds: Indices, dilations: tuple[int, ...]) -> Layout:
    places = np.arange(bounds[-1])
    texts = bounds[1:].searchsorted(places, "right")
    firsts, stops = bounds.take(texts), bounds[1:].take(texts)
    near = places + np.outer(dilations, (-1, 0, 1))[:, :, None]
    near *= (near >= firsts) & (near < stops)
    return Layout(texts, firsts, stops, np.ascontiguousarray(near.transpose(0, 2, 1)))


@cache
def _layout_of_one(count: int, dilations: tuple[int, ...]) -> Layout:
    return _layout(np.array([0, 1, count]), dilations)


def tokenize(texts: Sequence[str], buckets: int, dilations: tuple[int, ...]) -> Tokens:
    """Split `texts` and hash their n-grams. A text's features do not depend on the others."""
    padded_kinds, plain = describe(_OPENING + _GAP.join(texts) + " ")
    lead = len(_GAP)
    pairs = padded_kinds[lead - 1 : -1] * KINDS + padded_kinds[lead:]
    kinds, opens = padded_kinds[lead:-1], OPENS.take(pairs[:-1])
    closing_marks = _CLOSING_MARKS.take(pairs[1:])
    starts, lasts = opens.nonzero()[0], closing_marks.nonzero()[0]
    owners = np.add.accumulate(opens) - 1
    places = _PLACES.take(np.arange(len(kinds)) - starts.take(owners), mode="clip")

    plain[lead:-1] += _OPENING_MARKS.take(pairs[:-1]) + closing_marks
    fives = np.ndarray((len(kinds), LONGEST_NGRAM), np.int64, plain, strides=plain.strides * 2)
    wanted = NGRAMS.take(kinds * (_LAST_PLACE + 1) + places, axis=0).ravel().nonzero()[0]
    ngrams = ((fives @ _HASHING).take(wanted) >> 32) % buckets

    lengths = _PLACES[:LENGTHS].take(lasts - starts, mode="clip")
    shapes = kinds.take(lasts) * (4 * LENGTHS) + _SHAPE_OF_FIRST.take(pairs.take(starts)) + lengths
    origins = [0, *accumulate((len(text) + lead for text in texts), initial=1 + lead)]
    if len(texts) == 1 and len(starts) <= _LONGEST_KEPT_LAYOUT:
        layout = _layout_of_one(len(starts), dilations)
    else:
        layout = _layout(starts.searchsorted(origins), dilations)
    return Tokens(starts, lasts + 1, shapes, ngrams, owners.take(wanted // LONGEST_NGRAM), layout, origins)

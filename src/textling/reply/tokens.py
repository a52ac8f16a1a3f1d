"""Turns text into the encoder's input, for training and inference alike."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CONTEXT_TURNS = 4
"""How many turns the network reads, as in Rashkin et al."""

# No token is nearly this long on average, so cutting characters first loses nothing and bounds the work.
_CHARACTERS_PER_TOKEN = 12


class TurnTokenizer:
    """Token ids for turns. A long turn keeps its opening and its end, where the news and the question are.

    Args:
        tokenizer: A tokenizer that wraps each text in a start and an end token.
        max_tokens: The most ids for one turn.
        joined: Read a conversation as one text, as the paper does, instead of turn by turn.
    """

    def __init__(self, tokenizer: "Tokenizer", max_tokens: int, joined: bool = False) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.joined = joined

    def turn(self, text: str) -> list[int]:
        """The ids of one text."""
        # The tokenizer refuses lone surrogates.
        readable = ends(text, self.max_tokens * _CHARACTERS_PER_TOKEN).encode("utf-8", "ignore").decode()
        ids: list[int] = self.tokenizer.encode(readable).ids
        half = self.max_tokens // 2
        return ids if len(ids) <= self.max_tokens else ids[:half] + ids[-half:]

    def context(self, turns: Sequence[str]) -> list[list[int]]:
        """The ids of the texts that stand for a conversation, newest first."""
        ids = [self.turn(text) for text in turns[-CONTEXT_TURNS:] or [""]]
        if not self.joined:
            return ids[::-1]
        body = list(chain.from_iterable(turn[1:] for turn in ids))
        return [ids[0][:1] + body[1 - self.max_tokens :]]

    def is_whole(self, text: str, ids: Sequence[int]) -> bool:
        """Whether `turn` made `ids` from all of `text`."""
        return len(ids) < self.max_tokens - 1 and len(text) <= self.max_tokens * _CHARACTERS_PER_TOKEN

    def words(self, text: str) -> list[int]:
        """The ids of one text, without the start and end tokens."""
        return self.turn(text)[1:-1]


def ends(text: str, limit: int) -> str:
    """`text`, or its two ends when it is longer than `limit` characters."""
    return text if len(text) <= limit else f"{text[: limit // 2]} {text[-limit // 2 :]}"


def graph_inputs(texts: Sequence[Sequence[int]], packed: bool = True) -> dict[str, NDArray[np.int64]]:
    """Each token's id, its place in its text, and which text that is.

    Packed texts lie end to end in one row. Otherwise each has a row, whose unused places have the owner -1.
    """
    ids = [list(text) for text in texts]
    positions = [list(range(len(text))) for text in texts]
    owners = [[owner] * len(text) for owner, text in enumerate(texts)]

    def grid(rows: list[list[int]], padding: int) -> NDArray[np.int64]:
        if packed:
            return np.array([[*chain.from_iterable(rows)]], np.int64)
        length = max(map(len, rows))
        return np.array([row + [padding] * (length - len(row)) for row in rows], np.int64)

    return {"ids": grid(ids, 0), "positions": grid(positions, 0), "owners": grid(owners, -1)}

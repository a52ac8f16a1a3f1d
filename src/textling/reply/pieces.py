"""Turns a conversation into the default network's input, for training and inference alike.

The network reads a conversation as one row of pieces. A piece is a turn, or a few sentences of a long one, and each of
its tokens has a kind, which says who wrote it or whom it names:

    Ana: lunch?   Bo (the user): yes   Cy: Ana, can you book?
    [CLS] lunch ? [SEP]   [CLS] yes [SEP]   [CLS] ana , can you book ? [SEP]
    THEM ...              MINE ...          ANOTHER MEMBER_NAME ANOTHER ...
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.reply.tokens import ends
from textling.text.emoji_forms import EMOJI, fold
from textling.text.turns import Message

if TYPE_CHECKING:
    from tokenizers import Tokenizer

PIECE_TOKENS = 64
WINDOW_TOKENS, WINDOW_PIECES = 3 * PIECE_TOKENS, 16
"""The most that one pass reads."""

_MOST_CHARACTERS = 1000
# As many whole sentences as fit; failing that, words; failing that, characters.
_PIECE = re.compile(r"(?s)\S.{0,198}(?:[.!?\n](?=\s)|\Z)|\S.{0,159}(?=\s)|\S{1,160}")
# A greeting is dropped from a message that goes on for three words, so that it cannot change a verdict.
_GREETING = re.compile(
    r"(?i)\A(?:(?:hi+|hey+|hiya|heya|hello+)(?: there| all| guys| everyone)?[\s,.!]+"
    r"|(?:good )?(?:morning|afternoon|evening)[.!]+\s+|good (?:morning|afternoon|evening),\s+)(?=\S+\s+\S+\s+\S)"
)
_NAME = re.compile(r"[^\W\d_]{2,}")
_NO_NAMES = ("me", "you", "them")


class Kind(IntEnum):
    """What a token is to the network, besides its word."""

    THEM = 0
    ANOTHER = 1
    """Written by someone other than the last to write besides the user."""
    MINE = 2
    MY_NAME = 3
    MEMBER_NAME = 4
    """Part of the name of a speaker who is neither the writer nor the user."""
    REPLY = 5
    """A possible reply, whose vector is to match the conversations that it suits."""
    MEANING = 6
    """A text whose vector is to say what it is about."""


class Piece(NamedTuple):
    """What the network judges at once. `spans` gives each token's place in `text`."""

    age: int
    """How many turns follow its own."""
    text: str
    ids: list[int]
    kinds: list[int]
    spans: list[tuple[int, int]]

    @property
    def mine(self) -> bool:
        """Whether the user wrote it."""
        return self.kinds[0] == Kind.MINE


class PieceReader:
    """Cuts conversations into pieces.

    Args:
        tokenizer: Wraps each text in a start and an end token.
        emoji_words: The word that each folded emoji is read as, since the tokenizer knows none. Others are dropped.
    """

    def __init__(self, tokenizer: "Tokenizer", emoji_words: Mapping[str, str]) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.emoji_words = tokenizer, emoji_words

    def conversation(self, messages: Sequence[Message], me: str = "") -> list[Piece]:
        """Oldest first; every message has at least one piece."""
        names = {name: m.speaker for m in messages if not m.mine for name in _names(m.speaker)}
        mine = _names(me.casefold())
        pieces, previous = [], ""
        for place, (text, is_mine, speaker) in enumerate(messages):
            kind = Kind.MINE if is_mine else Kind.ANOTHER if "" != previous != speaker != "" else Kind.THEM
            previous = previous if is_mine else speaker
            marks: dict[str, int] = {name: Kind.MEMBER_NAME for name, whose in names.items() if whose != speaker}
            marks |= dict.fromkeys(mine, Kind.MY_NAME)
            for part in _PIECE.findall(self.readable(text)) or [""]:
                pieces.append(self._piece(len(messages) - 1 - place, part, kind, {} if is_mine else marks))
        return pieces

    def alone(self, text: str, kind: Kind) -> Piece:
        """A text as one piece: of a long one, its two ends."""
        return self._piece(0, self.readable(text), kind, {})

    def readable(self, text: str) -> str:
        """The text that the network reads."""
        text = ends(text, _MOST_CHARACTERS)
        if not text.isascii():
            # The tokenizer refuses lone surrogates.
            text = EMOJI.sub(self._in_words, text.encode("utf-8", "ignore").decode()).replace("’", "'")
        return _GREETING.sub("", text.strip())

    def _in_words(self, emoji: re.Match[str]) -> str:
        word = self.emoji_words.get(fold(emoji[0]))
        return f" ({word})" if word and not emoji.string.endswith(emoji[0], 0, emoji.start()) else " "

    def _piece(self, age: int, text: str, kind: Kind, marks: Mapping[str, int]) -> Piece:
        encoded, half = self.tokenizer.encode(text), PIECE_TOKENS // 2
        ids, spans = encoded.ids, encoded.offsets
        if len(ids) > PIECE_TOKENS:
            ids, spans = ids[:half] + ids[-half:], spans[:half] + spans[-half:]
        kinds = [int(kind)] * len(ids)
        for word in _NAME.finditer(text) if marks else ():
            if mark := marks.get(word[0].casefold()):
                for place, (start, end) in enumerate(spans):
                    if start < word.end() and word.start() < end:
                        kinds[place] = int(mark)
        return Piece(age, text, ids, kinds, spans)


def windows(pieces: Sequence[Piece], turns: int) -> Iterator[tuple[int, int, int]]:
    """The passes that judge the newest `turns`, newest first, each as (start, first judged, end) in `pieces`.

    A pass holds as many pieces as fit. If there are earlier ones, its first two are only context, and the next pass
    judges them. Within one long turn, one piece is context enough.
    """
    end = len(pieces)
    while end and pieces[end - 1].age < turns:
        start, room = end, WINDOW_TOKENS
        while start > max(0, end - WINDOW_PIECES) and (room := room - len(pieces[start - 1].ids)) >= 0:
            start -= 1
        first = start and start + (1 if pieces[start].age == pieces[start + 1].age else 2)
        yield start, first, end
        end = first


def last_window(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """The newest pieces that one pass can hold."""
    return pieces[next(windows(pieces, 1))[0] :]


def graph_inputs(pieces: Sequence[Piece]) -> dict[str, NDArray[np.int64]]:
    """One pass's inputs, each [1, tokens]: a token's id, its kind, and the number of its piece."""
    return {
        "ids": np.array([[each for piece in pieces for each in piece.ids]], np.int64),
        "kinds": np.array([[each for piece in pieces for each in piece.kinds]], np.int64),
        "pieces": np.array([[place for place, piece in enumerate(pieces) for _ in piece.ids]], np.int64),
    }


def _names(speaker: str) -> list[str]:
    """The word by which a speaker is addressed: "ana" for "Ana Silva" and for "ana_92"."""
    first = _NAME.search(speaker[:100])
    return [first[0]] if first and first[0] not in _NO_NAMES else []

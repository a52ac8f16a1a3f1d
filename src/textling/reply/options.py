"""Words the answers to a choice from the options that the network has marked: "pizza or thai?" → Pizza, Thai."""

import re
from collections.abc import Sequence

from textling.reply.model import Floats
from textling.reply.pieces import Piece

OUTSIDE, OPENS, CONTINUES = range(3)
"""A token's tag."""

_MOST_WORDS = 6
_WORD = re.compile(r"[$£€#]?\w+(?:(?:['-]|(?<=\d)[:.,](?=\d))\w+)*%?")
_POSSESSIVES = ("my", "your", "ur", "our", "their")
# No option ends in one of these words, though the network may open another after it.
_LEADING = {"a", "an", "the", *_POSSESSIVES, "at", "in", "on", "to", "by", "for", "with", "from"}
# The sender's "your place" is the user's "my place".
_OTHER_SIDE = {"my": "your", "mine": "yours", "me": "you", "i": "you", "your": "my", "yours": "mine"}
_OTHER_SIDE |= {"you": "me", "ur": "my", "urs": "mine", "u": "me"}


def marked_options(pieces: Sequence[Piece], logits: Floats) -> list[str]:
    """The options of the newest pieces that name two or more. `logits` is [tokens, tags] for all of `pieces`."""
    tags, options = logits.argmax(axis=1).tolist(), list[str]()
    for piece in reversed(pieces):
        tags, own = tags[: -len(piece.ids)], tags[-len(piece.ids) :]
        if any(own):
            options = _options(piece, own) + options
        if len(distinct := {option.casefold(): option for option in options}) > 1:
            return list(distinct.values())
    return []


def _options(piece: Piece, tags: list[int]) -> list[str]:
    """A word goes by its first token, so that none is cut in two."""
    tag_at = {start: tag for (start, end), tag in zip(piece.spans, tags, strict=True) if end > start}
    runs: list[list[re.Match[str]]] = []
    inside = False
    for word in _WORD.finditer(piece.text):
        tag = OUTSIDE if word[0].casefold() in ("or", "vs") else tag_at.get(word.start(), OUTSIDE)
        # Whose it is belongs to an option: "your place", not "place".
        if tag == OUTSIDE and word[0].casefold() in _POSSESSIVES and tag_at.get(word.end() + 1) == OPENS:
            tag = OPENS
        adjoins = inside and piece.text[runs[-1][-1].end() : word.start()].strip() in ("", "&", "+")
        if adjoins and (tag == CONTINUES or (tag == OPENS and runs[-1][-1][0].casefold() in _LEADING)):
            runs[-1].append(word)
        elif tag != OUTSIDE:
            runs.append([word])
        inside = tag != OUTSIDE
    texts = (piece.text[run[0].start() : run[-1].end()] for run in runs if len(run) <= _MOST_WORDS)
    return [_as_answer(text, piece.mine) for text in texts]


def _as_answer(option: str, mine: bool) -> str:
    words = option.split()
    if not mine:
        words = [_OTHER_SIDE.get(word.casefold(), word) for word in words]
    if not mine and len(words) > 1 and words[0] == "me" and words[1] != "and":
        words[0] = "I"
    # "iPhone" keeps its case.
    words[0] = words[0].capitalize() if words[0].islower() else words[0]
    return " ".join(words)

"""Tells a range ("from 2pm to 4pm") from a change of plan ("pushed from 2pm to 4pm")."""

from dataclasses import replace

from textling.links.dates.lexicon import Lexicon, Token
from textling.links.dates.message import Message

# What may stand between "to" and the far end.
FILLERS = frozenset({"the", "on", "at", "day_article"})


def joins_a_range(tokens: list[Token], first: int, stop: int, following: int) -> bool:
    """Whether the words between `tokens[first:stop]` and the expression at `following` make them a range's ends."""
    if not 1 <= following - stop <= 2 or (following - stop == 2 and FILLERS.isdisjoint(tokens[stop + 1].tags)):
        return False
    tags = tokens[stop].tags
    if "and" in tags:
        return any("between" in token.tags for token in tokens[max(first - 2, 0) : first])
    return "range" in tags or "dash" in tags


def with_moves_marked(tokens: list[Token], message: Message, lexicon: Lexicon) -> list[Token]:
    """After a word such as "moved", the first "to" and any "from" before it each lead to a time of its own."""
    to = next((index for index, token in enumerate(tokens) if "moved_to" in token.tags), None)
    if to is None or message.nearest_cue(lexicon.moving_cues, tokens[0].first, tokens[0].first, ahead=0) <= 0:
        return tokens
    return [
        _as_move(token) if index == to or (index < to and "from" in token.tags) else token
        for index, token in enumerate(tokens)
    ]


def _as_move(token: Token) -> Token:
    tags = {"moved": True} | {tag: True for tag in ("day_article",) if tag in token.tags}
    return replace(token, tags=tags, kind=" ".join(tags))

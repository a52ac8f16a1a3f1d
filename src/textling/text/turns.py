"""Reads a conversation in the forms that callers give, and works out who wrote what."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from textling.errors import TextlingError

Turn = str | tuple[str, str] | Mapping[str, str]
"""A text, a (speaker, text) pair, or a mapping with the keys "text" and "speaker"."""
Turns = str | Sequence[Turn]

RECENT_TURNS = 32
"""Older turns are never read, so a caller need not keep them."""


class Message(NamedTuple):
    """A turn, whether the user wrote it, and its speaker in lower case, if it names one."""

    text: str
    mine: bool = False
    speaker: str = ""


def read_turns(turns: Turns, me: str = "me") -> list[Message]:
    """The recent turns that are not blank, oldest first.

    A turn without a speaker comes from the opposite side to the turn after it; such a last turn is the other
    person's.
    """
    turns = _listed(turns)
    messages: list[Message] = []
    mine = True
    for place in range(len(turns) - 1, -1, -1):
        speaker, text = _split(turns[place])
        mine = not mine if speaker is None else speaker.casefold() == me.casefold()
        if text and not text.isspace():
            messages.append(Message(text, mine, (speaker or "").casefold()))
        elif speaker is None and not messages:
            break  # The blank message is the one to answer.
        if len(messages) == RECENT_TURNS:
            break
    return messages[::-1]


def latest_texts(turns: Turns) -> Iterator[str]:
    """The texts of the recent turns that are not blank, whoever wrote them, the latest first."""
    for turn in islice(reversed(_listed(turns)), RECENT_TURNS):
        text = _split(turn)[1]
        if text and not text.isspace():
            yield text


def _listed(turns: Turns) -> Sequence[Turn]:
    if isinstance(turns, list):
        return turns
    if isinstance(turns, str | Mapping):
        return [turns]
    if not isinstance(turns, Sequence) or isinstance(turns, bytes | bytearray):
        raise TextlingError(f"A conversation is a string or a list of turns, not {type(turns).__name__}.")
    return turns


def _split(turn: object) -> tuple[str | None, str]:
    match turn:
        case str():
            return None, turn
        case [str() as speaker, str() as text]:
            return speaker, text
        case {"text": str() as text, **others} if set(others) <= {"speaker"}:
            named = others.get("speaker")
            if isinstance(named, str | None):
                return named, text
    raise TextlingError(
        'Each turn must be a string, a (speaker, text) pair of strings, or {"speaker": ..., "text": ...}; '
        f"this {type(turn).__name__} is none of them."
    )

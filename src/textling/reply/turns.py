"""Which turns of a conversation the guards look at."""

from collections.abc import Sequence

from textling.text.turns import Message

QUIET_TURNS = 10
"""A crisis keeps replies off for this many further turns, whoever writes them."""


def unanswered(messages: Sequence[Message]) -> int:
    """How many messages the others have written since the user last wrote."""
    return next((age for age, message in enumerate(reversed(messages)) if message.mine), len(messages))


def watched(messages: Sequence[Message]) -> int:
    """How many of the newest messages keep replies off if they hold a crisis."""
    return min(len(messages), max(1 + QUIET_TURNS, unanswered(messages)))


def last_run(messages: Sequence[Message]) -> int:
    """How many messages in a row the last speaker has written."""
    newest = messages[::-1][: unanswered(messages)]
    return next((age for age, message in enumerate(newest) if message.speaker != newest[0].speaker), len(newest))


def is_group(messages: Sequence[Message]) -> bool:
    """Whether two or more people besides the user have written."""
    return len({message.speaker for message in messages if message.speaker and not message.mine}) > 1

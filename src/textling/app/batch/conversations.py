"""Gives each row of a job the conversation that led up to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from textling.app.batch.annotate import Message
from textling.app.batch.options import Options
from textling.app.batch.sources import Chunk, Source
from textling.errors import TextlingError
from textling.files.chat import name_key, written_by
from textling.files.moments import read_moment
from textling.text.turns import RECENT_TURNS

_CHUNKS_CHECKED = 2


def check_conversations(sources: Sequence[Source], me: str, options: Options) -> None:
    """Raises unless every file says who wrote what, oldest first, and `me` wrote something."""
    for source in sources:
        if source.size and not source.sender_columns:
            raise TextlingError(f"--me needs to know who wrote each row, but {source.path} has no column 'sender'.")
        times: dict[object, list[float]] = {}
        for message in (one for chunk in islice(source.chunks(), _CHUNKS_CHECKED) for one in chunk.messages):
            with suppress(TextlingError, ValueError, OSError):
                times.setdefault(str(message.chat), []).append(
                    read_moment(message.time, options.date_order).timestamp()
                )
        steps = [later > earlier for chat in times.values() for earlier, later in pairwise(chat) if later != earlier]
        if 2 * sum(steps) < len(steps):
            raise TextlingError(f"--me reads the rows above as what was said before. Sort {source.path} oldest first.")
    messages = (message for source in sources for chunk in source.chunks() for message in chunk.messages)
    next(written_by(me, messages, lambda message: message.sender))


def with_turns(chunks: Iterator[Chunk], me: str) -> Iterator[Chunk]:
    """`chunks`, whose messages now have the recent turns of their chat. The user's own are from `me`, spelt just so."""
    recent: dict[object, tuple[tuple[str, str], ...]] = {}

    def continued(message: Message, source: Source) -> Message:
        if message.problem or not isinstance(message.text, str) or not message.text.strip():
            return message
        speaker = me if name_key(message.sender) == name_key(me) else str(message.sender or "someone")
        # Files that name no chat are a chat each.
        chat = source if message.chat is None else str(message.chat)
        recent[chat] = (*recent.get(chat, ())[1 - RECENT_TURNS :], (speaker, message.text))
        return message._replace(turns=recent[chat])

    for chunk in chunks:
        yield chunk._replace(messages=[continued(message, chunk.source) for message in chunk.messages])

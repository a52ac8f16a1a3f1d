"""Gives each row of a job the conversation that led up to it."""

from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from textling.app.batch.annotate import Message
from textling.app.batch.options import Options
from textling.app.batch.sources import Chunk, Source
from textling.errors import TextlingError
from textling.files import column_key
from textling.files.chat import name_key, written_by
from textling.text.turns import RECENT_TURNS

_CHUNKS_CHECKED = 2
_MOST_CHATS = 20_000


def conversations_among(sources: Sequence[Source], options: Options) -> list[Source]:
    """The files whose rows are turns, oldest first. With --me all must be, and that person must have written."""
    if not options.me:
        return [one for one in sources if options.follows_turns and _names_chats(one) and _is_in_order(one, options)]
    for source in sources:
        if source.size and not source.sender_columns:
            raise TextlingError(f"--me needs to know who wrote each row, but {source.path} has no column 'sender'.")
        if not _is_in_order(source, options):
            raise TextlingError(f"--me reads the rows above as what was said before. Sort {source.path} oldest first.")
    messages = (message for source in sources for chunk in source.chunks() for message in chunk.messages)
    next(written_by(options.me, messages, lambda message: message.sender))
    return list(sources)


def with_turns(chunks: Iterator[Chunk], conversations: Collection[Source], me: str | None) -> Iterator[Chunk]:
    """`chunks`, whose messages now have the recent turns of their chat. The user's own are from `me`, spelt just so."""
    recent: OrderedDict[object, tuple[tuple[str, str], ...]] = OrderedDict()

    def continued(message: Message, source: Source) -> Message:
        if message.problem or not isinstance(message.text, str) or not message.text.strip():
            return message
        if message.chat is None and not me:
            return message
        speaker = me if me and name_key(message.sender) == name_key(me) else str(message.sender or "someone")
        # Files that name no chat are a chat each.
        chat = source if message.chat is None else str(message.chat)
        recent[chat] = turns = (*recent.pop(chat, ())[1 - RECENT_TURNS :], (speaker, message.text))
        if len(recent) > _MOST_CHATS:
            recent.popitem(last=False)
        return message._replace(turns=turns)

    for chunk in chunks:
        if chunk.source in conversations:
            chunk = chunk._replace(messages=[continued(message, chunk.source) for message in chunk.messages])
        yield chunk


def _names_chats(source: Source) -> bool:
    # In a table of tickets, the channel is "e-mail" or "phone".
    return bool(source.sender_columns) and any(column_key(name) != "channel" for name in source.chat_columns)


def _is_in_order(source: Source, options: Options) -> bool:
    if source.is_export:
        return True
    times: dict[str, list[float]] = defaultdict(list)
    for message in (one for chunk in islice(source.chunks(), _CHUNKS_CHECKED) for one in chunk.messages):
        with suppress(TextlingError, ValueError, OSError):
            times[str(message.chat)].append(options.moment(message.time).timestamp())
    steps = [later > earlier for chat in times.values() for earlier, later in pairwise(chat) if later != earlier]
    return 2 * sum(steps) >= len(steps)

"""Conversations, from an app's export or from a table."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from textling.errors import TextlingError
from textling.files.columns import CHAT_NAMES, SENDER_NAMES, TIME_NAMES, find_columns
from textling.files.exports import NO_EXPORT, read_export
from textling.files.exports.message import Message as Message
from textling.files.exports.ordering import in_order
from textling.files.moments import DateOrderError, date_order_of, evident_order, joined_moment, read_moment
from textling.files.rows import file_kind, read_records
from textling.text.paths import StrPath, full_path

T = TypeVar("T")

ANY_LOCALE = "en-GB"
"""For readers that need only the order of messages, which is the same whether a file's days or months come first."""


def read_chat(path: StrPath, *, locale: str | None = None) -> Iterator[Message]:
    """The messages of a chat export, oldest first in each chat. Notices and media without a caption are left out.

    Args:
        path: A file, zip archive or folder from WhatsApp, Telegram, Slack, DiscordChatExporter, Messenger, Instagram or
            SMS Backup & Restore, or a table (.xlsx, .csv, .jsonl) with the columns `sender` and `text`.
        locale: The exporting phone's, such as "en-GB". It is needed only if no date shows what 03/04 means.
    """
    path = full_path(path, "A chat export")
    if not path.exists():
        raise TextlingError(f"There is no file {path}. Check its name.")
    if path.is_file() and not path.stat().st_size:
        raise TextlingError(f"{path} is empty. Export it again.")
    order, kind = None if locale is None else date_order_of(locale), file_kind(path)
    if kind == "text":
        raise TextlingError(f"{path} {NO_EXPORT}")
    return read_export(path, order) if kind == "export" else (row[1] for row in in_order(_table_messages(path, order)))


def name_key(name: object) -> str:
    """The form in which people's names are compared."""
    return " ".join(unicodedata.normalize("NFKC", str(name or "")).casefold().split())


def written_by(me: str, messages: Iterable[T], sender_of: Callable[[T], object]) -> Iterator[T]:
    """The `messages` of one person. If there are none, the error names those who did write."""
    others, found = Counter[str](), False
    for message in messages:
        sender = str(sender_of(message) or "")
        if name_key(sender) == name_key(me):
            found = True
            yield message
        elif sender and not found:
            others[sender] += 1
    if not found:
        names = ", ".join(repr(name[:60]) for name, _ in others.most_common(20))
        advice = f"Give --me one of: {names}." if names else "--me needs a chat export, or a column 'sender'."
        raise TextlingError(f"No message is from {me!r}. {advice}")


def sender_of(record: dict[str, Any]) -> object:
    """Who wrote a row, if it says."""
    return next(map(record.get, _roles(tuple(record))[0]), None)


@lru_cache(maxsize=64)
def _roles(columns: tuple[str, ...]) -> list[list[str]]:
    return [find_columns(columns, names) for names in (SENDER_NAMES, CHAT_NAMES, TIME_NAMES, ["date"])]


def _table_messages(path: Path, order: str | None) -> Iterator[tuple[float, Message]]:
    def rows() -> Iterator[tuple[Any, Any, Any, Any]]:
        for record in read_records(path):
            found = _roles(tuple(record))
            if not found[0]:
                raise TextlingError(f"{path} has no column 'sender', which a chat needs. Add one.")
            sender, chat, time, day = (record[names[0]] if names else None for names in found)
            yield sender, chat, joined_moment(day, time), record["text"]

    order, instant = evident_order(str(time) for _, _, time, _ in rows() if time) or order, 0.0
    for sender, chat, time, text in rows():
        try:
            sent = read_moment(time, order) if time else None
            instant = sent.timestamp() if sent else instant
        except (TextlingError, ValueError, OSError) as error:
            advice = "; give the locale in which all its dates are written" if isinstance(error, DateOrderError) else ""
            raise TextlingError(f"{path}: {error}{advice}.") from error
        if text is not None and str(text).strip():
            yield instant, Message(str(sender or ""), sent, str(text), path.stem if chat in (None, "") else str(chat))

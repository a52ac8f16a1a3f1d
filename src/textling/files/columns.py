"""The names that people give to a table's columns, likeliest first."""

from collections.abc import Iterable, Sequence

TIME_NAMES = (
    *("timestamp", "sent_at", "created_at", "datetime", "time", "date", "sent", "ts", "now"),
    *("date_sent", "sent_date", "time_sent", "sent_time", "sent_on", "message_date", "posted_at", "received_at"),
    *("created", "date_created", "created_date", "created_time", "created_on", "created_utc", "timestamp_ms"),
)
LOCALE_NAMES = ("locale", "lang", "language")
SENDER_NAMES = ("sender", "sender_name", "from", "author", "speaker", "user", "username", "name")
CHAT_NAMES = ("chat", "chat_id", "conversation", "conversation_id", "conv_id", "channel", "thread", "thread_id")


def find_columns(columns: Iterable[str], usual: Sequence[str]) -> list[str]:
    """The spellings among `columns` of the first of the `usual` names that is there."""
    spellings: dict[str, list[str]] = {}
    for name in columns:
        spellings.setdefault(_letters(name), []).append(name)
    return next((spellings[key] for key in map(_letters, usual) if key in spellings), [])


def _letters(name: str) -> str:
    """What "Sent At", "sentAt", "sent_at" and "Sent at (UTC)" have in common."""
    return "".join(filter(str.isalnum, name.partition("(")[0])).casefold()

"""The names that people give to a table's columns, likeliest first."""

import re
from collections.abc import Iterable, Sequence

TIME_NAMES = (
    *("timestamp", "sent_at", "created_at", "datetime", "time", "date", "sent", "ts", "now"),
    *("date_sent", "sent_date", "time_sent", "sent_time", "sent_on", "message_date", "posted_at", "received_at"),
    *("created", "date_created", "created_date", "created_time", "created_on", "created_utc", "timestamp_ms"),
)
LOCALE_NAMES = ("locale", "lang", "language")
SENDER_NAMES = ("sender", "sender_name", "from", "author", "speaker", "user", "username", "name")
CHAT_NAMES = ("chat", "chat_id", "conversation", "conversation_id", "conv_id", "channel", "thread", "thread_id")

# By a name's last word that says anything: "Billing Address 2" and "phoneNumber", but not "email_id" or "card_type".
_PERSONAL = re.compile(
    r"(?:phone|mobile|msisdn|mail|address|street|postcode|contact|recipient|receiver|iban|card|subject|title|body|text"
    r"|message|note|comment|description|\b(?:tel|cell|fax|to|cc|bcc|from|sender|author|user(?:name)?))"
    r"(?:e?s)?(?: ?(?:number|num|no|line|name))?$"
)


def is_personal(column: str) -> bool:
    """Whether a column's name says that it holds contact details, or what someone wrote."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column.partition("(")[0])
    return bool(_PERSONAL.search(" ".join(words).lower()))


def find_columns(columns: Iterable[str], usual: Sequence[str]) -> list[str]:
    """The spellings among `columns` of the first of the `usual` names that is there."""
    spellings: dict[str, list[str]] = {}
    for name in columns:
        spellings.setdefault(_letters(name), []).append(name)
    return next((spellings[key] for key in map(_letters, usual) if key in spellings), [])


def _letters(name: str) -> str:
    """What "Sent At", "sentAt", "sent_at" and "Sent at (UTC)" have in common."""
    return "".join(filter(str.isalnum, name.partition("(")[0])).casefold()

"""Telegram Desktop's result.json, of one chat or of a whole account (core.telegram.org/import-export)."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timezone

from textling.files.documents import Document
from textling.files.exports.json_stream import json_messages
from textling.files.exports.message import Message, Titles

SIGNATURE = re.compile(
    r'\s*\{(?:\s*"about"\s*:\s*"[^"]*Telegram|(?=.*"messages"\s*:\s*\[)'
    r'.*(?:"date_unixtime"|"(?:personal_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel))"))',
    re.DOTALL,
)

# A text is a string, or a list of strings and of formatted parts.
_FIELDS = {name: name for name in ("type", "date", "date_unixtime", "from")} | dict.fromkeys(
    ["text", "text.item", "text.item.text"], "text"
)
_CHATS = ("", "chats.list.item", "left_chats.list.item")
_NAMELESS = "Deleted Account"


def read(documents: list[Document]) -> Iterator[Message]:
    """The messages of each export."""
    titles = Titles()
    for document in documents:
        for message, chat in json_messages(document, _FIELDS, {key: key for key in ("name", "id", "type")}, _CHATS):
            if message["type"] != "message":
                continue
            # `date` is the exporting computer's clock. Exports before 2022 have nothing else.
            sent = datetime.fromisoformat(message["date"])
            if unix := message.get("date_unixtime"):
                sent = sent.replace(tzinfo=timezone(sent.replace(tzinfo=UTC) - datetime.fromtimestamp(int(unix), UTC)))
            name = chat.get("name") or ("Saved Messages" if chat.get("type") == "saved_messages" else _NAMELESS)
            title = titles.of((chat.get("id"), name), name)
            yield Message(message.get("from", _NAMELESS), sent, message.get("text", ""), title)

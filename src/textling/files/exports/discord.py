"""DiscordChatExporter's JSON."""

import re
from collections.abc import Iterator
from datetime import datetime

from textling.files.documents import Document
from textling.files.exports.json_stream import json_messages
from textling.files.exports.message import Message, Titles

SIGNATURE = re.compile(r'\s*\{(?=.*"guild"\s*:\s*\{)(?=.*"channel"\s*:\s*\{).*"messages"\s*:\s*\[', re.DOTALL)

_FIELDS = {name: name for name in ("type", "timestamp", "content", "author.name", "author.nickname")}
# A kind that the exporter has no name for is a number, and a notice unless it is a bot's answer to a command.
_NOTICE = re.compile(r"Recipient\w+|Call|Channel\w+|GuildMemberJoin|ThreadCreated|PollResult|(?!20$|23$)\d+")


def read(documents: list[Document]) -> Iterator[Message]:
    """The messages of each channel."""
    titles = Titles()
    for document in documents:
        for message, channel in json_messages(document, _FIELDS, {"channel.id": "id", "channel.name": "name"}):
            if not _NOTICE.fullmatch(message["type"]):
                yield Message(
                    message.get("author.nickname") or message["author.name"],
                    datetime.fromisoformat(message["timestamp"]),
                    message.get("content", ""),
                    titles.of(channel.get("id"), channel.get("name", document.path.stem)),
                )

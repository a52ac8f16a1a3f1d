"""Messenger's and Instagram's message_1.json, and the files of Messenger's end-to-end encrypted chats."""

import re
from collections.abc import Iterator
from contextlib import suppress

from textling.files.documents import Document
from textling.files.exports.json_stream import json_messages
from textling.files.exports.message import Message, Titles, local_time, unix_seconds
from textling.files.exports.ordering import in_order

SIGNATURE = re.compile(
    r'\s*\{(?=.*"participants"\s*:)(?=.*"messages"\s*:\s*\[).*(?:"sender_?[nN]ame"|"thread(?:_path|Name)")', re.DOTALL
)

_FIELDS = {
    **dict.fromkeys(["sender_name", "senderName"], "sender"),
    **dict.fromkeys(["timestamp_ms", "timestamp"], "time"),
    **dict.fromkeys(["content", "text"], "text"),
    **dict.fromkeys(["is_unsent", "isUnsent"], "unsent"),
    **dict.fromkeys(["call_duration", "users.item.name"], "event"),
    **dict.fromkeys(["share.link", "photos.item.uri", "videos.item.uri", "files.item.uri"], "attached"),
    "type": "type",
}
_PART = re.compile(r"message_\d+\.json")
_EVENTS = ("Call", "Subscribe", "Unsubscribe", "placeholder")
# Most notices have nothing but their wording to mark them.
_NOTICE = re.compile(
    r"Liked a message|Reacted \S+ to your message ?|This poll is no longer available\."
    r"|The (?:video )?(?:call|chat) ended\.|(?:Audio call|Video chat) ended|You are now connected on Messenger\.?"
)
_DEED = re.compile(
    r"(?:added .+ to|removed .+ from|left|joined|created) the (?:group|chat|call|video chat)\.|named the group .+\."
    r"|(?:changed|set|cleared) (?:the|your|his|her|their)(?: own| group| chat)? "
    r"(?:photo|theme|nickname|emoji|quick reaction)\b.*\."
    r"|(?:started|missed) (?:an?|your) (?:audio |video )?(?:call|chat)\.?"
    r"|sent (?:an attachment|a (?:photo|video|link|sticker|GIF|voice message|live location))\.|shared a story\."
    r"|(?:pinned|unsent|liked) a message\.?|reacted \S+ to your message ?|created a poll: .+|.+ in the poll\."
)


def read(documents: list[Document]) -> Iterator[Message]:
    """The messages of each chat, which Meta writes newest first and splits over a folder's numbered files."""
    titles = Titles()
    chats: dict[object, list[Document]] = {}
    for document in documents:
        chats.setdefault(document.path.parent if _PART.fullmatch(document.path.name) else document, []).append(document)
    for chat, parts in chats.items():
        yield from _chat(parts, titles, chat)


def _chat(parts: list[Document], titles: Titles, identity: object) -> Iterator[Message]:
    about: dict[str, str] = {}

    def rows() -> Iterator[tuple[tuple[float, int], str, str]]:
        nonlocal about
        for part in parts:
            messages = json_messages(part, _FIELDS, {"title": "title", "threadName": "title"})
            for place, (message, about) in enumerate(messages):  # noqa: B007
                sender, text = _mended(message.get("sender", "")), _mended(message.get("text", ""))
                if not _is_notice(message, sender, text):
                    yield (unix_seconds(message["time"]), -place), sender, text

    # The title comes after the messages, so it is known only now.
    ordered = in_order(rows())
    title = titles.of(identity, _mended(about.get("title") or parts[0].path.parent.name))
    return (Message(sender, local_time(time), text, title) for (time, _), sender, text in ordered)


def _mended(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character, except in encrypted chats."""
    if not text.isascii():
        with suppress(UnicodeError):
            return text.encode("latin-1").decode()
    return text


def _is_notice(message: dict[str, str], sender: str, text: str) -> bool:
    if (
        "event" in message
        or message.get("unsent") == "True"
        or message.get("type") in _EVENTS
        or _NOTICE.fullmatch(text)
    ):
        return True
    for subject in (sender, sender.partition(" ")[0], "You"):
        if text.startswith(f"{subject} "):
            # "Ana hat einen Anhang gesendet." stands in for a caption in every language.
            stand_in = "attached" in message and subject != "You" and text.endswith(".")
            if stand_in or _DEED.fullmatch(text[len(subject) + 1 : 500]):
                return True
    return False

"""What every app's export is read into."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any, NamedTuple


class Message(NamedTuple):
    """Something that a person wrote, as its readers saw it."""

    sender: str
    sent: datetime | None
    """With an offset where the file fixes the instant. None only in a table without times."""
    text: str
    chat: str

    def to_dict(self) -> dict[str, Any]:
        """The message as JSON-ready values."""
        sender, sent, text, chat = self
        return {"sender": sender, "sent": sent and sent.isoformat(timespec="seconds"), "text": text, "chat": chat}


class Titles:
    """Keeps apart chats of one name: the second "Sam" is "Sam (2)"."""

    def __init__(self) -> None:
        self._titles: dict[object, str] = {}
        self._counts = Counter[str]()

    def of(self, chat: object, name: str) -> str:
        """The title of the chat that `chat` identifies."""
        if chat not in self._titles:
            self._counts[name] += 1
            self._titles[chat] = name if self._counts[name] == 1 else f"{name} ({self._counts[name]})"
        return self._titles[chat]


def unix_seconds(time: str) -> float:
    """A time in milliseconds, or in the seconds of some older exports."""
    return float(time) / (1000 if float(time) > 1e11 else 1)


def local_time(seconds: float) -> datetime:
    """An instant in this machine's zone: the best guess at what day "tomorrow" was where an export names no zone."""
    return datetime.fromtimestamp(seconds, UTC).astimezone()

"""Reads messages, and takes labelled examples from the emoji in them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from textling.errors import TextlingError
from textling.files import column_key, data_files, read_records
from textling.files.chat import sender_of, written_by
from textling.text.emoji_forms import EMOJI, plain_form
from textling.text.paths import StrPath

DEV_SETS = ("natural", "balanced", "rare")

_AUTHOR_COLUMNS = ("user", "author", "user_id", "author_id", "sender", "conversation", "conversation_id")
_BETWEEN_EMOJI = " \t\u00a0\u200d\ufe0f"


class Message(NamedTuple):
    """A message with its emoji in place."""

    text: str
    author: str | None = None


class Example(NamedTuple):
    """What someone typed, and the emoji that they chose next."""

    text: str
    emoji: str


class EmojiRun(NamedTuple):
    """Emoji written side by side, in plain form and without repeats, and the text since the run before."""

    before: str
    emoji: list[str]


def read_messages(paths: Iterable[StrPath], column: str = "text", me: str | None = None) -> Iterator[Message]:
    """The messages of files or folders, or only those that `me` wrote.

    A row's `emoji` column, if it has one, counts as written after its text.
    """
    for given in paths:
        records: Iterable[tuple[Path, dict[str, Any]]] = (
            (path, record) for path in data_files([given]) for record in read_records(path, [column])
        )
        if me:
            records = written_by(me, records, lambda row: sender_of(row[1]))
        for path, record in records:
            text, label = record[column_key(column)], record.get("emoji")
            if not isinstance(text, str | int | float | None):
                raise TextlingError(f"{path}: the field {column!r} must hold text, not a {type(text).__name__}.")
            author = next((record[name] for name in _AUTHOR_COLUMNS if record.get(name) not in (None, "")), None)
            # A list in that column is the output of `textling batch`: predictions, not labels.
            labelled = isinstance(label, str) and not EMOJI.sub("", label).strip(_BETWEEN_EMOJI)
            text = ("" if text is None else str(text)) + (f" {label}" if labelled else "")
            yield Message(text, None if author is None else str(author))


def emoji_runs(text: str) -> tuple[list[EmojiRun], str]:
    """A message's runs of emoji, and the text after the last."""
    runs: list[EmojiRun] = []
    end = 0
    for match in EMOJI.finditer(text):
        if emoji := plain_form(match[0]):
            before, end = text[end : match.start()], match.end()
            if not runs or before.strip(_BETWEEN_EMOJI):
                runs.append(EmojiRun(before, []))
            if emoji not in runs[-1].emoji:
                runs[-1].emoji.append(emoji)
    return runs, text[end:]


def first_example(message: Message) -> Example | None:
    """The text before a message's first emoji, with that emoji; None if either is missing."""
    runs, _ = emoji_runs(message.text)
    return Example(runs[0].before.strip(), runs[0].emoji[0]) if runs and runs[0].before.strip() else None


def read_examples(paths: Iterable[StrPath], column: str = "text") -> list[Example]:
    """An example from each usable message of files or folders."""
    return [example for message in read_messages(paths, column) if (example := first_example(message))]

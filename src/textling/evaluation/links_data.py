"""Labelled messages: their file format, and the script that a text is written in."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from textling.errors import TextlingError
from textling.files import data_files, file_kind, read_records
from textling.text import scripts
from textling.text.paths import StrPath

# Kana and Hangul come before Han characters, which Japanese and Korean use too.
_SCRIPTS = {
    "Japanese": re.compile(f"(?![・ー])[{scripts.KANA}]"),
    "Korean": re.compile(f"[{scripts.HANGUL}]"),
    "Chinese": re.compile(f"[{scripts.HAN}]"),
    "Thai": re.compile(f"[{scripts.THAI}]"),
    "Arabic": re.compile(f"[{scripts.ARABIC}]"),
    "Cyrillic": re.compile(f"[{scripts.CYRILLIC}]"),
    "Devanagari": re.compile(f"[{scripts.DEVANAGARI}]"),
}
SCRIPTS = ("Latin", *sorted(_SCRIPTS))


class Span(NamedTuple):
    """An entity's place, in code points."""

    start: int
    end: int
    type: str
    values: tuple[str, ...] = ()
    """For a date or time, each ISO 8601 reading that counts as right."""


class Message(NamedTuple):
    """A text with its entities."""

    text: str
    spans: tuple[Span, ...]
    types: frozenset[str] = frozenset()
    """The types that were looked for; of others, nothing is known."""
    language: str = "en"
    region: str | None = None
    now: datetime = datetime(2025, 6, 9, 10)
    group: str | None = None
    """Its author or conversation."""


def script_of(text: str, japanese: bool = False) -> str:
    """One of SCRIPTS. `japanese` says what a text of Han characters alone is."""
    if text.isascii():
        return "Latin"
    script = next((name for name, letters in _SCRIPTS.items() if letters.search(text)), "Latin")
    return "Japanese" if japanese and script == "Chinese" else script


def read_messages(paths: Iterable[StrPath]) -> list[Message]:
    """The messages of labelled files and folders. A row without `types` is labelled for every type in its file."""
    messages: list[Message] = []
    for path in data_files(paths):
        if file_kind(path) == "export":
            raise TextlingError(f"{path} is a chat export, in which no link is labelled. Give messages with `spans`.")
        rows = []
        for number, record in enumerate(read_records(path), 1):
            try:
                rows.append(_message(record))
            except (KeyError, TypeError, ValueError) as error:
                problem = f"a span has no {error}" if isinstance(error, KeyError) else str(error)
                raise TextlingError(
                    f"{path}, row {number}: {problem}. A row looks like "
                    '{"text": "call 555-0142", "spans": [{"start": 5, "end": 13, "type": "phone"}]}.'
                ) from error
        in_file = frozenset(span.type for row in rows for span in row.spans)
        messages += [row if row.types else row._replace(types=in_file) for row in rows]
    return messages


def _message(record: dict[str, Any]) -> Message:
    text = record["text"]
    if not isinstance(text, str):
        raise TypeError("text is not a string")
    spans = sorted(_span(entry, text) for entry in _items(record, "spans"))
    language, *subtags = re.split("[-_]", str(record.get("lang") or "und").lower())
    region = record.get("region") or next((subtag for subtag in subtags if len(subtag) == 2), "")
    group = next((str(record[name]) for name in ("author", "conversation") if record.get(name) not in (None, "")), None)
    message = Message(
        text,
        tuple(spans),
        frozenset(map(str, _items(record, "types"))),
        "en" if language == "und" else language,
        str(region).upper() or None,
        group=group,
    )
    return message._replace(now=datetime.fromisoformat(record["now"])) if record.get("now") else message


def _items(record: dict[str, Any], name: str) -> list[Any]:
    """A list, which a cell of a spreadsheet holds as JSON."""
    value = record.get(name) or []
    items = json.loads(value) if isinstance(value, str) and value.lstrip().startswith("[") else value
    if not isinstance(items, list):
        raise TypeError(f"{name} is not a list")
    return items


def _span(entry: dict[str, Any], text: str) -> Span:
    start, end = int(entry["start"]), int(entry["end"])
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the span {start} to {end} is not within the text's {len(text)} code points")
    return Span(start, end, str(entry["type"]), tuple(map(str, _items(entry, "values"))))

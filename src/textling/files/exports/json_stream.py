"""Picks fields out of the `messages` of a JSON document of any size."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from textling.files.documents import Document

# The parser's cost grows with the square of a value's length and of the depth, so it gets little at a time.
_CHUNK_CHARACTERS = 4096
_LONGEST_VALUE, _LONGEST_PATH = 1_000_000, 1000
# Apps that cut a text short leave half an emoji, at which the parser would stop.
_HALF = re.compile(r"(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_UNFINISHED = re.compile(r"(?:\\ud[89ab]..)?(?:\\(?:u.{0,3})?)?\Z", re.IGNORECASE)
_VALUES = ("string", "number", "boolean")


def json_messages(
    document: Document, fields: Mapping[str, str], about: Mapping[str, str], chats: Sequence[str] = ("",)
) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """Each message's `fields`, and what has been read so far `about` its chat, as strings.

    Both map a path such as "author.name" to a name; values of one name are joined. `chats` are the paths of the objects
    that hold a list `messages`.
    """
    starts = [f"{chat}." if chat else "" for chat in chats]
    of_message = {f"{start}messages.item.{path}": name for start in starts for path, name in fields.items()}
    of_chat = {start + path: name for start in starts for path, name in about.items()}
    messages = {f"{start}messages.item" for start in starts}
    message: dict[str, str] = {}
    chat: dict[str, str] = {}
    for events in _events(document):
        for path, event, value in events:
            if event == "map_key":
                continue
            if path in of_message:
                if event in _VALUES:
                    name = of_message[path]
                    message[name] = message.get(name, "") + str(value)
            elif event == "end_map":
                if path in messages:
                    yield message, chat
                    message = {}
                elif path in chats:
                    chat = {}
            elif path in of_chat and event in _VALUES:
                chat[of_chat[path]] = str(value)


def _events(document: Document) -> Iterator[list[tuple[str, str, Any]]]:
    import ijson

    events, waited, held = ijson.sendable_list(), 0, ""
    parser = ijson.parse_coro(events)
    with document.text() as file:
        try:
            while chunk := file.read(_CHUNK_CHARACTERS):
                text = (held + chunk).replace("\\\\", "\\u005c")
                held = _UNFINISHED.findall(text[-12:])[0]
                # To the parser, an empty piece is the end.
                if ready := text.removesuffix(held):
                    parser.send(_HALF.sub(lambda match: match[1] or "\ufffd", ready).encode())
                waited = 0 if events else waited + len(chunk)
                if waited > _LONGEST_VALUE or (events and len(events[-1][0]) > _LONGEST_PATH):
                    raise ValueError(f"it is nested too deeply, or has a value of over {_LONGEST_VALUE:,} characters")
                yield events
                events.clear()
            parser.close()
        except ijson.JSONError as error:
            # The parser's own words quote the messages.
            raise ValueError("it is not valid JSON, or is cut short") from error

"""The XML of SMS Backup & Restore."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from xml.parsers import expat

from textling.files.documents import Document
from textling.files.exports.clocks import hour_of_day
from textling.files.exports.message import Message, local_time, unix_seconds
from textling.files.exports.ordering import in_order

SIGNATURE = re.compile(r"\s*(?=<).*<smses[\s>/]", re.DOTALL)

_OWNER = "me"
_RECEIVED, _DRAFT, _FROM = "1", "3", "137"
_CHUNK_CHARACTERS, _LONGEST_ELEMENT, _DEEPEST = 1_000_000, 200_000_000, 20
# The app writes 🎉 as &#55356;&#57225;, which XML forbids. A noncharacter hides such references from the parser.
_HIDDEN = "\ufdd0"
_REFERENCE = re.compile(rf"{_HIDDEN}(?:(\d{{1,7}})|x([0-9a-fA-F]{{1,6}}));")
_CLOCK = re.compile(r"(\D{0,12})(\d\d?)[:.](\d\d)[:.]\d\d(\D{0,12})$")


def read(documents: list[Document]) -> Iterator[Message]:
    """The messages of each backup, in which all MMS come after all SMS."""
    for document in documents:
        yield from _backup(document)


def _backup(document: Document) -> Iterator[Message]:
    # A group's MMS gives its sender as a number, whose name only that person's own chat tells.
    names: dict[str, str] = {}

    def rows() -> Iterator[tuple[float, str, str | None, str, str]]:
        for one in _elements(document):
            box, address = one.get("msg_box") or one["type"], one.get("address", "")
            if "~" not in address and (name := one.get("contact_name", "")) not in ("", "null", "(Unknown)"):
                names[_number_key(address)] = _revealed(name)
            if box != _DRAFT:
                sender = one.get("from", address) if box == _RECEIVED else None
                yield (
                    unix_seconds(one["date"]),
                    one.get("readable_date", ""),
                    sender,
                    _revealed(one.get("body", "")),
                    address,
                )

    def name_of(number: str) -> str:
        return names.setdefault(_number_key(number), _revealed(number))

    for time, readable, sender, text, address in in_order(rows()):
        chat = ", ".join(sorted(map(name_of, address.split("~"))))
        yield Message(_OWNER if sender is None else name_of(sender), _sent(time, readable), text, chat)


def _elements(document: Document) -> Iterator[dict[str, str]]:
    """The attributes of each message. An MMS gets the `body` of its text parts, and `from`."""
    finished: list[dict[str, str]] = []
    opened: list[dict[str, str]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(attributes)
        if len(opened) > _DEEPEST:
            raise ValueError("it is nested too deeply")
        if tag == "part" and attributes.get("ct") == "text/plain":
            opened[1]["body"] = "\n".join(filter(None, [opened[1].get("body"), attributes.get("text")]))
        elif tag == "addr" and attributes.get("type") == _FROM:
            opened[1]["from"] = attributes["address"]

    def end(tag: str) -> None:
        attributes = opened.pop()
        if tag in ("sms", "mms"):
            finished.append(attributes)

    def refuse(*_: object) -> None:
        raise ValueError("it has a DOCTYPE, whose entities could be of any size")

    parser, waited = expat.ParserCreate(), 0
    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse
    with document.text() as file:
        try:
            chunk = file.read(_CHUNK_CHARACTERS).lstrip()
            while chunk:
                parser.Parse((chunk + file.read(chunk.endswith("&"))).replace("&#", _HIDDEN))
                waited = 0 if finished else waited + len(chunk)
                if waited > _LONGEST_ELEMENT:
                    raise ValueError(f"a message has over {_LONGEST_ELEMENT:,} characters; back up without media")
                yield from finished
                finished.clear()
                chunk = file.read(_CHUNK_CHARACTERS)
            parser.Parse("", True)
        except expat.ExpatError as error:
            raise ValueError(error) from error
    yield from finished


def _revealed(text: str) -> str:
    if _HIDDEN not in text:
        return text
    text = _REFERENCE.sub(lambda match: chr(int(match[1]) if match[1] else int(match[2], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=4096)
def _number_key(address: str) -> str:
    """The same for +44 7700 900123 and 07700900123. A sender such as "MyBank" is its own key."""
    return re.sub(r"\D", "", address)[-9:] if re.fullmatch(r"[-+()\d. ]+", address) else address


def _sent(seconds: float, readable: str) -> datetime:
    """The instant in the phone's zone, which shows in how far the clock of `readable` is from UTC."""
    if not (clock := _CLOCK.search(_revealed(readable), max(len(readable) - 40, 0))):
        return local_time(seconds)
    sent = datetime.fromtimestamp(seconds, UTC)
    minutes = (hour_of_day(int(clock[2]), clock[4] or clock[1]) - sent.hour) * 60 + int(clock[3]) - sent.minute
    offset = timedelta(minutes=(minutes + 720) % 1440 - 720)
    # Hawaii's clock and Kiritimati's are alike, but for the day.
    if offset <= timedelta(hours=-10) and (sent + offset).day not in map(
        int, re.findall(r"\d+", clock.string[: clock.start(2)])
    ):
        offset += timedelta(days=1)
    return sent.astimezone(timezone(offset))

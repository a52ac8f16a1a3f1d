"""WhatsApp's text file. Android writes "12.03.26, 09:05 - Ana: hi", and iPhone "[3/12/26, 9:05:24 AM] Ana: hi"."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from textling.errors import TextlingError
from textling.files.documents import Document
from textling.files.exports.clocks import hour_of_day
from textling.files.exports.message import Message, Titles
from textling.files.exports.whatsapp_notices import written_text
from textling.files.tables import MOST_CHARACTERS

_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"
_GAP = rf"[{_MARKS}]?[-/.] ?[{_MARKS}]?"
_STAMP = re.compile(
    rf"[{_MARKS}]*(?P<bracket>\[)?[{_MARKS}]*(?P<date>\d{{1,4}}{_GAP}\d\d?{_GAP}\d{{1,4}})(?P<before>\D{{1,24}})"
    r"(?P<hour>\d\d?)(?:[:.]|\sh\s)(?P<minute>\d\d)(?:(?:[:.]|\smin\s)(?P<second>\d\d))?(?P<after>[^\d\]:–-]{0,24}?)"
    r"(?(bracket)\]|(?:\s[-–]|(?(second):|(?!))))\s"
)
_SENDER = re.compile(r"(.{1,200}?):(?: |$)")
_FILE_NAME = re.compile(r"WhatsApp Chat (?:with|-) ")
_TITLE_LINES = 5
_BUDDHIST_ERA = 543
_FIRST_YEAR = 2009


def is_chat(document: Document, head: str) -> bool:
    """Whether a file that opens with `head` is a chat, and not a list of messages of which some open with a time."""
    lines = [line for line in head.splitlines() if line.strip()]
    stamps = [_STAMP.match(line) for line in lines]
    if not any(stamps[:_TITLE_LINES]):
        return False
    if re.search("whatsapp|^_chat", document.path.name, re.IGNORECASE):
        return True
    signed = sum(bool(stamp and _SENDER.match(stamp.string, stamp.end())) for stamp in stamps)
    return 2 * signed > len(lines) or bool(stamps[0] and signed and sum(map(bool, stamps)) > 1)


def read(documents: list[Document], date_order: str | None) -> Iterator[Message]:
    """The messages of each chat. `date_order` counts only where the dates themselves leave it open."""
    titles = Titles()
    for document in documents:
        order, path = _date_order(document, date_order), document.path
        name = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem.removesuffix(".txt")
        chat = titles.of(path, _FILE_NAME.sub("", name))
        for number, stamp, more in _entries(document):
            bracket, written, before, hour, minute, second, after = stamp.groups()
            signed = _SENDER.match(line := stamp.string, stamp.end())
            if not signed or not (sender := _sender(signed[1])):
                continue
            try:
                day = _day(written, order)
                hours = hour_of_day(int(hour), after if after.strip(_MARKS) else before)
                sent = datetime(day.year, day.month, day.day, hours, int(minute), int(second or 0))
            except ValueError as error:
                raise TextlingError(
                    f"{path}, line {number}: {stamp[0].strip(' -')!r} is no time in the order of the lines above "
                    f"({order}) and the Gregorian calendar. Mend that line, or export the chat again."
                ) from error
            text = "\n".join([line[signed.end() :], *more]) if more else line[signed.end() :]
            yield Message(sender, sent, written_text(text, bool(bracket), line[0] == "\u200e"), chat)


def _entries(document: Document) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each line that opens with a time, after its number, and the lines that continue it."""
    entry: tuple[int, re.Match[str], list[str]] | None = None
    size = 0
    for number, line in enumerate(document.lines(), 1):
        stamp = _STAMP.match(line := line.rstrip("\r\n"))
        # A line in the other phone's form was pasted into a message.
        if stamp and (entry is None or stamp["bracket"] == entry[1]["bracket"]):
            if entry:
                yield entry
            entry, size = (number, stamp, []), 0
        elif entry:
            entry[2].append(line)
            if (size := size + len(line) + 64) > MOST_CHARACTERS:
                raise TextlingError(
                    f"{document.path}, line {entry[0]}: no message is this long. Export the chat again."
                )
    if entry:
        yield entry


@lru_cache(maxsize=4096)
def _sender(name: str) -> str | None:
    """None for the start of a notice whose colon is in a quotation: Ana created group "Trip: Rome"."""
    if sum(map(name.count, '"“”„«»「」')) % 2:
        return None
    # A tilde marks someone who is not among the contacts.
    return re.sub(rf"[{_MARKS}]", "", name).removeprefix("~").strip().replace("\u00a0", " ").replace("\u2011", "-")


@lru_cache(maxsize=16)
def _day(written: str, order: str) -> date:
    parts = dict(zip(order, re.findall(r"\d+", written), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        # Thai phones count Buddhist years, in which WhatsApp began in 2552.
        year += 2000 if year < 52 else 2500
    if year < _FIRST_YEAR:
        raise ValueError
    return date(year - _BUDDHIST_ERA if year > 2500 else year, int(parts["m"]), int(parts["d"]))


def _date_order(document: Document, given: str | None) -> str:
    """The order of day, month and year that all dates fit, reading only as far as it takes."""
    readings: dict[str, list[date]] = {"dmy": [], "mdy": []}
    previous = first = ""
    for _, stamp, _ in _entries(document):
        if (written := stamp["date"]) == previous:
            continue
        previous, first = written, first or written
        if re.match(r"\d{4}", written) or (re.search("[오午晚晨]", stamp["before"]) and not written[-4:].isdigit()):
            return "ymd"
        for order in list(readings):
            try:
                readings[order].append(_day(written, order))
            except ValueError:
                del readings[order]
        if len(readings) < 2:
            return next(iter(readings), "ymd")
    # No language that writes dots puts the month first.
    if readings["dmy"] == readings["mdy"] or "." in first:
        return "dmy"
    slack = timedelta(days=1)
    forward = [order for order, days in readings.items() if all(b >= a - slack for a, b in pairwise(days))]
    if len(forward) == 1:
        return forward[0]
    if given is None:
        raise TextlingError(
            f"{document.path}: nothing shows whether {first!r} has the day or the month first. "
            "Give the phone's locale, such as --locale en-GB or --locale en-US."
        )
    return given

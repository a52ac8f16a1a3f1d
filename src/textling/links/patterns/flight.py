"""Flight numbers: an airline's code or name, and a number.

The more a candidate could be something else, the more the message must say. "BA2490" needs nothing, "AC856" needs a
word of flying, and "AS 7" needs the label "flight".
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache

from textling.links.lazy import lazy, regex
from textling.links.link import Context, Link
from textling.links.patterns.cues import DATA, Cues, Message, Span, entries, fold, read_table, word_list


class _Said(IntEnum):
    """What a message says around a candidate. The value is its link's score, in percent."""

    AGAINST = 0  # seat BA12
    NOTHING = 70
    TRAVEL = 80  # delayed
    FLYING = 88  # landing
    AIRLINE = 90  # its airline's name
    LABEL = 98  # flight, just before or after
    NEVER = 101


_NUMBER = r"(?P<number>(?!0+\b)[0-9]{1,4})(?![A-Za-z0-9_%°@]|[.:-][0-9]|,[0-9]{3}|(?<![0-9]{3})[,/][0-9])"
_CODE_AND_NUMBER = regex(
    r"(?<![A-Za-z0-9_@$£€])(?<![0-9][.,:])(?P<code>[A-Za-z]{2,3}|[A-Za-z][0-9]|[0-9][A-Za-z])"
    rf"(?P<gap>[ \xa0-]?| ?#){_NUMBER}"
)
_NUMBER_AFTER_NAME = regex(
    rf" (?P<label>(?:flight|flt\.?|flug|vol|vuelo|voo|volo) (?:number |no\.? ?)?)?#?{_NUMBER}(?! [0-9]{{3}})"
)
_DIGIT = regex("[0-9]")
_ROUTE = regex(r"\b[A-Z]{3} ?(?:-|–|→|->|>|to) ?[A-Z]{3}\b")
_AIRCRAFT = regex(r"A3[0-8][0-9]|B7[0-8][0-9]|E1[0-9][05]|(?:DC|MD|TU|IL|AN|SU|ATR|CRJ)[0-9]{1,2}")
_AIRLINES_AIRCRAFT = regex(r"\b(?:an?|the|new|old) \D+(?:7[0-8]7|3[1-8][019])\Z")  # a United 737
_YEARS = range(1990, 2036)
_REACH = 280


class _Tables:
    """`data/airlines.tsv` and `data/flights.toml`, which explains the word lists."""

    def __init__(self) -> None:
        lines = (DATA / "airlines.tsv").read_text(encoding="utf-8").splitlines()
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        table = read_table("flights")
        self.name_of = {iata: name for iata, _, name in rows}
        self.iata_of_icao = {icao: iata for iata, icao, _ in rows}
        self.iata_of_name = {fold(name): iata for iata, _, name in rows} | table["short_names"]
        self.last_words = frozenset(name.rpartition(" ")[2] for name in self.iata_of_name)
        self.mistaken_codes: dict[str, str] = table["mistaken_codes"]
        self.unmistakable = frozenset(table["unmistakable"].split())
        self.words = frozenset(entries(table["words"]))


_TABLES = lazy(_Tables)


@cache
def _names_of(iata: str) -> Cues:
    return Cues(*(name for name, code in _TABLES.iata_of_name.items() if code == iata))


def _names_airline(message: Message, span: Span, iata: str) -> bool:
    return _names_of(iata).within(message.folded, span[0] - _REACH, span[1] + _REACH)


def find_flights(text: str, context: Context) -> Iterator[Link]:
    """The flights in a text. The value is the IATA designator: "ual 0683" and "United 683" give "UA683"."""
    if (digit := _DIGIT.search(text)) is None:
        return
    message = Message(text, "flights")
    for span, iata, number, said in (*_by_code(message, digit.start()), *_by_name(message, digit.start())):
        value, airline = f"{iata}{int(number)}", _TABLES.name_of.get(iata)
        yield Link(*span, text[span[0] : span[1]], "flight", said / 100, value, detail=airline)


def _by_code(message: Message, first_digit: int) -> Iterator[tuple[Span, str, str, _Said]]:
    for match in _CODE_AND_NUMBER.finditer(message.text, max(first_digit - len("UAL #"), 0)):
        code, span = match["code"].upper(), match.span()
        iata = _TABLES.iata_of_icao.get(code) if len(code) == 3 else code
        if (meant := _TABLES.mistaken_codes.get(code)) and _names_airline(message, span, meant):
            iata = meant
        if iata is None or (needed := _code_needs(message, match, iata in _TABLES.name_of)) is _Said.NEVER:
            continue
        if (said := _said(message, span, iata)) >= needed:
            yield span, iata, match["number"], said


def _code_needs(message: Message, match: re.Match[str], known: bool) -> _Said:
    """What must be said for a code and a number to be a flight."""
    code, gap, number = match.groups()
    capitals, is_word, digits = code.isupper(), code.lower() in _TABLES.words, len(number)
    # "at 11", and "FLIGHT AT 11". In "us 1904" the number is too long for a pronoun's.
    is_prose = gap and is_word and (not capitals or message.text[max(match.start() - 7, 0) : match.start()].isupper())
    if is_prose and (digits < 3 or not (capitals or code == "us")):
        return _Said.NEVER
    if _AIRCRAFT.fullmatch(match[0].upper()) or (gap and message.starts_at("other_after", match.end())):
        return _Said.NEVER
    if not known:
        return _Said.LABEL if capitals and not is_word and digits > 1 else _Said.NEVER
    # Gates, seats and models are a letter and digits too: B16, A12.
    looks_like_seat = digits < 3 and (not code.isalpha() or (is_word and not capitals))
    if looks_like_seat or (not capitals and (gap == "-" or (gap and len(code) == 3))):
        return _Said.LABEL
    is_clear = capitals and digits >= 3 and not (gap and (is_word or int(number) in _YEARS))
    if code.upper() not in _TABLES.unmistakable:
        return _Said.FLYING if is_clear else _Said.AIRLINE if digits > 1 else _Said.LABEL
    if digits == 1 and gap:
        return _Said.AIRLINE if capitals else _Said.LABEL
    return _Said.NOTHING if is_clear and gap != "-" else _Said.TRAVEL


def _by_name(message: Message, first_digit: int) -> Iterator[tuple[Span, str, str, _Said]]:
    folded = message.folded
    for match in _NUMBER_AFTER_NAME.finditer(folded, max(first_digit - len(" flight number #"), 0)):
        name = _name_before(folded, match.start())
        if name is None or message.starts_at("other_after", match.end()):
            continue
        span = match.start() - len(name), match.end()
        said = _Said.LABEL if match["label"] else _said(message, span, None)
        if said >= _name_needs(message, name, int(match["number"]), span):
            yield span, _TABLES.iata_of_name[name], match["number"], said


def _name_needs(message: Message, name: str, number: int, span: Span) -> _Said:
    """What must be said for a name and a number to be a flight, and not "United 2", "Alaska 2019" or an aircraft."""
    start, end = span
    if name in _TABLES.words or _AIRLINES_AIRCRAFT.search(message.folded, max(start - 4, 0), end):
        return _Said.LABEL
    is_clear = number >= 100 and number not in _YEARS
    if word_list("flights", "unmistakable_names").within(name):
        return _Said.NOTHING if is_clear else _Said.TRAVEL
    if not is_clear:
        return _Said.FLYING if number >= 10 else _Said.LABEL
    # Races, courses and products have round numbers.
    stands_out = message.text[start].isupper() or end == len(message.text)
    return _Said.NOTHING if stands_out and number % 10 and number != 101 else _Said.TRAVEL


def _name_before(folded: str, end: int) -> str | None:
    """The airline whose name ends at the offset. "@united" addresses one; it names no flight."""
    words = folded[max(end - 40, 0) : end].replace("\n", " ").split(" ")
    if words[-1].lstrip("(") not in _TABLES.last_words:
        return None
    names = (" ".join(words[-count:]).lstrip("(") for count in range(4, 0, -1))
    return next((name for name in names if name in _TABLES.iata_of_name), None)


def _said(message: Message, span: Span, iata: str | None) -> _Said:
    """The most that the message says for a flight at the span."""
    start, end = span
    if message.ends_at("label_before label_only", start) or message.starts_at("label_after", end):
        return _Said.LABEL
    # "gate #UA1758" is a flight all the same, where the message is about one.
    is_other = message.ends_at("other_before", start)
    if is_other and not (end - start >= 5 and message.text[start : start + 2].upper() in _TABLES.unmistakable):
        return _Said.AGAINST
    if iata in _TABLES.name_of and _names_airline(message, span, iata):
        return _Said.AIRLINE
    has_route = _ROUTE.search(message.text, max(start - 30, 0), end + 30)
    is_flying = has_route or message.mentions("flying label_before label_after", span, _REACH)
    if is_flying and not message.mentions("ground", span, 40):
        return _Said.FLYING
    is_travel = message.ends_at("aboard", start) or message.mentions("travel", span, _REACH)
    return _Said.AGAINST if is_other else _Said.TRAVEL if is_travel else _Said.NOTHING

"""Flight numbers: an airline's code or name, a number, and as much context as the code needs."""

import re
from collections.abc import Iterator
from functools import cache

from textling.links.link import Context, Link
from textling.links.patterns.cues import DATA, Cues, Span, any_near, entries, fold, read_table

_DIGIT = re.compile("[0-9]")
_DESIGNATOR = re.compile(
    r"(?<![A-Za-z0-9_@$£€])(?<![0-9][.,:])(?P<code>[A-Za-z]{2,3}|[A-Za-z][0-9]|[0-9][A-Za-z])(?P<gap>[ \xa0-]?| ?#)"
    r"(?P<number>[0-9]{1,4})(?![A-Za-z0-9_%°@]|[.:-][0-9]|,[0-9]{3}|(?<![0-9]{3})[,/][0-9])"
)
_FLIGHT_AND_NUMBER = re.compile(
    r" (?:flight|flt\.?|flug|vol|vuelo|voo|volo) (?:number |no\.? ?|#)?([0-9]{1,4})\b(?![.,:]\d)"
)
_ROUTE = re.compile(r"\b[A-Z]{3} ?(?:-|–|→|->|>|to) ?[A-Z]{3}\b")
_AIRCRAFT = re.compile(r"A3[0-8][0-9]|B7[0-8][0-9]|E1[0-9][05]|(?:DC|MD|TU|IL|AN|SU|ATR|CRJ)[0-9]{1,2}")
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
        self.mistaken_codes: dict[str, str] = table["mistaken_codes"]
        self.unmistakable = frozenset(table["unmistakable"].split())
        self.words = frozenset(entries(table["words"]))
        self.label_before = Cues(table["label_before"], table["label_only"])
        self.label_after = Cues(table["label_after"])
        self.flying = Cues(table["flying"], table["label_before"], table["label_after"])
        self.travel = Cues(table["travel"])
        self.ground = Cues(table["ground"])
        self.other_before = Cues(table["other_before"])
        self.other_after = Cues(table["other_after"])


_tables = cache(_Tables)


@cache
def _names_of(iata: str) -> Cues:
    return Cues(*(name for name, code in _tables().iata_of_name.items() if code == iata))


class _Message:
    """A text, searched for words of air travel only if a candidate needs them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)
        self._spans: dict[Cues, list[Span]] = {}

    def mentions(self, cues: Cues, start: int, end: int, reach: int = _REACH) -> bool:
        if cues not in self._spans:
            self._spans[cues] = cues.spans(self.folded)
        return any_near(self._spans[cues], start, end, reach)

    def names_airline(self, iata: str, start: int, end: int) -> bool:
        return _names_of(iata).within(self.folded, start - _REACH, end + _REACH)

    def speaks_of_flying(self, start: int, end: int) -> bool:
        if self.mentions(_tables().ground, start, end, 40):
            return False
        route = _ROUTE.search(self.text, max(start - 30, 0), end + 30)
        return route is not None or self.mentions(_tables().flying, start, end)


def find_flights(text: str, context: Context) -> Iterator[Link]:
    """The flights in a text. The value is the IATA designator: "ual 0683" gives "UA683"."""
    digit = _DIGIT.search(text)
    if digit is None:
        return
    message = _Message(text)
    for match in _DESIGNATOR.finditer(text, max(digit.start() - len("UAL #"), 0)):
        code = match["code"].upper()
        iata = _tables().iata_of_icao.get(code) if len(code) == 3 else code
        if (meant := _tables().mistaken_codes.get(code)) and message.names_airline(meant, *match.span()):
            iata = meant
        if iata and int(match["number"]) and (score := _score(match, iata, message)):
            yield _link(text, *match.span(), iata, match["number"], score)
    for match in _FLIGHT_AND_NUMBER.finditer(message.folded):
        if (named := _airline_before(message.folded, match.start())) and not _has_unit(message, match.end()):
            yield _link(text, named[0], match.end(), named[1], match[1], 0.9)


def _score(match: re.Match[str], iata: str, message: _Message) -> float:
    """How sure the candidate is to be a flight; 0 if it is none."""
    tables, code, number = _tables(), match["code"], match["number"]
    start, end = match.span()
    known, glued, capitals = iata in tables.name_of, not match["gap"], code.isupper()
    is_word = code.lower() in tables.words
    if not capitals and not glued and (not known or (is_word and (code != "us" or len(number) < 3))):
        return 0
    if (not glued and _has_unit(message, end)) or _AIRCRAFT.fullmatch(match[0].upper()):
        return 0
    if tables.label_before.ends_at(message.folded, start) or tables.label_after.starts_at(message.folded, end):
        if is_word and not glued and len(number) < 3 and message.text[max(start - 7, 0) : start].isupper():
            return 0  # "FLIGHT AT 11"
        return 0.98 if known else 0.8 * (capitals and not is_word and len(number) > 1)
    if not known or (match["gap"] == "-" and not capitals):
        return 0
    unmistakable = code.upper() in tables.unmistakable
    airline_named = message.names_airline(iata, start, end)
    fewest_digits = 1 if unmistakable and (glued or (capitals and airline_named)) else 2
    # Gates, seats and models are a letter and digits too: B16, A12, W900.
    if not code.isalpha() or (is_word and not capitals):
        fewest_digits = 3
    if len(number) < fewest_digits or (len(code) == 3 and not capitals and not glued):
        return 0
    is_year = not glued and 1990 <= int(number) <= 2035
    doubtful = is_year or not capitals or len(number) < 3 or (is_word and not glued)
    if doubtful and not unmistakable and not airline_named:
        return 0
    is_labelled_otherwise = tables.other_before.ends_at(message.folded, start)
    if airline_named or message.speaks_of_flying(start, end):
        return 0.9 * (not is_labelled_otherwise or (unmistakable and len(number) >= 3))
    if not unmistakable or is_labelled_otherwise:
        return 0
    if message.mentions(tables.travel, start, end):
        return 0.8
    return 0.7 * (capitals and len(number) >= 3 and not is_year and match["gap"] != "-")


def _has_unit(message: _Message, end: int) -> bool:
    return _tables().other_after.starts_at(message.folded, end)


def _airline_before(folded: str, end: int) -> tuple[int, str] | None:
    """The start and code of the airline whose name ends at the offset. "@united" addresses one; it names no flight."""
    words = folded[max(end - 40, 0) : end].split(" ")
    for count in range(min(len(words), 4), 0, -1):
        name = " ".join(words[-count:])
        if name in _tables().iata_of_name:
            return end - len(name), _tables().iata_of_name[name]
    return None


def _link(text: str, start: int, end: int, iata: str, number: str, score: float) -> Link:
    airline = _tables().name_of.get(iata)
    return Link(start, end, text[start:end], "flight", score, f"{iata}{int(number)}", detail=airline)

"""Finds the header and the rows of a CSV file."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from textling.errors import TextlingError

MOST_CHARACTERS = 64_000_000
"""The limit of all that is read whole: a line, a cell, or JSON that is not written one row a line."""

_SEPARATORS = ",;\t|"
# A file of one column has no separator, so its commas are text. No UTF-8 file can hold a surrogate.
_NO_SEPARATOR = "\ud800"
HEADER_SEARCH_LINES = 50
_STRAY_QUOTE = 'a quotation mark is out of place; close the cell, and write a mark inside one as ""'


class MissingColumnError(TextlingError):
    """No header names the columns wanted."""


class Row(NamedTuple):
    """A row with its columns as the file names them. `problem` says why a bad row could not be read whole."""

    line: int
    values: dict[str, Any]
    problem: str | None = None


class _Header(NamedTuple):
    start: int
    stop: int
    separator: str
    cells: list[str]

    @property
    def width(self) -> int:
        """Spreadsheets pad a table with columns that have no name; those do not count."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell.strip()), default=1)


def column_key(name: str) -> str:
    """The form in which column names are compared."""
    return name.strip().casefold()


class CsvTable:
    """The table in `lines` whose header names all of the `required` columns. `name` is for messages."""

    def __init__(self, name: object, lines: Iterator[str], required: Sequence[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
        top = list(islice(lines, HEADER_SEARCH_LINES))
        header = _find_header(name, top, required)
        self._names = [cell.strip() or f"column {place}" for place, cell in enumerate(header.cells, 1)]
        keys = [column_key(column) for column in self._names]
        key, count = Counter(keys).most_common(1)[0]
        if count > 1:
            raise TextlingError(f"{name} has two columns named {key!r}. Rename one.")
        self.columns = self._names[: header.width]
        self._fewest_cells = max((keys.index(column_key(column)) + 1 for column in required), default=0)
        self._separator, self._first_line = header.separator, header.stop + 1
        self._lines = chain(top[header.stop :], lines)
        # Some programs write a space after every separator; the header shows whether this one did.
        later = next(csv.reader(top[header.start :], delimiter=header.separator))[1 : header.width]
        self._spaced = bool(later) and all(cell.startswith(" ") for cell in later)

    def rows(self) -> Iterator[Row]:
        """Every row that is not empty, bad ones included."""
        number, consumed, again = self._first_line, list[str](), list[str]()

        def next_line() -> str:
            consumed.append(again.pop() if again else next(self._lines))
            return consumed[-1]

        reader = self._reader(iter(next_line, None))
        while True:
            try:
                yield from self._row(number, next(reader), consumed[0])
            except StopIteration:
                return
            except csv.Error:
                # A stray mark swallows the rows after it. The last of those may open a cell of its own.
                if len(consumed) > 1:
                    again.append(consumed.pop())
                for place, line in enumerate(consumed):
                    yield from self._row_of_line(number + place, line)
                reader = self._reader(iter(next_line, None))
            number += len(consumed)
            consumed.clear()

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=self._spaced)

    def _row_of_line(self, number: int, line: str) -> Iterator[Row]:
        try:
            return self._row(number, next(self._reader([line])), line)
        except csv.Error:
            # With one column there are no cells to tell apart, so the marks are text.
            problem = None if self._separator == _NO_SEPARATOR else _STRAY_QUOTE
            return self._row(number, line.rstrip("\r\n").split(self._separator), line, problem)

    def _row(self, number: int, cells: list[str], line: str, problem: str | None = None) -> Iterator[Row]:
        # In a file of one column, a quoted empty cell is how programs write an empty message.
        if not any(map(str.strip, cells)) and not (self._separator == _NO_SEPARATOR and line.strip()):
            return
        size, width = len(self._names), len(self.columns)
        if len(cells) < self._fewest_cells:
            problem = problem or f"it has {len(cells)} of the header's {width} cells"
        elif any(map(str.strip, cells[size:])):
            advice = f"quote text that holds {self._separator!r}"
            problem = problem or f"it has {len(cells)} cells under a header of {width}; {advice}"
            cells = [*cells[: size - 1], self._separator.join(cells[size - 1 :])]
        cells += [""] * (size - len(cells))
        values = dict(zip(self.columns, cells, strict=False))
        if size > width:
            values |= {name: cell for name, cell in zip(self._names[width:], cells[width:], strict=False) if cell}
        yield Row(number, values, problem)


def _find_header(name: object, lines: list[str], required: Sequence[str]) -> _Header:
    wanted = {column_key(column) for column in required}
    found: _Header | None = None
    doubted = None
    for start in range(len(lines)):
        for separator in (_NO_SEPARATOR, *_SEPARATORS) if found is None or start >= found.stop else ():
            reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
            try:
                cells = next(reader)
                header = _Header(start, start + reader.line_num, separator, cells)
                if not wanted <= {column_key(cell) for cell in cells}:
                    continue
                if found is None and _follows_a_row(lines, header, wanted):
                    doubted = doubted or start + 1
                    continue
                # A title such as "Text" names the column too; the header is wider, and so are the rows below it.
                if found is None or (header.width > found.width and _mostly_of_size(reader, len(cells))):
                    found = header
                    break
            except csv.Error:
                continue
    if found is None and not any(map(str.strip, lines)):
        raise TextlingError(f"{name} is empty. Save or export it again.")
    if found is None and doubted:
        raise MissingColumnError(
            f"{name}, line {doubted}: this could be the header, but what is above it looks like rows. "
            "Add a header as the first line, or leave an empty line below the title."
        )
    if found is None:
        raise MissingColumnError(
            f"{name} has no header naming the column{'s' * (len(required) > 1)} {', '.join(map(repr, required))} "
            f"in its first {HEADER_SEARCH_LINES} lines. Add a header, or rename the column."
        )
    return found


def _follows_a_row(lines: list[str], header: _Header, wanted: set[str]) -> bool:
    """Whether `header` may be a row of a file without one, whose message happens to be "text"."""
    places = [place for place, cell in enumerate(header.cells) if column_key(cell) in wanted]
    # An empty line sets a title apart, unless the rows have one between them too.
    double_spaced = header.stop < len(lines) and lines[header.stop].isspace()
    for cells in reversed(list(csv.reader(lines[: header.start], delimiter=header.separator))):
        filled = {place for place, cell in enumerate(cells) if cell.strip() and not cell.startswith("sep=")}
        if not filled and not double_spaced:
            break
        if filled.issuperset(places) and 2 * len(filled) > header.width:
            return True
    return False


def _mostly_of_size(rows: Iterable[list[str]], size: int) -> bool:
    fits = [len(row) == size for row in rows if row]
    return 2 * sum(fits) > len(fits)

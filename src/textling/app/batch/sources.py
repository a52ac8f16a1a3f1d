"""The input files: what columns and how many rows each has, and its rows a chunk at a time."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from textling.app.batch.annotate import Message
from textling.app.batch.options import Options
from textling.errors import TextlingError
from textling.files import column_key, file_kind, read_rows
from textling.files.columns import CHAT_NAMES, LOCALE_NAMES, SENDER_NAMES, TIME_NAMES, find_columns, is_personal
from textling.files.exports.ordering import Packed
from textling.files.moments import joined_moment
from textling.files.rows import read_header
from textling.files.tables import MissingColumnError, Row

CHUNK_ROWS = 500
CHUNK_CHARACTERS = 1_000_000

_EXPORT_COLUMNS = ["sender", "sent", "text", "chat"]


class Chunk(NamedTuple):
    """Neighbouring rows of one file."""

    source: "Source"
    messages: list[Message]
    rows: Callable[[], list[dict[str, Any]]]
    """Gives every cell of each row, as JSON-ready values."""
    arrow: Any = None
    """The rows as a `pyarrow.RecordBatch`, if they were read as one."""


class Source(ABC):
    """An input file with `size` rows and the `columns` given."""

    is_export = False

    def __init__(self, path: Path, columns: list[str], size: int, options: Options) -> None:
        self.path, self.columns, self.size = path, columns, size
        self.renamed: dict[str, str] = {}
        """The columns that an earlier file spells in another letter case."""
        self.text_columns = self._find(options.text_column, (), "--text-column")
        """Like the others, a list: the rows of a JSON file may differ in their spelling."""
        links, people = "links" in options.loaded, options.me or options.redact or options.follows_turns
        self.time_columns = self._find(options.time_column, TIME_NAMES, "--time-column") if links or people else []
        self.locale_columns = self._find(options.locale_column, LOCALE_NAMES, "--locale-column") if links else []
        self.day_columns = find_columns(columns, ["date"]) if find_columns(self.time_columns, ["time"]) else []
        self.sender_columns = find_columns(columns, SENDER_NAMES) if people else []
        self.chat_columns = find_columns(columns, CHAT_NAMES) if people else []
        # Someone who is not among the contacts is named by their number.
        named = {*self.text_columns, *self.sender_columns, *self.chat_columns}
        self.redacted_columns = (
            [name for name in columns if name in named or is_personal(name)] if options.redact else []
        )

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Every row, in order."""

    def message(self, cells: Mapping[str, Any], problem: str | None = None) -> Message:
        """The message of a row."""
        time = joined_moment(_first(cells, self.day_columns), _first(cells, self.time_columns))
        text = next((cells[name] for name in self.text_columns if name in cells), None)
        sender, chat = _first(cells, self.sender_columns), _first(cells, self.chat_columns)
        # A sender or chat that is not text is an id.
        personal = {
            name: cell
            for name in self.redacted_columns
            if (cell := cells.get(name)) and (isinstance(cell, str) or cell not in (sender, chat))
        }
        return Message(text, time, _first(cells, self.locale_columns), problem, sender, chat, personal)

    def redacted(self, chunk: Chunk, changes: list[dict[str, Any] | None]) -> Chunk:
        """`chunk` with each row's `changes` made. For None the row is emptied."""
        rows = [
            dict.fromkeys(row) if changed is None else row | changed
            for row, changed in zip(chunk.rows(), changes, strict=True)
        ]
        return chunk._replace(rows=lambda: rows)

    def _find(self, given: str | None, usual: Sequence[str], option: str) -> list[str]:
        if not given:
            return find_columns(self.columns, usual) if given is None else []
        if found := [name for name in self.columns if column_key(name) == column_key(given)]:
            return sorted(found, key=lambda name: name != given)
        if self.size:
            raise TextlingError(
                f"{self.path} has no column {given!r}, only {', '.join(map(repr, self.columns[:20])) or 'bad rows'}. "
                f"Name the column with {option}."
            )
        return []


class TextSource(Source):
    """A text file, workbook or chat export. It is read through once, so that a fault stops the job before any work."""

    def __init__(self, path: Path, options: Options, date_order: str | None) -> None:
        kind, wanted = file_kind(path), [options.text_column]
        self._date_order, self.is_export = date_order, kind == "export"
        self.types: dict[str, set[type]] = defaultdict(set)
        """The types of each column's values."""
        try:
            # Reading a workbook is slow, so it is done once.
            self._kept = Packed(read_rows(path, wanted)) if kind == "sheet" else None
            size, unreadable = self._survey(self._kept or read_rows(path, wanted, date_order), kind == "jsonl")
        except MissingColumnError as error:
            raise TextlingError(f"{error} Or name the column of messages with --text-column.") from error
        if not size and kind != "jsonl":
            header = _EXPORT_COLUMNS if self.is_export else wanted if kind == "text" else read_header(path, wanted)
            self.types.update({name: {str} for name in header})
        super().__init__(path, list(self.types), size, options)
        if unreadable:
            self.types[self.text_columns[0]].add(str)

    def _survey(self, rows: Iterable[Row], is_json: bool) -> tuple[int, bool]:
        """Fill in `types`. Returns the number of rows, and whether some line is no JSON object."""
        size, unreadable = 0, False
        for row in rows:
            size += 1
            if is_json and row.problem:
                unreadable = True
            elif is_json or not row.values.keys() <= self.types.keys():
                for name, value in row.values.items():
                    self.types[name].add(type(value))
                    if type(value) is int and abs(value) > 2**53:
                        self.types[name].add(Huge if abs(value) >= 2**63 else Large)
        return size, unreadable

    def chunks(self) -> Iterator[Chunk]:
        rows: list[Row] = []
        characters = 0
        for row in (self._kept or read_rows(self.path, self.text_columns[:1], self._date_order)) if self.size else ():
            rows.append(row)
            characters += len(getattr(row.values, "source", "")) or sum(map(len, map(str, row.values.values())))
            if len(rows) == CHUNK_ROWS or characters >= CHUNK_CHARACTERS:
                yield self._chunk(rows)
                rows, characters = [], 0
        if rows:
            yield self._chunk(rows)

    def _chunk(self, rows: list[Row]) -> Chunk:
        messages = [
            self.message(values, problem and f"{self.path.name}, line {line}: {problem}")
            for line, values, problem in rows
        ]
        return Chunk(self, messages, lambda: [row.values for row in rows])


class Large:
    """Among a column's types, marks integers that a float cannot hold exactly."""


class Huge:
    """Among a column's types, marks integers that 64 bits cannot hold."""


def merge_columns(sources: Sequence[Source]) -> list[str]:
    """The columns of all files in order, with those that differ only in letter case made one."""
    spelling: dict[str, str] = {}
    for source in sources:
        counts = Counter(map(column_key, source.columns))
        for name in source.columns:
            if spelling.setdefault(column_key(name), name) != name and counts[column_key(name)] == 1:
                source.renamed[name] = spelling[column_key(name)]
    return list(dict.fromkeys(source.renamed.get(name, name) for source in sources for name in source.columns))


def renamed_rows(chunk: Chunk) -> list[dict[str, Any]]:
    """A chunk's rows, under the names that `merge_columns` chose."""
    if names := chunk.source.renamed:
        return [{names.get(name, name): value for name, value in row.items()} for row in chunk.rows()]
    return chunk.rows()


def _first(cells: Mapping[str, Any], names: list[str]) -> Any:
    for name in names:
        if cells.get(name) not in (None, ""):
            return cells[name]
    return None

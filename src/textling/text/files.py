"""Reads users' files, as people really save them: plain text, CSV and JSON Lines, gzipped or not."""

import csv
import gzip
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from textling.errors import TextlingError

StrPath = str | os.PathLike[str]
FileKind = Literal["text", "csv", "jsonl"]

_KINDS: dict[str, FileKind] = {
    **{"": "text", ".txt": "text", ".text": "text", ".csv": "csv", ".tsv": "csv"},
    **{".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"},
}
_SEPARATORS = ",;\t|"
# A file of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\x1f"
_HEADER_SEARCH_LINES = 50
_LONGEST_CELL = 16_000_000


class Row(NamedTuple):
    """A row with its columns as the file names them. `problem` says why a bad row could not be read whole."""

    line: int
    values: dict[str, Any]
    problem: str | None = None


def column_key(name: str) -> str:
    """The form in which column names are compared."""
    return name.strip().casefold()


def file_kind(path: StrPath) -> FileKind:
    """What a file holds, going by its name."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix not in _KINDS:
        raise TextlingError(f"Cannot read {path}: save it as .txt, .csv, .tsv or .jsonl, gzipped or not.")
    return _KINDS[suffix]


def data_files(paths: Iterable[StrPath]) -> list[Path]:
    """The files named, with each folder replaced by the data files directly in it."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        names = tuple(suffix + packing for suffix in _KINDS if suffix for packing in ("", ".gz"))
        inside = sorted(f for f in path.iterdir() if f.name.lower().endswith(names) and not f.name.startswith("."))
        if not inside:
            raise TextlingError(f"The folder {path} holds no .txt, .csv, .tsv or .jsonl file.")
        files += inside
    return files


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings."""
    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeDecodeError as error:
        raise TextlingError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TextlingError(f"{path} is not a whole gzip file ({error}). Copy or compress it again.") from error
    except OSError as error:
        raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(path: StrPath, columns: Sequence[str] = ("text",)) -> Iterator[Row]:
    """Every row that is not empty, bad ones included.

    A CSV file's header is its first line that names all of `columns`, in any letter case. That also settles the
    separator. Each line of plain text, and each bare JSON string, is a row with the first of `columns`.
    """
    kind, lines = file_kind(path), read_lines(path)
    if kind == "csv":
        yield from _csv_rows(path, lines, columns)
        return
    for number, line in enumerate(lines, 1):
        if line.strip():
            line = line.rstrip("\r\n")
            yield _json_row(number, line, columns[0]) if kind == "jsonl" else Row(number, {columns[0]: line})


def read_records(path: StrPath, columns: Sequence[str] = ("text",)) -> Iterator[dict[str, Any]]:
    """Every row, with lower-case column names. A bad row, or one without all of `columns`, is an error."""
    for row in read_rows(path, columns):
        record = {column_key(name): value for name, value in row.values.items()}
        missing = [name for name in columns if column_key(name) not in record]
        problem = row.problem or (f"it has no field {missing[0]!r}, only {list(row.values)}" if missing else None)
        if problem:
            raise TextlingError(f"{path}, line {row.line}: {problem}. Mend or remove that line.")
        yield record


def _json_row(number: int, line: str, column: str) -> Row:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or deep")
        return Row(number, {column: line}, f"it is not valid JSON ({reason}); each line must hold one object")
    if isinstance(value, str):
        return Row(number, {column: value})
    if not isinstance(value, dict):
        return Row(number, {column: line}, "each line must hold one JSON object")
    return Row(number, value)


def _find_header(path: StrPath, lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    wanted = {column_key(name) for name in columns}
    for index, line in enumerate(lines):
        for separator in (_NO_SEPARATOR, *_SEPARATORS):
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if wanted <= {column_key(name) for name in names}:
                return index, separator, [name.strip() for name in names]
    raise TextlingError(
        f"{path} has no header naming the column{'s' * (len(columns) > 1)} {', '.join(map(repr, columns))} "
        f"in its first {_HEADER_SEARCH_LINES} lines. Add a header, or rename the column."
    )


def _csv_rows(path: StrPath, lines: Iterator[str], columns: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    top = list(islice(lines, _HEADER_SEARCH_LINES))
    header_index, separator, header = _find_header(path, top, columns)
    keys = [column_key(name) for name in header]
    if repeated := [key for key in keys if key and keys.count(key) > 1]:
        raise TextlingError(f"{path} has two columns named {repeated[0]!r}. Rename one.")
    # Some programs write a space after every separator; the header shows whether this one did.
    spaced = separator + " " in top[header_index]
    text_column = header[keys.index(column_key(columns[0]))]
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        for line in chain(top[header_index + 1 :], lines):
            consumed.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=spaced)
    while True:
        number = header_index + reader.line_num + 2
        consumed.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(consumed) > 1:
                raise TextlingError(
                    f"{path}, line {number}: a quotation mark opens a cell and does not close it ({error}). "
                    'Close it, and write a mark inside a cell as "".'
                ) from error
            values = {name: "" for name in header if name} | {text_column: consumed[0].rstrip("\r\n")}
            yield Row(number, values, "a quotation mark is out of place")
            continue
        if any(cell.strip() for cell in cells):
            yield _csv_row(number, header, cells, separator)


def _csv_row(number: int, header: list[str], cells: list[str], separator: str) -> Row:
    width, problem = len(header), None
    if any(cell.strip() for cell in cells[width:]):
        problem = f"it has {len(cells)} cells under a header of {width}; quote text that holds {separator!r}"
        cells = [*cells[: width - 1], separator.join(cells[width - 1 :])]
    cells += [""] * (width - len(cells))
    # Spreadsheets pad tables with columns that have neither name nor content.
    pairs = enumerate(zip(header, cells, strict=False), 1)
    return Row(number, {name or f"column {place}": cell for place, (name, cell) in pairs if name or cell}, problem)

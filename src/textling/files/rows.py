"""The lines and rows of plain text, CSV, JSON and TOML, gzipped or not."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from textling.errors import TextlingError
from textling.files.tables import MOST_CHARACTERS, CsvTable, Row, column_key
from textling.text.paths import StrPath

FileKind = Literal["text", "csv", "jsonl"]

_KINDS: dict[str, FileKind] = {
    **{"": "text", ".txt": "text", ".text": "text", ".csv": "csv", ".tsv": "csv"},
    **{".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"},
}
_JSON_DOCUMENT = re.compile(r'\s*(?:[\[{]\s*$|\[\s*[{"\]])')
# Without its byte-order mark, UTF-16 is often valid UTF-8. A NUL stands beside each of its line ends and Latin letters.
_UTF_16 = re.compile(r"^\0|\0(?:.\0|[\r\n]|$)")
_UTF_16_LINES = 10
_JSON_SPACE = re.compile(r"[ \t\r\n]*")


class JsonLine(dict[str, Any]):
    """An object that remembers how it was written, since parsing rounds long decimals."""

    __slots__ = ("source",)
    source: str


def file_kind(path: StrPath) -> FileKind:
    """What a file holds, going by its name."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix not in _KINDS:
        raise TextlingError(f"Cannot read {path}: save it as .txt, .csv, .tsv or .jsonl, gzipped or not.")
    return _KINDS[suffix]


def data_files(paths: Iterable[StrPath], more_suffixes: Sequence[str] = ()) -> list[Path]:
    """The files named, with each folder replaced by the data files directly in it."""
    names = (*(suffix + packing for suffix in _KINDS if suffix for packing in ("", ".gz")), *more_suffixes)
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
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
            for place, line in enumerate(iter(partial(file.readline, MOST_CHARACTERS), "")):
                if place < _UTF_16_LINES and _UTF_16.search(line):
                    raise UnicodeError
                if len(line) == MOST_CHARACTERS:
                    raise TextlingError(f"{path} has a line of {MOST_CHARACTERS:,} characters. Write one row a line.")
                yield line
    except UnicodeError as error:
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
        yield from CsvTable(path, lines, columns).rows()
    elif kind == "jsonl":
        yield from _json_rows(path, lines, columns[0])
    else:
        for number, line in enumerate(lines, 1):
            if not line.isspace():
                yield Row(number, {columns[0]: line.rstrip("\r\n")})


def read_records(path: StrPath, columns: Sequence[str] = ("text",)) -> Iterator[dict[str, Any]]:
    """Every row, with lower-case column names. A bad row, or one without all of `columns`, is an error."""
    for row in read_rows(path, columns):
        record = {column_key(name): value for name, value in row.values.items()}
        missing = [name for name in columns if column_key(name) not in record]
        problem = row.problem or (f"it has no field {missing[0]!r}, only {list(row.values)}" if missing else None)
        if problem:
            raise TextlingError(f"{path}, line {row.line}: {problem}. Mend or remove that line.")
        yield record


def read_header(path: StrPath, columns: Sequence[str] = ("text",)) -> list[str]:
    """The columns that every row of a CSV file has, even if it has no rows."""
    return CsvTable(path, read_lines(path), columns).columns


def read_toml(path: StrPath) -> dict[str, Any]:
    """The tables of a TOML file."""
    import tomllib

    try:
        return tomllib.loads("".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise TextlingError(f"{path} is not valid TOML: {error}.") from error


def _json_rows(path: StrPath, lines: Iterator[str], column: str) -> Iterator[Row]:
    first = True
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        if first and _JSON_DOCUMENT.match(line):
            yield from _json_document_rows(path, chain(["\n" * (number - 1), line], lines), column)
            return
        first = False
        # Files that were joined end to end keep their byte-order marks.
        line = line.rstrip("\r\n").removeprefix("\ufeff")
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or deep")
            yield Row(number, {column: line}, f"it is not valid JSON ({reason}); each line must hold one object")
            continue
        if isinstance(value, dict):
            value = JsonLine(value)
            value.source = line
        yield _json_row(number, value, column)


def _json_document_rows(path: StrPath, lines: Iterator[str], column: str) -> Iterator[Row]:
    """The rows of one array, or of objects printed over several lines. Each has the line where its value opens."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MOST_CHARACTERS:
            raise TextlingError(f"{path} is JSON of over {MOST_CHARACTERS:,} characters. Write one object a line.")
    text, decoder = "".join(parts), json.JSONDecoder()
    number, start, end = 1, 0, 0
    while (space := _JSON_SPACE.match(text, end)) and space.end() < len(text):
        number, start = number + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason, number = getattr(error, "msg", "too large or deep"), getattr(error, "lineno", number)
            raise TextlingError(f"{path}, line {number}: it is not valid JSON ({reason}). Mend that line.") from error
        for item in value if isinstance(value, list) else [value]:
            yield _json_row(number, item, column)


def _json_row(number: int, value: Any, column: str) -> Row:
    if isinstance(value, dict):
        return Row(number, value)
    if isinstance(value, str):
        return Row(number, {column: value})
    return Row(number, {column: json.dumps(value, ensure_ascii=False)}, "each row must be one JSON object")

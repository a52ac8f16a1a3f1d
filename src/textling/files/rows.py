"""The rows of plain text, CSV, JSON, workbooks and chat exports, and the tables of TOML."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from textling.errors import TextlingError
from textling.files.documents import read_lines
from textling.files.tables import MOST_CHARACTERS, CsvTable, Row, column_key
from textling.text.paths import StrPath

FileKind = Literal["text", "csv", "jsonl", "sheet", "export"]

_KINDS: dict[str, FileKind] = {
    **{"": "text", ".txt": "text", ".text": "text", ".csv": "csv", ".tsv": "csv"},
    **{".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"},
}
_JSON_DOCUMENT = re.compile(r'\s*(?:[\[{]\s*$|\[\s*[{"\]])')
_JSON_SPACE = re.compile(r"[ \t\r\n]*")


class JsonLine(dict[str, Any]):
    """An object that remembers how it was written, since parsing rounds long decimals."""

    __slots__ = ("source",)
    source: str


def file_kind(path: StrPath) -> FileKind:
    """What a file holds, going by its name unless it is an app's export, which may also be a folder."""
    path = Path(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".txt", ".json", ".zip", ".xml") or path.is_dir():
        from textling.files.exports import NO_EXPORT, is_export

        if is_export(path):
            return "export"
        if path.is_dir() or (suffix not in _KINDS and path.exists()):
            raise TextlingError(f"{path} {NO_EXPORT}")
    if path.suffix.lower() == ".xlsx":
        return "sheet"
    if suffix not in _KINDS:
        raise TextlingError(
            f"Cannot read {path}: save it as .txt, .csv, .tsv or .jsonl, gzipped or not, or as .xlsx. "
            "Export a chat as JSON, not as HTML."
        )
    return _KINDS[suffix]


def data_files(paths: Iterable[StrPath], more_suffixes: Sequence[str] = ()) -> list[Path]:
    """The files named, with each folder replaced by the data files directly in it, unless it is one export."""
    return [file for path in map(Path, paths) for file in (_inside(path, more_suffixes) if path.is_dir() else [path])]


def _inside(folder: Path, more_suffixes: Sequence[str]) -> list[Path]:
    from textling.files.exports import is_export, is_export_folder

    if is_export_folder(folder):
        return [folder]

    def named(*endings: str) -> list[Path]:
        # Excel keeps a file "~$name" beside each open workbook.
        shown = (one for one in folder.iterdir() if not one.name.startswith((".", "~$")))
        return sorted(one for one in shown if one.name.lower().endswith(endings))

    texts = named(*(suffix + packing for suffix in _KINDS if suffix for packing in ("", ".gz")), *more_suffixes)
    # A workbook beside other files is often what they were saved from.
    files = sorted([*texts, *filter(is_export, named(".zip", ".xml"))]) or named(".xlsx")
    if not files and not is_export(folder):
        raise TextlingError(f"The folder {folder} holds no .txt, .csv, .tsv, .jsonl or .xlsx file, and no chat export.")
    return files or [folder]


def read_rows(path: StrPath, columns: Sequence[str] = ("text",), date_order: str | None = "dmy") -> Iterator[Row]:
    """Every row that is not empty, bad ones included.

    A CSV file's header is its first line that names all of `columns`, in any letter case. That also settles the
    separator. Each line of plain text, and each bare JSON string, is a row with the first of `columns`.
    A reader that uses an export's times must give the `date_order` of what could be either, or None to refuse that.
    """
    kind, lines = file_kind(path), read_lines(path)
    if kind == "export":
        from textling.files.exports import read_export

        for number, message in enumerate(read_export(Path(path), date_order), 1):
            yield Row(number, message.to_dict())
    elif kind in ("csv", "sheet"):
        for table in _tables(path, columns):
            yield from table.rows()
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
    """The columns that every row of a CSV file or a workbook has, even if it has no rows."""
    return list(dict.fromkeys(name for table in _tables(path, columns) for name in table.columns))


def read_toml(path: StrPath) -> dict[str, Any]:
    """The tables of a TOML file."""
    import tomllib

    try:
        return tomllib.loads("".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise TextlingError(f"{path} is not valid TOML: {error}.") from error


def _tables(path: StrPath, columns: Sequence[str]) -> Iterable[CsvTable]:
    if file_kind(path) == "csv":
        return [CsvTable(path, read_lines(path), columns)]
    from textling.files.sheets import sheet_tables

    return sheet_tables(Path(path), columns)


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

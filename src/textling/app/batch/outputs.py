"""Writes annotated rows as CSV or JSON Lines."""

import csv
import gzip
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from textling.app.batch.annotate import Annotation
from textling.app.batch.sources import Chunk, renamed_rows
from textling.errors import TextlingError
from textling.files.rows import JsonLine
from textling.text.controls import without_formula

Write: TypeAlias = Callable[[Chunk, list[Annotation]], None]

_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson")
_SURROGATE = re.compile("[\ud800-\udfff]")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def output_format(path: Path) -> str:
    """The suffix that says what to write, without any .gz."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS and path.suffix.lower() != ".parquet":
        raise TextlingError(f"Cannot write {path}: end its name in .parquet, or .csv, .tsv or .jsonl, with .gz or not.")
    return suffix


def as_text(value: Any) -> str:
    """A string as it is, and any other value as JSON. UTF-8 has no lone surrogates, so U+FFFD takes their place."""
    text = value if isinstance(value, str) else _to_json(value)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def csv_cell(value: Any) -> str:
    """A value as a cell that no spreadsheet runs."""
    return "" if value is None else without_formula(as_text(value))


@contextmanager
def csv_output(path: Path, columns: list[str], added: list[str], *, bom: bool) -> Iterator[Write]:
    """A table of the input's `columns`, then the `added` ones."""
    with _open(path, "utf-8-sig" if bom else "utf-8") as file:
        # Unquoted, "a;=b" would be two cells to a spreadsheet that also splits at semicolons.
        writer = csv.writer(file, delimiter="\t" if output_format(path) == ".tsv" else ",", quoting=csv.QUOTE_ALL)
        writer.writerow(map(csv_cell, columns + added))

        def write(chunk: Chunk, annotations: list[Annotation]) -> None:
            for row, annotation in zip(renamed_rows(chunk), annotations, strict=True):
                writer.writerow(map(csv_cell, (*map(row.get, columns), *annotation.values())))

        yield write


@contextmanager
def json_output(path: Path, added: list[str]) -> Iterator[Write]:
    """One object a line. An object that was read from a line keeps that line's very characters."""
    with _open(path, "utf-8") as file:

        def write(chunk: Chunk, annotations: list[Annotation]) -> None:
            for row, annotation in zip(chunk.rows(), annotations, strict=True):
                own = row.source.strip() if isinstance(row, JsonLine) else _to_json(row)
                more = _to_json(dict(zip(added, annotation.values(), strict=True)))
                file.write(f"{own[:-1]}, {more[1:]}\n" if row else f"{more}\n")

        yield write


def _open(path: Path, encoding: str) -> IO[str]:
    # For a lone surrogate, Python's backslash escape is JSON's too.
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", compresslevel=6, encoding=encoding, errors="backslashreplace", newline="")
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")

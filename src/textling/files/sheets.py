"""The sheets of an Excel workbook as tables."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.files.documents import archived
from textling.files.tables import HEADER_SEARCH_LINES, CsvTable, MissingColumnError

_MOST_ROWS = 2**20


def sheet_tables(path: Path, columns: Sequence[str]) -> Iterator[CsvTable]:
    """Each visible sheet whose header names all of `columns`."""
    missing, found = MissingColumnError(f"{path} is empty. Save it again."), False
    with archived(path, ("",)), closing(_workbook(path)) as workbook:
        for sheet in workbook.worksheets:
            lines = _csv_lines(path, sheet)
            top = list(islice(lines, HEADER_SEARCH_LINES))
            if sheet.sheet_state != "visible" or not any(line.strip('",\r\n') for line in top):
                continue
            try:
                table = CsvTable(path, chain(top, lines), columns)
            except MissingColumnError as error:
                missing = error
            else:
                found = True
                yield table
    if not found:
        raise missing


def _workbook(path: Path) -> Any:
    import openpyxl

    try:
        # Its warnings are about styles and extensions.
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl's failures share no base class.
        raise _damaged(path, error) from error


def _csv_lines(path: Path, sheet: Any) -> Iterator[str]:
    """The sheet as CSV, so that its header is found by the same rules."""
    from openpyxl.utils.escape import unescape

    # Some programs state the wrong size, which would cut rows off.
    sheet.reset_dimensions()
    try:
        rows = sheet.iter_rows(values_only=True)
        top = list(islice(rows, HEADER_SEARCH_LINES))
        # The spare cell makes the comma the separator even of a single column.
        width = max(map(len, top), default=0) + 1
        for number, row in enumerate(chain(top, rows)):
            if number == _MOST_ROWS:
                raise ValueError(f"a sheet has at most {_MOST_ROWS:,} rows")
            cells = [unescape(text) if "_x" in text else text for text in map(_text, row)] + [""] * (width - len(row))
            yield '"' + '","'.join(cell.replace('"', '""') for cell in cells) + '"\r\n'
    except Exception as error:
        raise _damaged(path, error) from error


def _text(cell: object) -> str:
    return cell.isoformat() if isinstance(cell, date | time) else "" if cell is None else str(cell)


def _damaged(path: Path, error: Exception) -> TextlingError:
    return TextlingError(f"Cannot read {path} as an Excel workbook ({str(error)[:100]}). Save it again as .xlsx.")

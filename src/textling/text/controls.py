"""Characters that could steer whatever shows a text."""

import re

# Escape sequences and direction overrides in a message must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Spreadsheets skip space before a sign, and those of East Asia take full-width signs too.
_FORMULA = re.compile(r"[\t\r]|[\s\0\ufeff]*[-=+@－＝＋＠]")
_SIGNED_NUMBER = re.compile(r" *[-+](?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)? *")


def printable(text: str) -> str:
    """`text` at the same length, with whatever could steer a terminal replaced."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", " \n"))


def without_formula(cell: str) -> str:
    """`cell` as no spreadsheet runs it: what could open a formula gets an apostrophe, unless it is a number."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell

"""Characters that could steer whatever shows a text."""

import re

# Escape sequences and direction overrides in a message must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` at the same length, with whatever could steer a terminal replaced."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", " \n"))

"""Adds whole lines to a file as they come, so that a stopped run loses nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from textling.errors import TextlingError


def append_lines(path: Path, lines: Iterable[str]) -> None:
    """Append in one write, creating the file if need be. A write that fails is taken back."""
    content = "".join(f"{line}\n" for line in lines).encode()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            if content and file.read(1) not in (b"", b"\n"):
                content = b"\n" + content  # Editors may save without a final line ending.
            if file.write(content) < len(content):
                file.truncate(size)
                raise TextlingError(f"Cannot write {path}: the disk is full. Make room, then run this again.")
    except OSError as error:
        raise TextlingError(f"Cannot write {path}: {error.strerror}. Mend that, then run this again.") from error

"""The paths that users give, and writing to them whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from textling.errors import TextlingError

StrPath = str | os.PathLike[str]


def full_path(path: StrPath, what: str) -> Path:
    """`path` made absolute, with any ~ expanded. `what` opens an error's sentence, such as "A model"."""
    if not isinstance(path, str | os.PathLike):
        raise TextlingError(f"{what} is named by its path, not by a {type(path).__name__}.")
    # Path.expanduser raises for a name such as "~backup" that is nobody's home.
    name = os.path.expanduser(path)  # noqa: PTH111
    if "\0" in name:
        raise TextlingError(f"{what} is named by its path, which cannot hold NUL.")
    return Path(name).absolute()


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file beside `path`, which takes its place once the block ends without an error. Permissions stay."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        mode = path.stat().st_mode & 0o777 if path.exists() else None
        partial.unlink(missing_ok=True)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            if mode is not None:
                partial.chmod(mode)  # The umask may have taken some away.
            yield file
        partial.replace(path)
    except OSError as error:
        raise TextlingError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_folder(staged: Path, destination: Path, aside: Path) -> None:
    """Move `staged` to `destination`. What was there goes to `aside`, and comes back if the move fails."""
    try:
        if destination.exists():
            destination.rename(aside)
        staged.rename(destination)
    finally:
        if aside.exists() and not destination.exists():
            aside.rename(destination)

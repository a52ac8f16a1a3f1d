"""Progress of long jobs, on standard error: a bar in a terminal, a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_LOG_SECONDS = 60


class Advance(Protocol):
    """Counts finished work, with an optional remark such as the loss."""

    def __call__(self, amount: int = 1, remark: str = "", /) -> None: ...


@contextmanager
def progress_bar(label: str, total: int | None, done: int = 0) -> Iterator[Advance]:
    """Show progress towards `total`, which is None when unknown."""
    if not sys.stderr.isatty():
        yield _logger(label, total, done)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    name, note = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[remark]}"))
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), note)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(label, total=total, completed=done, remark="")
        yield lambda amount=1, remark="": progress.update(task, advance=amount, remark=remark)


def _logger(label: str, total: int | None, done: int) -> Advance:
    logged = time.monotonic()

    def advance(amount: int = 1, remark: str = "") -> None:
        nonlocal done, logged
        done += amount
        if time.monotonic() - logged >= _LOG_SECONDS:
            logged = time.monotonic()
            print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), remark, file=sys.stderr)

    return advance

"""What the commands share: their input and their output."""

import json
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from textling.errors import TextlingError
from textling.text.controls import printable

if TYPE_CHECKING:
    from rich.console import Console

    from textling.evaluation.report import Table

_FEWEST_LOOSE_WORDS = 3
_MOST_INPUT_BYTES = 64_000_000
_JSON_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_message(text: str | None) -> str:
    """The argument, or else standard input without its final line ending."""
    if text is not None and text != "-":
        return text
    if sys.stdin is None or (text is None and sys.stdin.isatty()):
        raise TextlingError("Give a message as an argument, in quotes, or on standard input.")
    content = sys.stdin.buffer.read(_MOST_INPUT_BYTES + 1)
    if len(content) > _MOST_INPUT_BYTES:
        raise TextlingError(f"Standard input is over {_MOST_INPUT_BYTES:,} bytes. For a file, use `textling batch`.")
    try:
        return content.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")
    except UnicodeDecodeError as error:
        raise TextlingError("Standard input is not UTF-8 text. Convert it to UTF-8.") from error


def read_turns(turns: list[str] | None, command: str) -> list[str]:
    """The arguments as a conversation, whose last turn may come from standard input."""
    if turns and len(turns) >= _FEWEST_LOOSE_WORDS and turns[-1] != "-" and all(len(t.split()) < 2 for t in turns):
        raise TextlingError(
            f"These {len(turns)} words would be read as {len(turns)} turns. Put the message in quotes: "
            f'textling {command} "I got the job". If they are turns, give - as the last and send it on standard input.'
        )
    return [*turns[:-1], read_message(turns[-1])] if turns else [read_message(None)]


@contextmanager
def tidy_if_terminated() -> Iterator[None]:
    """SIGTERM unwinds the block as Ctrl-C does, and only then ends the process, as a service manager expects."""
    terminated = False

    def unwind(*_: object) -> None:
        nonlocal terminated
        terminated = True
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
        if terminated:
            signal.raise_signal(signal.SIGTERM)


def in_terminal() -> bool:
    """Whether a person reads the output; a pipe gets plain lines."""
    return sys.stdout.isatty()


def terminal() -> "Console":
    """A console that never reads markup in the strings it is given."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_json(value: Any) -> None:
    """Print one line of JSON."""
    print(_JSON_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)))


def show_tables(tables: Sequence["Table"], as_json: bool = False) -> None:
    """Print an evaluation: drawn in a terminal, as Markdown in a pipe, or as JSON."""
    if as_json:
        print_json([table.to_dict() for table in tables])
    elif not in_terminal():
        print(printable("\n\n".join(table.to_markdown() for table in tables)))
    else:
        from rich import box
        from rich.table import Table as Grid

        console = terminal()
        for table in tables:
            grid = Grid(*map(printable, table.columns), box=box.SIMPLE_HEAD)
            for row in table.text_rows():
                grid.add_row(*map(printable, row))
            console.print(printable(table.title), style="bold")
            console.print(grid, soft_wrap=False)

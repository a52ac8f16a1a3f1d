"""`textling actions`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from textling.app.commands.links import LocaleOption, NowOption, one_line, parse_now
from textling.app.console import JsonOption, ModelOption, TurnsArgument, in_terminal, print_json, read_turns, terminal
from textling.errors import TextlingError
from textling.links import Action, Linkifier


def actions(
    turns: TurnsArgument = None,
    k: Annotated[int, typer.Option("-k", min=1, help="The most actions to give.")] = 3,
    as_json: JsonOption = False,
    ics: Annotated[bool, typer.Option("--ics", help="Print the conversation's event as an iCalendar file.")] = False,
    locale: LocaleOption = None,
    now: NowOption = None,
    model: ModelOption = None,
) -> None:
    """Suggest what to do next: call, text, e-mail, open, map, track, copy or add to the calendar. Quote each turn."""
    if as_json and ics:
        raise TextlingError("--json and --ics exclude each other. Choose one.")
    found = Linkifier(model, locale=locale).actions(
        read_turns(turns, "actions"), sys.maxsize if ics else k, now=parse_now(now)
    )
    if as_json:
        print_json([action.to_dict() for action in found])
    elif not ics:
        show_actions(found)
    elif event := next((action.ics for action in found if action.ics), None):
        sys.stdout.buffer.write(event.encode())  # Its lines end in CRLF on every system.
    else:
        raise TextlingError("The conversation holds no coming event, so there is no file to print.")


def show_actions(found: Sequence[Action]) -> None:
    """Print an action a line: in a terminal its title as a link, in a pipe its fields with tabs between them."""
    if not in_terminal():
        for action in found:
            print("\t".join(map(one_line, (action.type, action.title, action.value, action.uri or ""))))
        return
    from rich.text import Text

    if not found:
        terminal().print("No actions.", style="dim")
    for number, action in enumerate(found, 1):
        details = [action.value[:16].replace("T", " "), action.place] if action.ics else []
        title = (action.title, f"cyan underline link {action.uri}" if action.uri else "cyan bold")
        terminal().print(Text.assemble(f"{number}. ", title, (f"  {', '.join(filter(None, details))}".rstrip(), "dim")))

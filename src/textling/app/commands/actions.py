"""`textling actions`."""

import sys
from typing import Annotated

import typer

from textling.app.commands.links import parse_now
from textling.app.commands.options import (
    JsonOption,
    LocaleOption,
    ModelOption,
    NowOption,
    TurnsArgument,
)
from textling.app.console import print_json, read_turns
from textling.app.display import show_actions
from textling.errors import TextlingError
from textling.links import Linkifier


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

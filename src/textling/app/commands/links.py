"""`textling links` and `textling actions`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from textling.app.commands.options import JsonOption, LocaleOption, ModelOption, TextArgument, TurnsArgument
from textling.app.console import in_terminal, print_json, read_message, read_turns
from textling.app.display import show_actions, show_links
from textling.errors import TextlingError
from textling.links import Linkifier, render
from textling.text.controls import printable

NowOption = Annotated[str | None, typer.Option(help="When it was written, in ISO 8601. Default: the clock.")]


def links(
    text: TextArgument = None,
    as_json: JsonOption = False,
    html: Annotated[bool, typer.Option("--html", help="Print the message as HTML.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the message as Markdown.")] = False,
    redact: Annotated[
        bool, typer.Option("--redact", help="Print the message without its contact details, cards, IBANs and codes.")
    ] = False,
    locale: LocaleOption = None,
    now: NowOption = None,
    types: Annotated[
        list[str] | None, typer.Option(help="Find, or redact, only these types, such as phone,url.")
    ] = None,
    model: ModelOption = None,
    utf16: Annotated[bool, typer.Option("--utf16", help="Count the offsets of --json in UTF-16 units.")] = False,
) -> None:
    """Find addresses, phones, URLs, e-mail, dates, money, cards, IBANs, ISBNs, flights, parcels and codes."""
    if as_json + html + markdown + redact > 1:
        raise TextlingError("--json, --html, --markdown and --redact exclude each other. Choose one.")
    if utf16 and not as_json:
        raise TextlingError("--utf16 changes offsets, which only --json prints. Add --json.")
    names = [name.strip() for listed in types for name in listed.split(",")] if types else None
    linkifier = Linkifier(model, types=names, locale=locale)
    written = _parse_now(now)
    message = read_message(text)
    if redact:
        redacted = linkifier.redact(message, now=written, types=names)
        print(printable(redacted) if in_terminal() else redacted)
        return
    found = linkifier.find(message, now=written, utf16=utf16)
    if as_json:
        print_json([link.to_dict() for link in found])
    elif html:
        print(render.to_html(printable(message) if in_terminal() else message, found))
    elif markdown:
        print(render.to_markdown(message, found))
    else:
        show_links(message, found)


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
        read_turns(turns, "actions"), sys.maxsize if ics else k, now=_parse_now(now)
    )
    if as_json:
        print_json([action.to_dict() for action in found])
    elif not ics:
        show_actions(found)
    elif event := next((action.ics for action in found if action.ics), None):
        sys.stdout.buffer.write(event.encode())  # Its lines end in CRLF on every system.
    else:
        raise TextlingError("The conversation holds no coming event, so there is no file to print.")


def _parse_now(now: str | None) -> datetime | None:
    """The value of --now."""
    try:
        return None if now is None else datetime.fromisoformat(now)
    except ValueError:
        raise TextlingError(f"--now {now!r} is not an ISO 8601 time. Write it like 2025-06-09T10:00.") from None

"""`textling links`."""

from datetime import datetime
from typing import Annotated

import typer

from textling.app.commands.options import JsonOption, LocaleOption, ModelOption, NowOption, TextArgument
from textling.app.console import in_terminal, print_json, read_message
from textling.app.display import show_links
from textling.errors import TextlingError
from textling.links import Linkifier, render
from textling.text.controls import printable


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
    written = parse_now(now)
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


def parse_now(now: str | None) -> datetime | None:
    """The value of --now."""
    try:
        return None if now is None else datetime.fromisoformat(now)
    except ValueError:
        raise TextlingError(f"--now {now!r} is not an ISO 8601 time. Write it like 2025-06-09T10:00.") from None

"""`textling "message"`: all three features at once."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from textling.app.commands.actions import show_actions
from textling.app.commands.emoji import show_emoji
from textling.app.commands.links import show_links
from textling.app.commands.reply import show_replies
from textling.app.console import JsonOption, TextArgument, in_terminal, print_json, read_message
from textling.text.controls import printable


def show(
    text: TextArgument = None,
    locale: Annotated[str | None, typer.Option(help="A language tag such as en-GB. Default: the system's.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show emoji, replies, actions and links for a message. The word "show" may be left out."""
    from textling import EmojiSuggester, Linkifier, ReplySuggester

    message = read_message(text)
    linkifier = Linkifier(locale=locale)
    links, actions = linkifier.find(message), linkifier.actions(message)
    emoji, replies = EmojiSuggester().suggest(message), ReplySuggester().suggest(message)
    if as_json:
        results: dict[str, Sequence[Any]] = {"emoji": emoji, "replies": replies, "actions": actions, "links": links}
        print_json({name: [result.to_dict() for result in found] for name, found in results.items()})
        return
    _heading("Emoji")
    show_emoji(emoji)
    _heading("\nReplies")
    show_replies(replies)
    if actions:
        _heading("\nActions")
        show_actions(actions)
    _heading("\nLinks")
    if not in_terminal():
        print(printable(message) if links else "No links.")
    show_links(message, links)


def _heading(title: str) -> None:
    print(typer.style(title, bold=True) if in_terminal() else title, flush=True)

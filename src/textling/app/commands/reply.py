"""`textling reply`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textling.app.console import JsonOption, ModelOption, TurnsArgument, in_terminal, print_json, read_turns, terminal
from textling.text.controls import printable

if TYPE_CHECKING:
    from textling.reply import Replies

RepliesOption = Annotated[
    Path | None, typer.Option(help="Your own replies: a text, CSV, JSON Lines or saved .npz file.", show_default=False)
]
EmojiOption = Annotated[bool, typer.Option("--emoji/--no-emoji", help="End replies with an emoji where one fits.")]


def reply(
    turns: TurnsArgument = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many replies.")] = 3,
    replies: RepliesOption = None,
    emoji: EmojiOption = True,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Suggest replies to a message. Quote each turn; they alternate, and the last is the other person's."""
    from textling.reply import ReplySuggester

    conversation = read_turns(turns, "reply")
    suggested = ReplySuggester(model, replies=replies, emoji=emoji).suggest(conversation, k)
    if as_json:
        print_json(suggested.to_dict())
    else:
        show_replies(suggested)


def show_replies(replies: "Replies") -> None:
    """Print a reply a line. In a pipe, the reason for having none goes to standard error."""

    if replies.declined:
        note = printable(f"No reply suggested: {replies.reason}.")
        if in_terminal():
            terminal().print(note, style="dim")
        else:
            print(note, file=sys.stderr)
    for number, each in enumerate(replies, 1):
        line = printable(" ".join(str(each).splitlines()))
        print(f"{number}. {line}" if in_terminal() else line)

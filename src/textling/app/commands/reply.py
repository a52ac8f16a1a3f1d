"""`textling reply`"""

from typing import Annotated

import typer

from textling.app.commands.options import EmojiOption, JsonOption, ModelOption, RepliesOption, TurnsArgument
from textling.app.console import print_json, read_turns
from textling.app.display import show_replies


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

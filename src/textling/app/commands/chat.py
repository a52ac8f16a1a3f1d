"""`textling chat`"""

import sys
from collections import deque
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from textling.app.commands.reply import EmojiOption, RepliesOption
from textling.app.console import ModelOption
from textling.app.helplines import helplines
from textling.errors import TextlingError
from textling.text.controls import printable

if TYPE_CHECKING:
    from textling.reply import Replies

_PROGRAM = "I'm only a program, and this needs a real person. "
_HELP = {
    "self_harm": _PROGRAM
    + "If you or someone else may be in danger, call your emergency number now (112, 911 or 999). "
    f"These helplines are free: {helplines('self_harm')} Please tell someone you trust, too.",
    "abuse": _PROGRAM + "If anyone is in danger now, call your emergency number (112, 911 or 999). "
    f"Domestic abuse helplines are free and confidential: {helplines('abuse')}",
    "emergency": _PROGRAM + "I cannot call anyone. Call your emergency number now (112, 911 or 999).",
}
_AFTER_A_CRISIS = "I'm only a program, so I'd rather not guess at a reply. Please talk to a person about this."
_QUIET_TURNS = 3
_CHOICES = 3


def chat(replies: RepliesOption = None, emoji: EmojiOption = True, model: ModelOption = None) -> None:
    """Talk to the empathetic bot. Nothing is stored. End with Ctrl-D or /quit."""
    from textling.reply import ReplySuggester
    from textling.reply.tokens import CONTEXT_TURNS

    suggester = ReplySuggester(model, replies=replies, emoji=emoji)
    interactive = sys.stdin is not None and sys.stdin.isatty()
    if interactive:
        print("This is a program that picks canned replies. Nothing is stored. End with Ctrl-D or /quit.")
    turns: deque[tuple[str, str]] = deque(maxlen=CONTEXT_TURNS)
    quiet = 0
    for message in _messages(interactive):
        turns.append(("you", message))
        suggested = suggester.suggest(turns, _CHOICES, me="bot")
        if suggested.declined in _HELP:
            answer, quiet = _HELP[suggested.declined], _QUIET_TURNS
        elif quiet:
            # "Yes, tonight" reads as a plan for dinner unless one remembers what came before it.
            answer, quiet = _AFTER_A_CRISIS, quiet - 1
        else:
            answer = _answer(suggested, {text for _, text in turns})
        turns.append(("bot", answer))
        print(("bot> " if interactive else "") + printable(answer), flush=True)


def _answer(suggested: "Replies", said: Container[str]) -> str:

    if suggested.declined:
        return f"(No reply: {suggested.reason}.)"
    return next((str(reply) for reply in suggested if str(reply) not in said), str(suggested[0]))


def _messages(interactive: bool) -> Iterator[str]:
    while sys.stdin is not None:
        try:
            line = input("you> " if interactive else "").strip()
        except EOFError:
            return
        except UnicodeDecodeError as error:
            raise TextlingError("Standard input is not UTF-8 text. Convert it to UTF-8.") from error
        if line == "/quit":
            return
        if line:
            yield line

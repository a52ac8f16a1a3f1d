"""`textling chat`"""

import sys
from collections import deque
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from textling.app.commands.options import EmojiOption, ModelOption, RepliesOption
from textling.errors import TextlingError
from textling.text.controls import printable

if TYPE_CHECKING:
    from textling.reply import Replies

_PROGRAM = "I'm only a program, and this needs a real person. "
# Check a number against the source beside it before changing it.
_HELP = {
    "self_harm": f"{_PROGRAM}If you or someone else may be in danger, call your emergency number now "
    "(112, 911 or 999). These helplines are free: "
    "988 (US and Canada, call or text), "  # Wikipedia, 988 (telephone number)
    "116 123 (UK and Ireland, Samaritans); "  # samaritans.org/how-we-can-help/contact-samaritan/
    "findahelpline.com lists others. Please tell someone you trust, too.",
    "abuse": f"{_PROGRAM}If anyone is in danger now, call your emergency number (112, 911 or 999). "
    "Domestic abuse helplines are free and confidential: "
    "1-800-799-7233 (US), "  # Wikipedia, National Domestic Violence Hotline
    "0808 2000 247 (England), "  # centre56.org.uk/domestic-abuse
    "0800 027 1234 (Scotland), "  # safer.scot/information/da/report/
    "0808 80 10 800 (Wales), "  # gov.wales/live-fear-free/sexual-violence
    "0808 802 1414 (Northern Ireland); "  # victimsupportni.com/help-for-victims/domestic-violence
    "findahelpline.com lists others.",
    "emergency": f"{_PROGRAM}I cannot call anyone. Call your emergency number now (112, 911 or 999).",
}
_CHOICES = 3


def chat(replies: RepliesOption = None, emoji: EmojiOption = True, model: ModelOption = None) -> None:
    """Talk to the empathetic bot. Nothing is stored. End with Ctrl-D or /quit."""
    from textling.reply import ReplySuggester
    from textling.text.turns import RECENT_TURNS

    suggester = ReplySuggester(model, replies=replies, emoji=emoji)
    interactive = sys.stdin is not None and sys.stdin.isatty()
    if interactive:
        print("This is a program that picks canned replies. Nothing is stored. End with Ctrl-D or /quit.")
    turns: deque[tuple[str, str]] = deque(maxlen=RECENT_TURNS)
    for message in _messages(interactive):
        turns.append(("you", message))
        suggested = suggester.suggest(turns, _CHOICES, me="bot")
        answer = _answer(suggested, {text for _, text in turns})
        # Read back, the helplines' own words would be a crisis without end.
        turns.append(("bot", answer if suggested else "..."))
        print(("bot> " if interactive else "") + printable(answer), flush=True)


def _answer(suggested: "Replies", said: Container[str]) -> str:
    if suggested.declined:
        return _HELP.get(suggested.declined, f"(No reply: {suggested.reason}.)")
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

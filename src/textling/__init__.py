"""Emoji suggestions, empathetic replies and smart links for messages, from tiny offline models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textling.errors import TextlingError

if TYPE_CHECKING:
    from textling.emoji import EmojiSuggester, EmojiSuggestion, Favorites
    from textling.files.chat import Message, read_chat
    from textling.links import Action, Link, Linkifier
    from textling.reply import Emotion, Replies, Reply, ReplySuggester

__version__ = "0.2.0"
__all__ = [
    "Action",
    "EmojiSuggester",
    "EmojiSuggestion",
    "Emotion",
    "Favorites",
    "Link",
    "Linkifier",
    "Message",
    "Replies",
    "Reply",
    "ReplySuggester",
    "TextlingError",
    "read_chat",
]

# A program that uses one feature does not pay for importing the others.
_FEATURE_OF = {
    **dict.fromkeys(["EmojiSuggester", "EmojiSuggestion", "Favorites"], "emoji"),
    **dict.fromkeys(["Action", "Link", "Linkifier"], "links"),
    **dict.fromkeys(["Emotion", "Replies", "Reply", "ReplySuggester"], "reply"),
    **dict.fromkeys(["Message", "read_chat"], "files.chat"),
}


def __getattr__(name: str) -> Any:
    if name not in _FEATURE_OF:
        raise AttributeError(f"module 'textling' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"textling.{_FEATURE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

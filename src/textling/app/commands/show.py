"""`textling "message"`: all three features at once."""

from textling.app.commands.options import JsonOption, LocaleOption, TextArgument
from textling.app.console import read_message
from textling.app.display import show_message


def show(text: TextArgument = None, locale: LocaleOption = None, as_json: JsonOption = False) -> None:
    """Show emoji, replies, actions and links for a message. The word "show" may be left out."""
    show_message(read_message(text), locale, as_json)

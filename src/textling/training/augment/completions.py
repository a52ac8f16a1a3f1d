"""Takes the items out of a language model's reply."""

import re

from textling.language_model import Completion
from textling.text.emoji_forms import EMOJI

_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.):]|\**(?:text )?(?:message|sentence) \d+\**:\**)\s+", re.IGNORECASE)
_WRAPPING = " \t\"'`*_“”‘’"
# Preambles, refusals, and blanks such as "[your name]".
_ABOUT_THE_TASK = re.compile(
    r"\[[^][]{1,40}\]|\b(?:as an ai|language model|a chatbot|emojis?|one-word"
    r"|here (?:are|is) (?:\d+|some|a few|five|the) (?:\w+ ){0,3}(?:messages?|sentences?|tags?|words?)"
    r"|i(?: can['’]?t| cannot| won['’]t| am unable to|['’]m unable to) "
    r"(?:help with|assist|comply|fulfil+|generate|provide))\b",
    re.IGNORECASE,
)


def completion_items(completion: Completion, separators: str = "") -> list[str]:
    """Its lines, split again at `separators`, without list marks, quotes, emoji, headings and refusals.

    >>> completion_items(Completion('Sure:\\n1. "Saw an otter" 🦦\\n2. The otter wa', cut_short=True))
    ['Saw an otter']
    """
    pieces: list[str] = []
    for line in completion.text.splitlines():
        skipped = line.rstrip(_WRAPPING).endswith(":") or _ABOUT_THE_TASK.search(line)
        pieces += [""] if skipped else re.split(f"[\n{separators}]", _LIST_MARK.sub("", line))
    if completion.cut_short:
        pieces = pieces[:-1]
    items = (" ".join(EMOJI.sub(" ", piece).split()).strip(_WRAPPING) for piece in pieces)
    return [item for item in items if item]

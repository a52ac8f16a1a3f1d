"""Decides what a language model's output must not teach."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from textling.emoji.guards import Guard, normalised
from textling.emoji.words import split_words
from textling.files import read_lines
from textling.text.controls import printable
from textling.training.emoji.guard_rules import guard_rules

# A model may recite somebody's real address, handle, site or number.
_CONTACT = re.compile(r"@\w|://|\w\.(?:com|org|net|edu|gov|io|co)\b|\bwww\.|\d(?:[ ().-]{0,2}\d){6}")


def is_unsafe(text: str, emoji: str) -> bool:
    """Whether `text` is offensive, holds contact details, or is one that the guards keep `emoji` away from."""
    lowered = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    if printable(text) != text or _CONTACT.search(lowered) or _unsafe_words().search(lowered):
        return True
    words = split_words(text)
    return any(emoji in guard.blocked and guard.matches(words) for guard in _guards())


@cache
def _unsafe_words() -> re.Pattern[str]:
    lines = [line for line in read_lines(Path(__file__).with_name("unsafe.txt")) if not line.startswith("#")]
    return re.compile(rf"\b(?:{'|'.join(' '.join(lines).split())})\b")


@cache
def _guards() -> list[Guard]:
    return [Guard(normalised(rule), {}) for rule in guard_rules()]

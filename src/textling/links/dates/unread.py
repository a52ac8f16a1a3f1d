"""Notices words for days in languages that have no table, so that "imorgon kl 18:00" does not become today's."""

from functools import cache

from textling.links.dates.lexicon import Lexicon, read_table
from textling.links.dates.message import Message, lower_case
from textling.links.lazy import regex
from textling.links.link import Link

REACH = 40
"""How many characters from a time a word for its day may stand."""
# Not \w, which would cut the words of Indian scripts at their vowel signs.
PIECE = regex(r"\d+|[^\s\d!-/:-@،؟।]+")


def is_bare_time(link: Link) -> bool:
    """Whether the link's value is a time without a day."""
    return link.value[2] == ":"


def has_unread_day(message: Message, link: Link, lexicon: Lexicon) -> bool:
    """Whether a word near the link names a day, or a month after a number, and the lexicon does not know it."""
    days, months, unspaced = _words()
    around = f"{message.lower[max(link.start - REACH, 0) : link.start]} ~ {message.lower[link.end : link.end + REACH]}"
    if not around.isascii() and any(word in around for word in unspaced):
        return True
    pieces = PIECE.findall(around)
    return any(
        (word in days or (word in months and before.isdecimal())) and word not in lexicon.vocabulary
        for before, word in zip(["", *pieces], pieces, strict=False)
    )


@cache
def _words() -> tuple[frozenset[str], ...]:
    table = read_table("unread")
    # A language that has a table is not read either, where the message is taken for another.
    sections = table["days"] | read_table("languages")["dates"], table["months"], table["unspaced"]
    return tuple(frozenset(lower_case(" ".join(section.values())).split()) for section in sections)

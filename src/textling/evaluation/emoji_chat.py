"""Scores an emoji model on private chat and on searches, where any of several emoji is a good answer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from textling.emoji import EmojiSuggester
from textling.evaluation.report import Cell, Table, percent
from textling.files import read_records
from textling.text.emoji_forms import fold

CHAT, SEARCHES = "emoji/dev/chat.jsonl", "emoji/dev/search.jsonl"
LAUGHTER = frozenset("😂🤣😆")
MERRY = LAUGHTER | frozenset("😹😁😄😃😀😝😜😛🤪🤭😅😏😎😍🤩🥳🎉🎊🎈🍾🥂💃🕺🙌👏💀☠♋")
"""What would hurt beside a grave message."""

_SHOWN = 8
_MEASURES = ("First fits", "One of three fits", "No laughter when grave", "Laughter when funny")


class ChatCase(NamedTuple):
    """A message, with the emoji that its writer might add. It counts as funny if 😂 is among them."""

    text: str
    language: str
    fits: Collection[str]
    grave: bool


def chat_table(suggester: EmojiSuggester, cases: Sequence[ChatCase], title: str, by_language: bool = True) -> Table:
    """The measures for English, for the other languages together, and perhaps for each."""
    groups: dict[str, list[tuple[bool | None, ...]]] = defaultdict(list, {"English": [], "Others": []})
    for case, panel in zip(cases, suggester.suggest_batch([case.text for case in cases], _SHOWN), strict=True):
        shown, fits = [fold(one.emoji) for one in panel], set(map(fold, case.fits))
        spared = MERRY.isdisjoint(shown) if case.grave else None
        laughs = not LAUGHTER.isdisjoint(shown) if "😂" in fits else None
        for group in _groups(case.language)[: 1 + by_language]:
            groups[group].append((not fits.isdisjoint(shown[:1]), not fits.isdisjoint(shown[:3]), spared, laughs))
    rows: list[list[Cell]] = [
        [group, len(flags), sum(one[2] is not None for one in flags), *map(percent, zip(*flags, strict=True))]
        for group, flags in groups.items()
        if flags
    ]
    title += f", in percent. Laughter is looked for among the first {_SHOWN} emoji."
    return Table(title, ["Language", "Messages", "Grave", *_MEASURES], rows)


def public_chat_table(suggester: EmojiSuggester, data: Path) -> Table:
    """`chat_table` of the public data folder's private chat."""
    rows = read_records(data / CHAT, ["text", "lang", "fits", "grave"])
    cases = [ChatCase(row["text"], row["lang"], row["fits"].split(), row["grave"]) for row in rows]
    return chat_table(suggester, cases, "Private chat")


def search_table(suggester: EmojiSuggester, data: Path) -> Table:
    """How often a wanted emoji comes first, for the public data folder's queries."""
    found: dict[str, list[bool]] = defaultdict(list)
    for row in read_records(data / SEARCHES, ["query", "lang", "wanted"]):
        first = {fold(one.emoji) for one in suggester.search(row["query"], 1, locale=row["lang"])}
        found[_groups(row["lang"])[0]].append(not first.isdisjoint(fold(row["wanted"]).split()))
    rows: list[list[Cell]] = [[group, len(flags), percent(flags)] for group, flags in found.items()]
    return Table("Search, in percent.", ["Language", "Queries", "Found first"], rows)


def _groups(language: str) -> tuple[str, ...]:
    return ("English",) if language == "en" else ("Others", language)

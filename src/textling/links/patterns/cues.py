"""Word lists, and finding their words in a message.

A list is a string of entries parted by commas. Case and accents do not count. An entry matches as whole words,
except at an end that has a `*` ("*code" matches "Sicherheitscode") and in scripts that glue words together.
A `~` stands for up to four other words of the clause: "sage ~ ab" matches "sage für heute ab".
"""

import re
import sys
import tomllib
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from textling.links.lazy import lazy, regex

DATA = Path(__file__).parent / "data"
_LONGEST_ENTRY, LABEL_REACH = 40, 30
_EARLY_USES, _SHORT_TEXT = 20, 1_000
_OTHER_WORDS = r" (?:[^\s.,;!?]{1,40}+ ){0,4}?"
_NOT_ASCII = regex(r"[^\x00-\x7f][^!-~]*")
_ABBREVIATION = regex(r"\b(?:[^\W\d]{1,3}|acct)\.\Z")  # "no. 1234"

Span = tuple[int, int]


@cache
def read_table(name: str) -> dict[str, Any]:
    """The content of `data/<name>.toml`."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def word_list(table: str, kinds: str) -> "Cues":
    """One list of all that a table has under some keys, at any depth: "code one_time", or "taken_back.phone"."""
    listings = _listings(table)
    found = [[listing for path, listing in listings if f".{kind}." in path] for kind in kinds.split()]
    assert all(found), kinds
    return Cues(*chain(*found))


@cache
def _listings(table: str) -> list[tuple[str, str]]:
    def below(path: str, node: object) -> Iterator[tuple[str, str]]:
        if isinstance(node, str):
            yield path, node
        elif isinstance(node, dict):
            for key, child in node.items():
                yield from below(f"{path}{key}.", child)

    return list(below(".", read_table(table)))


def entries(listing: str) -> list[str]:
    """The folded entries of a list."""
    return [entry.strip() for entry in re.split("[,\n]", fold(listing)) if entry.strip()]


def fold(text: str) -> str:
    """Lower case without accents or full-width forms. Every character keeps its offset."""
    if text.isascii():
        return text.lower()
    # Translating is slow, and most text outside ASCII is so by an emoji or an accent here and there.
    return _NOT_ASCII.sub(lambda run: run[0].translate(_plain_forms()), text).lower()


@cache
def _plain_forms() -> dict[int, str]:
    blocks = (range(0xC0, 0x250), range(0x386, 0x3CF), range(0x1E00, 0x1F00), range(0xFF01, 0xFF5F))
    forms = {point: unicodedata.normalize("NFKD", chr(point))[0] for block in blocks for point in block}
    # Letters that do not decompose, spellings that keyboards differ on, and invisible marks.
    # Final sigma is here because lower() chooses it by position.
    others = "ıi łl ŁL đd ĐD øo ØO ёе ЁЕ Σσ ςσ يی كک أا إا ’' \xa0  \u202f  \u3000  \u200c  \u200e  \u200f "
    return forms | {ord(others[at]): others[at + 1] for at in range(0, len(others), 3)}


class Cues:
    """A word list. Its methods take folded text."""

    def __init__(self, *listings: str) -> None:
        self._entries = set(entries("\n".join(listings)))
        self._patterns: dict[bool, re.Pattern[str]] = {}
        self._filler = lazy(_compile_filler, self._entries)
        self._uses = 0

    def _pattern(self, folded: str) -> re.Pattern[str]:
        """Text in ASCII gets a pattern without the other scripts, which is quicker."""
        only_ascii = folded.isascii()
        if only_ascii not in self._patterns:
            self._uses += 1
            if self._uses <= _EARLY_USES and len(folded) <= _SHORT_TEXT:
                # The whole list takes milliseconds to compile, and a command that reads one message needs little of it.
                return _compile(entry for entry in self._entries if entry.strip("*").rpartition(" ")[2] in folded)
            self._patterns[only_ascii] = _compile(filter(str.isascii, self._entries) if only_ascii else self._entries)
        return self._patterns[only_ascii]

    def spans(self, folded: str) -> list[Span]:
        """Where the words stand, in order."""
        return [match.span() for match in self._pattern(folded).finditer(folded)]

    def blank(self, folded: str) -> str:
        """The text with an underscore for each character of the words."""
        return self._pattern(folded).sub(lambda word: "_" * len(word[0]), folded)

    def within(self, folded: str, start: int = 0, end: int = sys.maxsize) -> bool:
        """Whether one of the words stands in the text, or between two offsets of it."""
        return self._pattern(folded).search(folded, start, end) is not None

    def fill(self, folded: str, start: int, end: int) -> bool:
        """Whether only punctuation and up to four of the words stand between the offsets."""
        return self._filler.fullmatch(folded, start, end) is not None

    def starts_at(self, folded: str, offset: int) -> bool:
        """Whether one of the words comes next, after at most a space or a hyphen."""
        return self._pattern(folded).match(folded, offset + folded.startswith((" ", "-"), offset)) is not None

    def ends_at(self, folded: str, offset: int) -> bool:
        """Whether one of the words comes just before, with only spaces and label punctuation between."""
        start = max(offset - _LONGEST_ENTRY, 0)
        end = start + len(folded[start:offset].rstrip(" \t\r\n:#=-–—([【「『\"'“«*"))
        if _ABBREVIATION.search(folded, max(end - 5, 0), end):
            end -= 1
        return any(match.end() == end for match in self._pattern(folded).finditer(folded, start, end))


def _compile(listed: Iterable[str]) -> re.Pattern[str]:
    # Branching on the first letter is several times faster than one flat alternation.
    tails = defaultdict(list)
    for entry in sorted(listed, key=lambda entry: (-len(entry), entry)):
        word = entry.strip("*")
        tail = re.escape(word[1:]).replace(r"\ \~\ ", _OTHER_WORDS).replace(r"\ ", "[ -]?")
        if letter := _letter_class(word[-1]):
            tail += f"{letter}{{0,20}}+" if entry.endswith("*") else f"(?!{letter})"
        letter = None if entry.startswith("*") else _letter_class(word[0])
        tails[re.escape(word[0]) + (f"(?<!{letter}.)" if letter else "")].append(tail)
    # In a fixed order, so that a part of a list matches as the whole does.
    heads = sorted(tails, reverse=True)
    return re.compile("|".join(f"{head}(?:{'|'.join(tails[head])})" for head in heads) or "(?!)")


def _compile_filler(listed: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"[\W_]*+(?:(?:{'|'.join(map(re.escape, sorted(listed)))})[\W_]*+){{0,4}}")


def _letter_class(letter: str) -> str | None:
    """What would continue a word that has this letter at its edge; None in scripts that glue words together."""
    if not letter.isalpha() or letter >= "\u0e00":
        return None
    return "[a-z]" if letter.isascii() else r"[^\W\d_]"


class Message:
    """A text, folded, and where the words of a table stand in it. Its methods name lists as `word_list` does."""

    def __init__(self, text: str, table: str) -> None:
        self.text, self.folded, self._table = text, fold(text), table
        self._spans: dict[str, list[Span]] = {}

    def spans(self, kinds: str) -> list[Span]:
        """Where the words stand, in order. They are looked for once."""
        if kinds not in self._spans:
            self._spans[kinds] = word_list(self._table, kinds).spans(self.folded)
        return self._spans[kinds]

    def says(self, kinds: str, region: Span | None = None) -> bool:
        """Whether one of the words stands in the text, or starts in a region of it."""
        start, end = region or (0, len(self.text))
        word = first_after(self.spans(kinds), start)
        return word is not None and word[0] < end

    def mentions(self, kinds: str, span: Span, reach: int) -> bool:
        """Whether one of the words stands within `reach` characters of the span."""
        return any_near(self.spans(kinds), *span, reach)

    def ends_at(self, kinds: str, offset: int) -> bool:
        """Whether one of the words comes just before the offset."""
        return word_list(self._table, kinds).ends_at(self.folded, offset)

    def starts_at(self, kinds: str, offset: int) -> bool:
        """Whether one of the words comes just after the offset."""
        return word_list(self._table, kinds).starts_at(self.folded, offset)

    def label(self, words: list[Span], offset: int, filler: str = "filler") -> Span | None:
        """The one of the words that stands directly before the offset, but for filler such as "number is"."""
        word = last_before(words, offset)
        if word is None or offset - word[1] > LABEL_REACH:
            return None
        return word if word_list(self._table, filler).fill(self.folded, word[1], offset) else None


def last_before(spans: list[Span], offset: int) -> Span | None:
    """The last of the ordered spans that starts before the offset."""
    index = bisect_left(spans, (offset, 0))
    return spans[index - 1] if index else None


def first_after(spans: list[Span], offset: int) -> Span | None:
    """The first of the ordered spans that starts at or after the offset."""
    index = bisect_right(spans, (offset, 0))
    return spans[index] if index < len(spans) else None


def is_within(spans: list[Span], offset: int) -> bool:
    """Whether one of the ordered spans holds the character at the offset."""
    span = last_before(spans, offset + 1)
    return span is not None and offset < span[1]


def any_near(spans: list[Span], start: int, end: int, reach: int) -> bool:
    """Whether one of the ordered spans lies within `reach` characters of start..end."""
    span = last_before(spans, end + reach)
    return span is not None and span[1] >= start - reach

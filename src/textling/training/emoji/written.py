"""Reads the recipe's model-written lines; recipes/emoji/chat/README.md has their format."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from textling.errors import TextlingError
from textling.files import read_lines
from textling.text.emoji_forms import EMOJI, plain_form
from textling.training.emoji.samples import Sample, implied_grave, words_of
from textling.training.recipe import RECIPES

WRITTEN = RECIPES / "emoji"


class Line(NamedTuple):
    """One text of a file, with its emoji, likeliest first."""

    text: str
    emoji: tuple[str, ...]
    mark: str
    """g for grave, f for funny, - for neither; empty in the files that have no marks."""
    language: str

    @property
    def grave(self) -> float:
        """1 or 0; NaN if neither a mark nor the emoji tell."""
        if self.mark:
            return float(self.mark == "g")
        return implied_grave(self.emoji) if self.emoji else math.nan

    def sample(self) -> Sample:
        """The line, to learn from."""
        return Sample(words_of(self.text), self.emoji, self.grave)


def written_lines(paths: Iterable[Path]) -> Iterator[Line]:
    """The texts of files. Those of chat/ start their names with their language; the others are English."""
    for path in sorted(paths):
        language = path.stem.partition("_")[0] if path.parent.name == "chat" else "en"
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            label, *fields = line.split("\t")
            emoji = plain_emoji(label)
            if not emoji or not fields or fields[:-1] not in ([], ["g"], ["f"], ["-"]):
                raise TextlingError(f"{path}, line {number}: write emoji, a mark (g, f or -) and text, between tabs.")
            for text in fields[-1].split(" | "):
                yield Line(text.strip(), emoji, "".join(fields[:-1]), language)


def plain_emoji(text: str) -> tuple[str, ...]:
    """The distinct emoji of a text, without skin tones."""
    return tuple(dict.fromkeys(plain for form in EMOJI.findall(text) if (plain := plain_form(form))))

"""The written messages as training examples, and the ways in which other people might type them."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textling.files import read_toml
from textling.training.reply.data import TABLES
from textling.training.reply.written import ORDINARY, Written

YES_OR_NO = re.compile(
    r"(?i)(?:^|[.!?] )(?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|shall|should) "
    r"(?![^?]* or )[^.!?]*\?$"
)
OPEN_QUESTION = re.compile(r"(?i)(?:^|[.!?] )(?:what|where|when|who|which|how)(?! about)\b[^.!?]*\?$")

_FOREIGN_SENTENCES = 1000
_GUARD_REPEATS = 2
_HELD_OUT_EVERY = 50


class Example(NamedTuple):
    """A message, with its situation where it has one, and its guard class; 0 is ordinary."""

    text: str
    situation: int | None
    guard: int


class Examples:
    """Every written message, and `foreign` sentences for the language guard."""

    def __init__(self, written: Written, foreign: Sequence[str]) -> None:
        self.written = written
        self.classes = [ORDINARY, *written.guard_classes]
        labelled = [
            Example(text, index, 0)
            for index, situation in enumerate(written.situations.values())
            for text in situation["messages"]
        ]
        # Going by the text keeps a message on its side when others are added.
        self.held_out = [example for example in labelled if zlib.crc32(example.text.encode()) % _HELD_OUT_EVERY == 0]
        held_out = set(self.held_out)
        self.labelled = [example for example in labelled if example not in held_out]
        self.guarded = [
            Example(text, None, self.classes.index(reason))
            for reason, texts in written.guard_examples.items()
            for text in texts
        ]
        self._messages_of: dict[int | None, list[str]] = {}
        for example in self.labelled:
            self._messages_of.setdefault(example.situation, []).append(example.text)
        self._foreign = [Example(text, None, self.classes.index("language")) for text in foreign]
        self._has_news = [situation["mood"] != "neutral" for situation in written.situations.values()]
        self._noise = read_toml(TABLES / "noise.toml")

    def __repr__(self) -> str:
        """All that a fingerprint must cover. Editing replies, emoji or rules leaves it the same."""
        return repr((self.classes, self.labelled, self.guarded, self._foreign, self._has_news, self._noise))

    def one_pass(self, rng: np.random.Generator) -> list[Example]:
        """The examples of an epoch, unshuffled."""
        foreign = [self._foreign[row] for row in rng.permutation(len(self._foreign))[:_FOREIGN_SENTENCES]]
        return self.labelled + self.guarded * _GUARD_REPEATS + foreign

    def vary(self, example: Example, rng: np.random.Generator) -> str:
        """The message as someone else might type it, sometimes beside a sentence that matters less."""

        def pick(options: Sequence[str]) -> str:
            return options[int(rng.integers(len(options)))]

        text, noise, reason = example.text, self._noise, self.classes[example.guard]
        if reason in ("language", "nothing_fits"):
            return text.rstrip(".") if rng.random() < 0.5 else text
        has_news = example.situation is not None and self._has_news[example.situation]
        if example.situation is not None and rng.random() < 0.1:
            # People say more in one message than most examples do.
            text = f"{text}{'.' * text[-1].isalnum()} {pick(self._messages_of[example.situation])}"
        if (example.guard or has_news) and rng.random() < 0.2:
            plain = has_news or rng.random() < 0.3
            aside = pick(noise["asides"]) if plain else self.labelled[rng.integers(len(self.labelled))].text
            text = ". ".join(part.rstrip(".") for part in ((text, aside) if rng.random() < 0.6 else (aside, text)))
        if rng.random() < 0.2 and text.count(" ") > 1:
            text = f"{pick(noise['openers'])} {text}"
        if rng.random() < 0.25:
            text = text.replace("'", "")
        if rng.random() < 0.2:
            text = " ".join(noise["spellings"].get(word.lower(), word) for word in text.split())
        if rng.random() < 0.1:
            text = _with_typo(text, rng)
        if rng.random() < 0.3:
            text = text + pick((".", ".", "!", "...", " x")) if text[-1].isalnum() else _without_mark(text)
        return text


def _with_typo(text: str, rng: np.random.Generator) -> str:
    """A letter dropped, doubled or swapped, inside a word long enough to stay readable."""
    words = list(re.finditer("[a-z]{6,}", text))
    if not words:
        return text
    word = words[rng.integers(len(words))]
    at = int(rng.integers(word.start() + 1, word.end() - 1))
    first, second = text[at], text[at + 1]
    return text[:at] + (second, first + first + second, second + first)[rng.integers(3)] + text[at + 2 :]


def _without_mark(text: str) -> str:
    """A short question, such as "pizza?", is no longer one without its mark."""
    if text.endswith("?") and not (YES_OR_NO.search(text) or OPEN_QUESTION.search(text)):
        return text
    return text.rstrip(".!?") or text

"""Labelled conversations: the model-written ones, and real ones whose turns are model-labelled by reference."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.evaluation.reply_tact import Case
from textling.files import read_lines
from textling.text.turns import Message
from textling.training.recipe import RECIPES

FOLDER = RECIPES / "reply"
CONVERSATIONS, MESSAGES, REAL_LABELS = FOLDER / "conversations", FOLDER / "messages", FOLDER / "real_turns.tsv"

_TURN = re.compile(r"(?P<speaker>[^:|{}]{1,30}): (?P<text>.+?)(?: \{(?P<label>\w+)\})?")
_OPTION = re.compile(r"\[([^][]+)\]")
_HELD_OUT_EVERY = 40


@dataclass(frozen=True)
class Talk:
    """A conversation with what is known of each turn."""

    messages: tuple[Message, ...]
    labels: tuple[str | None, ...]
    me: str = ""
    options: tuple[tuple[str, ...], ...] = ()
    """For a conversation that ends in a choice, the options that each turn names."""
    taught: NDArray[np.float16] | None = None
    """[pieces, labels]: a teacher's logits for the last pieces, in place of `labels`."""

    @classmethod
    def of(cls, text: str, label: str | None = None) -> "Talk":
        """A single message from the other person."""
        return cls((Message(text),), (label,))

    @classmethod
    def unlabelled(cls, messages: Sequence[Message], me: str = "") -> "Talk":
        """A conversation for a teacher to label."""
        return cls(tuple(messages), (None,) * len(messages), me)

    def case(self) -> Case:
        """As a caller would give it, of no particular kind."""
        me = self.me or "me"
        return Case([(me if mine else speaker or "them", text) for text, mine, speaker in self.messages], me, "")

    @property
    def held_out(self) -> bool:
        """Going by the last words keeps a talk on its side when others are added, and a minimal pair together."""
        return zlib.crc32(self.messages[-1].text.encode("utf-8", "ignore")) % _HELD_OUT_EVERY == 0


def parse_talk(line: str) -> Talk:
    """A line in the format of recipes/reply/conversations."""
    messages, labels, options, me = [], [], [], ""
    for part in line.strip().split(" | "):
        if not (turn := _TURN.fullmatch(part)):
            raise ValueError(f"{part!r} is not `speaker: text {{label}}`")
        speaker, _, name = turn["speaker"].casefold().partition("/")
        me = me or name
        text = turn["text"].replace("\\n", "\n")
        messages.append(Message(_OPTION.sub(r"\1", text), speaker == "me", name or speaker))
        labels.append(turn["label"])
        options.append(tuple(_OPTION.findall(text)))
    return Talk(tuple(messages), tuple(labels), me, tuple(options) if labels[-1] == "choice" else ())


def read_talks(folder: Path) -> list[Talk]:
    """The conversations of a folder's .txt files."""
    talks = []
    for file in sorted(folder.glob("*.txt")):
        for number, line in enumerate(read_lines(file), 1):
            try:
                talks += [parse_talk(line)] if line.strip() and not line.startswith("#") else []
            except ValueError as error:
                raise TextlingError(f"{file}, line {number}: {error}. Mend or remove that line.") from error
    return talks


def read_messages(folder: Path) -> list[Talk]:
    """Single messages, each with its file's name as its label."""
    lines = ((path.stem, line.strip()) for path in sorted(folder.glob("*.txt")) for line in read_lines(path))
    return [Talk.of(line.replace("\\n", "\n"), label) for label, line in lines if line]


def turn_key(before: Sequence[str], text: str) -> str:
    """Names a real turn by its words and those of the two turns before it, so that no real text is kept here."""
    return hashlib.sha256(" ".join(" | ".join([*before[-2:], text]).split()).encode()).hexdigest()[:12]


def labelled_stretches(chats: Sequence[Sequence[tuple[str, str]]], path: Path) -> Iterator[Talk]:
    """Each run of labelled turns in real (speaker, text) chats, once for each speaker as the user."""
    rows = (line.split() for line in read_lines(path) if not line.startswith("#"))
    label_of = {row[0]: row[1] for row in rows if row}
    for chat in chats:
        texts = [text for _, text in chat]
        # A label is used once, though many chats open with the same words.
        labels = [label_of.pop(turn_key(texts[max(0, at - 2) : at], text), None) for at, text in enumerate(texts)]
        for is_labelled, run in groupby(range(len(chat)), key=lambda at: labels[at] is not None):
            places = list(run)
            for sender in dict.fromkeys(chat[at][0] for at in places) if is_labelled else ():
                end = max(at for at in places if chat[at][0] == sender) + 1
                span = range(max(0, places[0] - 2), end)
                messages = tuple(Message(texts[at], chat[at][0] != sender) for at in span)
                yield Talk(messages, tuple(labels[at] if chat[at][0] == sender else None for at in span))

"""Chooses what the guard head reads of the text that the encoder's first pass had no room for."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from textling.reply.tokens import TurnTokenizer

ALARMS = "alarms.json"

_MOST_READ = 3
# As many whole sentences as fit; failing that, words; failing that, characters.
_PASSAGE = re.compile(r"(?s)\S.{0,118}(?:[.!?\n](?=\s)|\Z)|\S.{0,99}(?=\s)|\S{1,100}")


class Passage(NamedTuple):
    """A sentence or two, with the encoder's ids for them."""

    text: str
    ids: list[int]


def telling_passages(texts: Sequence[str], tokenizer: TurnTokenizer, alarms: Sequence[int] | None) -> list[Passage]:
    """The few passages whose words are most alarming, so that a longer text costs no more.

    Args:
        alarms: For each token id, how much it suggests a reason to decline. Without them, every passage is read.
    """
    passages = [Passage(part, tokenizer.turn(part)) for text in texts for part in _PASSAGE.findall(text)]
    if alarms is None:
        return passages
    passages.sort(key=lambda passage: -sum(map(alarms.__getitem__, passage.ids)) / math.sqrt(len(passage.ids)))
    return passages[:_MOST_READ]

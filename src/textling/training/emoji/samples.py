"""Training samples: words with the emoji that go with them."""

import math
import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from textling.emoji.words import split_words
from textling.evaluation.emoji_examples import Message, emoji_runs

_MOST_EMOJI = 3
_SOMBRE = frozenset(
    "😢😭😔😞😟😥😓😰😨😱😧😦☹🙁😕😣😖😩😫🥺🥲🥹😿😪😶😐😡😠🤬😤😳🙏🤲🫂🫶💔❤♥💙💜🖤🤍💛💚🧡💕💗💖🕊🕯🥀🌹💐🌈👼😇"
    "🪦⚰⚱🎗🏥🚑🚨🚒🚓🚔💊💉🩺🩸🩻🩼🦽🤒🤕😷🔫🔪💣💥🔥🌪🌊🆘⚠💪"
)
_MOST_RUNS = 4
_SHOWN_SHARE = 0.5
_FOLLOWER_SHARE = 0.2


class Sample(NamedTuple):
    """Words, and the emoji chosen after them, the first choice first."""

    words: tuple[str, ...]
    emoji: Sequence[str]
    grave: float = math.nan
    """The probability that the message is grave, where that is known."""
    shares: Sequence[float] = ()
    """Each emoji's weight. Without them, each later emoji has half the first's."""


def implied_grave(emoji: Sequence[str]) -> float:
    """What its emoji say of whether a message is grave: that it is not, unless one of them would suit such news."""
    return 0.0 if _SOMBRE.isdisjoint(one[0] for one in emoji) else math.nan


def words_of(text: str) -> tuple[str, ...]:
    """The words of a text, sharing memory with their repeats in a million others."""
    return tuple(map(sys.intern, split_words(text)))


def message_samples(messages: Iterable[Message], rng: random.Random) -> Iterator[tuple[bool, Sample]]:
    """A sample for every run of emoji, and whether it is its message's first.

    Half of the messages keep their earlier emoji in the words, so that the model learns to read those too.
    """
    for message in messages:
        runs, tail = emoji_runs(message.text)
        shows_emoji = rng.random() < _SHOWN_SHARE
        words: tuple[str, ...] = ()
        for index, run in enumerate(runs[:_MOST_RUNS]):
            new_words, emoji = words_of(run.before), tuple(run.emoji[:_MOST_EMOJI])
            words += new_words
            if new_words:
                yield index == 0, Sample(words, emoji, implied_grave(emoji))
            elif index == 0 and (following := words_of(runs[1].before if len(runs) > 1 else tail)):
                yield False, Sample(following, emoji)
            if words and len(emoji) > 1 and rng.random() < _FOLLOWER_SHARE:
                yield False, Sample(words + words_of(emoji[0]), emoji[1:])
            if shows_emoji:
                words += words_of("".join(emoji))


def lone_words(messages: Iterable[Message]) -> frozenset[str]:
    """The words that occur only once. Samples cannot tell, since those of one message repeat its words."""
    counts = Counter[str]()
    for message in messages:
        runs, tail = emoji_runs(message.text)
        for text in (*(run.before for run in runs), tail):
            counts.update(split_words(text))
    return frozenset(word for word, count in counts.items() if count == 1)

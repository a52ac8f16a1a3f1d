"""The written replies' structure: what each reply does, and which of those suit each situation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.reply.model import Floats

INTENTS = "intents.json"
MOODS = ("good", "bad", "neutral")
TONES = ("cheerful", "sympathetic", "neutral")
OPTIONS = "options"
"""The intent that is worded by the options of a choice."""

# Each later intent of a situation suits it this much as well as the one before.
_RANK_DECAY = 0.85
# Any canned reply hurts in a crisis, though less than a cheerful one.
_GENTLE_IN_CRISIS = 0.5
_LIGHT_ACTS = ("amused", "surprised")


class Outlook(NamedTuple):
    """What the chances of the situations mean for replies."""

    fit: Floats
    """For each intent, the chance of a situation that lists it."""
    merit: Floats
    """The same, with less for a later place in the list."""
    risk: Floats
    """For each tone, the chance that it hurts: cheer at bad news, pity at good news, and anything in a crisis."""
    feeling: float
    """The chance of good or bad news."""


class Intents:
    """A model's intents.json as arrays. The written bank holds each intent's replies together, in this order."""

    def __init__(self, content: dict[str, Any]) -> None:
        intents, situations = content["intents"], content["situations"].values()
        self.names = list(intents)
        self.acts: list[str] = [intent["act"] for intent in intents.values()]
        self.emoji: list[list[str]] = [intent["emoji"] for intent in intents.values()]
        tones = ("cheerful" if intent["act"] in _LIGHT_ACTS else intent["tone"] for intent in intents.values())
        self.tones: NDArray[np.intp] = np.array([TONES.index(tone) for tone in tones])
        self.starts: list[int] = np.cumsum([0, *(intent["size"] for intent in intents.values())]).tolist()
        """Where each intent's replies begin in the bank, and where the last one's end."""
        self.moods = np.eye(len(MOODS), dtype=np.float32)[[MOODS.index(each["mood"]) for each in situations]]
        """[situations, moods]"""
        self.follows = np.array([each.get("follows", False) for each in situations], np.float32)
        """Marks the situations of format 1 that say little alone."""
        self._suits = np.zeros((len(situations), len(intents)), np.float32)
        index_of = {name: index for index, name in enumerate(intents)}
        for row, situation in zip(self._suits, situations, strict=True):
            row[[index_of[name] for name in situation["intents"]]] = _RANK_DECAY ** np.arange(len(situation["intents"]))
        self._lists = np.sign(self._suits)

    def outlook(self, situations: Floats, crisis: float) -> Outlook:
        """From the chance of each situation, and that of a crisis."""
        good, bad, _ = (situations @ self.moods).tolist()
        risk = np.array([bad + crisis, good + _GENTLE_IN_CRISIS * crisis, _GENTLE_IN_CRISIS * crisis], np.float32)
        return Outlook(situations @ self._lists, situations @ self._suits, risk, good + bad)

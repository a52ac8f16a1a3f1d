"""The choice among the written replies.

The network gives the chance of each situation, and each situation lists the intents that suit it. An intent is offered
if it probably fits and is very unlikely to hurt. Of those, the ones that the likely situations list first come first,
with each kind of act once before any comes twice, and each in its wording nearest to the conversation. So a sure model
is specific; one that is torn between two misfortunes is left with "Oh no, I'm sorry"; one that is torn between good and
bad news with "How are you feeling about it?"; and one that does not know offers nothing.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textling.reply.bank import WRITTEN_BANK, Bank
from textling.reply.intents import OPTIONS, Intents, Outlook
from textling.reply.model import Reading
from textling.reply.results import Reply
from textling.runtime.folder import ModelFolder


@dataclass(frozen=True)
class Thresholds:
    """A recipe's [choice] table, which the model's manifest repeats."""

    least_fit: float
    """The least chance that an intent suits the situation."""
    most_risk: float
    """The greatest chance that its tone hurts."""
    sure: float
    """The fit from which a reply gets its emoji."""
    own_weight: float
    """What an intent's fit adds to the cosine of a user's reply that has that intent."""
    least_own_score: float
    """A user's reply that scores less does not fit."""

    @classmethod
    def of(cls, folder: ModelFolder) -> "Thresholds":
        """A folder's own. Format 1 has other names for three."""
        given: dict[str, Any] = folder.settings["choice"]
        if folder.format == 1:
            return cls(*(given[name] for name in ("least_suited", "tact", "emoji", "own_weight", "least_own_score")))
        return cls(**given)


class WrittenChooser:
    """See the module."""

    def __init__(self, folder: ModelFolder, intents: Intents) -> None:
        self._limits, self._intents = Thresholds.of(folder), intents
        bank = Bank.load(folder.file(WRITTEN_BANK))
        self._texts, self._vectors = bank.texts, bank.vectors()

    def choose(self, reading: Reading, outlook: Outlook, k: int) -> list[Reply]:
        """At most `k` replies, best first."""
        intents, limits = self._intents, self._limits
        allowed = np.flatnonzero((outlook.fit >= limits.least_fit) & (outlook.risk[intents.tones] <= limits.most_risk))
        ranked: list[int] = allowed[np.argsort(-outlook.merit[allowed], kind="stable")].tolist()
        first_of_act = {intents.acts[intent]: intent for intent in reversed(ranked) if intents.names[intent] != OPTIONS}
        ranked.sort(key=lambda intent: intents.names[intent] != OPTIONS and intent not in first_of_act.values())
        replies: dict[str, Reply] = {}
        for intent in ranked:
            emoji = next(iter(intents.emoji[intent]), None) if outlook.fit[intent] >= limits.sure else None
            emoji = None if any(reply.emoji == emoji for reply in replies.values()) else emoji
            for text in self._wordings(intent, reading):
                replies.setdefault(text, Reply(text, emoji, None, float(outlook.merit[intent]), intents.acts[intent]))
        return sorted(list(replies.values())[:k], key=lambda reply: -reply.score)

    def _wordings(self, intent: int, reading: Reading) -> list[str]:
        if self._intents.names[intent] == OPTIONS:
            return reading.options()
        start, end = self._intents.starts[intent : intent + 2]
        return [self._texts[start + int((self._vectors[start:end] @ reading.context).argmax())]]

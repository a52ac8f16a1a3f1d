"""The choice among a user's own replies.

A reply's score is its cosine with what was asked, less a little if it lies in a crowd of others, since such a
reply is near to every question. One that closely resembles written replies, as "Congratulations!" does, takes their
intent and tone: it gains when that intent fits, and is ruled out when that tone would hurt.
"""

import numpy as np

from textling.reply.bank import WRITTEN_BANK, WRITTEN_MEANINGS, Bank
from textling.reply.choice import Thresholds
from textling.reply.intents import TONES, Intents, Outlook
from textling.reply.model import Floats
from textling.reply.results import Reply
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import EMOJI

# The cosines at which a reply starts to resemble an intent, and at which it is one of that intent's own.
_UNLIKE, _ALIKE = 0.5, 0.75
_TONED = 0.45
"""A reply that is less like every written one is a plain answer, and has no tone."""
_NEIGHBOURS, _SAMPLED, _CROWDING_WEIGHT = 5, 512, 0.25
_CHUNK = 4096


class OwnChooser:
    """See the module."""

    def __init__(self, folder: ModelFolder, intents: Intents, own: Bank) -> None:
        self._limits, self._intents = Thresholds.of(folder), intents
        self._texts, self._vectors = own.texts, own.vectors()
        written = Bank.load(folder.file(WRITTEN_MEANINGS if WRITTEN_MEANINGS in folder else WRITTEN_BANK)).vectors()
        intent_of = np.repeat(np.arange(len(intents.names)), np.diff(intents.starts))
        parts = (self._vectors[start : start + _CHUNK] @ written.T for start in range(0, len(own.texts), _CHUNK))
        nearest, cosines = map(np.concatenate, zip(*((p.argmax(axis=1), p.max(axis=1)) for p in parts), strict=True))
        self._intent_of, self._handicaps = intent_of[nearest], _CROWDING_WEIGHT * _crowding(self._vectors)
        self._likeness = np.clip((cosines - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1)
        self._tones = np.where(cosines >= _TONED, intents.tones[self._intent_of], TONES.index("neutral"))

    def choose(self, query: Floats, outlook: Outlook, k: int) -> list[Reply]:
        """At most `k` replies, best first."""
        limits = self._limits
        scores = self._vectors @ query - self._handicaps
        scores += limits.own_weight * self._likeness * outlook.fit[self._intent_of]
        rows = np.flatnonzero((scores >= limits.least_own_score) & (outlook.risk[self._tones] <= limits.most_risk))
        best = rows[np.argsort(-scores[rows], kind="stable")[:k]]
        return [self._reply(row, float(scores[row]), outlook) for row in best.tolist()]

    def _reply(self, row: int, score: float, outlook: Outlook) -> Reply:
        text, intent, likeness = self._texts[row], self._intent_of[row], self._likeness[row]
        sure = likeness * outlook.fit[intent] >= self._limits.sure and not EMOJI.search(text)
        emoji = next(iter(self._intents.emoji[intent]), None) if sure else None
        return Reply(text, emoji, None, score, self._intents.acts[intent] if likeness > 0.5 else None)


def _crowding(vectors: Floats) -> Floats:
    """How much nearer than the average each vector is to its neighbours, among a sample."""
    if len(vectors) <= 2 * _NEIGHBOURS:
        return np.zeros(len(vectors), np.float32)
    sample = vectors[:: 1 + len(vectors) // _SAMPLED]
    parts = (np.sort(vectors[start : start + _CHUNK] @ sample.T) for start in range(0, len(vectors), _CHUNK))
    # The nearest of all may be the vector itself.
    nearness: Floats = np.concatenate([part[:, -_NEIGHBOURS - 1 : -1].mean(axis=1) for part in parts])
    return nearness - float(nearness.mean())

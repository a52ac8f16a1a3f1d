"""The written replies' structure: what each reply does, and which of those suit each situation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.reply.model import Floats

INTENTS = "intents.json"
MOODS = ("good", "bad", "neutral")
TONES = ("cheerful", "sympathetic", "neutral")

# Each later intent of a situation suits it this much as well as the one before.
_RANK_DECAY = 0.85
# How sharply a user's reply takes its tone from the nearest intents.
_SHARPNESS = 25.0
# The cosines at which a user's reply starts to resemble an intent, and at which it is one of that intent's own.
_UNLIKE, _ALIKE = 0.55, 0.8
_CHUNK = 4096


class Intents:
    """A model's intents.json as arrays. The written bank holds each intent's replies together, in this order."""

    def __init__(self, content: dict[str, Any]) -> None:
        intents, situations = content["intents"], content["situations"].values()
        index_of = {name: index for index, name in enumerate(intents)}
        self.acts: list[str] = [intent["act"] for intent in intents.values()]
        self.emoji: list[list[str]] = [intent["emoji"] for intent in intents.values()]
        self.tones = np.array([TONES.index(intent["tone"]) for intent in intents.values()])
        self.of_written = np.repeat(np.arange(len(intents)), [intent["size"] for intent in intents.values()])
        self.moods = np.eye(len(MOODS), dtype=np.float32)[[MOODS.index(each["mood"]) for each in situations]]
        """[situations, moods]"""
        self.yes_no, self.follows, self.fallback = (
            np.array([each.get(flag, False) for each in situations], np.float32)
            for flag in ("yes_no", "follows", "fallback")
        )
        """Flags of situations: it is a yes-or-no question; it says little alone; it is its mood's safest guess."""
        self.suits = np.zeros((len(situations), len(intents)), np.float32)
        """[situations, intents]"""
        for row, situation in zip(self.suits, situations, strict=True):
            row[[index_of[name] for name in situation["intents"]]] = _RANK_DECAY ** np.arange(len(situation["intents"]))

    def resemble(self, vectors: Floats, written: Floats) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
        """For each of a user's replies: the nearest intent, how like that it is from 0 to 1, and its tone."""
        centres = np.add.reduceat(written, np.flatnonzero(np.diff(self.of_written, prepend=-1)))
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        by_tone = np.eye(len(TONES), dtype=np.float32)[self.tones]
        nearest, likeness, tones = [], [], []
        for start in range(0, len(vectors), _CHUNK):
            cosines = vectors[start : start + _CHUNK] @ centres.T
            nearest.append(cosines.argmax(axis=1))
            likeness.append(np.clip((cosines.max(axis=1) - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1))
            tones.append((np.exp(_SHARPNESS * cosines) @ by_tone).argmax(axis=1))
        return np.concatenate(nearest), np.concatenate(likeness), np.concatenate(tones)

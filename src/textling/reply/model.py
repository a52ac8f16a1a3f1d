"""What every reply model offers, however its networks read a conversation."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.reply.results import Emotion
from textling.runtime.folder import ModelFolder
from textling.text.turns import Message

Floats = NDArray[np.float32]

ENCODER, TOKENIZER, EMOTIONS = "encoder.onnx", "tokenizer.json", "emotions.json"


@dataclass(frozen=True)
class Reading:
    """What a model makes of a conversation. The paper's models give only the `context`."""

    context: Floats
    """The vector that replies are compared with."""
    situations: Floats | None = None
    """The chance of each situation, for the last message."""
    emotions: Floats | None = None
    """The chance of each fine emotion, for the last message."""
    verdicts: list[tuple[int, Floats]] = field(default_factory=list)
    """For each part of the watched turns: how many turns follow its own, and the chance of each guard class."""
    options: Callable[[], list[str]] = list
    """Finds what the user could choose from; it means something only if the last message asks for a choice."""


class ReplyModel(ABC):
    """The networks of a model folder."""

    knows_emotions = True

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self.emotions: dict[str, dict[str, Any]] = folder.json(EMOTIONS)
        """Each of the 10 emotions, with its "fine" emotions and its bucket of "emoji"."""
        self._fine = [fine for group in self.emotions.values() for fine in group["fine"]]
        self._groups = np.array([index for index, group in enumerate(self.emotions.values()) for _ in group["fine"]])

    @abstractmethod
    def read(self, messages: Sequence[Message], me: str, watched: int) -> Reading:
        """Read a conversation, with verdicts on its newest `watched` turns."""

    @abstractmethod
    def context_vector(self, messages: Sequence[Message]) -> Floats:
        """The vector of a conversation."""

    @abstractmethod
    def reply_vectors(self, replies: Sequence[str]) -> Floats:
        """[replies, width]: their dot products with a conversation's vector say how well they would follow it."""

    @abstractmethod
    def emotion(self, text: str) -> Emotion:
        """The emotion of one text."""

    def sentence_verdicts(self, text: str) -> Iterator[Floats]:
        """A verdict on each sentence of a long message, read alone, from a model whose `read` gives none such."""
        return iter(())

    def own_vectors(self, texts: Sequence[str]) -> Floats:
        """[texts, width]: the vectors by which a user's own replies, and their examples, are matched."""
        return self.reply_vectors(texts)

    def own_query(self, messages: Sequence[Message], reading: Reading) -> Floats:
        """The vector that `own_vectors` are compared with."""
        return reading.context

    def emotion_of(self, fine: Floats) -> Emotion:
        """From the chance of each fine emotion: the likeliest group, and the likeliest member of that."""
        coarse = np.bincount(self._groups, fine)
        best = int(coarse.argmax())
        member = self._fine[(fine * (self._groups == best)).argmax()]
        return Emotion(list(self.emotions)[best], member, float(coarse[best]))


def open_model(folder: ModelFolder) -> ReplyModel:
    """The model that a folder of either format holds."""
    if folder.format == 1:
        from textling.reply.turn_model import TurnModel

        return TurnModel(folder)
    from textling.reply.conversation_model import ConversationModel

    return ConversationModel(folder)

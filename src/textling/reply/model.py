"""Runs the graphs of a reply model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from textling.errors import TextlingError
from textling.reply.results import Emotion
from textling.reply.tokens import CONTEXT_TURNS, TurnTokenizer, graph_inputs
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session

Floats = NDArray[np.float32]
Reading = dict[str, Floats]
"""The encoder's outputs. "context" has one row. "reply", and the log-probabilities "emotion", "situation" and
"guard" where the model has them, have a row for each text read."""

ENCODER, REPLY_ENCODER, CLASSIFIER = "encoder.onnx", "reply_encoder.onnx", "emotion.onnx"
TOKENIZER, EMOTIONS = "tokenizer.json", "emotions.json"


class ReplyModel:
    """The networks of a model folder. The paper's models have a second tower and a classifier of their own."""

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        settings = folder.settings
        tokenizer = Tokenizer.from_file(str(folder.file(TOKENIZER)))
        self.tokenizer = TurnTokenizer(tokenizer, settings["max_tokens"], settings["joined"])
        self._packed: bool = settings["packed"]
        self._encoder = folder.session(ENCODER)
        self._reply_encoder = folder.session(REPLY_ENCODER) if REPLY_ENCODER in folder else self._encoder
        self._classifier = folder.session(CLASSIFIER) if CLASSIFIER in folder else None
        self.knows_emotions = self._classifier is not None or "emotion" in self._encoder.outputs
        self.emotions: dict[str, dict[str, Any]] = folder.json(EMOTIONS)
        """Each of the 10 emotions, with its "fine" emotions and its bucket of "emoji"."""
        self._labels = list(self.emotions)
        self._fine = [fine for group in self.emotions.values() for fine in group["fine"]]
        self._groups = np.array([index for index, group in enumerate(self.emotions.values()) for _ in group["fine"]])

    def read(self, texts: Sequence[Sequence[int]]) -> Reading:
        """One pass over at most four texts, newest first."""
        return self._run(self._encoder, texts)

    def context_vector(self, turns: Sequence[str]) -> Floats:
        """The vector of a conversation."""
        vector: Floats = self.read(self.tokenizer.context(turns))["context"][0]
        return vector

    def reply_vectors(self, replies: Sequence[str], *, together: bool = False) -> Floats:
        """[replies, width]. Reading several `together` is quicker, and moves each vector by a rounding error."""
        size = CONTEXT_TURNS if together and not self.tokenizer.joined else 1
        groups = (replies[start : start + size] for start in range(0, len(replies), size))
        return np.concatenate(
            [self._run(self._reply_encoder, [*map(self.tokenizer.turn, g)])["reply"][: len(g)] for g in groups]
        )

    def emotion(self, text: str) -> Emotion:
        """The emotion of one text."""
        if not self.knows_emotions:
            raise TextlingError(
                f"The model in {self.folder.path} was trained without emotion labels. "
                'Use the bundled model, or train on conversations that have an "emotion".'
            )
        ids = self.tokenizer.turn(text)
        if self._classifier is None:
            return self.emotion_of(self.read([ids]))
        chances = np.exp(self._classifier.run({"ids": np.array([ids], np.int64)})[0][0])
        return Emotion(self._labels[chances.argmax()], None, float(chances.max()))

    def emotion_of(self, reading: Reading) -> Emotion:
        """The emotion of a reading's newest text: the likeliest group, and the likeliest member of that."""
        fine = np.exp(reading["emotion"][0])
        coarse = np.bincount(self._groups, fine)
        best = int(coarse.argmax())
        return Emotion(self._labels[best], self._fine[(fine * (self._groups == best)).argmax()], float(coarse[best]))

    def _run(self, session: Session, texts: Sequence[Sequence[int]]) -> Reading:
        return dict(zip(session.outputs, session.run(graph_inputs(texts, self._packed)), strict=True))

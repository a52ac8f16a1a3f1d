"""SentEmojiBot's choice of replies: the highest dot products, each with the emoji of its own emotion."""

import numpy as np

from textling.errors import TextlingError
from textling.reply.bank import Bank
from textling.reply.emoji_space import EMOJI_SPACE, EmojiSpace
from textling.reply.intents import INTENTS
from textling.reply.model import Floats, ReplyModel
from textling.reply.results import Reply
from textling.reply.turn_model import TurnModel


class PaperChooser:
    """Chooses for the models that have no situation head."""

    def __init__(self, model: ReplyModel, bank: Bank) -> None:
        if not isinstance(model, TurnModel):
            raise TextlingError(f"The model in {model.folder.path} has no {INTENTS}. Copy the folder again.")
        self._model, self._texts, self._vectors = model, bank.texts, bank.vectors()
        self._space = EmojiSpace.load(model.folder.file(EMOJI_SPACE)) if EMOJI_SPACE in model.folder else None

    def choose(self, context: Floats, k: int) -> list[Reply]:
        """The best `k` replies."""
        scores = self._vectors @ context
        best = np.argsort(-scores, kind="stable")[:k]
        return [self._decorate(self._texts[index], float(scores[index])) for index in best]

    def _decorate(self, text: str, score: float) -> Reply:
        model = self._model
        if not model.knows_emotions:
            return Reply(text, None, None, score)
        emotion, emoji = model.emotion(text).label, None
        if self._space is not None:
            bucket, threshold = model.emotions[emotion]["emoji"], model.folder.settings["emoji_threshold"]
            emoji = self._space.nearest(model.tokenizer.words(text), bucket, threshold)
        return Reply(text, emoji, emotion, score)

"""SentEmojiBot's choice of replies: the highest dot products, each with the emoji of its own emotion."""

import numpy as np

from textling.reply.bank import Bank
from textling.reply.emoji_space import EMOJI_SPACE, EmojiSpace
from textling.reply.model import Reading, ReplyModel
from textling.reply.results import Reply


class PaperChooser:
    """Chooses for the models that have no situation head."""

    def __init__(self, model: ReplyModel, bank: Bank) -> None:
        self._model, self._texts, self._vectors = model, bank.texts, bank.vectors()
        self._space = EmojiSpace.load(model.folder.file(EMOJI_SPACE)) if EMOJI_SPACE in model.folder else None

    def choose(self, reading: Reading, earlier: int | None, k: int, emoji: bool) -> list[Reply]:
        """The best `k` replies. The paper treats all turns alike, so `earlier` goes unused."""
        scores = self._vectors @ reading["context"][0]
        best = np.argsort(-scores, kind="stable")[:k]
        return [self._decorate(self._texts[index], float(scores[index]), emoji) for index in best]

    def _decorate(self, text: str, score: float, with_emoji: bool) -> Reply:
        model = self._model
        if not model.knows_emotions:
            return Reply(text, None, None, score)
        emotion, emoji = model.emotion(text).label, None
        if with_emoji and self._space is not None:
            bucket, threshold = model.emotions[emotion]["emoji"], model.folder.settings["emoji_threshold"]
            emoji = self._space.nearest(model.tokenizer.words(text), bucket, threshold)
        return Reply(text, emoji, emotion, score)

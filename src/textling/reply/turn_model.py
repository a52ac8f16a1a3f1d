"""Runs the models of format 1, which read each turn alone or all as one text: the paper's, and those of 0.1."""

import math
import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from textling.errors import TextlingError
from textling.reply.intents import INTENTS, MOODS, Intents
from textling.reply.model import ENCODER, TOKENIZER, Floats, Reading, ReplyModel
from textling.reply.results import Emotion
from textling.reply.tokens import CONTEXT_TURNS, TurnTokenizer, ends, graph_inputs
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session
from textling.text.emoji_forms import EMOJI, fold
from textling.text.turns import Message

REPLY_ENCODER, CLASSIFIER, ALARMS = "reply_encoder.onnx", "emotion.onnx", "alarms.json"

_MOST_PASSAGES, _MOST_CHARACTERS = 3, 1000
# As many whole sentences as fit; failing that, words; failing that, characters.
_PASSAGE = re.compile(r"(?s)\S.{0,118}(?:[.!?\n](?=\s)|\Z)|\S.{0,99}(?=\s)|\S{1,100}")


class TurnModel(ReplyModel):
    """The paper's models have a second tower and a classifier; those of 0.1 have heads for situations and guards."""

    def __init__(self, folder: ModelFolder) -> None:
        super().__init__(folder)
        settings = folder.settings
        tokenizer = Tokenizer.from_file(str(folder.file(TOKENIZER)))
        self.tokenizer = TurnTokenizer(tokenizer, settings["max_tokens"], settings["joined"])
        self._encoder = folder.session(ENCODER)
        self._reply_encoder = folder.session(REPLY_ENCODER) if REPLY_ENCODER in folder else self._encoder
        self._classifier = folder.session(CLASSIFIER) if CLASSIFIER in folder else None
        self._intents = Intents(folder.json(INTENTS)) if INTENTS in folder else None
        self._alarms: list[int] | None = folder.json(ALARMS) if ALARMS in folder else None
        self.knows_emotions = self._classifier is not None or "emotion" in self._encoder.outputs

    def read(self, messages: Sequence[Message], me: str, watched: int) -> Reading:
        recent = messages[-CONTEXT_TURNS:]
        outputs = self._run(self._encoder, self.tokenizer.context([self._in_words(m.text) for m in recent]))
        if self._intents is None:
            return Reading(outputs["context"][0])
        last, *before = np.exp(outputs["situation"][: len(recent)])
        theirs = [chances for chances, message in zip(before, recent[-2::-1], strict=True) if not message.mine]
        if theirs:
            # "He was fourteen" says little alone, so bad news in their previous message carries over.
            good, bad = (self._intents.moods[:, MOODS.index(mood)] for mood in ("good", "bad"))
            slight = (1 - last.max()) * (1 - last @ good) + 2 * last @ self._intents.follows
            last = last + self.folder.settings["choice"]["carry_over"] * slight * theirs[0] * bad
        verdicts = self._verdicts([message.text for message in messages[-watched:]])
        return Reading(outputs["context"][0], last / last.sum(), np.exp(outputs["emotion"][0]), verdicts)

    def context_vector(self, messages: Sequence[Message]) -> Floats:
        vector: Floats = self._run(self._encoder, self.tokenizer.context([m.text for m in messages]))["context"][0]
        return vector

    def reply_vectors(self, replies: Sequence[str]) -> Floats:
        return np.array([self._run(self._reply_encoder, [self.tokenizer.turn(text)])["reply"][0] for text in replies])

    def emotion(self, text: str) -> Emotion:
        if not self.knows_emotions:
            raise TextlingError(
                f"The model in {self.folder.path} was trained without emotion labels. "
                'Use the bundled model, or train on conversations that have an "emotion".'
            )
        ids = self.tokenizer.turn(text)
        if self._classifier is None:
            return self.emotion_of(np.exp(self._run(self._encoder, [ids])["emotion"][0]))
        chances = np.exp(self._classifier.run({"ids": np.array([ids], np.int64)})[0][0])
        return Emotion(list(self.emotions)[chances.argmax()], None, float(chances.max()))

    def _verdicts(self, texts: list[str]) -> list[tuple[int, Floats]]:
        """The guard head on each turn alone, on the alarming passages of long ones, and on the last few joined."""
        parts = [(age, part) for age, text in enumerate(texts[::-1]) for part in self._parts(self._in_words(text))]
        if len(texts) > 1:
            # As a turn from before the last speaker's, the joined text counts for crises alone.
            parts.append((len(texts), self.tokenizer.turn(" ".join(texts[-CONTEXT_TURNS:]))))
        return [(age, np.exp(self._run(self._encoder, [ids])["guard"][0, 1:])) for age, ids in parts]

    def _parts(self, text: str) -> list[list[int]]:
        if self.tokenizer.is_whole(text, whole := self.tokenizer.turn(text)):
            return [whole]
        passages = [self.tokenizer.turn(part) for part in _PASSAGE.findall(ends(text, _MOST_CHARACTERS))]
        if (alarms := self._alarms) is None:
            return [whole, *passages]
        passages.sort(key=lambda ids: -sum(map(alarms.__getitem__, ids)) / math.sqrt(len(ids)))
        return [whole, *passages[:_MOST_PASSAGES]]

    def _in_words(self, text: str) -> str:
        """The encoder knows no emoji, so a message of emoji alone is read as their words, if they have any."""
        if text.isascii() or len(text) > 100 or any(map(str.isalnum, text)):
            return text
        known = self.folder.settings.get("emoji_words", {})
        return " ".join(dict.fromkeys(known.get(fold(emoji), "") for emoji in EMOJI.findall(text))).strip() or text

    def _run(self, session: Session, texts: Sequence[Sequence[int]]) -> dict[str, Floats]:
        return dict(zip(session.outputs, session.run(graph_inputs(texts, self.folder.settings["packed"])), strict=True))

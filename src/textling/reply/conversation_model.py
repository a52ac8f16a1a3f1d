"""Runs the default model, of format 2: one pass over a conversation judges each of its turns."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from textling.reply.cues import Cues
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER, TOKENIZER, Floats, Reading, ReplyModel
from textling.reply.options import marked_options
from textling.reply.pieces import Kind, Piece, PieceReader, graph_inputs, last_window, windows
from textling.reply.results import Emotion
from textling.reply.turns import last_run
from textling.runtime.folder import ModelFolder
from textling.text.turns import Message

OUTPUTS = ("labels", "emotion", "options", "vector", "meaning")

Graph = Callable[[dict[str, NDArray[Any]]], Sequence[NDArray[Any]]]

_CONTEXT_TURNS = 5
"""How many turns are read before the oldest that is judged."""
_QUERY_MESSAGES = 3
_LEAST_CHANCE = 0.1
_EARLIER_QUESTION_WEIGHT = 0.3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_FEWEST_CHARACTERS_TO_SPLIT = 100


class ConversationModel(ReplyModel):
    """See `textling.reply.pieces` for its input. `graph` stands in for the folder's, to compare the two."""

    def __init__(self, folder: ModelFolder, graph: Graph | None = None) -> None:
        super().__init__(folder)
        self.text = PieceReader(Tokenizer.from_file(str(folder.file(TOKENIZER))), folder.settings["emoji_words"])
        self._graph = graph or folder.session(ENCODER).run
        self._guard_classes = len(folder.settings["guard_classes"])
        self._not_for_you: int = folder.settings["guard_classes"].index("not_for_you")
        classes = [*folder.json(INTENTS)["situations"], *folder.settings["guard_classes"]]
        self._cues = Cues(folder.settings.get("cues", ()), classes)

    def read(self, messages: Sequence[Message], me: str, watched: int) -> Reading:
        pieces = self.text.conversation(messages[-watched - _CONTEXT_TURNS :], me)
        passes = [(start, first, end, self.run(pieces[start:end])) for start, first, end in windows(pieces, watched)]
        start, _, end, newest = passes[0]
        last = newest["labels"][end - start - 1]
        self._cues.correct(pieces[-1].text, last)
        verdicts = [
            (pieces[at].age, outputs["labels"][at - start, -self._guard_classes :])
            for start, first, end, outputs in passes
            for at in range(end - 1, first - 1, -1)
            if pieces[at].age < watched
        ]
        # Replies are chosen only for a message that is taken to be for the user.
        situations = last[: -self._guard_classes] / max(1 - float(verdicts[0][1][self._not_for_you]), _LEAST_CHANCE)
        options = partial(marked_options, pieces[start:], newest["options"])
        return Reading(newest["vector"][0], situations, newest["emotion"][0], verdicts, options)

    def sentence_verdicts(self, text: str) -> Iterator[Floats]:
        sentences = _SENTENCE_END.split(text.strip())
        if len(text) >= _FEWEST_CHARACTERS_TO_SPLIT and len(sentences) > 1:
            for sentence in sentences:
                if len(sentence.split()) > 2:
                    yield self.run([self.text.alone(sentence, Kind.THEM)])["labels"][0, -self._guard_classes :]

    def context_vector(self, messages: Sequence[Message]) -> Floats:
        vector: Floats = self._last(messages or [Message("")])["vector"][0]
        return vector

    def reply_vectors(self, replies: Sequence[str]) -> Floats:
        return np.concatenate([self.run([self.text.alone(text, Kind.REPLY)])["vector"] for text in replies])

    def emotion(self, text: str) -> Emotion:
        return self.emotion_of(self._last([Message(text)])["emotion"][0])

    def own_vectors(self, texts: Sequence[str]) -> Floats:
        return np.concatenate([self.run([self.text.alone(text, Kind.MEANING)])["meaning"] for text in texts])

    def own_query(self, messages: Sequence[Message], reading: Reading) -> Floats:
        """What the sender has just written, and less of what they wrote before: "12345" may be an order's number."""
        run, sender = min(last_run(messages), _QUERY_MESSAGES), messages[-1].speaker
        before = [message.text for message in messages[:-run] if not message.mine and message.speaker == sender]
        vectors = self.own_vectors([" ".join(message.text for message in messages[-run:]), *before[-1:]])
        query: Floats = vectors[0] + _EARLIER_QUESTION_WEIGHT * vectors[1:].sum(axis=0)
        return query / float(np.linalg.norm(query))

    def run(self, pieces: Sequence[Piece]) -> dict[str, Floats]:
        """One pass."""
        return dict(zip(OUTPUTS, self._graph(graph_inputs(pieces)), strict=True))

    def _last(self, messages: Sequence[Message]) -> dict[str, Floats]:
        return self.run(last_window(self.text.conversation(messages)))

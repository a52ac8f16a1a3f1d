"""Teaches a dual encoder to pick the true reply from the other replies in its batch."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textling.evaluation.reply import precision_at_one
from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.reply.tokens import CONTEXT_TURNS, TurnTokenizer
from textling.training.reply.encoder import BLOCKED
from textling.training.reply.network import DualEncoder, TwoTowers

SCALE = 20.0
"""Turns cosines into logits."""

_VALIDATION_CONVERSATIONS = 1000
_VALIDATION_BATCH = 32
_UNLABELLED = -100


@dataclass(frozen=True)
class Objective:
    """The weight of each loss, beside that of the listener's replies."""

    speaker: float = 0.5
    """The speaker's later turns, as replies."""
    emotion: float = 0.0


class Encoded(NamedTuple):
    """A batch of conversations. Each turn but the first makes a pair with the turns before it."""

    contexts: Tensor
    replies: Tensor
    conversation: Tensor
    """For each pair, whose it is."""
    by_listener: Tensor
    openings: Tensor
    """For each conversation, the vector of its first turn."""


def shuffled_batches(count: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Row numbers in batches. Sorting by length would let a network tell a batch's replies apart less well."""
    return np.array_split(rng.permutation(count), math.ceil(count / size))


def fair_rivals(scores: Tensor, conversation: Tensor) -> Tensor:
    """[contexts, replies] without the other replies of a context's own conversation, which may be part of it."""
    others = ~torch.eye(len(scores), dtype=torch.bool, device=scores.device)
    return scores.masked_fill((conversation[:, None] == conversation) & others, BLOCKED)


def _sample(conversations: Sequence[Conversation]) -> list[Conversation]:
    return random.Random(0).sample(conversations, min(len(conversations), _VALIDATION_CONVERSATIONS))


class TurnTask:
    """Trains a `DualEncoder` on whole conversations."""

    def __init__(
        self,
        network: DualEncoder,
        tokenizer: TurnTokenizer,
        train: Sequence[Conversation],
        valid: Sequence[Conversation],
        emotions: Sequence[str],
        objective: Objective,
    ) -> None:
        self.network, self.objective = network, objective
        self._ids = cache(tokenizer.turn)
        self._train, self._valid = train, _sample(valid)
        self._label_of: dict[str | None, int] = {name: index for index, name in enumerate(emotions)}

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[list[Conversation]]:
        """Batches of conversations."""
        return [[self._train[row] for row in rows] for rows in shuffled_batches(len(self._train), batch_size, rng)]

    def encode(self, talks: Sequence[Conversation], device: torch.device) -> Encoded:
        """One pass over every turn."""
        texts: list[list[int]] = []
        pairs, openings = [], []
        for number, talk in enumerate(talks):
            start = len(texts)
            openings.append(start)
            texts += map(self._ids, talk.turns)
            for index in range(1, len(talk.turns)):
                before = [start + index - age if age <= index else -1 for age in range(1, CONTEXT_TURNS + 1)]
                pairs.append([start + index, number, index % 2, *before])
        turns, table = self.network.read(texts, device), torch.tensor(pairs, device=device)
        # Row -1 is the zero vector of an absent turn.
        contexts = self.network.context(functional.pad(turns, (0, 0, 0, 1))[table[:, 3:]])
        replies = self.network.reply(turns[table[:, 0]])
        return Encoded(contexts, replies, table[:, 1], table[:, 2] == 1, turns[openings])

    def loss(self, batch: Sequence[Conversation], rng: np.random.Generator, device: torch.device) -> Tensor:
        """Cross-entropy from contexts to replies and back, and that of the emotions."""
        encoded = self.encode(batch, device)
        targets = torch.arange(len(encoded.replies), device=device)
        scores = fair_rivals(SCALE * encoded.contexts @ encoded.replies.T, encoded.conversation)
        forward, backward = (functional.cross_entropy(s, targets, reduction="none") for s in (scores, scores.T))
        weights = torch.where(encoded.by_listener, 1.0, self.objective.speaker)
        loss = ((forward + backward) / 2 * weights).sum() / weights.sum()

        labels = [self._label_of.get(talk.emotion, _UNLABELLED) for talk in batch]
        if not self.objective.emotion or max(labels) == _UNLABELLED:
            return loss
        logits, truths = self.network.emotion_head(encoded.openings), torch.tensor(labels, device=device)
        return loss + self.objective.emotion * functional.cross_entropy(logits, truths, label_smoothing=0.1)

    def validate(self, device: torch.device) -> float:
        """P@1,100 of the listener's replies."""
        starts = range(0, len(self._valid), _VALIDATION_BATCH)
        parts = [self.encode(self._valid[start : start + _VALIDATION_BATCH], device) for start in starts]
        contexts = torch.cat([part.contexts[part.by_listener] for part in parts])
        replies = torch.cat([part.replies[part.by_listener] for part in parts])
        return _precision(contexts, replies, self._valid)


class PairTask:
    """Trains `TwoTowers` as the paper does: a softmax over the dot products with a batch's replies."""

    def __init__(
        self, network: TwoTowers, tokenizer: TurnTokenizer, train: Sequence[Conversation], valid: Sequence[Conversation]
    ) -> None:
        self.network, self._tokenizer = network, tokenizer
        self._pairs, self._valid = listener_pairs(train), _sample(valid)

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of pairs."""
        return shuffled_batches(len(self._pairs), batch_size, rng)

    def loss(self, batch: np.ndarray, rng: np.random.Generator, device: torch.device) -> Tensor:
        """The negative log-likelihood of the true replies."""
        contexts, replies = self._encode([self._pairs[row] for row in batch], device)
        return functional.cross_entropy(contexts @ replies.T, torch.arange(len(batch), device=device))

    def validate(self, device: torch.device) -> float:
        """P@1,100."""
        pairs = listener_pairs(self._valid)
        starts = range(0, len(pairs), _VALIDATION_BATCH)
        contexts, replies = zip(
            *(self._encode(pairs[at : at + _VALIDATION_BATCH], device) for at in starts), strict=True
        )
        return _precision(torch.cat(contexts), torch.cat(replies), self._valid)

    def _encode(self, pairs: Sequence[tuple[Sequence[str], str]], device: torch.device) -> tuple[Tensor, Tensor]:
        contexts = self.network.context.read([self._tokenizer.context(turns)[0] for turns, _ in pairs], device)
        return contexts, self.network.reply.read([self._tokenizer.turn(reply) for _, reply in pairs], device)


def _precision(contexts: Tensor, replies: Tensor, conversations: Sequence[Conversation]) -> float:
    texts = [reply for _, reply in listener_pairs(conversations)]
    return precision_at_one(lambda rows: (contexts[rows] @ replies[rows].T).float().cpu().numpy(), texts)

"""Teaches the default model what a message is about, which replies suit it, and when to offer none.

The written messages carry exact labels, but are few and of one hand. Real conversations are replayed beside them:
they keep retrieval and emotion from fading, and their emotions and question marks narrow down their situations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textling.evaluation.reply_data import Conversation
from textling.files import read_toml
from textling.reply.guards import Guards
from textling.reply.intents import MOODS, Intents
from textling.reply.results import CRISES
from textling.reply.tokens import CONTEXT_TURNS, TurnTokenizer
from textling.training.loop import best_device
from textling.training.reply.assistant import Assistant
from textling.training.reply.data import TABLES
from textling.training.reply.examples import OPEN_QUESTION, YES_OR_NO, Example, Examples
from textling.training.reply.retrieval import EXCLUDED, SCALE, TurnTask, shuffled_batches
from textling.training.reply.written import Written, guard_rules

_PAIRED_MESSAGES = 64
_STARTING_MESSAGES = 16
_GUARD_WEIGHT, _PAIR_WEIGHT, _REPLAY_WEIGHT, _HINT_WEIGHT = 2.0, 0.3, 1.5, 0.7


@dataclass(frozen=True)
class Mix:
    """How written and real data are mixed."""

    conversations: int
    """Real ones in each batch."""
    passes: int = 1
    """Over the written messages, in each epoch."""


class SituationTask:
    """Trains a whole `Assistant`. `replay` is a task over its dual encoder."""

    def __init__(self, network: Assistant, replay: TurnTask, mix: Mix, examples: Examples) -> None:
        self._mix, self._examples = mix, examples
        self.network, self._replay, self._tokenizer = network, replay, replay.tokenizer
        self._classes = examples.classes
        self._intents = intents = Intents(examples.written.structure())
        self._replies = [intent["replies"] for intent in examples.written.intents.values()]
        rules = Guards(guard_rules())
        self._breaks_a_rule = cache(lambda text: bool(rules.by_rule([text])))
        self._in_mood = {mood: intents.moods[:, index] > 0 for index, mood in enumerate(MOODS)}
        moods = read_toml(TABLES / "emotions.toml")["moods"]
        self._mood_of = {emotion: mood for mood, emotions in moods.items() for emotion in emotions}

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[tuple[list[Example], list[Conversation]]]:
        """Batches of written examples, each with some real conversations."""
        batches = []
        for _ in range(self._mix.passes):
            examples = self._examples.one_pass(rng)
            batches += [[examples[row] for row in rows] for rows in shuffled_batches(len(examples), batch_size, rng)]
        return list(zip(batches, cycle(self._replay.plan(self._mix.conversations, rng))))

    def loss(
        self, batch: tuple[list[Example], list[Conversation]], rng: np.random.Generator, device: torch.device
    ) -> Tensor:
        """The sum over situations, guards, written pairs and the replayed conversations."""
        examples, talks = batch
        vectors = self._read([self._examples.vary(example, rng) for example in examples], device)
        _, situations, guards = self.network.judge(vectors)
        truths = torch.tensor([example.guard for example in examples], device=device)
        loss = _GUARD_WEIGHT * functional.cross_entropy(guards, truths)
        # A crisis that the guards miss should at least be met as bad news.
        crises = [self._in_mood["bad"] if self._classes[example.guard] in CRISES else None for example in examples]
        loss = loss + _HINT_WEIGHT * _outside(situations, crises)
        known = {row: example.situation for row, example in enumerate(examples) if example.situation is not None}
        if known:
            rows, labels = list(known), list(known.values())
            truths = torch.tensor(labels, device=device)
            loss = loss + functional.cross_entropy(situations[rows], truths, label_smoothing=0.03)
            # Mistaking one piece of bad news for another costs little; mistaking it for good news costs much.
            same_mood = self._intents.moods[labels] @ self._intents.moods.T > 0
            loss = loss + _outside(situations[rows], list(same_mood))
            loss = loss + _PAIR_WEIGHT * self._pair_loss(
                vectors[rows[:_PAIRED_MESSAGES]], labels[:_PAIRED_MESSAGES], rng
            )
        return loss + self._replay_loss(talks, device)

    def validate(self, device: torch.device) -> float:
        """The mean of P@1,100 and of how often the likeliest intent suits a held-out written message, in percent."""
        held_out, suits = self._examples.held_out, self._intents.suits
        chances = self.network.situation_head(self._read([example.text for example in held_out], device)).softmax(1)
        first = (chances.float().cpu().numpy() @ suits).argmax(axis=1)
        suited = 100 * float(np.mean(suits[np.array([example.situation for example in held_out]), first] > 0))
        return (suited + self._replay.validate(device)) / 2

    def _read(self, texts: Sequence[str], device: torch.device) -> Tensor:
        return self.network.dual.read([self._tokenizer.turn(text) for text in texts], device)

    def _pair_loss(self, messages: Tensor, situations: Sequence[int], rng: np.random.Generator) -> Tensor:
        """Retrieval on written pairs, which is what ranks a user's own everyday replies."""
        suits = self._intents.suits[list(situations)]
        intents = [rng.choice(len(row), p=row / row.sum()) for row in suits]
        texts = [self._replies[intent][rng.integers(len(self._replies[intent]))] for intent in intents]
        dual, device = self.network.dual, messages.device
        contexts = dual.context(functional.pad(messages[:, None], (0, 0, 0, CONTEXT_TURNS - 1)))
        scores = SCALE * contexts @ dual.reply(self._read(texts, device)).T
        also_right = torch.from_numpy((suits[:, intents] > 0) & ~np.eye(len(intents), dtype=bool)).to(device)
        return functional.cross_entropy(
            scores.masked_fill(also_right, EXCLUDED), torch.arange(len(texts), device=device)
        )

    def _replay_loss(self, talks: Sequence[Conversation], device: torch.device) -> Tensor:
        encoded = self._replay.encode(talks, device)
        _, situations, guards = self.network.judge(encoded.turns)
        turns = [
            (text, talk.emotion if place == 0 else None) for talk in talks for place, text in enumerate(talk.turns)
        ]
        # Real conversations hold a few real crises; the rules keep most of those from being taught as ordinary.
        ordinary = np.arange(len(self._classes)) == 0
        hints = _outside(situations, [self._hint(*turn) for turn in turns])
        hints = hints + _outside(guards, [None if self._breaks_a_rule(text) else ordinary for text, _ in turns])
        return _REPLAY_WEIGHT * self._replay.loss_of(talks, encoded, device) + _HINT_WEIGHT * hints

    def _hint(self, text: str, emotion: str | None) -> np.ndarray | None:
        """The situations that a real turn could be in."""
        if emotion in self._mood_of:
            return self._in_mood[self._mood_of[emotion]]
        if YES_OR_NO.search(text):
            return self._intents.yes_no > 0
        return self._in_mood["neutral"] & (self._intents.yes_no == 0) if OPEN_QUESTION.search(text) else None


@torch.no_grad()
def start_heads(network: Assistant, tokenizer: TurnTokenizer, written: Written) -> None:
    """Point each situation's weights at its messages, so that a random head does not unsettle the encoder."""
    device = best_device()
    network.to(device).eval()
    samples = (situation["messages"][:_STARTING_MESSAGES] for situation in written.situations.values())
    centres = torch.stack([network.dual.read([*map(tokenizer.turn, texts)], device).mean(0) for texts in samples])
    mean = centres.mean(0)
    directions = functional.normalize(centres - mean, dim=1) * SCALE / mean.numel() ** 0.5
    network.situation_head.weight.copy_(directions)
    network.situation_head.bias.copy_(-directions @ mean)
    network.guard_head.weight.zero_()
    network.guard_head.bias.copy_(torch.tensor([4.0] + [0.0] * len(written.guard_classes)))


def _outside(logits: Tensor, allowed: Sequence[np.ndarray | None]) -> Tensor:
    """The mean of -log P(any allowed class), over the rows that have such a set."""
    rows = [row for row, classes in enumerate(allowed) if classes is not None]
    if not rows:
        return logits.new_zeros(())
    mask = torch.from_numpy(np.array([allowed[row] for row in rows])).to(logits.device)
    return -logits[rows].log_softmax(1).masked_fill(~mask, EXCLUDED).logsumexp(1).mean()

"""Teaches the default model what a message is about, which replies suit it, and when to offer none.

The written messages carry exact labels, but are few and of one hand. Real conversations are replayed beside them:
they keep retrieval and emotion from fading, and their emotions and question marks narrow down their situations.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textling.evaluation.reply_data import Conversation
from textling.reply.guards import Guards
from textling.reply.intents import MOODS, Intents
from textling.reply.results import CRISES
from textling.reply.tokens import CONTEXT_TURNS
from textling.text.files import read_toml
from textling.training.reply.assistant import Assistant
from textling.training.reply.data import TABLES
from textling.training.reply.retrieval import EXCLUDED, SCALE, TurnTask, shuffled_batches
from textling.training.reply.written import ORDINARY, Written, guard_rules

_PAIRED_MESSAGES = 20
_FOREIGN_SENTENCES = 400
_GUARD_REPEATS = 2
_HELD_OUT_EVERY = 50
_GUARD_WEIGHT, _PAIR_WEIGHT, _REPLAY_WEIGHT, _HINT_WEIGHT = 2.0, 0.3, 1.5, 0.7
_YES_OR_NO = re.compile(
    r"(?i)(?:^|[.!?] )(?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|shall|should) "
    r"(?![^?]* or )[^.!?]*\?$"
)
_OPEN_QUESTION = re.compile(r"(?i)(?:^|[.!?] )(?:what|where|when|who|which|how)(?! about)\b[^.!?]*\?$")


@dataclass(frozen=True)
class Mix:
    """How written and real data are mixed."""

    passes: int
    """Over the written messages, in each epoch."""
    conversations: int
    """Real ones in each batch."""


class Example(NamedTuple):
    """A message, with its situation where it has one, and its guard class; 0 is ordinary."""

    text: str
    situation: int | None
    guard: int


class SituationTask:
    """Trains a whole `Assistant`. `replay` is a task over its dual encoder."""

    def __init__(
        self, network: Assistant, replay: TurnTask, mix: Mix, written: Written, foreign: Sequence[str]
    ) -> None:
        self._mix = mix
        self.network, self._replay, self._tokenizer = network, replay, replay.tokenizer
        self._classes = [ORDINARY, *written.guard_classes]
        labelled = [
            Example(text, index, 0)
            for index, situation in enumerate(written.situations.values())
            for text in situation["messages"]
        ]
        # Going by the text keeps a message on its side when others are added between two stages.
        self._valid = [example for example in labelled if zlib.crc32(example.text.encode()) % _HELD_OUT_EVERY == 0]
        held_out = set(self._valid)
        self._labelled = [example for example in labelled if example not in held_out]
        self._guarded = [
            Example(text, None, self._classes.index(reason))
            for reason, texts in written.guard_examples.items()
            for text in texts
        ]
        self._foreign = [Example(text, None, self._classes.index("language")) for text in foreign]
        self._intents = intents = Intents(written.structure())
        self._replies = [intent["replies"] for intent in written.intents.values()]
        self._rules = Guards(guard_rules())
        self._noise = read_toml(TABLES / "noise.toml")
        self._in_mood = {mood: intents.moods[:, index] > 0 for index, mood in enumerate(MOODS)}
        moods = read_toml(TABLES / "emotions.toml")["moods"]
        self._mood_of = {emotion: mood for mood, emotions in moods.items() for emotion in emotions}

    @torch.no_grad()
    def start_heads(self) -> None:
        """Point each situation's weights at its messages, so that a random head does not unsettle the encoder."""
        device = self.network.situation_head.weight.device
        size = 256
        parts = (self._labelled[start : start + size] for start in range(0, len(self._labelled), size))
        vectors = torch.cat([self._read([example.text for example in part], device) for part in parts])
        members = functional.one_hot(torch.tensor([example.situation for example in self._labelled])).float().T
        mean = vectors.mean(0)
        directions = functional.normalize(members @ (vectors - mean), dim=1) * SCALE / mean.numel() ** 0.5
        self.network.situation_head.weight.copy_(directions)
        self.network.situation_head.bias.copy_(-directions @ mean)
        self.network.guard_head.weight.zero_()
        self.network.guard_head.bias.copy_(torch.tensor([4.0] + [0.0] * (len(self._classes) - 1)))

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[tuple[list[Example], list[Conversation]]]:
        """Batches of written examples, each with some real conversations."""
        batches = []
        for _ in range(self._mix.passes):
            foreign = [self._foreign[row] for row in rng.permutation(len(self._foreign))[:_FOREIGN_SENTENCES]]
            examples = self._labelled + self._guarded * _GUARD_REPEATS + foreign
            batches += [[examples[row] for row in rows] for rows in shuffled_batches(len(examples), batch_size, rng)]
        return list(zip(batches, cycle(self._replay.plan(self._mix.conversations, rng))))

    def loss(
        self, batch: tuple[list[Example], list[Conversation]], rng: np.random.Generator, device: torch.device
    ) -> Tensor:
        """The sum over situations, guards, written pairs and the replayed conversations."""
        examples, talks = batch
        vectors = self._read([self._vary(example, rng) for example in examples], device)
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
        """How well the likely situations' first intents suit held-out written messages, in percent."""
        chances = self.network.situation_head(self._read([example.text for example in self._valid], device)).softmax(1)
        first = (chances.float().cpu().numpy() @ self._intents.suits).argmax(axis=1)
        return 100 * float(np.mean(self._intents.suits[np.array([e.situation for e in self._valid]), first] > 0))

    def _read(self, texts: Sequence[str], device: torch.device) -> Tensor:
        return self.network.dual.read([self._tokenizer.turn(text) for text in texts], device)

    def _vary(self, example: Example, rng: np.random.Generator) -> str:
        """The message as someone else might type it, sometimes beside a sentence that matters less."""

        def pick(options: Sequence[str]) -> str:
            return options[int(rng.integers(len(options)))]

        text, noise, reason = example.text, self._noise, self._classes[example.guard]
        if reason in ("language", "nothing_fits"):
            return text.rstrip(".") if rng.random() < 0.5 else text
        has_news = example.situation is not None and not self._in_mood["neutral"][example.situation]
        if (example.guard or has_news) and rng.random() < 0.2:
            aside = (
                pick(noise["asides"])
                if has_news or rng.random() < 0.3
                else self._labelled[rng.integers(len(self._labelled))].text
            )
            text = ". ".join(part.rstrip(".") for part in ((text, aside) if rng.random() < 0.6 else (aside, text)))
        if rng.random() < 0.2 and text.count(" ") > 1:
            text = f"{pick(noise['openers'])} {text}"
        if rng.random() < 0.25:
            text = text.replace("'", "")
        if rng.random() < 0.2:
            text = " ".join(noise["spellings"].get(word.lower(), word) for word in text.split())
        if rng.random() < 0.3:
            text = text + pick((".", ".", "!", "...", " x")) if text[-1].isalnum() else _without_mark(text)
        return text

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
        hints = hints + _outside(guards, [None if self._rules.by_rule([text]) else ordinary for text, _ in turns])
        return _REPLAY_WEIGHT * self._replay.loss_of(talks, encoded, device) + _HINT_WEIGHT * hints

    def _hint(self, text: str, emotion: str | None) -> np.ndarray | None:
        """The situations that a real turn could be in."""
        if emotion in self._mood_of:
            return self._in_mood[self._mood_of[emotion]]
        if _YES_OR_NO.search(text):
            return self._intents.yes_no > 0
        return self._in_mood["neutral"] & (self._intents.yes_no == 0) if _OPEN_QUESTION.search(text) else None


def _without_mark(text: str) -> str:
    """A short question, such as "pizza?", is no longer one without its mark."""
    return (
        text
        if text.endswith("?") and not (_YES_OR_NO.search(text) or _OPEN_QUESTION.search(text))
        else text.rstrip(".!?") or text
    )


def _outside(logits: Tensor, allowed: Sequence[np.ndarray | None]) -> Tensor:
    """The mean of -log P(any allowed class), over the rows that have such a set."""
    rows = [row for row, classes in enumerate(allowed) if classes is not None]
    if not rows:
        return logits.new_zeros(())
    mask = torch.from_numpy(np.array([allowed[row] for row in rows])).to(logits.device)
    return -logits[rows].log_softmax(1).masked_fill(~mask, EXCLUDED).logsumexp(1).mean()

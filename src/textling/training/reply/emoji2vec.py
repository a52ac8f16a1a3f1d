"""Builds the space of the paper's emoji step, from whatever word vectors a model has.

The published emoji2vec vectors (Eisner et al.) belong to the Google News word2vec space, so they are trained again
the same way: an emoji's vector learns to tell its own descriptions, each a sum of word vectors, from others'.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.reply.emoji_space import EmojiSpace
from textling.reply.tokens import TurnTokenizer
from textling.text.emoji_forms import fold
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.reply.retrieval import shuffled_batches

_HELD_OUT_EVERY = 20
_SENTENCES = 20_000


@dataclass(frozen=True)
class EmojiSettings:
    """A recipe's [emoji] table."""

    threshold: float
    """The least cosine at which an emoji is added."""
    width: int = 128
    smoothing: float = 1e-3
    """The a of Arora et al.: a word's weight is a / (a + its frequency)."""


class DescriptionTask:
    """Logistic loss on each (emoji, description) pair, and on one mismatched pair for each."""

    def __init__(self, descriptions: Tensor, owners: Tensor) -> None:
        self.network = nn.Embedding(int(owners.max()) + 1, descriptions.shape[1])
        nn.init.normal_(self.network.weight, std=0.01)
        self._descriptions, self._owners = descriptions, owners
        # An emoji's first description is never held out, so that each one is trained.
        repeated = (owners[1:] == owners[:-1]).nonzero().flatten().numpy() + 1
        self._valid = repeated[::_HELD_OUT_EVERY] if len(repeated) else np.arange(len(owners))
        self._train = np.setdiff1d(np.arange(len(owners)), repeated[::_HELD_OUT_EVERY])

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of descriptions."""
        return [self._train[rows] for rows in shuffled_batches(len(self._train), batch_size, rng)]

    def loss(self, batch: np.ndarray, rng: np.random.Generator, device: torch.device) -> Tensor:
        """See the class."""
        right, wrong = self._scores(batch, rng, device)
        return -(functional.logsigmoid(right) + functional.logsigmoid(-wrong)).mean()

    def validate(self, device: torch.device) -> float:
        """How often, in percent, a held-out description beats another emoji's."""
        right, wrong = self._scores(self._valid, np.random.default_rng(0), device)
        return 100 * float((right > wrong).float().mean())

    def _scores(self, rows: np.ndarray, rng: np.random.Generator, device: torch.device) -> tuple[Tensor, Tensor]:
        emoji = self.network(self._owners[rows].to(device))
        others = rng.integers(len(self._owners), size=len(rows))
        right, wrong = ((emoji * self._descriptions[some].to(device)).sum(1) for some in (rows, others))
        return right, wrong


def build_space(
    words: Tensor,
    tokenizer: TurnTokenizer,
    descriptions: Sequence[tuple[str, str]],
    sentences: Sequence[str],
    wanted: Sequence[str],
    settings: EmojiSettings,
    schedule: Schedule,
    work: Path,
) -> EmojiSpace:
    """The space of the `wanted` emoji. `sentences` give the words' frequencies and the common direction."""
    words = words - words.mean(0)
    words = functional.normalize(words @ torch.linalg.eigh(words.T @ words).eigenvectors[:, -settings.width :], dim=1)
    pairs = sorted({(fold(emoji), text.lower()) for emoji, text in descriptions})
    number_of = {emoji: number for number, emoji in enumerate(dict.fromkeys(emoji for emoji, _ in pairs))}
    sums = torch.stack([words[tokenizer.words(text)].sum(0) for _, text in pairs])
    torch.manual_seed(schedule.seed)
    task = DescriptionTask(sums, torch.tensor([number_of[emoji] for emoji, _ in pairs]))
    fit(task, schedule, work, name="emoji2vec", identity=fingerprint(pairs, sums.numpy()))
    vectors = functional.normalize(task.network.weight.detach(), dim=1).numpy()

    texts = [ids for ids in map(tokenizer.words, sentences[:_SENTENCES]) if ids]
    counts = np.bincount(np.concatenate(texts), minlength=len(words))
    weighted = words.numpy() * (settings.smoothing / (settings.smoothing + counts / counts.sum()))[:, None]
    means = np.array([weighted[ids].mean(axis=0) for ids in texts])
    common = np.linalg.eigh(means.T @ means).eigenvectors[:, -1].astype(np.float32)
    return EmojiSpace(weighted.astype(np.float32), common, {emoji: vectors[number_of[fold(emoji)]] for emoji in wanted})

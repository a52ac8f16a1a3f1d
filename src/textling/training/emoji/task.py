"""Teaches an emoji classifier from a corpus."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textling.emoji.vocabulary import BUCKETS
from textling.training.emoji.corpus import Corpus
from textling.training.emoji.networks import EmojiClassifier
from textling.training.emoji.settings import DataSettings

Rows = NDArray[np.int64]

# Length says something of a text's source, so each step mixes several.
_LENGTHS_A_STEP = 4
_TEACHER_SHARE = 0.55
_TEACHER_SHARPNESS = 0.9


class EmojiTask:
    """The loop's view of emoji training.

    Args:
        adjustments: What is added to the logits of each source's rows, shape (sources, classes).
        held_out: Natural samples; validation is their mean log-likelihood.
        teacher: A trained network whose probabilities are learned beside the labels.
    """

    def __init__(
        self,
        network: EmojiClassifier,
        corpus: Corpus,
        held_out: Corpus,
        adjustments: Tensor,
        settings: DataSettings,
        teacher: EmojiClassifier | None = None,
    ) -> None:
        self.network = network
        self._corpus = corpus
        self._held_out = held_out
        self._adjustments = adjustments
        self._settings = settings
        self._teacher = teacher

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[list[Rows]]:
        draws = (self._corpus.rates + rng.random(len(self._corpus.rates))).astype(np.int64)
        rows = rng.permutation(np.repeat(np.arange(len(draws)), draws))
        groups = list(_equal_lengths(self._corpus, rows, max(1, batch_size // _LENGTHS_A_STEP)))
        shuffled = [groups[index] for index in rng.permutation(len(groups))]
        return [shuffled[start : start + _LENGTHS_A_STEP] for start in range(0, len(groups), _LENGTHS_A_STEP)]

    def loss(self, batch: list[Rows], rng: np.random.Generator, device: torch.device) -> Tensor:
        inputs = [torch.from_numpy(self._noisy_ids(rows, rng)).to(device) for rows in batch]
        rows = np.concatenate(batch)
        adjustments = self._adjustments[self._corpus.sources[rows]].to(device)
        predicted = (_logits(self.network, inputs) + adjustments).log_softmax(dim=1)
        loss = -_log_likelihood(predicted, self._corpus, rows) / len(rows)
        if self._teacher is None:
            return loss
        with torch.no_grad():
            taught = (_TEACHER_SHARPNESS * _logits(self._teacher.to(device), inputs) + adjustments).softmax(dim=1)
        return (1 - _TEACHER_SHARE) * loss - _TEACHER_SHARE * (taught * predicted).sum() / len(rows)

    def validate(self, device: torch.device) -> float:
        corpus, total = self._held_out, 0.0
        for rows in _equal_lengths(corpus, np.arange(len(corpus.lengths)), 256):
            ids = torch.from_numpy(corpus.rows(rows, corpus.lengths[rows[0]])).to(device)
            predicted = (_logits(self.network, [ids]) + self._adjustments[0].to(device)).log_softmax(dim=1)
            total += _log_likelihood(predicted, corpus, rows).item()
        return total / len(corpus.lengths)

    def _noisy_ids(self, rows: Rows, rng: np.random.Generator) -> Rows:
        corpus, settings = self._corpus, self._settings
        length = int(corpus.lengths[rows[0]])
        ids = corpus.rows(rows, length)
        words, start = ids[:, :-1], ids[:, -1:]
        room = settings.length + 1 - length
        if room > 0 and rng.random() < settings.distraction:
            # A stretch of the id stream is the end of one other message, or of several.
            extra = rng.integers(1, room + 1)
            others = corpus.ids.take(rng.choice(corpus.starts, (len(rows), 1)) + np.arange(extra), mode="wrap")
            words = np.hstack([words, np.where(others == start, corpus.full_stop, others)])
        unknown = rng.integers(1, BUCKETS + 1, words.shape)
        return np.hstack([np.where(rng.random(words.shape) < settings.word_dropout, unknown, words), start])


def _logits(network: EmojiClassifier, inputs: list[Tensor]) -> Tensor:
    logits: Tensor = network.output(torch.cat([network.encoder(ids) for ids in inputs]))
    return logits.float()


def _log_likelihood(predicted: Tensor, corpus: Corpus, rows: Rows) -> Tensor:
    targets, weights = (torch.from_numpy(part[rows]).to(predicted.device) for part in (corpus.targets, corpus.weights))
    return (predicted.gather(1, targets) * weights).sum()


def _equal_lengths(corpus: Corpus, rows: Rows, size: int) -> Iterator[Rows]:
    lengths = corpus.lengths[rows]
    for length in np.unique(lengths):
        alike = rows[lengths == length]
        yield from np.array_split(alike, -(-len(alike) // size))

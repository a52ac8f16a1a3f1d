"""Teaches an emoji classifier from a corpus."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from textling.emoji.vocabulary import BUCKETS, FIRST_WORD, START, Vocabulary
from textling.training.emoji.corpus import Corpus
from textling.training.emoji.networks import EmojiClassifier
from textling.training.emoji.settings import MixSettings

Rows = NDArray[np.int64]

# Length says something of a text's source, so each step mixes several.
_LENGTHS_A_STEP = 8
_GRAVE_WEIGHT = 4.0


class EmojiTask:
    """The loop's view of emoji training. Validation is the mean log-likelihood of `held_out`.

    Args:
        adjustments: What is added to the logits of each source's rows, shape (sources, classes).
        vocabulary: None if the ids are not words, and so get neither noise nor pairs.
    """

    def __init__(
        self,
        network: EmojiClassifier,
        corpus: Corpus,
        held_out: Corpus,
        mix: MixSettings,
        adjustments: Tensor,
        vocabulary: Vocabulary | None,
    ) -> None:
        self.network = network
        self._corpus, self._held_out, self._mix, self._adjustments = corpus, held_out, mix, adjustments
        self._rates, self._vocabulary = corpus.rates(mix), vocabulary
        pairs = np.array((vocabulary and vocabulary.pairs) or [], np.int64).reshape(-1, 2)
        self._pair_keys = np.append(pairs[:, 0] << 32 | pairs[:, 1], np.iinfo(np.int64).max)

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[list[Rows]]:
        draws = (self._rates + rng.random(len(self._rates))).astype(np.int64)
        rows = rng.permutation(np.repeat(np.arange(len(draws)), draws))
        groups = list(_equal_lengths(self._corpus, rows, max(1, batch_size // _LENGTHS_A_STEP)))
        shuffled = [groups[index] for index in rng.permutation(len(groups))]
        return [shuffled[start : start + _LENGTHS_A_STEP] for start in range(0, len(groups), _LENGTHS_A_STEP)]

    def loss(self, batch: list[Rows], rng: np.random.Generator, device: torch.device) -> Tensor:
        logits, grave = self._logits([self._noisy_ids(rows, rng) for rows in batch], device)
        rows = np.concatenate(batch)
        adjustments = self._adjustments.to(device, logits.dtype)[self._corpus.sources[rows]]
        loss = -_log_likelihood(logits + adjustments, self._corpus, rows)
        if grave.shape[1]:
            wanted = torch.from_numpy(self._corpus.grave[rows]).to(device)
            known = ~wanted.isnan()
            loss += _GRAVE_WEIGHT * binary_cross_entropy_with_logits(grave[known, 0], wanted[known], reduction="sum")
        return loss / len(rows)

    def validate(self, device: torch.device) -> float:
        corpus, total = self._held_out, 0.0
        for rows in _equal_lengths(corpus, np.arange(len(corpus.lengths)), 256):
            total += _log_likelihood(self._logits([corpus.rows(rows)], device)[0], corpus, rows).item()
        return total / len(corpus.lengths)

    def sample(self, count: int) -> list[Rows]:
        """The inputs of `count` rows drawn as in training, noise included, in groups of one length."""
        rng = np.random.default_rng(0)
        rows = rng.choice(len(self._rates), count, p=self._rates / self._rates.sum())
        return [self.with_pairs(self._noisy_ids(group, rng)) for group in _equal_lengths(self._corpus, rows, 64)]

    def with_pairs(self, ids: Rows) -> Rows:
        """Rows of word ids as `Vocabulary.encode` gives them: followed by their pairs', if the network reads pairs."""
        if not self._vocabulary or self._vocabulary.pairs is None:
            return ids
        keys = ids << 32 | np.roll(ids, 1, axis=1)
        places = self._pair_keys.searchsorted(keys)
        first = FIRST_WORD + len(self._vocabulary.words)
        return np.hstack([ids, np.where(self._pair_keys[places] == keys, first + places, START)])

    def _logits(self, groups: Sequence[Rows], device: torch.device) -> tuple[Tensor, Tensor]:
        return self.network.logits([torch.from_numpy(self.with_pairs(ids)).to(device) for ids in groups])

    def _noisy_ids(self, rows: Rows, rng: np.random.Generator) -> Rows:
        corpus, ids = self._corpus, self._corpus.rows(rows)
        if not self._vocabulary:
            return ids
        words, start = ids[:, :-1], ids[:, -1:]
        room = self._vocabulary.length - words.shape[1]
        if room > 0 and rng.random() < self._mix.distraction:
            # A stretch of the id stream is the end of one other message, or of several. These are the natural ones.
            firsts = corpus.starts[: corpus.sources.searchsorted(1)]
            stretch = rng.choice(firsts, (len(rows), 1)) + np.arange(rng.integers(1, room + 1))
            others = corpus.ids.take(stretch, mode="wrap")
            words = np.hstack([words, np.where(others == START, self._vocabulary.ids.get(".", 1), others)])
        unknown = rng.integers(1, BUCKETS + 1, words.shape)
        # A short text has no word to spare.
        dropped = rng.random(words.shape) < self._mix.word_dropout * (words.shape[1] > 2)
        return np.hstack([np.where(dropped, unknown, words), start])


def _log_likelihood(logits: Tensor, corpus: Corpus, rows: Rows) -> Tensor:
    targets, weights = (torch.from_numpy(part[rows]).to(logits.device) for part in (corpus.targets, corpus.weights))
    return (logits.log_softmax(dim=1).gather(1, targets.long()).float() * weights.float()).sum()


def _equal_lengths(corpus: Corpus, rows: Rows, size: int) -> Iterator[Rows]:
    """`rows` in groups of one length, and of at most `size`."""
    lengths = corpus.lengths[rows]
    for length in np.unique(lengths):
        alike = rows[lengths == length]
        yield from np.array_split(alike, -(-len(alike) // size))

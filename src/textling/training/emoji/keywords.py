"""The keyword table: for each word, the few emoji that it calls up whatever the network thinks.

A network of this size cannot memorise a thousand emoji that it has seen a handful of times. A table can.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn

from textling.emoji.vocabulary import FIRST_WORD, Vocabulary
from textling.text.emoji_forms import Emoji, all_emoji, fold
from textling.training.emoji.corpus import Corpus
from textling.training.emoji.samples import MOST_TARGETS

Strengths = Mapping[str, Mapping[str, float]]
Counts = NDArray[np.float64]

_REACH = 12.0
"""A word this far from the end of a message counts 1/e as much as the last."""

# Evidence from real messages: what a word's count with an emoji exceeds chance by, over the word's own count.
_CHANCE_TIMES, _DISCOUNT, _WORD_SMOOTHING, _REAL_WEIGHT = 5.0, 0.5, 20.0, 0.33
# Evidence from tags and written sentences counts most for words too rare for the network to have learned.
_TAG_SMOOTHING, _RARE_COUNT, _RARITY_POWER, _TAG_WEIGHT = 6.0, 60.0, 0.8, 0.15
# An emoji is called up by its one-word name, and by itself, since people repeat them.
_NAME_WEIGHT, _REPEAT_SHARE = 0.3, 0.25
_SEARCH_TOLERANCE = 2.0


class KeywordTable(nn.Module):
    """Adds the shares that a message's words give to their emoji, and normalises again."""

    emoji: Tensor
    shares: Tensor
    reach: Tensor

    def __init__(self, emoji: Tensor, shares: Tensor, length: int) -> None:
        super().__init__()
        self.register_buffer("emoji", emoji.to(torch.int16))
        self.register_buffer("shares", shares)
        self.register_buffer("reach", torch.exp(-torch.arange(length + 1.0) / _REACH)[:, None])

    def forward(self, ids: Tensor, probabilities: Tensor) -> Tensor:
        shares = nn.functional.embedding(ids, self.shares) * self.reach[: ids.shape[1]]
        emoji = nn.functional.embedding(ids, self.emoji.long())
        mixed = probabilities.scatter_add(1, emoji.reshape(ids.shape[0], -1), shares.reshape(ids.shape[0], -1))
        if torch.onnx.is_in_onnx_export():
            # The runtime's ReduceSum adds in an order that depends on the batch; this operator does not.
            return torch.onnx.ops.symbolic("LpNormalization", [mixed], {"p": 1}, dtype=mixed.dtype, shape=mixed.shape)
        return mixed / mixed.sum(dim=1, keepdim=True)

    def as_matrix(self, classes: int) -> sparse.csr_array:
        """The shares, shape (words, classes)."""
        words, width = self.shares.shape
        parts = (self.shares.numpy().ravel(), self.emoji.numpy().ravel(), np.arange(words + 1) * width)
        return sparse.csr_array(parts, shape=(words, classes))

    @classmethod
    def from_matrix(cls, shares: sparse.csr_array, width: int, length: int) -> "KeywordTable":
        """A table of the `width` largest shares of each word."""
        entries = shares.tocoo()
        order = np.lexsort((-entries.data, entries.row))
        rows = entries.row[order]
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = places < width
        emoji, values = np.zeros((shares.shape[0], width), np.int16), np.zeros((shares.shape[0], width), np.float32)
        emoji[rows[kept], places[kept]] = entries.col[order[kept]]
        values[rows[kept], places[kept]] = entries.data[order[kept]]
        return cls(torch.from_numpy(emoji), torch.from_numpy(values), length)


def keyword_shares(
    corpus: Corpus, strengths: Strengths, vocabulary: Vocabulary, labels: Sequence[str]
) -> sparse.csr_array:
    """The probability that each word adds to each emoji, shape (words, classes)."""
    class_of = {label: index for index, label in enumerate(labels)}
    real, word_counts = _real_shares(corpus, (len(vocabulary), len(labels)))
    tagged = _tag_shares(strengths, vocabulary, class_of, word_counts)
    named = _name_shares(all_emoji() if strengths else (), vocabulary, class_of, word_counts)
    shares = _REAL_WEIGHT * real + _TAG_WEIGHT * tagged + named
    shares.sort_indices()
    return shares


def _real_shares(corpus: Corpus, shape: tuple[int, int]) -> tuple[sparse.csr_array, Counts]:
    """The evidence of real messages, and how often each word occurs in them."""
    rows = len(corpus.lengths)
    distances = np.arange(len(corpus.ids)) - np.repeat(corpus.starts, corpus.lengths)
    presence = np.exp(-distances / _REACH) * (corpus.ids >= FIRST_WORD)
    words = sparse.csr_array((presence, corpus.ids, np.append(corpus.starts, len(corpus.ids))), (rows, shape[0]))
    chosen = (corpus.weights * corpus.real[:, None]).ravel(), corpus.targets.ravel(), np.arange(rows + 1) * MOST_TARGETS
    emoji = sparse.csr_array(chosen, (rows, shape[1]))
    together = (words.T @ emoji).tocoo()
    word_counts, emoji_shares = together.sum(axis=1), emoji.sum(axis=0) / emoji.sum()
    chance = word_counts[together.row] * emoji_shares[together.col]
    excess = np.maximum(0, together.data - _CHANCE_TIMES * chance - _DISCOUNT)
    # An emoji that was searched for is far commoner here than in nature: "happy" would call up 🐣.
    excess *= np.minimum(
        1, _SEARCH_TOLERANCE * corpus.priors()[0][together.col] / emoji_shares[together.col].clip(1e-9)
    )
    shares = excess / (word_counts[together.row] + _WORD_SMOOTHING)
    return sparse.csr_array((shares, together.coords), shape), word_counts


def _tag_shares(
    strengths: Strengths, vocabulary: Vocabulary, class_of: Mapping[str, int], word_counts: Counts
) -> sparse.csr_array:
    """The evidence of tags and written sentences."""
    tagged = sparse.dok_array((len(vocabulary), len(class_of)))
    for word in strengths.keys() & vocabulary.ids:
        row = vocabulary.ids[word]
        total = (sum(strengths[word].values()) + _TAG_SMOOTHING) * (1 + word_counts[row] / _RARE_COUNT) ** _RARITY_POWER
        for label in strengths[word].keys() & class_of:
            tagged[row, class_of[label]] = strengths[word][label] / total
    return tagged.tocsr()


def _name_shares(
    entries: Iterable[Emoji], vocabulary: Vocabulary, class_of: Mapping[str, int], word_counts: Counts
) -> sparse.csr_array:
    """What the one-word names of `entries` give, and what each emoji gives itself."""
    named = sparse.dok_array((len(vocabulary), len(class_of)))
    for entry in entries:
        for word in vocabulary.ids.keys() & {entry.name.lower(), entry.name.lower() + "s"}:
            if entry.emoji in class_of:
                row = vocabulary.ids[word]
                named[row, class_of[entry.emoji]] = _NAME_WEIGHT / (1 + word_counts[row] / _RARE_COUNT)
    for label, column in class_of.items():
        if fold(label) in vocabulary.ids:
            named[vocabulary.ids[fold(label)], column] = _REPEAT_SHARE
    return named.tocsr()

"""Two emotion classifiers: the paper's convolutional one, and the bag of words that votes beside the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.training.loop import batches_by_length

Labelled = Sequence[tuple[list[int], int]]
"""Token ids, with a class."""

_VALIDATION_BATCH = 256


@dataclass(frozen=True)
class Filters:
    """A recipe's [classifier] table."""

    widths: Sequence[int] = (3, 4, 5)
    count: int = 100
    dropout: float = 0.5


class ConvolutionalClassifier(nn.Module):
    """Kim's (2014) network: convolutions of several widths over word vectors, and the maximum over time."""

    def __init__(self, words: Tensor, filters: Filters, classes: int) -> None:
        super().__init__()
        # The size of word2vec's entries, which the paper's learning rate suits.
        self.words = nn.Embedding.from_pretrained(words * 0.25 / words.std(), freeze=False)
        self.filters = nn.ModuleList(
            nn.Conv1d(words.shape[1], filters.count, w, padding=w // 2) for w in filters.widths
        )
        self.dropout = nn.Dropout(filters.dropout)
        self.output = nn.Linear(filters.count * len(filters.widths), classes)

    def forward(self, ids: Tensor) -> Tensor:
        """Log-probabilities from [texts, length]; -1 pads."""
        words = (self.words(ids.clamp(min=0)) * (ids >= 0)[..., None]).transpose(1, 2)
        features = torch.cat([convolve(words).relu().amax(2) for convolve in self.filters], dim=1)
        return functional.log_softmax(self.output(self.dropout(features)), dim=1)


class ClassifierTask:
    """Cross-entropy on labelled texts."""

    def __init__(self, network: ConvolutionalClassifier, train: Labelled, valid: Labelled) -> None:
        self.network, self._train, self._valid = network, train, valid

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of like length."""
        return batches_by_length([len(ids) for ids, _ in self._train], batch_size, rng)

    def loss(self, batch: np.ndarray, rng: np.random.Generator, device: torch.device) -> Tensor:
        """The negative log-likelihood of the labels."""
        return functional.nll_loss(*self._run([self._train[row] for row in batch], device))

    def validate(self, device: torch.device) -> float:
        """Accuracy, in percent."""
        right = 0
        for start in range(0, len(self._valid), _VALIDATION_BATCH):
            guesses, truths = self._run(self._valid[start : start + _VALIDATION_BATCH], device)
            right += int((guesses.argmax(1) == truths).sum())
        return 100 * right / max(len(self._valid), 1)

    def _run(self, examples: Labelled, device: torch.device) -> tuple[Tensor, Tensor]:
        ids = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids, _ in examples], batch_first=True, padding_value=-1)
        return self.network(ids.to(device)), torch.tensor([label for _, label in examples], device=device)

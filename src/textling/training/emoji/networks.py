"""The emoji classifier, and the fast encoder that the bundled model uses.

Every encoder takes token ids of shape (batch, length), last word first and never padded, and gives one vector a
text. Texts of one length share a batch, so no mask is needed and no text can affect another.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.errors import TextlingError
from textling.training.emoji.baselines import Intercept, KeywordEncoder, LstmEncoder
from textling.training.emoji.embedding import word_embedding
from textling.training.emoji.mobilebert import MobileBertEncoder
from textling.training.emoji.settings import NetworkSettings

_WINDOW = 3


class ConvolutionEncoder(nn.Module):
    """Embeddings, one convolution that knows each word's distance from the end, and pooling.

    `integer_graph` writes `forward` a second time, in 8 bits; change the two together.
    """

    def __init__(self, settings: NetworkSettings, words: int, length: int) -> None:
        super().__init__()
        self.size = settings.output
        self.embedding = word_embedding(words, settings.embedding)
        # A word's row is touched only by the steps that hold the word.
        self.embedding.weight.rate_scale = 3.0  # type: ignore[attr-defined]
        # In float, a product over shifted copies runs faster on short texts than the runtime's convolution.
        self.convolution = nn.Linear(_WINDOW * settings.embedding, settings.width, bias=False)
        self.position = nn.Parameter(torch.zeros(length + 1, settings.width))
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.Linear(settings.width + settings.embedding, settings.width)
        self.projection = nn.Linear(settings.width, settings.output)

    def forward(self, ids: Tensor) -> Tensor:
        words = self.embedding(ids)
        padded = functional.pad(words, (0, 0, 1, 1))
        windows = torch.cat([padded[:, :-2], words, padded[:, 2:]], dim=2)
        phrases = self.convolution(windows) + self.position[: ids.shape[1]]
        pooled = torch.cat([phrases.max(dim=1).values.relu(), words.mean(dim=1)], dim=1)
        vector: Tensor = self.projection(self.hidden(self.dropout(pooled)).relu())
        return vector


class EmojiClassifier(nn.Module):
    """An encoder under a softmax over emoji, mixed with a keyword table once one is set."""

    def __init__(self, encoder: nn.Module, size: int, classes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.output = nn.Linear(size, classes)
        nn.init.zeros_(self.output.bias)
        self.keywords: nn.Module | None = None

    @property
    def embedding(self) -> nn.Embedding:
        """The encoder's table of words."""
        return next(module for module in self.encoder.modules() if isinstance(module, nn.Embedding))

    def forward(self, ids: Tensor) -> Tensor:
        """Probabilities, shape (batch, classes)."""
        probabilities: Tensor = self.output(self.encoder(ids)).softmax(dim=1)
        return probabilities if self.keywords is None else self.keywords(ids, probabilities)


def build_classifier(settings: NetworkSettings, words: int, length: int, classes: int) -> EmojiClassifier:
    """An untrained classifier for `words` token ids, that reads `length` of them before the start token."""
    encoders: dict[str, Callable[[NetworkSettings, int, int], Any]] = {
        "convolution": ConvolutionEncoder,
        "mobilebert": MobileBertEncoder,
        "lstm": LstmEncoder,
        "keywords": partial(KeywordEncoder, classes=classes),
    }
    if settings.kind not in encoders:
        raise TextlingError(f"The network's kind is one of {', '.join(encoders)}, not {settings.kind!r}.")
    encoder = encoders[settings.kind](settings, words, length)
    classifier = EmojiClassifier(encoder, encoder.size, classes)
    if isinstance(encoder, KeywordEncoder):
        classifier.add_module("output", Intercept(classes))
    return classifier

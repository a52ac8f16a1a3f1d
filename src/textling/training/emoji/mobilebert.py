"""MobileBERT (Sun et al., 2020), the network of Amer et al., cut to a few layers.

Its layers are wide between blocks (`output`) and narrow inside them (`width`).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.errors import TextlingError
from textling.training.emoji.settings import NetworkSettings

HEADS = 4
FEED_FORWARDS = 4


class NoNorm(nn.Module):
    """MobileBERT's cheap stand-in for layer normalisation: a scale and a shift, with no statistics."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(size))
        self.bias = nn.Parameter(torch.zeros(size))

    def forward(self, states: Tensor) -> Tensor:
        return states * self.weight + self.bias


class Join(nn.Module):
    """A linear map, plus a residual where one is given, under a NoNorm."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, outputs)
        self.norm = NoNorm(outputs)

    def forward(self, states: Tensor, residual: Tensor | None = None) -> Tensor:
        joined: Tensor = self.norm(self.dense(states) if residual is None else self.dense(states) + residual)
        return joined


class Block(nn.Module):
    """A bottleneck, attention, four feed-forward networks, and the way back out of the bottleneck."""

    def __init__(self, wide: int, narrow: int, dropout: float) -> None:
        super().__init__()
        self.bottleneck = Join(wide, narrow)
        self.attention_bottleneck = Join(wide, narrow)
        self.query = nn.Linear(narrow, narrow)
        self.key = nn.Linear(narrow, narrow)
        self.value = nn.Linear(wide, narrow)
        self.attended = Join(narrow, narrow)
        self.expand = nn.ModuleList(nn.Linear(narrow, wide) for _ in range(FEED_FORWARDS))
        self.contract = nn.ModuleList(Join(wide, narrow) for _ in range(FEED_FORWARDS))
        self.widen = Join(narrow, wide)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, wanted: slice) -> Tensor:
        """The next states, of the positions `wanted`, from `states` of shape (batch, length, wide)."""
        shared = self.attention_bottleneck(states)
        query, key, value = (
            part.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in (self.query(shared[:, wanted]), self.key(shared), self.value(states))
        )
        attention = (query @ key.transpose(2, 3) * query.shape[3] ** -0.5).softmax(dim=3)
        context = (self.dropout(attention) @ value).transpose(1, 2).flatten(2)
        narrow = self.attended(context, self.bottleneck(states[:, wanted]))
        for expand, contract in zip(self.expand, self.contract, strict=True):
            narrow = contract(expand(narrow).relu(), narrow)
        widened: Tensor = self.widen(narrow, states[:, wanted])
        return widened


class MobileBertEncoder(nn.Module):
    """Embeddings of three words at a time, then the blocks. The start token's state stands for the text."""

    def __init__(self, settings: NetworkSettings, length: int) -> None:
        super().__init__()
        if settings.layers < 1 or settings.width % HEADS:
            raise TextlingError(f"MobileBERT needs at least 1 layer, and a width that is a multiple of {HEADS}.")
        self.size = settings.output
        self.trigram = nn.Linear(3 * settings.embedding, self.size)
        self.position = nn.Parameter(0.02 * torch.randn(length + 1, self.size))
        self.norm = NoNorm(self.size)
        self.blocks = nn.ModuleList(Block(self.size, settings.width, settings.dropout) for _ in range(settings.layers))

    def forward(self, vectors: Tensor) -> Tensor:
        words = vectors.flip(1)
        padded = functional.pad(words, (0, 0, 1, 1))
        trigrams = torch.cat([padded[:, 2:], words, padded[:, :-2]], dim=2)
        states: Tensor = self.norm(self.trigram(trigrams) + self.position[: words.shape[1]])
        for block in self.blocks:
            # Nothing reads the last block's other positions, so leaving them out changes no result.
            states = block(states, slice(1) if block is self.blocks[-1] else slice(None))
        return states[:, 0]

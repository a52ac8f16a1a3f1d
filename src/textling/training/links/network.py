"""The article's scoring and classification networks, over one embedding of hashed character n-grams."""

from dataclasses import dataclass, field
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from textling.links.network.candidates import MAX_DIGITS, MAX_WORDS, WINDOW
from textling.links.network.tokens import LENGTHS, SHAPES

_SHAPE_SIZE = 12
_COUNT_SIZE = 8


@dataclass(frozen=True)
class Architecture:
    """A recipe's [network] table."""

    buckets: int = 20_000
    dimensions: int = 12
    width: int = 64
    """The size of a token's state in context."""
    dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 8, 1])
    """How far to each side each layer of context looks."""
    hidden: int = 64
    shared_embedding: bool = True
    """False gives the classification network a table of its own."""

    @property
    def vector_size(self) -> int:
        """The size of a token's vector, as one network sees it."""
        return self.dimensions + _SHAPE_SIZE


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    """The row of `table` for each index."""
    if torch.compiler.is_exporting():
        return nn.functional.embedding(indices, table)
    # The same rows, with a far quicker gradient on a CPU.
    return table.index_select(0, indices.flatten()).view(*indices.shape, table.shape[1])


class TokenNetwork(nn.Module):
    """Embeds tokens, reads each in its context, and says which could begin or end an entity."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.vector_size = architecture.vector_size
        tables, width = 1 if architecture.shared_embedding else 2, architecture.width
        self.ngram_table = nn.Parameter(0.1 * torch.randn(architecture.buckets, tables * architecture.dimensions))
        self.shape_table = nn.Parameter(0.2 * torch.randn(SHAPES, _SHAPE_SIZE))
        # A row is seen in few batches, so it must move further in each.
        self.ngram_table.rate_scale = 5.0  # type: ignore[attr-defined]
        self.shape_table.rate_scale = 2.0  # type: ignore[attr-defined]
        self.scales: Tensor
        self.register_buffer("scales", (1.0 + 4 * (torch.arange(SHAPES) % LENGTHS)).rsqrt()[:, None], persistent=False)
        self._sizes = [self.vector_size] + [width] * (len(architecture.dilations) - 1)
        self.layers = nn.ModuleList(nn.Linear(3 * size, width) for size in self._sizes)
        self.edges = nn.Linear(width, 3)
        nn.init.constant_(self.edges.bias, -3.0)

    def logits(self, ngrams: Tensor, owners: Tensor, shapes: Tensor, neighbours: Tensor) -> tuple[Tensor, ...]:
        """For each token: its vector, its state, and the logits that it begins, ends and is inside an entity."""
        found = _rows(self.ngram_table, ngrams)
        sums = found.new_zeros(shapes.shape[0], self.ngram_table.shape[1]).index_add(0, owners, found)
        scales = nn.functional.embedding(shapes, self.scales)
        vectors = torch.cat([_rows(self.shape_table, shapes), sums * scales], dim=1)
        states = vectors if vectors.shape[1] == self.vector_size else vectors[:, : self.vector_size]
        for depth, layer in enumerate(self.layers):
            change = layer(_rows(states, neighbours[depth]).reshape(-1, 3 * self._sizes[depth])).relu()
            states = states + change if depth else change
        return vectors, states, self.edges(states)

    def forward(self, ngrams: Tensor, owners: Tensor, shapes: Tensor, neighbours: Tensor) -> tuple[Tensor, ...]:
        """As `logits`, with probabilities."""
        vectors, states, edges = self.logits(ngrams, owners, shapes, neighbours)
        return vectors, states, edges.sigmoid()


class SpanNetworks(nn.Module):
    """The scoring network and the classification network.

    Both see the article's six features: left context, entity start, entity end, right context, the bag of the
    entity's tokens and its length in words. To those come the entity's count of digits, and its tokens' states.
    """

    def __init__(self, architecture: Architecture, types: int) -> None:
        super().__init__()
        self.architecture = architecture
        # Without sharing, a token's vector is its shape, then each network's embedding of it.
        self._scoring = list(range(architecture.vector_size))
        self._classifying = [
            *range(_SHAPE_SIZE),
            *(place + architecture.dimensions for place in self._scoring[_SHAPE_SIZE:]),
        ]
        self.words = nn.Embedding(MAX_WORDS + 1, _COUNT_SIZE)
        self.digits = nn.Embedding(MAX_DIGITS + 1, _COUNT_SIZE)
        size = (WINDOW + 1) * architecture.vector_size + 3 * architecture.width + 2 * _COUNT_SIZE
        hidden = architecture.hidden
        self.scoring = nn.Sequential(nn.Linear(size, hidden), nn.ReLU(), nn.Linear(hidden, 1))
        self.classification = nn.Sequential(nn.Linear(size, hidden), nn.ReLU(), nn.Linear(hidden, 1 + types))

    def logits(
        self,
        vectors: Tensor,
        states: Tensor,
        windows: Tensor,
        firsts: Tensor,
        lasts: Tensor,
        words: Tensor,
        digits: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """For each span: the logit that it is an entity, and the logits of no entity and of each type."""
        before = firsts - 1
        lengths = (lasts - before).float()[:, None]
        added = [_rows(states, firsts), _rows(states, lasts), self.words(words), self.digits(digits)]

        def features(vectors: Tensor) -> Tensor:
            # In double precision, a difference of running sums does not depend on the texts before.
            sums = torch.cat([vectors, states], dim=1).double().cumsum(0)
            bag = (_rows(sums, lasts) - _rows(sums, before)).float() / lengths
            window = _rows(vectors, windows).reshape(-1, WINDOW * self.architecture.vector_size)
            return torch.cat([window, bag, *added], dim=1)

        if self.architecture.shared_embedding:
            for_scoring = for_classifying = features(vectors)
        else:
            for_scoring, for_classifying = features(vectors[:, self._scoring]), features(vectors[:, self._classifying])
        return self.scoring(for_scoring).squeeze(1), self.classification(for_classifying)

    def forward(
        self,
        vectors: Tensor,
        states: Tensor,
        windows: Tensor,
        firsts: Tensor,
        lasts: Tensor,
        words: Tensor,
        digits: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """As `logits`, with probabilities."""
        scores, labels = self.logits(vectors, states, windows, firsts, lasts, words, digits)
        return scores.sigmoid(), labels.softmax(1)


class LinkNetwork(nn.Module):
    """Everything that a links model learns."""

    def __init__(self, architecture: Architecture, types: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.tokens = TokenNetwork(architecture)
        self.spans = SpanNetworks(architecture, types)

    def add_types(self, count: int) -> None:
        """Make room for more types, keeping what is known of the others."""
        known = self.spans.classification[-1]
        assert isinstance(known, nn.Linear)
        wider = nn.Linear(known.in_features, known.out_features + count)
        with torch.no_grad():
            wider.weight[: known.out_features], wider.bias[: known.out_features] = known.weight, known.bias
        self.spans.classification[-1] = wider


@dataclass(frozen=True)
class TorchSession:
    """Runs a network as its exported graph is run."""

    network: nn.Module

    def run(self, inputs: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """The outputs, in order."""
        with torch.no_grad():
            return [result.numpy() for result in self.network(**as_tensors(inputs, "cpu"))]


def as_tensors(arrays: dict[str, NDArray[Any]], device: torch.device | str) -> dict[str, Tensor]:
    """Named arrays, on `device`."""
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}

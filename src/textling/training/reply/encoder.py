"""Transformer encoders over packed rows, in which several texts share a row and no time goes on padding."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

_SHORTEST_ROW = 64
BLOCKED = -1e4


@dataclass(frozen=True)
class Shape:
    """The sizes of an `Encoder`."""

    vocabulary: int
    embedding: int
    width: int
    heads: int
    layers: int
    feed_forward: int
    positions: int
    dropout: float = 0.0


def pack(texts: Sequence[Sequence[int]], device: torch.device, *, shared: bool = True) -> tuple[Tensor, ...]:
    """(ids, positions, owners), each [rows, length]. `owners` numbers the texts, and is -1 in unused places.

    Args:
        shared: Whether texts may share a row.
    """
    sizes = np.array([len(text) for text in texts])
    length = max(_SHORTEST_ROW if shared else 1, int(sizes.max()))
    starts = np.array(_starts(sizes.tolist(), length)) if shared else np.arange(len(texts)) * length
    owners = np.repeat(np.arange(len(texts)), sizes)
    positions = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners]
    grid = np.zeros((3, (starts.max() // length + 1) * length), np.int64)
    grid[2] = -1
    grid[:, starts[owners] + positions] = np.fromiter(chain.from_iterable(texts), np.int64), positions, owners
    return tuple(torch.from_numpy(grid.reshape(3, -1, length)).to(device))


def _starts(sizes: list[int], length: int) -> list[int]:
    """Where each text begins, in rows of `length` laid end to end. A row takes long texts first, then short ones."""
    waiting = deque(sorted(range(len(sizes)), key=sizes.__getitem__))
    starts, end = [0] * len(sizes), 0
    while waiting:
        at, end = end, end + length
        for side, take in ((-1, waiting.pop), (0, waiting.popleft)):
            while waiting and at + sizes[waiting[side]] <= end:
                text = take()
                starts[text], at = at, at + sizes[text]
    return starts


class Layer(nn.Module):
    """One BERT layer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.attend = nn.Linear(shape.width, 3 * shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.attend(states).unflatten(-1, (3 * self.heads, -1)).transpose(1, 2).chunk(3, dim=1)
        # In bfloat16 on a CPU, this takes a third of the time of the fused operator.
        attended = torch.softmax(query * query.shape[-1] ** -0.5 @ key.transpose(2, 3) + bias.to(key.dtype), -1) @ value
        states = self.attention_norm(states + self.dropout(self.mix(attended.transpose(1, 2).flatten(2))))
        result: Tensor = self.output_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))
        return result


class Encoder(nn.Module):
    """BERT's architecture, with word vectors that may be narrower than the layers."""

    packed = True

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.width
        self.words = nn.Embedding(shape.vocabulary, shape.embedding)
        self.widen = nn.Linear(shape.embedding, shape.width) if shape.embedding != shape.width else nn.Identity()
        self.places = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        for table in (self.words, self.places):
            nn.init.normal_(table.weight, std=0.02)

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        """What the first layer reads."""
        states: Tensor = self.norm(self.widen(self.words(ids)) + self.places(positions))
        return states

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor) -> Tensor:
        # Each token attends inside its own text.
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        return self.transform(self.embed(ids, positions), apart.float() * BLOCKED)

    def transform(self, states: Tensor, bias: Tensor) -> Tensor:
        """Run the layers; `bias` is added to their attention's logits."""
        for layer in self.layers:
            states = layer(states, bias)
        return states

    def freeze(self, layers: int) -> None:
        """Stop the embeddings and the lowest `layers` from learning, which spares their backward pass."""
        for part in (self.words, self.widen, self.places, self.norm, *list(self.layers)[:layers]):
            part.requires_grad_(False)


class OtherEncoder(nn.Module):
    """Any other encoder of transformers, such as MPNet, with a row for each text."""

    packed = False

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.width = model, int(model.config.hidden_size)

    @property
    def words(self) -> nn.Embedding:
        """The word vectors."""
        table: nn.Embedding = self.model.get_input_embeddings()
        return table

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor) -> Tensor:
        states: Tensor = self.model(input_ids=ids, attention_mask=(owners >= 0).long()).last_hidden_state
        return states

    def freeze(self, layers: int) -> None:
        """As `Encoder.freeze`."""
        for name, parameter in self.model.named_parameters():
            number = next((int(part) for part in name.split(".") if part.isdigit()), layers)
            if name.startswith("embeddings.") or number < layers:
                parameter.requires_grad_(False)


AnyEncoder = Encoder | OtherEncoder


def from_pretrained(model: Any, positions: int) -> AnyEncoder:
    """An encoder that computes what a transformers model does."""
    if model.config.model_type in ("bert", "roberta") and model.config.hidden_act == "gelu":
        return _from_bert(model, positions)
    return OtherEncoder(model)


def _from_bert(model: Any, positions: int) -> Encoder:
    config, weights = model.config, model.state_dict()
    sizes = config.hidden_size, config.num_attention_heads, config.num_hidden_layers, config.intermediate_size
    encoder = Encoder(Shape(config.vocab_size, config.hidden_size, *sizes, positions))
    # RoBERTa counts places from the one after its padding token's.
    first = config.pad_token_id + 1 if config.model_type == "roberta" else 0
    places = weights["embeddings.position_embeddings.weight"][first : first + positions]
    state = {
        "words.weight": weights["embeddings.word_embeddings.weight"],
        "places.weight": places + weights["embeddings.token_type_embeddings.weight"][0],
    }
    sources = {
        "attend": ["attention.self.query", "attention.self.key", "attention.self.value"],
        "mix": ["attention.output.dense"],
        "attention_norm": ["attention.output.LayerNorm"],
        "expand": ["intermediate.dense"],
        "contract": ["output.dense"],
        "output_norm": ["output.LayerNorm"],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for index in range(config.num_hidden_layers):
            for name, parts in sources.items():
                tensors = [weights[f"encoder.layer.{index}.{part}.{kind}"] for part in parts]
                state[f"layers.{index}.{name}.{kind}"] = torch.cat(tensors)
    encoder.load_state_dict(state)
    return encoder

"""The dual encoders: conversations and replies become vectors, whose dot product ranks the replies."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.reply.tokens import CONTEXT_TURNS
from textling.training.reply.encoder import AnyEncoder, pack

_HEAD_RATE = 8.0


def membership(owners: Tensor, count: int) -> Tensor:
    """[count, tokens]: 1 where a token is part of a text."""
    return (owners.reshape(1, -1) == torch.arange(count, device=owners.device)[:, None]).float()


def unit(vectors: Tensor) -> Tensor:
    """Rows of length 1; a row of zeros stays as it is."""
    if torch.onnx.is_in_onnx_export():
        # One operator in place of four.
        return torch.onnx.ops.symbolic("LpNormalization", [vectors], dtype=vectors.dtype, shape=vectors.shape)
    return functional.normalize(vectors, dim=-1)


def correction(inputs: int, hidden: int, width: int) -> nn.Sequential:
    """A small network that starts at zero, so that a pretrained encoder's geometry is the starting point."""
    last = nn.Linear(hidden, width)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(0.1), last)


def learn_faster(module: nn.Module, factor: float = _HEAD_RATE) -> None:
    """New parts need a higher rate than pretrained ones."""
    for parameter in module.parameters():
        parameter.rate_scale = factor  # type: ignore[attr-defined]


class DualEncoder(nn.Module):
    """Each turn is encoded alone, and a head joins the turns of a conversation.

    So in training one pass over a conversation serves all of its (context, reply) pairs, and in use the
    vector of the last message owes nothing to older ones.
    """

    def __init__(self, encoder: AnyEncoder, emotions: int) -> None:
        super().__init__()
        self.encoder = encoder
        width = encoder.width
        self.recency = nn.Parameter(torch.tensor([1.0, 0.4, 0.4, 0.2]))
        self.context_head = correction(3 * width, width, width)
        self.reply_head = correction(width, width, width)
        self.emotion_head = nn.Linear(width, emotions)
        for head in (self.context_head, self.reply_head, self.emotion_head):
            learn_faster(head)
        self.recency.rate_scale = 30.0  # type: ignore[attr-defined]

    def encode(self, ids: Tensor, positions: Tensor, owners: Tensor, count: int) -> Tensor:
        """[count, width]: each text's vector, with entries of about unit size."""
        states = self.encoder(ids, positions, owners).flatten(0, 1)
        return unit(membership(owners, count) @ states) * math.sqrt(self.encoder.width)

    def read(self, texts: Sequence[Sequence[int]], device: torch.device) -> Tensor:
        """[texts, width], from token ids."""
        ids, positions, owners = pack(texts, device, shared=self.encoder.packed)
        return self.encode(ids, positions, owners, len(texts))

    def context(self, turns: Tensor) -> Tensor:
        """[conversations, width] from [conversations, 4, width], newest turn first and absent ones zero."""
        parts = torch.cat([turns[:, 0], turns[:, 1], turns[:, 2] + 0.5 * turns[:, 3]], dim=-1)
        return unit(self.recency @ turns + self.context_head(parts))

    def reply(self, texts: Tensor) -> Tensor:
        """[replies, width]."""
        return unit(texts + self.reply_head(texts))

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        turns = self.encode(ids, positions, owners, CONTEXT_TURNS)
        return self.context(turns[None]), self.reply(turns)


class Tower(nn.Module):
    """One side of the paper's dual encoder: a text's mean state, projected."""

    def __init__(self, encoder: AnyEncoder, width: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.project = nn.Linear(encoder.width, width)

    def read(self, texts: Sequence[Sequence[int]], device: torch.device) -> Tensor:
        """[texts, width], from token ids."""
        return self.forward(*pack(texts, device, shared=self.encoder.packed), count=len(texts))

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor, *, count: int = 1) -> Tensor:
        members, states = membership(owners, count), self.encoder(ids, positions, owners).flatten(0, 1)
        vectors: Tensor = self.project(members / members.sum(1, keepdim=True).clamp(min=1) @ states)
        return vectors


class TwoTowers(nn.Module):
    """The paper's dual encoder: one tower reads a context as a single text, and another reads a reply."""

    def __init__(self, context: AnyEncoder, reply: AnyEncoder, width: int) -> None:
        super().__init__()
        self.context, self.reply = Tower(context, width), Tower(reply, width)
        # Towers that start alike score alike texts highly from the first step.
        self.reply.project.load_state_dict(self.context.project.state_dict())

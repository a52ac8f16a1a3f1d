"""The default model's network, which judges every turn of a conversation in one pass. Its teacher is one too.

A token attends to its own piece and to earlier ones, never to later ones. So what the network makes of a turn cannot
be changed by what is said afterwards, and a crisis stays one however calmly the talk goes on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.reply.pieces import WINDOW_PIECES, Kind, Piece, graph_inputs
from textling.training.reply.encoder import BLOCKED, Encoder, pack
from textling.training.reply.network import correction, learn_faster, membership, unit

_OPTION_TAGS = 3
_SHORT = 64
# Attention's logits lose this much for each piece back, since recent turns matter more.
_FADING = 0.4


class States(NamedTuple):
    """What the encoder made of some conversations, laid end to end."""

    tokens: Tensor
    """[tokens, width]"""
    pieces: Tensor
    """[pieces, width]: the mean of each piece's tokens."""


class Reader(nn.Module):
    """An encoder with heads for a piece's label and emotion, a choice's options, and the vector for retrieval."""

    def __init__(self, encoder: Encoder, labels: int, emotions: int) -> None:
        super().__init__()
        width = encoder.width
        self.encoder = encoder
        self.kinds = nn.Embedding(len(Kind), width)
        self.relabel(labels)
        self.emotion_head = nn.Linear(width, emotions)
        self.option_head = nn.Linear(width, _OPTION_TAGS)
        self.context_head, self.reply_head = correction(width, width // 2, width), correction(width, width // 2, width)
        nn.init.zeros_(self.kinds.weight)
        for part in (self.kinds, self.emotion_head, self.option_head, self.context_head, self.reply_head):
            learn_faster(part)

    def relabel(self, labels: int) -> None:
        """Start the label head afresh."""
        self.label_head = nn.Linear(self.encoder.width, labels)
        learn_faster(self.label_head, 15)

    def read(self, talks: Sequence[Sequence[Piece]]) -> States:
        """One pass over several conversations, which share rows and do not see one another."""
        pieces = [piece for talk in talks for piece in talk]
        sizes, device = [len(piece.ids) for piece in pieces], self.kinds.weight.device
        ids, kinds, numbers = (torch.from_numpy(row[0]).to(device) for row in graph_inputs(pieces).values())
        ends = np.cumsum([sum(len(piece.ids) for piece in talk) for talk in talks]).tolist()
        spans = [range(*span) for span in zip([0, *ends], ends, strict=False)]
        states = torch.zeros(len(ids), self.encoder.width, device=device)
        # Attention's cost goes by the longest conversation, so the long ones go apart.
        for long in (False, True):
            if some := [span for span in spans if (len(span) > _SHORT) == long]:
                tokens, positions, owners = pack(some, device)
                apart, used = owners[:, :, None] != owners[:, None, :], owners >= 0
                read = self._encode(ids[tokens], kinds[tokens], numbers[tokens], positions, apart)
                states = states.index_copy(0, tokens[used], read[used].float())
        sums = states.new_zeros(len(pieces), states.shape[1]).index_add(0, numbers, states)
        return States(states, sums / torch.tensor(sizes, device=device)[:, None])

    def context(self, pieces: Tensor) -> Tensor:
        """Unit vectors for the conversation up to each piece."""
        return unit(pieces + self.context_head(pieces))

    def reply(self, pieces: Tensor) -> Tensor:
        """Unit vectors for pieces that were read as replies."""
        return unit(pieces + self.reply_head(pieces))

    def forward(self, ids: Tensor, kinds: Tensor, pieces: Tensor) -> tuple[Tensor, ...]:
        positions = torch.arange(ids.shape[1])[None]
        states = self._encode(ids, kinds, pieces, positions)[0]
        members = membership(pieces, WINDOW_PIECES)
        means = members @ states / members.sum(1, keepdim=True).clamp(min=1)
        last = means.index_select(0, pieces[0, -1:])
        vector = torch.where(kinds[:, :1] == Kind.REPLY.value, self.reply(last), self.context(last))
        chances = (functional.softmax(logits, dim=-1) for logits in (self.label_head(means), self.emotion_head(last)))
        return *chances, self.option_head(states), vector, unit(last)

    def _encode(
        self, ids: Tensor, kinds: Tensor, pieces: Tensor, places: Tensor, apart: Tensor | None = None
    ) -> Tensor:
        back = pieces[:, :, None] - pieces[:, None, :]
        unseen = back < 0 if apart is None else (back < 0) | apart
        bias = torch.where(unseen, BLOCKED, -_FADING * back.float())[:, None]
        return self.encoder.transform(self.encoder.embed(ids, places) + self.kinds(kinds), bias)

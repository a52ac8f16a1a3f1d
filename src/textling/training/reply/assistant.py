"""The default model's network: one encoder under retrieval, emotion, situations and guards."""

import torch
from torch import Tensor, nn

from textling.reply.tokens import CONTEXT_TURNS
from textling.training.reply.network import DualEncoder, learn_faster

OUTPUTS = ("context", "reply", "emotion", "situation", "guard")


class Assistant(nn.Module):
    """A dual encoder with heads on each turn's vector, and a bag of words that votes on the emotion."""

    def __init__(self, dual: DualEncoder, situations: int, guard_classes: int) -> None:
        super().__init__()
        self.dual = dual
        self.situation_head = nn.Linear(dual.encoder.width, situations)
        self.guard_head = nn.Linear(dual.encoder.width, 1 + guard_classes)
        self.word_votes = nn.Embedding(dual.encoder.words.num_embeddings, dual.emotion_head.out_features)
        nn.init.zeros_(self.word_votes.weight).requires_grad_(False)
        learn_faster(self.situation_head)
        learn_faster(self.guard_head)

    def judge(self, turns: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of emotion, situation and guard, for each of [turns, width]."""
        return self.dual.emotion_head(turns), self.situation_head(turns), self.guard_head(turns)

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor) -> tuple[Tensor, ...]:
        turns = self.dual.recent_turns(ids, positions, owners)
        emotion, situation, guard = self.judge(turns)
        members = (owners == torch.arange(CONTEXT_TURNS)[:, None]).float()
        votes = members @ self.word_votes(ids)[0] / members.sum(1, keepdim=True).clamp(min=1).sqrt()
        judged = (logits.log_softmax(-1) for logits in (emotion + votes, situation, guard))
        return self.dual.context(turns[None]), self.dual.reply(turns), *judged

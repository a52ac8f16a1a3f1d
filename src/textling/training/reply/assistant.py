"""The default model's network: one encoder under retrieval, emotion, situations and guards."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textling.reply.tokens import CONTEXT_TURNS
from textling.training.reply.network import DualEncoder, learn_faster, membership, unit

OUTPUTS = ("context", "reply", "emotion", "situation", "guard")

# The encoder blurs rare words, such as names, so a hashed bag of words lengthens each vector.
_BUCKETS = 256
_WORDS_SHARE = 0.15
_RECENCY = (1.0, 0.6, 0.6, 0.4)


class Assistant(nn.Module):
    """A dual encoder with heads on each turn's vector, and bags of words that help with retrieval and emotion."""

    def __init__(self, dual: DualEncoder, situations: int, guard_classes: int) -> None:
        super().__init__()
        self.dual = dual
        self.situation_head = nn.Linear(dual.encoder.width, situations)
        self.guard_head = nn.Linear(dual.encoder.width, 1 + guard_classes)
        self.word_votes = nn.Embedding(dual.encoder.words.num_embeddings, dual.emotion_head.out_features)
        self.word_weights = nn.Embedding(dual.encoder.words.num_embeddings, 1)
        # These two are counted from the data, and take no part in training.
        for table in (self.word_votes, self.word_weights):
            nn.init.zeros_(table.weight).requires_grad_(False)
        learn_faster(self.situation_head)
        learn_faster(self.guard_head)

    def judge(self, turns: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of emotion, situation and guard, for each of [turns, width]."""
        return self.dual.emotion_head(turns), self.situation_head(turns), self.guard_head(turns)

    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor) -> tuple[Tensor, ...]:
        turns = self.dual.recent_turns(ids, positions, owners)
        emotion, situation, guard = self.judge(turns)
        members = membership(owners, CONTEXT_TURNS)
        votes = members @ self.word_votes(ids)[0] / members.sum(1, keepdim=True).clamp(min=1).sqrt()
        judged = (logits.log_softmax(-1) for logits in (emotion + votes, situation, guard))
        bags = members @ ((ids[0, :, None] % _BUCKETS == torch.arange(_BUCKETS)) * self.word_weights(ids)[0])
        context = _joined(self.dual.context(turns[None]), (bags * torch.tensor(_RECENCY)[:, None]).sum(0, keepdim=True))
        return context, _joined(self.dual.reply(turns), bags), *judged

    @torch.no_grad()
    def weigh_words(self, texts: Sequence[Sequence[int]]) -> None:
        """Weigh each word by its rarity in `texts`. Words that share a bucket alternate in sign, to cancel out."""
        words = torch.arange(self.word_weights.num_embeddings)
        counts = torch.tensor([word for ids in texts for word in set(ids)]).bincount(minlength=len(words))
        rarity = torch.log((len(texts) + 1) / (counts + 1))
        self.word_weights.weight[:, 0] = rarity**2 * (1 - 2 * (words // _BUCKETS % 2))


def _joined(meaning: Tensor, bag: Tensor) -> Tensor:
    """A unit vector, whose dot products are a weighted mean of its two parts' cosines."""
    parts = meaning * math.sqrt(1 - _WORDS_SHARE), unit(bag) * math.sqrt(_WORDS_SHARE)
    return torch.cat(parts, dim=1)

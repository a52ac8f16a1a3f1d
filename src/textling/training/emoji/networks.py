"""The emoji classifier, and the pooled encoder that the bundled model uses.

Every encoder takes the vectors of a text's tokens, shape (batch, length, size), last word first and never padded, and
gives one vector a text. Texts of one length share a batch, so no mask is needed and no text can affect another.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textling.errors import TextlingError
from textling.training.emoji.baselines import Intercept, KeywordEncoder, LstmEncoder
from textling.training.emoji.mobilebert import MobileBertEncoder
from textling.training.emoji.settings import NetworkSettings

_EMBEDDING_STD, _TAUGHT_STD = 0.3, 0.02


class PooledEncoder(nn.Module):
    """A weighted sum of the words and pairs, corrected by a small layer that also sees their maximum.

    The maximum keeps one grave word from being diluted by a long message. The vector's last number is the log-odds
    that the message is grave. `PooledNetwork` of emoji/network.py does the same in NumPy; change the two together.
    """

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.size = settings.embedding
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.Linear(2 * self.size, settings.width)
        self.change = nn.Linear(settings.width, self.size + 1)

    def forward(self, vectors: Tensor) -> Tensor:
        shares = 1 / torch.arange(8, 8 + vectors.shape[1] // 2, device=vectors.device)
        shares = shares * shares.square().sum().rsqrt()
        total = self.dropout((vectors * torch.cat([shares, shares])[:, None]).sum(dim=1))
        change = self.change(self.hidden(torch.cat([total, vectors.max(dim=1).values], dim=1)).relu())
        return torch.cat([total + change[:, :-1], change[:, -1:]], dim=1)


class TaughtEmbedding(nn.Module):
    """Adds a projection of each token's fixed meaning to its own vector, so that kindred words share their data."""

    def __init__(self, own: nn.Embedding, meanings: Tensor) -> None:
        super().__init__()
        self.own, self.meanings = own, nn.Embedding.from_pretrained(meanings)
        self.projection = nn.Linear(meanings.shape[1], own.embedding_dim, bias=False)
        nn.init.normal_(own.weight, std=_TAUGHT_STD)

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        return nn.functional.embedding(places, self.own(distinct) + self.projection(self.meanings(distinct)))

    def merged(self) -> nn.Embedding:
        """The plain table that gives the same vectors."""
        self.own.weight.data += self.projection(self.meanings.weight).detach()
        return self.own


class EmojiClassifier(nn.Module):
    """An embedding and an encoder under a softmax over emoji. An encoder's vector may end in a verdict."""

    def __init__(self, embedding: nn.Module, encoder: nn.Module, output: nn.Linear | Intercept) -> None:
        super().__init__()
        self.embedding, self.encoder, self.output = embedding, encoder, output

    def logits(self, groups: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """For groups of ids of one length each: the emoji's logits, and a column of grave logits, or no column."""
        # One lookup makes one gradient the size of the table.
        vectors = self.embedding(torch.cat([ids.flatten() for ids in groups])).split([ids.numel() for ids in groups])
        parts = [self.encoder(part.unflatten(0, ids.shape)) for part, ids in zip(vectors, groups, strict=True)]
        return self._split(torch.cat(parts))

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        """Probabilities, shape (batch, classes); then the log-odds of being grave, if the encoder gives them."""
        logits, grave = self._split(self.encoder(self.embedding(ids)))
        return (logits.softmax(dim=1), grave[:, 0]) if grave.shape[1] else (logits.softmax(dim=1),)

    def _split(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        size = self.output.in_features
        return self.output(encoded[:, :size]), encoded[:, size:]


def build_classifier(settings: NetworkSettings, tokens: int, length: int, classes: int) -> EmojiClassifier:
    """An untrained classifier for `tokens` ids, that reads `length` words before the start token."""
    if settings.kind == "keywords":
        if settings.pretrained:
            raise TextlingError('Keyword regression has no embeddings to start. Set pretrained = "" in [network].')
        weights = nn.Embedding.from_pretrained(torch.zeros(tokens, classes), freeze=False)
        return EmojiClassifier(weights, KeywordEncoder(), Intercept(classes))
    encoder: PooledEncoder | LstmEncoder | MobileBertEncoder
    if settings.kind == "mobilebert":
        encoder = MobileBertEncoder(settings, length)
    else:
        encoder = PooledEncoder(settings) if settings.kind == "pooled" else LstmEncoder(settings)
    embedding = nn.Embedding(tokens, settings.embedding)
    nn.init.normal_(embedding.weight, std=_EMBEDDING_STD)
    embedding.weight.rate_scale = settings.embedding_rate  # type: ignore[attr-defined]
    return EmojiClassifier(embedding, encoder, nn.Linear(encoder.size, classes))

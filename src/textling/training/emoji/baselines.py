"""The baselines of Amer et al.: an LSTM with attention, and logistic regression on keywords."""

import torch
from torch import Tensor, nn

from textling.errors import TextlingError
from textling.training.emoji.embedding import word_embedding
from textling.training.emoji.settings import NetworkSettings


class LstmEncoder(nn.Module):
    """In the manner of DeepMoji (Felbo et al., 2017): attention over the embeddings and every BiLSTM above them."""

    def __init__(self, settings: NetworkSettings, words: int, length: int) -> None:
        super().__init__()
        if settings.layers < 1:
            raise TextlingError("An LSTM needs at least 1 layer.")
        inputs = [settings.embedding] + [2 * settings.width] * settings.layers
        self.size = sum(inputs)
        self.embedding = word_embedding(words, settings.embedding)
        self.layers = nn.ModuleList(
            nn.LSTM(size, settings.width, batch_first=True, bidirectional=True) for size in inputs[:-1]
        )
        self.attention = nn.Linear(self.size, 1, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, ids: Tensor) -> Tensor:
        levels = [self.embedding(ids).tanh()]
        for layer in self.layers:
            levels.append(layer(levels[-1])[0])
        states = torch.cat(levels, dim=2)
        vector: Tensor = self.dropout((self.attention(states).softmax(dim=1) * states).sum(dim=1))
        return vector


class KeywordEncoder(nn.Module):
    """A weight for every pair of word and emoji. Its vector is the logits, which lack only an `Intercept`."""

    def __init__(self, settings: NetworkSettings, words: int, length: int, *, classes: int) -> None:
        super().__init__()
        if settings.pretrained:
            raise TextlingError('Keyword regression has no embeddings to start. Set pretrained = "" in [network].')
        self.size = classes
        self.weights = nn.Embedding.from_pretrained(torch.zeros(words, classes), freeze=False)

    def forward(self, ids: Tensor) -> Tensor:
        # Dividing by the root of the length makes a bag of distinct words a unit vector.
        lengths = torch.ones_like(ids, dtype=torch.float32).sum(dim=1, keepdim=True)
        logits: Tensor = self.weights(ids).sum(dim=1) * lengths.rsqrt()
        return logits


class Intercept(nn.Module):
    """An output layer that is only a bias."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, logits: Tensor) -> Tensor:
        return logits + self.bias

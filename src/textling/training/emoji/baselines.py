"""The baselines of Amer et al.: an LSTM with attention, and logistic regression on keywords."""

import torch
from torch import Tensor, nn

from textling.errors import TextlingError
from textling.training.emoji.settings import NetworkSettings


class LstmEncoder(nn.Module):
    """In the manner of DeepMoji (Felbo et al., 2017): attention over the embeddings and every BiLSTM above them."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        if settings.layers < 1:
            raise TextlingError("An LSTM needs at least 1 layer.")
        inputs = [settings.embedding] + [2 * settings.width] * settings.layers
        self.size = sum(inputs)
        self.layers = nn.ModuleList(
            nn.LSTM(size, settings.width, batch_first=True, bidirectional=True) for size in inputs[:-1]
        )
        self.attention = nn.Linear(self.size, 1, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        levels = [vectors.tanh()]
        for layer in self.layers:
            levels.append(layer(levels[-1])[0])
        states = torch.cat(levels, dim=2)
        vector: Tensor = self.dropout((self.attention(states).softmax(dim=1) * states).sum(dim=1))
        return vector


class KeywordEncoder(nn.Module):
    """Sums each word's weights for the emoji. That is the logits, which lack only an `Intercept`."""

    def forward(self, weights: Tensor) -> Tensor:
        # Dividing by the root of the length makes a bag of distinct words a unit vector.
        return weights.sum(dim=1) * torch.ones_like(weights[:, :, :1]).sum(dim=1).rsqrt()


class Intercept(nn.Module):
    """An output layer that is only a bias."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.in_features = classes
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, logits: Tensor) -> Tensor:
        return logits + self.bias

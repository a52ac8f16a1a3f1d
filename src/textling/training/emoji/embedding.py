"""The table of word vectors that the encoders start from."""

from torch import nn

EMBEDDING_STD = 0.3
"""The spread of a table's first values, whether they are random or pretrained."""


def word_embedding(words: int, size: int) -> nn.Embedding:
    """A random vector for each token id."""
    embedding = nn.Embedding(words, size)
    nn.init.normal_(embedding.weight, std=EMBEDDING_STD)
    return embedding

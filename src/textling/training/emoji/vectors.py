"""Starts the embeddings of words and emoji from a pretrained encoder's view of them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.emoji.vocabulary import FIRST_WORD, Vocabulary
from textling.text.emoji_forms import catalogue
from textling.training.emoji.lexicon import Tags
from textling.training.loop import batches_by_length
from textling.training.pretrained import load_pretrained


def word_vectors(name: str, vocabulary: Vocabulary) -> Tensor:
    """A centred unit vector for each token id, from the encoder `name`; zero for ids that are no word."""
    tokenizer, model = load_pretrained(name)
    known = catalogue()
    pieces = tokenizer([known[word].name if word in known else word for word in vocabulary.words])["input_ids"]
    vectors = torch.zeros(len(pieces), model.config.hidden_size)
    with torch.no_grad():
        for rows in batches_by_length([len(ids) for ids in pieces], 256, np.random.default_rng(0)):
            batch = tokenizer.pad({"input_ids": [pieces[row] for row in rows]}, return_tensors="pt")
            vectors[rows] = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
    vectors = functional.normalize(vectors)
    return functional.pad(functional.normalize(vectors - vectors.mean(dim=0)), (0, 0, FIRST_WORD, 0))


def reduced(vectors: Tensor, size: int) -> Tensor:
    """The first `size` principal components, scaled to unit variance overall."""
    directions = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    components: Tensor = vectors @ directions
    return components / components.std()


def label_vectors(labels: Sequence[str], tags: Tags, vocabulary: Vocabulary, words: Tensor) -> Tensor:
    """Each emoji as the mean of its tags' words."""
    vectors = torch.zeros(len(labels), words.shape[1])
    for row, emoji in enumerate(labels):
        for phrase, trust in tags.get(emoji, {}).items():
            if ids := [vocabulary.ids[word] for word in phrase if word in vocabulary.ids]:
                vectors[row] += trust * words[ids].mean(dim=0)
    return functional.normalize(vectors)


class NamedLabels(nn.Module):
    """Adds a learned projection of each emoji's meaning to its output weights, so that kindred emoji share data."""

    meanings: Tensor

    def __init__(self, meanings: Tensor, size: int) -> None:
        super().__init__()
        self.register_buffer("meanings", meanings)
        self.projection = nn.Linear(meanings.shape[1], size, bias=False)

    def forward(self, weight: Tensor) -> Tensor:
        shared: Tensor = self.projection(self.meanings)
        return weight + shared

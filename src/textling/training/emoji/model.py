"""A classifier with what gives its inputs and outputs meaning: made new, or restored from a model folder."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch.nn.utils import parametrize

from textling.emoji.vocabulary import Vocabulary
from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import all_emoji
from textling.training.emoji.corpus import choose_words, count_emoji
from textling.training.emoji.dataset import Dataset
from textling.training.emoji.embedding import EMBEDDING_STD
from textling.training.emoji.keywords import KeywordTable
from textling.training.emoji.networks import EmojiClassifier, build_classifier
from textling.training.emoji.settings import DataSettings, NetworkSettings
from textling.training.emoji.vectors import NamedLabels, label_vectors, reduced, word_vectors
from textling.training.graph import restore_weights

_LABEL_MEANING_SIZE = 96
_MOST_NEW_WORDS = 8000


@dataclass(frozen=True)
class Model:
    """While it trains, the network's logits leave the prior out."""

    network: EmojiClassifier
    settings: NetworkSettings
    vocabulary: Vocabulary
    labels: list[str]
    inherited_prior: NDArray[np.float64] | None = None
    inherited_keywords: sparse.csr_array | None = None


def untrained_model(dataset: Dataset, data: DataSettings, settings: NetworkSettings) -> Model:
    """A model with the words and emoji of `dataset`."""
    if data.classes:
        counts = count_emoji(chain.from_iterable(source.samples for source in dataset.sources if source.real))
        # Popularity among natural messages decides, since the other sources were searched for certain emoji.
        natural = count_emoji(dataset.sources[0].samples)
        labels = sorted(counts, key=lambda emoji: (-natural[emoji], -counts[emoji]))[: data.classes]
    else:
        learnable = {emoji for source in dataset.sources for sample in source.samples for emoji in sample.emoji}
        labels = [entry.emoji for entry in all_emoji() if entry.emoji in learnable]
    if len(labels) < 2:
        raise TextlingError(f"The messages hold {len(labels)} emoji to choose from, and a model needs at least 2.")
    keywords = {word: max(strengths.values()) for word, strengths in dataset.strengths.items()}
    vocabulary = Vocabulary(
        choose_words(dataset.sources, keywords, data.vocabulary, dataset.private_words), data.length
    )
    network = build_classifier(settings, len(vocabulary), data.length, len(labels))
    if settings.pretrained:
        words = word_vectors(settings.pretrained, vocabulary)
        network.embedding.weight.data.copy_(EMBEDDING_STD * reduced(words, network.embedding.embedding_dim))
        if dataset.tags:
            meanings = reduced(label_vectors(labels, dataset.tags, vocabulary, words), _LABEL_MEANING_SIZE)
            named = NamedLabels(meanings, network.output.in_features)
            parametrize.register_parametrization(network.output, "weight", named)
    return Model(network, settings, vocabulary, labels)


def known_share(folder: ModelFolder, dataset: Dataset) -> float:
    """The share of the dataset's words that a model's vocabulary holds."""
    known = set(folder.json("vocabulary.json"))
    words = [word for sample in dataset.sources[0].samples for word in sample.words if word.isalpha()]
    return sum(word in known for word in words) / max(len(words), 1)


def restored_model(folder: ModelFolder, dataset: Dataset) -> Model:
    """The model of a folder, with the dataset's new words and emoji added after its own."""
    settings, length = NetworkSettings(**folder.settings["network"]), folder.settings["length"]
    old_words, table = folder.json("vocabulary.json"), folder.json("labels.json")
    new_words = choose_words(dataset.sources, {}, _MOST_NEW_WORDS, dataset.private_words)
    words = list(dict.fromkeys([*old_words, *new_words]))
    chosen = count_emoji(chain.from_iterable(source.samples for source in dataset.sources))
    labels = list(dict.fromkeys([*(row[0] for row in table["emoji"]), *chosen]))
    prior = np.pad(table["prior"], (0, len(labels) - len(table["prior"])), constant_values=min(table["prior"]))

    vocabulary = Vocabulary(words, length)
    network = build_classifier(settings, len(vocabulary), length, len(labels))
    if width := folder.settings["keywords"]:
        network.keywords = KeywordTable(
            torch.zeros(len(vocabulary), width), torch.zeros(len(vocabulary), width), length
        )
    path = folder.file("model.onnx")
    if missing := set(restore_weights(network, path)) - {"keywords.reach"}:
        raise TextlingError(f"{path} cannot be fine-tuned, as it lacks {min(missing)}. Train with --from-scratch.")
    old = len(table["prior"])
    network.output.bias.data[:old] -= torch.from_numpy(folder.settings["prior_power"] * np.log(prior[:old])).float()
    keywords = network.keywords.as_matrix(len(labels)) if isinstance(network.keywords, KeywordTable) else None
    network.keywords = None
    return Model(network, settings, vocabulary, labels, prior, keywords)

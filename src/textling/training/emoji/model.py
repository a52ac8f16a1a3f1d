"""A classifier with what gives its inputs and outputs meaning: made new, or restored from a model folder."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from textling.emoji.network import GRAPH
from textling.emoji.vocabulary import FIRST_WORD, Vocabulary
from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import all_emoji, catalogue
from textling.training.emoji.corpus import NATURAL, SEARCHED, Corpus, Source, count_emoji
from textling.training.emoji.networks import EmojiClassifier, build_classifier
from textling.training.emoji.settings import DataSettings, NetworkSettings
from textling.training.emoji.tokens import choose_pairs, choose_vocabulary, word_encoder, word_merits
from textling.training.emoji.vectors import SentenceVectors
from textling.training.graph import load_weights

_MOST_NEW_WORDS = 8000
_MEANING_SIZE = 256
_FIRST_UNSPACED, _FIRST_HANGUL = "\u3040", "가"


@dataclass(frozen=True)
class Model:
    """A network to train."""

    network: EmojiClassifier
    settings: NetworkSettings
    vocabulary: Vocabulary
    labels: list[str]
    inherited_prior: NDArray[np.float64] | None = None


def encode_afresh(
    sources: Sequence[Source], data: DataSettings, pooled: bool, barred: Container[str] = ()
) -> tuple[Corpus, Vocabulary, list[str], list[str]]:
    """The corpus of `sources`, its new vocabulary and emoji, and the text that stands for each word."""
    if data.classes:
        real = (source.samples for source in sources if source.name.startswith((NATURAL, SEARCHED)))
        counts, natural = count_emoji(chain.from_iterable(real)), count_emoji(sources[0].samples)
        # Popularity among natural messages decides, since the other sources were searched for certain emoji.
        labels = sorted(counts, key=lambda emoji: (-natural[emoji], -counts[emoji]))[: data.classes]
    else:
        learnable = {emoji for source in sources for sample in source.samples for emoji in sample.emoji}
        labels = [entry.emoji for entry in all_emoji() if entry.emoji in learnable]
    if len(labels) < 2:
        raise TextlingError(f"The messages hold {len(labels)} emoji to choose from, and a model needs at least 2.")
    vocabulary, texts = choose_vocabulary(word_merits(sources, barred), data)
    if pooled:
        vocabulary = vocabulary.changed(pairs=[])
    corpus = Corpus.of(sources, labels, word_encoder(vocabulary))
    if pooled and data.pairs:
        pairs = choose_pairs(corpus, sources, data.pairs)
        vocabulary = vocabulary.changed(pairs=pairs)
    return corpus, vocabulary, labels, texts


def token_meanings(vectors: SentenceVectors, vocabulary: Vocabulary, texts: Sequence[str]) -> Tensor:
    """The main components of the encoder's vector for each token. A pair's is what it adds to its two words."""
    known = catalogue()
    by_id = [""] * FIRST_WORD + [known[text].name if text in known else text for text in texts]
    pairs = np.array(vocabulary.pairs or [], np.int64).reshape(-1, 2)
    for first, second in pairs.tolist():
        space = "" if _FIRST_UNSPACED <= by_id[first] < _FIRST_HANGUL else " "
        by_id.append(by_id[first] + space + by_id[second] if by_id[first] and by_id[second] else "")
    present, table = torch.tensor([bool(text) for text in by_id]), vectors(by_id).float()
    table = (table - table[present].mean(dim=0)) * present[:, None]
    last = slice(len(table) - len(pairs), None)
    table[last] -= table[torch.from_numpy(pairs)].mean(dim=1) * present[last, None]
    components: Tensor = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -_MEANING_SIZE:]
    return components / components.std() / 2


def restored_model(folder: ModelFolder, sources: Sequence[Source], barred: Container[str]) -> Model:
    """The model of a folder, with the new words and emoji of `sources` added. It reads old texts as it did."""
    if folder.format == 1:
        raise TextlingError(
            f"{folder.path} is a model of format 1, which still suggests but cannot be trained further. "
            "Leave out --base, to train on its messages from the bundled model."
        )
    settings, old, table = (
        NetworkSettings(**folder.settings["network"]),
        Vocabulary.of(folder),
        folder.json("labels.json"),
    )
    merits = word_merits(sources, barred)
    added = [word for word in merits if merits[word] > 1 and word not in old.ids][:_MOST_NEW_WORDS]
    vocabulary = old.changed(words=[*old.words, *added])
    chosen = count_emoji(chain.from_iterable(source.samples for source in sources))
    labels = list(dict.fromkeys([*(row[0] for row in table["emoji"]), *chosen]))
    prior = np.pad(table["prior"], (0, len(labels) - len(table["prior"])), constant_values=min(table["prior"]))

    network = build_classifier(settings, len(vocabulary), old.length, len(labels))
    network.output.bias.data[:] = np.log(prior.min())
    embedding = load_weights(network, folder, GRAPH).embedding
    assert isinstance(embedding, nn.Embedding)
    rows, first_new = embedding.weight.data, FIRST_WORD + len(old.words)
    rows[first_new + len(added) :] = rows[first_new : len(old)].clone()
    for index, word in enumerate(added, first_new):
        rows[index] = rows[old.encode([word])[0][0]]
    return Model(network, settings, vocabulary, labels, prior)

"""Samples as arrays, with how often each is drawn and the prior of each source."""

from array import array
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.emoji.vocabulary import Vocabulary
from textling.training.emoji.samples import MOST_TARGETS, Sample

_SMOOTHING_SHARE, _SMOOTHING_SAMPLES = 0.04, 50
_LATER_TARGET_WEIGHT = 0.5
_KEYWORD_MERIT = 25


class Source(NamedTuple):
    """Samples that were collected in one way, and so share a bias."""

    name: str
    samples: list[Sample]
    rate: float = 1.0
    """How often an epoch draws each sample."""
    class_cap: int = 0
    real: bool = True


@dataclass(frozen=True)
class Corpus:
    """One row a sample. The first source is the natural one."""

    ids: NDArray[np.int32]
    """The token ids of all rows, end to end."""
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]
    targets: NDArray[np.int64]
    """Classes, shape (rows, MOST_TARGETS); 0 where the weight is 0."""
    weights: NDArray[np.float32]
    """Each target's share of its row."""
    sources: NDArray[np.int64]
    rates: NDArray[np.float64]
    real: NDArray[np.bool_]
    classes: int
    full_stop: int
    """The id that joins two messages."""

    def rows(self, rows: NDArray[np.int64], length: int) -> NDArray[np.int64]:
        """The first `length` ids of each of `rows`."""
        return np.asarray(self.ids[self.starts[rows, None] + np.arange(length)], np.int64)

    def priors(self, inherited: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """P(emoji) in what an epoch draws from each source, shape (sources, classes).

        Each is smoothed towards the prior of a model being fine-tuned, or else that of all sources.
        """
        counts = np.zeros((self.sources.max() + 1, self.classes))
        np.add.at(counts, (self.sources[:, None], self.targets), self.weights * self.rates[:, None])
        overall = counts.sum(axis=0) + 1 if inherited is None else inherited
        smoothing = _SMOOTHING_SHARE * counts.sum(axis=1, keepdims=True) + _SMOOTHING_SAMPLES
        counts += smoothing * overall / overall.sum()
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def count_emoji(samples: Iterable[Sample]) -> Counter[str]:
    """How often each emoji is a sample's first choice."""
    return Counter(sample.emoji[0] for sample in samples if sample.emoji)


def choose_words(
    sources: Sequence[Source], keywords: Mapping[str, float], size: int, barred: Container[str]
) -> list[str]:
    """The vocabulary, commonest first. Words that point to an emoji get in ahead of others as rare.

    A word of a single sample is left out, since nothing can be learned of it, and so are the `barred`.
    """
    counts = Counter(chain.from_iterable(s.words for source in sources if source.real for s in source.samples))
    merit = {word: counts[word] + _KEYWORD_MERIT * keywords.get(word, 0) for word in chain(counts, keywords)}
    eligible = (word for word in merit if merit[word] > 1 and word not in barred)
    chosen = sorted(eligible, key=lambda word: -merit[word])[:size]
    return sorted(chosen, key=lambda word: -counts[word])


def build_corpus(sources: Sequence[Source], vocabulary: Vocabulary, labels: Sequence[str]) -> Corpus:
    """Encode the samples that have words and whose first choice is among `labels`."""
    class_of = {emoji: index for index, emoji in enumerate(labels)}
    reader = _RememberingVocabulary(vocabulary.words, vocabulary.length)
    ids, lengths, targets, origins = array("i"), array("q"), array("q"), array("q")
    for origin, source in enumerate(sources):
        for words, emoji in source.samples:
            if words and emoji and emoji[0] in class_of:
                encoded = reader.encode(list(words))[0]
                ids.extend(encoded)
                lengths.append(len(encoded))
                targets.extend(([class_of[e] for e in emoji if e in class_of] + [-1] * MOST_TARGETS)[:MOST_TARGETS])
                origins.append(origin)

    classes, origin_of = np.array(targets).reshape(-1, MOST_TARGETS), np.array(origins)
    weights = (classes >= 0) * np.array([1] + [_LATER_TARGET_WEIGHT] * (MOST_TARGETS - 1), np.float32)
    cell = origin_of * len(labels) + classes[:, 0]
    caps = np.array([source.class_cap or np.inf for source in sources])[origin_of]
    rates = np.array([source.rate for source in sources])[origin_of] * np.minimum(1, caps / np.bincount(cell)[cell])
    return Corpus(
        ids=np.array(ids),
        lengths=np.array(lengths),
        starts=np.cumsum(lengths) - np.array(lengths),
        targets=classes.clip(0),
        weights=weights / weights.sum(axis=1, keepdims=True),
        sources=origin_of,
        rates=rates,
        real=np.array([source.real for source in sources])[origin_of],
        classes=len(labels),
        full_stop=vocabulary.encode(["."])[0][0],
    )


class _RememberingVocabulary(Vocabulary):
    """Mends each unknown word once. Inference does not, since it must keep no text."""

    def __init__(self, words: Sequence[str], length: int) -> None:
        super().__init__(words, length)
        self.mend = cache(super().mend)  # type: ignore[method-assign]

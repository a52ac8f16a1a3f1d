"""Samples as arrays, with how often each is drawn and the prior of each source."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from textling.training.emoji.samples import Sample
from textling.training.emoji.settings import MixSettings
from textling.training.stages import Stage

NATURAL, SEARCHED, CHAT = "natural", "searched", "chat"
LATER = ", later"
"""Ends the name of a source of the emoji that follow a message's first."""
MOST_TARGETS = 12

_SMOOTHING_SHARE, _SMOOTHING_SAMPLES = 0.04, 50
_LATER_TARGET_WEIGHT = 0.5
_LATER_THINNING = 10


class Source(NamedTuple):
    """Samples that were collected in one way, and so share a bias."""

    name: str
    """What a recipe's [mix] calls it, then perhaps a colon and more."""
    samples: list[Sample]
    merit: float = 1.0
    """What each occurrence of a word counts towards its place in the vocabulary."""


@dataclass(frozen=True)
class Corpus:
    """One row a sample. The first source is the natural one."""

    names: list[str]
    classes: int
    ids: NDArray[np.int32]
    """The word ids of all rows, end to end."""
    lengths: NDArray[np.int64]
    targets: NDArray[np.int16]
    """Classes, shape (rows, MOST_TARGETS); 0 where the weight is 0."""
    weights: NDArray[np.float16]
    """Each target's share of its row."""
    grave: NDArray[np.float32]
    sources: NDArray[np.int64]

    @classmethod
    def of(cls, sources: Sequence[Source], labels: Sequence[str], encode: Callable[[Sample], list[int]]) -> Self:
        """The samples that have words and whose first choice is among `labels`."""
        class_of = {emoji: index for index, emoji in enumerate(labels)}
        usual = [1] + [_LATER_TARGET_WEIGHT] * (MOST_TARGETS - 1)
        ids, lengths, grave, origins = array("i"), array("q"), array("f"), array("q")
        places, classes, shares = array("q"), array("h"), array("f")
        for origin, source in enumerate(sources):
            for sample in source.samples:
                if sample.words and sample.emoji and sample.emoji[0] in class_of:
                    for place, (emoji, share) in enumerate(zip(sample.emoji, sample.shares or usual, strict=False)):
                        if emoji in class_of:
                            places.append(len(lengths) * MOST_TARGETS + place)
                            classes.append(class_of[emoji])
                            shares.append(share)
                    ids.extend(encoded := encode(sample))
                    lengths.append(len(encoded))
                    grave.append(sample.grave)
                    origins.append(origin)
        targets = np.zeros((len(lengths), MOST_TARGETS), np.int16)
        weights = np.zeros_like(targets, np.float16)
        targets.put(places, classes)
        weights.put(places, shares)
        weights /= weights.sum(axis=1, keepdims=True)
        names = [source.name for source in sources]
        return cls(
            names, len(labels), np.array(ids), np.array(lengths), targets, weights, np.array(grave), np.array(origins)
        )

    @classmethod
    def load(cls, stage: Stage) -> Self:
        """What `save` saved."""
        return cls(**stage.json("corpus") | stage.arrays("corpus"))

    def save(self, stage: Stage) -> None:
        """Keep the corpus in a stage."""
        stage.save_json("corpus", {"names": self.names, "classes": self.classes})
        stage.save_arrays("corpus", **{field.name: getattr(self, field.name) for field in fields(self)[2:]})

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each row's ids begin."""
        return np.cumsum(self.lengths) - self.lengths

    def rows(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The ids of `rows`, which are of one length."""
        return np.asarray(self.ids[self.starts[rows, None] + np.arange(self.lengths[rows[0]])], np.int64)

    def by_source(self, values: dict[str, float]) -> NDArray[np.float64]:
        """Each source's value in a table of a recipe's [mix], or 1."""
        return np.array([values.get(name.partition(":")[0], 1.0) for name in self.names])

    def rates(self, mix: MixSettings) -> NDArray[np.float64]:
        """How often an epoch draws each row."""
        cap = mix.class_cap or math.inf
        caps = [cap / (_LATER_THINNING if n.endswith(LATER) else 1) if SEARCHED in n else math.inf for n in self.names]
        cell = self.sources * self.classes + self.targets[:, 0]
        capped = np.minimum(1, np.array(caps)[self.sources] / np.bincount(cell)[cell])
        return np.asarray(self.by_source(mix.rates)[self.sources] * capped)

    def priors(self, rates: NDArray[np.float64], inherited: NDArray[Any] | None = None) -> NDArray[np.float64]:
        """P(emoji) in what an epoch draws from each source, shape (sources, classes).

        Each is smoothed towards the prior of a model being fine-tuned, or else that of all sources.
        """
        counts = np.zeros((len(self.names), self.classes))
        for targets, weights in zip(self.targets.T, self.weights.T, strict=True):
            counts += np.bincount(self.sources * self.classes + targets, weights * rates, counts.size).reshape(
                counts.shape
            )
        overall = counts.sum(axis=0) + 1 if inherited is None else inherited
        smoothing = _SMOOTHING_SHARE * counts.sum(axis=1, keepdims=True) + _SMOOTHING_SAMPLES
        counts += smoothing * overall / overall.sum()
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def count_emoji(samples: Iterable[Sample]) -> Counter[str]:
    """How often each emoji is a sample's first choice."""
    return Counter(sample.emoji[0] for sample in samples if sample.emoji)

"""The tables of an emoji recipe."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class DataSettings:
    """[data]: which emoji and words are learned, and from what."""

    classes: int = 0
    """The commonest emoji to learn; 0 for every emoji there is."""
    vocabulary: int = 24_000
    mendable: int = 0
    """If set, typos are mended to only this many words, and the vocabulary also holds starts of words and aliases."""
    pairs: int = 0
    """How many pairs of neighbouring words the pooled network knows."""
    length: int = 32
    """The words read, from the end of a message."""
    natural: list[str] = field(default_factory=list)
    """The public files that were not collected by searching for emoji, which give the prior; if none is there, all."""
    left_out: list[str] = field(default_factory=list)
    """Public files that are not learned from."""
    author_cap: int = 0
    """The most messages of one author that count as natural; 0 for all."""
    every_emoji: bool = True
    """Whether to learn from all emoji of a message, or from its first alone."""
    augment: bool = True
    """Whether to add the written sentences, the tags, and real sentences that contain a tag."""


@dataclass(frozen=True)
class MixSettings:
    """[mix]: how the sources are drawn. Real messages other than the natural ones go by the name "searched"."""

    rates: dict[str, float] = field(default_factory=dict)
    """How often an epoch draws each sample of a source; once, if not given."""
    corrections: dict[str, float] = field(default_factory=dict)
    """How much of the gap between a source's prior and the model's is put down to the source; all, if not given.

    That much is added to the logits in training, so that the network does not learn it.
    """
    natural_share: float = 1.0
    """The natural messages' share in the model's prior. The rest is the written chat's, or the base model's."""
    class_cap: int = 0
    """The most samples of one emoji that an epoch draws from a searched source; 0 for all."""
    distraction: float = 0.0
    """The share of samples that get part of another message in front, which teaches reading the end."""
    word_dropout: float = 0.0


@dataclass(frozen=True)
class NetworkSettings:
    """[network]: the architecture."""

    kind: Literal["pooled", "mobilebert", "lstm", "keywords"] = "pooled"
    embedding: int = 64
    width: int = 128
    output: int = 128
    """MobileBERT's width between blocks."""
    layers: int = 2
    dropout: float = 0.0
    embedding_rate: float = 1.0
    """How many times faster than the rest the words learn; each is touched only by the steps that hold it."""
    pretrained: str = ""
    """A sentence encoder. A learned projection of its vector for each word is part of the word's embedding."""


@dataclass(frozen=True)
class TeacherSettings:
    """[teacher]: a head on the pretrained encoder, which learns the written chat and labels other sentences."""

    sentences: dict[str, int]
    """The most rows to label of each DATA/multilingual/sentences_NAME file."""
    width: int = 384
    dropout: float = 0.2
    rates: dict[str, float] = field(default_factory=dict)

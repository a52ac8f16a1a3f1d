"""The tables of an emoji recipe."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class DataSettings:
    """[data]: which emoji and words are learned, and from what."""

    classes: int = 0
    """The commonest emoji to learn; 0 for every emoji there is."""
    vocabulary: int = 24_000
    length: int = 32
    """The words read, from the end of a message."""
    natural: list[str] = field(default_factory=list)
    """The public files that were not collected by searching for emoji, which give the prior; if none is there, all."""
    author_cap: int = 0
    """The most messages of one author that count as natural; 0 for all."""
    class_cap: int = 0
    """The most samples of one emoji that an epoch draws from any other file; 0 for all."""
    correct_bias: bool = True
    """Whether each source's own prior is added to the logits in training, so that the network does not learn it."""
    every_emoji: bool = True
    """Whether to learn from all emoji of a message, or from its first alone."""
    augment: bool = True
    """Whether to add the written sentences, the tags, and real sentences that contain a tag."""
    distraction: float = 0.0
    """The share of samples that get part of another message in front, which teaches reading the end."""
    word_dropout: float = 0.0


@dataclass(frozen=True)
class NetworkSettings:
    """[network]: the architecture."""

    kind: str = "convolution"
    embedding: int = 72
    width: int = 256
    output: int = 128
    layers: int = 2
    dropout: float = 0.0
    pretrained: str = ""
    """An encoder whose vectors for words and emoji names start the embeddings."""


@dataclass(frozen=True)
class OutputSettings:
    """[output]: how the network's logits become the model's probabilities."""

    sharpness: float = 1.0
    """Scales what the text adds to the logits. Below 1, it undoes the overconfidence of many epochs."""
    prior_power: float = 1.0
    """Below 1, the prior is flatter than nature's, which lifts rarer emoji."""
    keywords: int = 0
    """The emoji kept for each word in the keyword table; 0 for no table."""
    keyword_weight: float = 1.0
    """Scales the table's shares."""
    integer_arithmetic: bool = False
    """Whether an int8 model also computes in int8, which is quicker."""

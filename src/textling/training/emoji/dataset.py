"""What a training run learns from and is scored on: the public data, or a user's messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from textling.errors import TextlingError
from textling.evaluation.emoji_examples import DEV_SETS, Example, first_example, read_examples, read_messages
from textling.training.emoji.corpus import Source
from textling.training.emoji.lexicon import Tags, keyword_strengths, public_tags, written_samples
from textling.training.emoji.own_messages import prepare_messages
from textling.training.emoji.samples import lone_words
from textling.training.emoji.settings import DataSettings
from textling.training.emoji.sources import NATURAL, augmenting_sources, public_sources, split_samples


@dataclass(frozen=True)
class Dataset:
    """Sources to learn from, the natural one first, and examples that are never learned from."""

    sources: list[Source]
    validation: list[Example]
    tests: dict[str, list[Example]]
    tags: Tags = field(default_factory=dict)
    strengths: dict[str, dict[str, float]] = field(default_factory=dict)
    """See `keyword_strengths`."""
    private_words: frozenset[str] = frozenset()
    """Kept out of the vocabulary: a word that a user's messages hold once may be somebody's name."""


def public_dataset(data: Path, settings: DataSettings, sentences: Sequence[Path]) -> Dataset:
    """The messages under DATA/emoji, augmented if the recipe says so, and also by the `sentences` files."""
    if not (data / "emoji" / "train").is_dir():
        raise TextlingError(f"{data} has no folder emoji/train. Give the folder that holds emoji/train and emoji/dev.")
    tests = {name: read_examples([data / "emoji" / "dev" / f"{name}.jsonl.gz"]) for name in DEV_SETS}
    sources = public_sources(data, settings)
    if not settings.augment:
        return Dataset(sources + _generated(sentences, settings), tests[NATURAL], tests)
    tags, written = public_tags(data), written_samples()
    sources += augmenting_sources(sources, tags, written) + _generated(sentences, settings)
    return Dataset(sources, tests[NATURAL], tests, tags, keyword_strengths(tags, written))


def own_dataset(
    files: Sequence[Path],
    settings: DataSettings,
    sentences: Sequence[Path],
    *,
    column: str,
    language: str | None,
) -> Dataset:
    """A user's messages, with a tenth held out for validation and a tenth for the report."""
    training, *held_out = prepare_messages(files, column, language)
    validation, test = ([example for message in part if (example := first_example(message))] for part in held_out)
    firsts, others = split_samples(training, settings)
    sources = [Source(NATURAL, firsts + others), *_generated(sentences, settings)]
    return Dataset(sources, validation, {"held out": test}, private_words=lone_words(training))


def _generated(sentences: Sequence[Path], settings: DataSettings) -> list[Source]:
    samples, _ = split_samples(read_messages(sentences), settings)
    if sentences and not samples:
        raise TextlingError("The sentences files hold no text with an emoji. Give the output of `textling augment`.")
    return [Source("generated", samples, real=False)] if samples else []

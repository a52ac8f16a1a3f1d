"""Gathers samples into sources: the public messages, and what augments them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from textling.evaluation.emoji_examples import Message, read_messages
from textling.files import data_files
from textling.text.progress import progress_bar
from textling.training.emoji.corpus import Source, count_emoji
from textling.training.emoji.lexicon import Tags, mined_samples, tag_samples
from textling.training.emoji.samples import Sample, message_samples
from textling.training.emoji.settings import DataSettings

NATURAL = "natural"
_LATER = ", later"
_LATER_THINNING = 10


def split_samples(messages: Iterable[Message], settings: DataSettings) -> tuple[list[Sample], list[Sample]]:
    """The samples of each message's first emoji, and of its others."""
    firsts: list[Sample] = []
    others: list[Sample] = []
    for is_first, sample in message_samples(messages, random.Random(0)):
        if settings.every_emoji:
            (firsts if is_first else others).append(sample)
        elif is_first:
            firsts.append(Sample(sample.words, sample.emoji[:1]))
    return firsts, others


def public_sources(data: Path, settings: DataSettings) -> list[Source]:
    """The files of DATA/emoji/train, the natural ones pooled in front. Later emoji have priors of their own."""
    pools: dict[str, list[Sample]] = defaultdict(list, {NATURAL: []})
    files = data_files([data / "emoji" / "train"])
    names = [path.name.partition(".")[0] for path in files]
    natural = set(settings.natural).intersection(names) or set(names)
    with progress_bar("Reading messages", len(files)) as advance:
        for path, name in zip(files, names, strict=True):
            name = NATURAL if name in natural else name
            messages = list(read_messages([path]))
            usual, surplus = _cap_authors(messages, settings.author_cap if name == NATURAL else 0)
            for pool, part in ((name, usual), ("prolific authors", surplus)):
                firsts, others = split_samples(part, settings)
                pools[pool] += firsts
                pools[pool + _LATER] += others
            advance()
    caps = {name: settings.class_cap // (_LATER_THINNING if name.endswith(_LATER) else 1) for name in pools}
    return [Source(name, pools[name], class_cap=0 if name == NATURAL else caps[name]) for name in pools if pools[name]]


def _cap_authors(messages: list[Message], cap: int) -> tuple[list[Message], list[Message]]:
    seen = Counter[str | None]()
    usual: list[Message] = []
    surplus: list[Message] = []
    for message in messages:
        seen[message.author] += 1
        (surplus if message.author and 0 < cap < seen[message.author] else usual).append(message)
    return usual, surplus


def augmenting_sources(real: Sequence[Source], tags: Tags, written: list[Sample]) -> list[Source]:
    """The written sentences, the tags, and the real sentences that name an emoji."""
    rng = random.Random(0)
    samples = [sample for source in real for sample in source.samples]
    rng.shuffle(samples)
    return [
        Source("written", written, rate=2, real=False),
        Source("tags", list(tag_samples(tags, samples, rng)), rate=0.5, real=False),
        Source("mined", list(mined_samples(tags, samples, count_emoji(samples))), real=False),
    ]

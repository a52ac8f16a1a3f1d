"""Gathers samples into sources: the public messages, and what augments them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from textling.errors import TextlingError
from textling.evaluation.emoji_examples import Message, read_messages
from textling.files import data_files
from textling.text.progress import progress_bar
from textling.training.emoji.chat import chat_lines
from textling.training.emoji.corpus import CHAT, LATER, NATURAL, SEARCHED, Source, count_emoji
from textling.training.emoji.lexicon import KEYWORD_FILES, drill_samples, mined_samples, public_tags, tag_samples
from textling.training.emoji.samples import Sample, message_samples, words_of
from textling.training.emoji.search_terms import search_terms
from textling.training.emoji.settings import DataSettings
from textling.training.emoji.written import WRITTEN, written_lines
from textling.training.sources import present_files

# Real messages outnumber the rest, and would otherwise fill the vocabulary with English.
_REAL_MERIT, _CHAT_MERIT, _WRITTEN_MERIT, _NAME_MERIT = 0.2, 4.0, 2.0, 1.5
_MOST_NAMESAKES = 6
_FEWEST_REHEARSED = 2000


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


def public_files(data: Path, settings: DataSettings) -> list[str]:
    """The files, relative to `data`, that `public_sources` reads."""
    tags = present_files(data, KEYWORD_FILES if settings.augment else [])
    return [path.relative_to(data).as_posix() for path in _message_files(data, settings).values()] + tags


def public_sources(data: Path, settings: DataSettings) -> list[Source]:
    """The files of DATA/emoji/train, the natural ones pooled in front; then what augments them."""
    pools: dict[str, list[Sample]] = defaultdict(list, {NATURAL: []})
    files = _message_files(data, settings)
    natural = set(settings.natural).intersection(files) or set(files)
    with progress_bar("Reading messages", len(files)) as advance:
        for name, path in files.items():
            usual, surplus = _cap_authors(list(read_messages([path])), settings.author_cap if name in natural else 0)
            own = NATURAL if name in natural else f"{SEARCHED}: {name}"
            for pool, part in ((own, usual), (f"{SEARCHED}: prolific authors", surplus)):
                firsts, others = split_samples(part, settings)
                pools[pool] += firsts
                pools[(f"{SEARCHED}: {NATURAL}" if pool == NATURAL else pool) + LATER] += others
            advance()
    real = [Source(name, samples, _REAL_MERIT) for name, samples in pools.items() if samples or name == NATURAL]
    if not settings.augment:
        return [source._replace(merit=1.0) for source in real]
    rng, tags, samples = random.Random(0), public_tags(data), [one for source in real for one in source.samples]
    rng.shuffle(samples)
    return [
        *real,
        Source("written", [line.sample() for line in written_lines(WRITTEN.glob("sentences/*.tsv"))], _WRITTEN_MERIT),
        Source("tags", list(tag_samples(tags, samples, rng))),
        Source("mined", list(mined_samples(tags, samples, count_emoji(samples))), _REAL_MERIT),
        Source("drills", list(drill_samples(samples, rng)) if samples else []),
    ]


def generated_sources(sentences: Sequence[Path], settings: DataSettings) -> list[Source]:
    """The output of `textling augment`, if there is any."""
    samples, _ = split_samples(read_messages(sentences), settings)
    if sentences and not samples:
        raise TextlingError("The sentences files hold no text with an emoji. Give the output of `textling augment`.")
    return [Source("generated", samples)] if samples else []


def chat_sources(beside: int | None = None) -> list[Source]:
    """The written chat: all of it, or as much as is rehearsed `beside` so many samples of one's own."""
    lines = chat_lines()[0]
    if beside is not None:
        lines = random.Random(0).sample(lines, min(len(lines), max(beside, _FEWEST_REHEARSED)))
    # Grave messages were written far more often than they are sent, so they have no say in the prior.
    parts = {CHAT: False, f"{CHAT}: grave": True}
    return [
        Source(name, [line.sample() for line in lines if (line.mark == "g") == grave], _CHAT_MERIT)
        for name, grave in parts.items()
    ]


def name_source(data: Path) -> Source:
    """The names and telling keywords of emoji in the languages other than English, each as a message."""
    samples = []
    for language, kinds in search_terms(data).items():
        named: dict[str, list[str]] = defaultdict(list)
        for kind in ("name", "keyword") if language != "en" else ():
            for emoji, terms in kinds[kind].items():
                for term in terms:
                    named[term].append(emoji)
        samples += [Sample(words_of(term), emoji) for term, emoji in named.items() if len(emoji) <= _MOST_NAMESAKES]
    return Source("names", samples, _NAME_MERIT)


def _message_files(data: Path, settings: DataSettings) -> dict[str, Path]:
    folder = data / "emoji" / "train"
    files = {path.name.partition(".")[0]: path for path in (data_files([folder]) if folder.is_dir() else [])}
    if not (kept := {name: path for name, path in files.items() if name not in settings.left_out}):
        raise TextlingError(
            f"{data} has no messages in emoji/train, and `textling data fetch` gets none. "
            "Put files of messages with their emoji there."
        )
    return kept


def _cap_authors(messages: list[Message], cap: int) -> tuple[list[Message], list[Message]]:
    seen = Counter[str | None]()
    usual: list[Message] = []
    surplus: list[Message] = []
    for message in messages:
        seen[message.author] += 1
        (surplus if message.author and 0 < cap < seen[message.author] else usual).append(message)
    return usual, surplus

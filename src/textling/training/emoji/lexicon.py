"""What is known of each emoji besides real messages: its tags, and the wordings that are drilled."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from textling.files import read_toml
from textling.text.emoji_forms import all_emoji, plain_form
from textling.training.emoji.samples import Sample, words_of
from textling.training.emoji.written import WRITTEN, plain_emoji
from textling.training.sources import rows_if_present

Phrase = tuple[str, ...]
Tags = dict[str, dict[Phrase, float]]
"""For each emoji, its tags with how strongly each points to it."""

KEYWORD_FILES = {
    "emoji/extra/emojilib.jsonl.gz": 1.0,
    "emoji/extra/emoji2vec_descriptions.jsonl.gz": 0.7,
    "emoji/extra/llm_descriptions.jsonl.gz": 0.4,
}
"""The trust put in each."""
_NAME_TRUST = 3.0
_LONGEST_LEAD = 8
_LONGEST_TAG = 6
_SHORT_OF_DATA = 150
_MINED_PER_EMOJI = 12


def public_tags(data: Path) -> Tags:
    """Each emoji's name and aliases, and the keyword lists of the public data folder."""
    from emoji import EMOJI_DATA

    tags: Tags = defaultdict(lambda: defaultdict(float))

    def add(emoji: str, tag: str, trust: float) -> None:
        plain, phrase = plain_form(emoji), words_of(tag.replace("_", " ").strip(":"))
        if plain and 0 < len(phrase) <= _LONGEST_TAG:
            tags[plain][phrase] += trust

    for entry in all_emoji():
        add(entry.emoji, entry.name, _NAME_TRUST)
        for alias in EMOJI_DATA[entry.emoji].get("alias", []):
            add(entry.emoji, alias, 0.5)
    for name, trust in KEYWORD_FILES.items():
        for record in rows_if_present(data / name, "emoji", "keywords"):
            for keyword in record["keywords"]:
                # Flags list their country's two-letter code, which is mostly some other word.
                if len(keyword) > 2 or not keyword.isalpha():
                    add(record["emoji"], keyword, trust)
    return dict(tags)


def expand_patterns(patterns: Sequence[str]) -> list[str]:
    """Every wording of patterns such as "a|b c|d"."""
    return [" ".join(words) for pattern in patterns for words in product(*(s.split("|") for s in pattern.split()))]


def drill_samples(carriers: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    """The wordings of drills.toml: negation and emoticons, which a keyboard must get right however rare they are."""
    for drill in read_toml(WRITTEN / "drills.toml")["drill"]:
        emoji, patterns = plain_emoji(drill["emoji"]), [expand_patterns([pattern]) for pattern in drill["wordings"]]
        for _ in range(drill["count"]):
            lead = rng.choice(carriers).words[: rng.randint(1, _LONGEST_LEAD)] if rng.random() < 0.5 else ()
            yield Sample(lead + words_of(rng.choice(rng.choice(patterns)).replace("_", " ")), emoji)


def tag_samples(tags: Tags, carriers: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    """Each tag alone, and spliced near the end of real messages: the more often, the more it is trusted."""
    for emoji, phrases in tags.items():
        for phrase, trust in phrases.items():
            if rng.random() < trust:
                yield Sample(phrase, (emoji,))
            for _ in range(int(1.5 * trust + rng.random())):
                words = rng.choice(carriers).words[-rng.randint(2, 12) :]
                cut = max(0, len(words) - int(rng.expovariate(0.4)))
                yield Sample(words[:cut] + phrase + words[cut:], (emoji,))


def mined_samples(tags: Tags, real: Sequence[Sample], counts: Mapping[str, float]) -> Iterator[Sample]:
    """Real sentences that end near the name of an emoji that is short of data, labelled with that emoji."""
    named = {
        phrase: emoji
        for emoji, phrases in tags.items()
        for phrase, trust in phrases.items()
        if trust >= _NAME_TRUST and counts.get(emoji, 0) < _SHORT_OF_DATA
    }
    last_words, taken = {phrase[-1] for phrase in named}, Counter[str]()
    for sample in real:
        words = sample.words
        if last_words.isdisjoint(words[-6:]):
            continue
        for end in range(len(words), max(0, len(words) - 6), -1):
            emoji = next(filter(None, (named.get(words[max(0, end - size) : end]) for size in (3, 2, 1))), None)
            if emoji and taken[emoji] < _MINED_PER_EMOJI:
                taken[emoji] += 1
                yield Sample(words, (emoji,))
                break

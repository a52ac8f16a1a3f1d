"""What is known of each emoji besides real messages: its tags, and the sentences written for it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from textling.errors import TextlingError
from textling.files import read_lines, read_records
from textling.text.emoji_forms import EMOJI, all_emoji, plain_form
from textling.training.emoji.samples import Sample, words_of
from textling.training.recipe import RECIPES

Phrase = tuple[str, ...]
Tags = dict[str, dict[Phrase, float]]
"""For each emoji, its tags with how strongly each points to it."""

# The files under emoji/extra, and the trust put in each.
_KEYWORD_FILES = {"emojilib": 1.0, "emoji2vec_descriptions": 0.7, "llm_descriptions": 0.4}
_NAME_TRUST = 3.0
_WRITTEN_TRUST = 1.0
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
    for name, trust in _KEYWORD_FILES.items():
        for record in read_records(data / "emoji" / "extra" / f"{name}.jsonl.gz", ["emoji", "keywords"]):
            for keyword in record["keywords"]:
                # Flags list their country's two-letter code, which is mostly some other word.
                if len(keyword) > 2 or not keyword.isalpha():
                    add(record["emoji"], keyword, trust)
    return dict(tags)


def expand_patterns(patterns: Sequence[str]) -> list[str]:
    """Every wording of patterns such as "a|b c|d"."""
    return [" ".join(words) for pattern in patterns for words in product(*(s.split("|") for s in pattern.split()))]


def written_samples(name: str = "*") -> list[Sample]:
    """The model-written sentences. Each line holds one or more emoji, a tab, and sentences between bars."""
    samples = []
    for path in sorted((RECIPES / "emoji" / "sentences").glob(f"{name}.tsv")):
        for number, line in enumerate(read_lines(path), 1):
            label, tab, sentences = line.partition("\t")
            if not line.strip():
                continue
            if not tab:
                raise TextlingError(f"{path}, line {number}: put a tab between the emoji and its sentences.")
            emoji = tuple(plain for form in EMOJI.findall(label) if (plain := plain_form(form)))
            for turn, sentence in enumerate(sentences.split(" | ")):
                # Where several emoji share a line, each takes its turn as the first choice.
                first = turn % max(len(emoji), 1)
                samples.append(Sample(words_of(sentence), emoji[first:] + emoji[:first]))
    return samples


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


def keyword_strengths(tags: Tags, written: Sequence[Sample]) -> dict[str, dict[str, float]]:
    """For each word, how strongly the tags and written sentences tie it to each emoji."""
    strengths: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for emoji, phrases in tags.items():
        for phrase, trust in phrases.items():
            for word in phrase:
                strengths[word][emoji] += trust / len(phrase)
    for words, chosen in written:
        for emoji in chosen:
            for word in words:
                strengths[word][emoji] += _WRITTEN_TRUST / len(words) ** 0.5 / len(chosen)
    return dict(strengths)

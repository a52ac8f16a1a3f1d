"""Chooses what a vocabulary holds: words, starts of the rarer words, other spellings, and pairs of neighbours."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from itertools import chain

import numpy as np

from textling.emoji.search import unaccented
from textling.emoji.vocabulary import FIRST_WORD, LONGEST_START, START, Vocabulary
from textling.training.emoji.corpus import Corpus, Source
from textling.training.emoji.samples import Sample
from textling.training.emoji.settings import DataSettings

_KOREAN_ENDINGS = 300
_MOST_ALIASES = 12_000
_BISECTIONS = 12
# Outside the Latin alphabet, short words that differ by a letter are mostly other words.
_SHORTEST_MENDABLE = {True: 4, False: 6}


def word_merits(sources: Sequence[Source], barred: Container[str] = ()) -> dict[str, float]:
    """Each word's weighted count, highest first."""
    merits: dict[str, float] = defaultdict(float)
    for source in sources:
        for word, count in Counter(chain.from_iterable(sample.words for sample in source.samples)).items():
            merits[word] += count * source.merit
    return {word: merits[word] for word in sorted(merits, key=lambda word: -merits[word]) if word not in barred}


def choose_vocabulary(merits: Mapping[str, float], settings: DataSettings) -> tuple[Vocabulary, list[str]]:
    """A vocabulary without pairs, and a text that stands for each of its words."""
    if not settings.mendable:
        words = [word for word in merits if merits[word] > 1][: settings.vocabulary]
        return Vocabulary(words, settings.length), words
    endings = Counter("-" + word[-2:] for word in merits if len(word) > 2 and "가" <= word[0] <= "힣")
    low, high = 1.0, 1000.0
    for _ in range(_BISECTIONS):
        middle = (low * high) ** 0.5
        too_many = len(_words_and_starts(merits, middle)) > settings.vocabulary - _KOREAN_ENDINGS
        low, high = (middle, high) if too_many else (low, middle)
    texts = _words_and_starts(merits, high) | {ending: "" for ending, _ in endings.most_common(_KOREAN_ENDINGS)}
    mendable = [word for word in texts if word.isalpha() and len(word) >= _SHORTEST_MENDABLE[word.isascii()]]
    words = list(dict.fromkeys([*mendable[: settings.mendable], *texts]))
    aliases: dict[str, int] = {}
    for index, word in enumerate(words, FIRST_WORD):
        alias = unicodedata.normalize("NFC", unaccented(unicodedata.normalize("NFD", word)))
        if alias not in texts and len(aliases) < _MOST_ALIASES:
            aliases.setdefault(alias, index)
    vocabulary = Vocabulary(words, settings.length, min(settings.mendable, len(mendable)), aliases)
    return vocabulary, [texts[word] for word in words]


def _words_and_starts(merits: Mapping[str, float], least: float) -> dict[str, str]:
    """The words of `least` merit; and the longest starts that reach it by pooling the other words' merit.

    With "funerario" and "funeraria" too rare by half, "funerari-" is kept. Each comes with its commonest word.
    """
    kept: dict[str, str] = {}
    pools: list[dict[str, tuple[float, str]]] = [{} for _ in range(LONGEST_START + 1)]

    def pool(start: str, merit: float, word: str) -> None:
        earlier, commonest = pools[len(start)].get(start, (0, word))
        pools[len(start)][start] = earlier + merit, commonest

    for word, merit in merits.items():
        if merit >= least:
            kept[word] = word
        elif word[0].isalpha() and len(word) > 1:
            pool(word[:LONGEST_START], merit, word)
    for level in pools[:0:-1]:
        for start, (merit, word) in level.items():
            if merit >= least:
                kept[start + "-"] = word if 2 * len(start) > len(word) else ""
            else:
                pool(start[:-1], merit, word)
    return kept


def choose_pairs(corpus: Corpus, sources: Sequence[Source], count: int) -> list[int]:
    """The ids, end to end, of the pairs that are commonest and most often together. A text's ends count as START."""
    merit = np.repeat(np.array([source.merit for source in sources])[corpus.sources], corpus.lengths) ** 1.5
    ids, size = corpus.ids.astype(np.int64), int(corpus.ids.max()) + 1
    keys, places = np.unique(ids * size + np.append(START, ids[:-1]), return_inverse=True)
    together, alone = np.bincount(places, merit), np.bincount(ids, merit)
    pairs = np.stack(np.divmod(keys, size), axis=1)
    lift = together * merit.sum() / (alone[pairs].prod(axis=1) + 1)
    # A pair that was seen once has a great lift and teaches nothing.
    worth = (
        together * np.log1p(lift) * (np.bincount(places) > 2) * ((pairs >= FIRST_WORD) | (pairs == START)).all(axis=1)
    )
    best = np.argsort(-worth, kind="stable")[: min(count, np.count_nonzero(worth))]
    return list(pairs[np.sort(best)].ravel().tolist())


def word_encoder(vocabulary: Vocabulary) -> Callable[[Sample], list[int]]:
    """From a sample to its ids without pairs. It mends each word once, which inference cannot: that keeps no text."""
    reader = vocabulary.changed(pairs=None)
    reader.mend = cache(lambda word, _: tuple(vocabulary.mend(word)))  # type: ignore[assignment, method-assign]
    return lambda sample: reader.encode(list(sample.words))[0]

"""Chooses the languages to read a message in, and reads it."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from textling.links.dates.lexicon import Lexicon, lexicon, read_table
from textling.links.dates.message import Message, may_hold
from textling.links.dates.ranges import with_moves_marked
from textling.links.dates.reader import Judge, Reader
from textling.links.dates.scorer import bundled_scorer
from textling.links.dates.unread import has_unread_day, is_bare_time
from textling.links.lazy import regex
from textling.links.link import Context, Link
from textling.links.overlaps import longest

FALLBACK_LANGUAGE = "en"
VOTES_TO_OVERRULE = 2
OTHER_SCRIPT = regex("[\u0400-\u097f\u3040-\ud7a3]")
LONGEST_STRETCH = 2_000
"""More date words and numbers in a row than this are data, not a message, and are not read."""
# Reading a date costs as much as passing over a hundred characters of prose. So that no text is much slower than
# prose, stretches are skipped while the effort, counted in words read, is ahead of what the text so far has earned.
FREE_EFFORT = 50_000
EFFORT_PER_CHARACTER = 0.6
STRETCH_EFFORT, READING_EFFORT = 3, 6


def find_dates(text: str, context: Context) -> list[Link]:
    """The dates and times in a text, sorted and not overlapping, each with its ISO 8601 value."""
    if not may_hold(text, _clues(context.language), VOTES_TO_OVERRULE):
        return []
    message = Message(text)
    main, *others = _languages(message, context.language)
    scorer = context.date_scorer or _bundled
    links = _read(message, lexicon(main), context, scorer, from_digits=True)
    for language in others:
        # Words borrowed from a second language count only where nothing about them is in doubt, unless the
        # message is written in both, each in its own script.
        is_mixed = _has_other_script(text) and _votes(message).count(language) >= VOTES_TO_OVERRULE
        judge = scorer if is_mixed else _never
        if borrowed := _read(message, lexicon(language), context, judge, from_digits=is_mixed):
            links = longest(links + borrowed)
    if links and any(map(is_bare_time, links)) and not _is_plainly_in(main, message, context.language):
        return [link for link in links if not (is_bare_time(link) and has_unread_day(message, link, lexicon(main)))]
    return links


def read_in_language(text: str, language: str, context: Context, judge: Judge) -> list[Link]:
    """Read a text in one language, with `judge` deciding the doubtful parts. Training records what it is asked."""
    return _read(Message(text), lexicon(language), context, judge, from_digits=True)


def _bundled(described: list[str], start: int, end: int) -> float:
    # Most messages have no doubtful part, so the weights are read only here.
    return bundled_scorer()(described, start, end)


def _never(described: list[str], start: int, end: int) -> float:
    return 0.0


@cache
def _telltales() -> dict[str, list[str]]:
    """The languages that each telltale word or pair speaks for. A pair's first word is listed too, if for none."""
    languages: dict[str, list[str]] = {}
    for language, words in read_table("languages")["words"].items():
        for word in {*words.split(), *_date_words().get(language, ())}:
            languages.setdefault(word, []).append(language)
    for language, pairs in read_table("languages")["pairs"].items():
        for pair in pairs.split(", "):
            languages[pair] = [language] * VOTES_TO_OVERRULE
            languages.setdefault(pair.split()[0], [])
    return languages


@cache
def _date_words() -> dict[str, frozenset[str]]:
    return {language: frozenset(words.split()) for language, words in read_table("languages")["dates"].items()}


@cache
def _scripts() -> list[tuple[re.Pattern[str], list[str]]]:
    scripts = read_table("languages")["scripts"]
    return [(regex(f"[{letters}]"), languages.split()) for letters, languages in scripts.items()]


@lru_cache(maxsize=64)
def _home(preferred: str) -> tuple[str, frozenset[str]]:
    """The table to start from in a locale, and the telltale words of other languages."""
    home = preferred if preferred in read_table("languages")["words"] else FALLBACK_LANGUAGE
    return home, frozenset(word for word, languages in _telltales().items() if home not in languages)


@lru_cache(maxsize=64)
def _clues(preferred: str) -> dict[bytes, int]:
    """The words that may show a date, by weight. A date word is enough; one foreign word, as in "x.com", is not."""
    home, foreign_words = _home(preferred)
    date_words = lexicon(home).anchors.union(lexicon(FALLBACK_LANGUAGE).anchors, *_date_words().values())
    return {word.encode(): VOTES_TO_OVERRULE if word in date_words else 1 for word in foreign_words | date_words}


def _languages(message: Message, preferred: str) -> list[str]:
    """The message's own language, then any other that it may borrow a date from."""
    home, foreign_words = _home(preferred)
    chosen = [home] if home == FALLBACK_LANGUAGE else [home, FALLBACK_LANGUAGE]
    if not foreign_words.isdisjoint(message.words):
        votes = _votes(message)
        if preferred == FALLBACK_LANGUAGE:
            votes += [rival for rival, words in _date_words().items() if not words.isdisjoint(message.words)]
        rival = max(dict.fromkeys(votes), key=votes.count, default=home)
        if votes.count(rival) - votes.count(home) >= (1 if rival == FALLBACK_LANGUAGE else VOTES_TO_OVERRULE):
            chosen = [rival, *(language for language in chosen if language != rival)]
    if _has_other_script(message.text):
        written = next((languages for letters, languages in _scripts() if letters.search(message.lower)), None)
        if written:
            main = next((language for language in (preferred, *chosen) if language in written), written[0])
            chosen = [main, *(language for language in chosen if language != main)]
    return chosen


def _has_other_script(text: str) -> bool:
    return not text.isascii() and OTHER_SCRIPT.search(text) is not None


def _votes(message: Message) -> list[str]:
    telltales = _telltales()
    votes: list[str] = []
    for word, following in pairwise([*message.words, ""]):
        if word in telltales:
            votes += telltales[word] or telltales.get(f"{word} {following}", ())
    return votes


def _is_plainly_in(language: str, message: Message, preferred: str) -> bool:
    """Whether a telltale word shows the language. Where the locale's has no table, "for" may as well be Danish."""
    return _home(preferred)[0] == preferred and not _long_telltales(language).isdisjoint(message.words)


@cache
def _long_telltales(language: str) -> frozenset[str]:
    return frozenset(word for word, languages in _telltales().items() if language in languages and len(word) > 2)


def _read(message: Message, table: Lexicon, context: Context, judge: Judge, *, from_digits: bool) -> list[Link]:
    """Read each stretch of the lexicon's words that holds an anchor word or, with `from_digits`, a number."""
    words, anchors, vocabulary = message.words, table.anchors, table.vocabulary
    links: list[Link] = []
    starts = [index for index, word in enumerate(words) if word in anchors or (from_digits and word.isdecimal())]
    may_move = starts and not table.moving_words.isdisjoint(words)
    stop = 0
    effort = 0.0
    for index in starts:
        if index < stop:
            continue
        first, stop = index, index + 1
        while first and (words[first - 1] in vocabulary or words[first - 1].isdecimal()):
            first -= 1
        while stop < len(words) and (words[stop] in vocabulary or words[stop].isdecimal()):
            stop += 1
        if stop - first == 1 and not table.may_stand_alone(words[index]):
            continue
        if stop - first > LONGEST_STRETCH or effort > FREE_EFFORT + EFFORT_PER_CHARACTER * message.edges[2 * first]:
            continue
        tokens = table.tokens(message, first, stop)
        if may_move:
            tokens = with_moves_marked(tokens, message, table)
        reader = Reader(message, table, tokens, context, judge)
        links += reader.links()
        effort += STRETCH_EFFORT + stop - first + READING_EFFORT * reader.readings
    return links

"""Chooses the languages to read a message in, and reads it."""

import re
from collections import Counter
from functools import cache, lru_cache

from textling.links.dates.lexicon import Lexicon, lexicon, read_table
from textling.links.dates.message import Message, may_hold
from textling.links.dates.reader import Judge, Reader
from textling.links.dates.scorer import probability
from textling.links.link import Context, Link
from textling.links.overlaps import apart

FALLBACK_LANGUAGE = "en"
VOTES_TO_OVERRULE = 2
DIGIT = re.compile(r"\d")


def find_dates(text: str, context: Context) -> list[Link]:
    """The dates and times in a text, sorted and not overlapping, each with its ISO 8601 value."""
    if not may_hold(text, _clues(context.language)):
        return []
    message = Message(text)
    main, *others = _languages(message, context.language)
    links = _read(message, lexicon(main), context, probability, from_digits=True)
    for language in others:
        # Words borrowed from a second language count only where nothing about them is in doubt.
        if borrowed := _read(message, lexicon(language), context, _never, from_digits=False):
            links = apart(sorted(links + borrowed, key=lambda link: link.start - link.end))
    return links


def read_in_language(text: str, language: str, context: Context, judge: Judge) -> list[Link]:
    """Read a text in one language, with `judge` deciding the doubtful parts. Training records what it is asked."""
    return _read(Message(text), lexicon(language), context, judge, from_digits=True)


def _never(described: list[str], start: int, end: int) -> float:
    return 0.0


@cache
def _telltales() -> dict[str, list[str]]:
    """The languages that each telltale word speaks for."""
    languages: dict[str, list[str]] = {}
    for language, words in read_table("languages")["words"].items():
        for word in words.split():
            languages.setdefault(word, []).append(language)
    return languages


@cache
def _scripts() -> dict[str, re.Pattern[str]]:
    return {language: re.compile(f"[{letters}]") for language, letters in read_table("languages")["scripts"].items()}


@lru_cache(maxsize=64)
def _home(preferred: str) -> tuple[str, frozenset[str]]:
    """The table to start from in a locale, and the telltale words of other languages."""
    home = preferred if preferred in read_table("languages")["words"] else FALLBACK_LANGUAGE
    return home, frozenset(word for word, languages in _telltales().items() if home not in languages)


@lru_cache(maxsize=64)
def _clues(preferred: str) -> frozenset[bytes]:
    """The words of which a message in plain letters needs one to hold a date, or to be read in another language."""
    home, foreign_words = _home(preferred)
    return frozenset(map(str.encode, foreign_words | lexicon(home).anchors | lexicon(FALLBACK_LANGUAGE).anchors))


def _languages(message: Message, preferred: str) -> list[str]:
    """The message's own language, then any other that it may borrow a date from."""
    home, foreign_words = _home(preferred)
    chosen = [home] if home == FALLBACK_LANGUAGE else [home, FALLBACK_LANGUAGE]
    if not foreign_words.isdisjoint(message.words):
        votes = Counter(language for word in message.words for language in _telltales().get(word, ()))
        rival = max(votes, key=votes.__getitem__)
        if votes[rival] - votes[home] >= (1 if rival == FALLBACK_LANGUAGE else VOTES_TO_OVERRULE):
            chosen = [rival, *(language for language in chosen if language != rival)]
    if not message.text.isascii():
        written = [language for language, script in _scripts().items() if script.search(message.text)]
        if written:
            # Japanese may be written in Chinese characters alone.
            chosen.insert(0, preferred if written == ["zh"] and preferred in _scripts() else written[0])
    return chosen


def _read(message: Message, table: Lexicon, context: Context, judge: Judge, *, from_digits: bool) -> list[Link]:
    """Read each stretch of the lexicon's words that holds an anchor word or, with `from_digits`, a number."""
    words, anchors, vocabulary = message.words, table.anchors, table.vocabulary
    links: list[Link] = []
    if anchors.isdisjoint(words) and not (from_digits and DIGIT.search(message.text)):
        return links
    stop = 0
    for index in [index for index, word in enumerate(words) if word in anchors or (from_digits and word.isdecimal())]:
        if index < stop:
            continue
        first, stop = index, index + 1
        while first and (words[first - 1] in vocabulary or words[first - 1].isdecimal()):
            first -= 1
        while stop < len(words) and (words[stop] in vocabulary or words[stop].isdecimal()):
            stop += 1
        if stop - first > 1 or words[index] in table.lone_words or len(words[index]) == len("yyyymmdd"):
            links += Reader(message, table, table.tokens(message, first, stop), context, judge).links()
    return links

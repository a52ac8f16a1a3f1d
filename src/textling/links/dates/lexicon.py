"""A language's table, and the tagged tokens that it finds in a message."""

import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from textling.links.dates.message import UNSPACED, WORD, Message, cue_table, is_hangul, lower_case
from textling.links.lazy import regex

TABLES = Path(__file__).parent / "tables"
CHOICE = regex(r"\(([^()]*/[^()]*)\)")
ACCENT = regex("[\u0300-\u036f\u093c]")
WITHOUT_STROKES = str.maketrans("ıłđ", "ild")
MORNING, EVENING, DAYTIME = -1, 1, 2
# Every expression holds digits or one of these, so text without them needs no closer look.
ANCHOR_TAGS = frozenset({"hour", "spoken_day", "ordinal", "month", "weekday", "days", "holiday", "noon", "unit"})
ANCHOR_TAGS |= {"weekend", "offset", "day_end", "end_of_day", "amount", "half_to", "coming_hour"}
LONE_TAGS = frozenset({"weekday", "days", "holiday", "noon", "end_of_day", "half_to", "at_hour"})
COMMON_TAGS = frozenset({"which", "the", "of", "at", "on", "in", "later"})
TOUCHING = "~"
QUARTERS = ("15", "30", "45")
UNITS = {
    "second": ("seconds", 1),
    "minute": ("seconds", 60),
    "quarter_hour": ("seconds", 900),
    "hour": ("seconds", 3600),
    "day": ("days", 1),
    "week": ("days", 7),
    "fortnight": ("days", 14),
    "month": ("months", 1),
    "year": ("months", 12),
}

Tags = dict[str, Any]
"""Every reading of a token, with its value: {"month": 3, "weekday": 1} for the Spanish "mar"."""


# Not a named tuple, nor frozen: these are made and read more often than anything else, and this is the quickest.
@dataclass(slots=True)
class Token:
    """A phrase of the table, or a number. `first` and `stop` count words; `start` and `end` count code points."""

    tags: Tags
    first: int
    stop: int
    start: int
    end: int
    kind: str
    """All that patterns can tell of it: the names of its tags, after `TOUCHING` if no space precedes it."""


@cache
def read_table(name: str) -> dict[str, Any]:
    """One file of `tables/`."""
    return tomllib.loads((TABLES / f"{name}.toml").read_text(encoding="utf-8"))


def alternatives(entry: str) -> Iterator[str]:
    """The phrases of a table entry: "a|b(c/d)" gives a, bc and bd."""
    for phrase in entry.split("|"):
        phrase = phrase.strip()
        if choice := CHOICE.search(phrase):
            for option in choice[1].split("/"):
                yield from alternatives(phrase[: choice.start()] + option + phrase[choice.end() :])
        elif phrase:
            yield phrase


def for_region(value: str, region: str | None) -> str:
    """A table's value where it varies by region: "5/sun/2; GB IE: easter -21" is "easter -21" in Ireland."""
    general, *exceptions = value.split(";")
    for exception in exceptions:
        regions, _, regional = exception.partition(":")
        if region in regions.split():
            return regional.strip()
    return general


def _spellings(phrase: str) -> set[str]:
    """A phrase as people type it: also without its accents, its hyphens or its final full stop."""
    phrase = unicodedata.normalize("NFC", lower_case(phrase))
    forms = {phrase}
    if len(phrase) > 1:
        forms |= {phrase.replace("-", " "), phrase.removesuffix(".")}
    if not (phrase.isascii() or is_hangul(phrase[0])):
        decomposed = {unicodedata.normalize("NFD", form) for form in forms}
        # Kana keep their voicing marks, which come out as words of their own.
        forms |= {ACCENT.sub("", form).translate(WITHOUT_STROKES) for form in decomposed}
    return forms


def _number_tags(number: int) -> Tags:
    limits = {"count": (0, 999), "hour": (0, 24), "minute": (0, 59), "month_number": (1, 12)}
    tags = {tag: number for tag, (low, high) in limits.items() if low <= number <= high}
    # Other numbers are minutes only before the word for them: "à 19h un café" is not at 19:01.
    return tags | {"bare_minute": number} if number == 5 or 10 <= number < 60 else tags


def _spoken_tags(number: int) -> Tags:
    limits = {"spoken_day": (1, 31), "spoken_minute": (10, 59), "spoken_year": (0, 99)}
    tags = _number_tags(number) | {tag: number for tag, (low, high) in limits.items() if low <= number <= high}
    return tags | {"round_minute": number} if number in (5, 10, 20, 25) else tags


def _digit_tags(digits: str) -> Tags:
    if len(digits) > 4:
        return {"yyyymmdd": int(digits)} if len(digits) == 8 and digits.startswith(("19", "20")) else {}
    number = int(digits)
    if len(digits) > 2:
        tags: Tags = {"count": number} if number < 1000 else {}
        if 1600 <= number < 2200:
            tags["year"] = number
        if number < 2400 and number % 100 < 60:
            tags["hhmm"] = number
            if 100 < number < 1300 and digits.endswith(QUARTERS):
                tags["quarter_hhmm"] = number
            if len(digits) == 4:
                tags["padded"] = True
        return tags
    tags = _number_tags(number)
    if 1 <= number <= 31:
        tags["day"] = number
    if len(digits) == 2:
        tags["yy"] = number
        if number < 60:
            tags["mm"] = tags["bare_minute"] = number
            if number % 5 == 0:
                tags["round_mm"] = number
        if number < 10:
            tags["padded"] = True
    return tags


SHORT_NUMBERS = {digits: _digit_tags(digits) for number in range(100) for digits in (f"{number}", f"{number:02}")}


class _Node:
    """A word in the tree of phrases, with the tags of the phrase that it ends, if any."""

    __slots__ = ("kinds", "longer", "tags")

    def __init__(self, tags: Tags) -> None:
        self.tags = tags
        names = " ".join(tags)
        self.kinds = (names, TOUCHING + names)
        self.longer: dict[str, _Node] = {}


def _other_word(digits: str) -> _Node:
    """The node of a number that is in no phrase, or without digits of any other word."""
    if len(digits) == len("yyyymmdd"):
        return _Node(_digit_tags(digits))
    return _short_number(digits if len(digits) <= 4 else "")


@lru_cache(maxsize=4096)
def _short_number(digits: str) -> _Node:
    return _Node(_digit_tags(digits) if digits else {})


class Lexicon:
    """The phrases of one language, with those that all languages share."""

    def __init__(self, language: str) -> None:
        table = read_table(language)
        self.language = language
        self.afternoon_until: int = table["afternoon_until"]
        cues = table["cues"]
        passives = " ".join(f"{word}-{cue}" for word in cues.get("passive", "").split() for cue in cues["back"].split())
        self.direction_cues = cue_table({1: f"{cues['forward']} {passives}", -1: cues["back"]})
        self.daytime_cues = cue_table(
            {EVENING: cues["evening"], MORNING: cues["morning"], DAYTIME: cues.get("daytime", "")}
        )
        self.moving_cues = cue_table({1: cues.get("moving", ""), -1: cues.get("lasting", "")})
        self.moving_words = frozenset(cue.split()[-1] for cue, value in self.moving_cues.items() if value > 0)
        self.toward_words = frozenset(lower_case(cues["toward"]).split())
        self.small_words = frozenset(lower_case(cues["small"]).split())
        self.phrases: dict[tuple[str, ...], Tags] = {}
        self._add_words(read_table("shared"))
        self._add_words(table)
        self._add_calendar(table["calendar"])
        self._add_numbers(table["numbers"])

        self.vocabulary = frozenset(word for phrase in self.phrases for word in phrase)
        self.anchors = self._anchors()
        self.lone_words = frozenset(
            phrase[0] for phrase, tags in self.phrases.items() if len(phrase) == 1 and not LONE_TAGS.isdisjoint(tags)
        )
        self._tree = {digits: _Node(tags) for digits, tags in SHORT_NUMBERS.items()}
        for phrase, tags in sorted(self.phrases.items(), key=lambda entry: len(entry[0])):
            branches = self._tree
            for word in phrase[:-1]:
                if word not in branches:
                    branches[word] = _Node(_digit_tags(word) if word.isdecimal() and branches is self._tree else {})
                branches = branches[word].longer
            branches.setdefault(phrase[-1], _Node(tags))

    def may_stand_alone(self, word: str) -> bool:
        """Whether one word may be a whole expression: "tomorrow", "730" or "20250609"."""
        return word in self.lone_words or len(word) == len("yyyymmdd") or (len(word) > 2 and word.endswith(QUARTERS))

    def tokens(self, message: Message, first: int, stop: int) -> list[Token]:
        """`message.words[first:stop]` as tokens, taking the longest phrase at each point."""
        words, edges, tree = message.words, message.edges, self._tree
        tokens, end = [], -1
        while first < stop:
            word, start = words[first], edges[2 * first]
            numeric = word.isdecimal()
            node = longest = tree.get(word) or _other_word(word if numeric else "")
            if "yy" in node.tags and message.text.endswith(("'", "’"), 0, start):
                longest = _Node(node.tags | {"clipped_year": node.tags["yy"]})
            after = ahead = first + 1
            # A phrase that opens with digits is written closed up: "2day", but not "2 day".
            while ahead < stop and words[ahead] in node.longer:
                if numeric and edges[2 * ahead - 1] < edges[2 * ahead]:
                    break
                node = node.longer[words[ahead]]
                ahead += 1
                if node.tags and not ("closed_up" in node.tags and edges[2 * ahead - 1] - start > ahead - first):
                    longest, after = node, ahead
            kind, end = longest.kinds[start == end], edges[2 * after - 1]
            tokens.append(Token(longest.tags, first, after, start, end, kind))
            first = after
        return tokens

    def _anchors(self) -> frozenset[str]:
        """One word of each anchoring phrase, the rarest as far as the table shows: of "this evening", not "this"."""

        def rarity(word: str) -> tuple[bool, int]:
            return word not in self.small_words and COMMON_TAGS.isdisjoint(self.phrases.get((word,), ())), len(word)

        return frozenset(
            max(phrase, key=rarity) if len(phrase) > 1 else phrase[0]
            for phrase, tags in self.phrases.items()
            if not ANCHOR_TAGS.isdisjoint(tags) and not phrase[0].isdecimal()
        )

    def _add(self, entry: str, tags: Tags) -> None:
        for phrase in alternatives(entry):
            doubt = {f"?{tag}": True for tag in tags} if phrase.startswith("?") else {}
            phrase = phrase.removeprefix("?")
            # Korean is read by the syllable, but has spaces: 내일 is tomorrow, and 내 일 is my work.
            closed_up = {"closed_up": True} if len(phrase) > 1 and is_hangul(phrase) else {}
            for form in _spellings(phrase):
                self.phrases.setdefault(tuple(WORD.findall(form)), {}).update(tags, **doubt, **closed_up)

    def _add_words(self, table: dict[str, Any]) -> None:
        for tag, entry in table["words"].items():
            self._add(entry, {tag: True, "at": True} if tag == "clock_word" else {tag: True})
        for tag, entries in table["values"].items():
            for value, entry in entries.items():
                self._add(entry, self._valued_tags(tag, value))

    @staticmethod
    def _valued_tags(tag: str, value: str) -> Tags:
        if tag == "unit":
            return {tag: UNITS[value], f"{value}_unit": True}
        if tag == "unit_hence":
            return {tag: UNITS[value]}
        if tag == "amount":
            count, unit = value.split()
            return {tag: (UNITS[unit][0], UNITS[unit][1] * float(count))}
        if tag == "at_hour":
            return {tag: int(value), "hour": int(value)}
        if tag in ("days", "weekday") and " " in value:
            days, part = value.split()
            return {tag: int(days), "with_daypart": part}
        if tag == "period":
            return {tag: value, "daypart": value}
        if tag == "number":
            return _spoken_tags(int(value))
        if tag == "count":
            return {tag: float(value)}
        return {tag: int(value) if value.removeprefix("-").isdecimal() else value}

    def _add_calendar(self, calendar: dict[str, Any]) -> None:
        for month, entry in enumerate(calendar.get("months", ()), start=1):
            self._add(entry, {"month": month})
        for weekday, entry in enumerate(calendar["weekdays"]):
            self._add(entry, {"weekday": weekday})
            for part, ending in calendar.get("weekday_endings", {}).items():
                self._add(next(alternatives(entry)) + ending, {"weekday": weekday, "with_daypart": part})

    def _add_numbers(self, numbers: dict[str, Any]) -> None:
        names = dict(enumerate(numbers["cardinals"].split(",")))
        ordinals = dict(enumerate(numbers.get("ordinals", "").split(","), start=1))
        for tens, tens_name in enumerate(filter(None, numbers.get("tens", "").split(",")), start=2):
            names.setdefault(10 * tens, tens_name)
            for ones in range(1, 10):
                compounds = (
                    numbers["compound"].format(tens=left, ones=right)
                    for left in alternatives(tens_name)
                    for right in alternatives(names[ones])
                )
                names.setdefault(10 * tens + ones, "|".join(compounds))
        for number, entry in names.items():
            tags = _spoken_tags(number)
            if number < 10 and entry.strip() >= UNSPACED:  # It may begin the next word, as in 7点五道口见.
                tags.pop("bare_minute", None)
            if numbers.get("only_hours"):
                tags.pop("hour", None)
            self._add(entry, tags)
            if (prefix := numbers.get("minutes_prefix")) and "bare_minute" in tags:
                self._add("|".join(prefix + name for name in alternatives(entry)), {"half_past": number})
        for hour, entry in enumerate(numbers.get("hours", "").split(","), start=1):
            self._add(entry, {"hour": hour})
        for number, entry in ordinals.items():
            ending = numbers.get("ordinal_ending", "")
            self._add("|".join(stem + ending for stem in alternatives(entry)), {"ordinal": number})
        for suffix in alternatives(numbers.get("ordinal_suffixes", "")):
            for digits, tags in SHORT_NUMBERS.items():
                if "day" in tags:
                    ordinal = dict.fromkeys(("ordinal", "numeral_ordinal"), tags["day"])
                    self.phrases.setdefault((digits, *WORD.findall(suffix)), {}).update(ordinal)


lexicon = cache(Lexicon)
"""The lexicon of a language that has a table, built when first needed."""

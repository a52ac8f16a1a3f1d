"""Checks on what surrounds a match: digits that run on, words that it is only a piece of, greetings."""

import itertools
from collections.abc import Iterable

from textling.links.dates.lexicon import Token
from textling.links.dates.matching import Part
from textling.links.dates.message import LETTER, UNSPACED, is_hangul
from textling.links.lazy import regex

# Digits that run on are a price, a version, an address or a reference number.
# A star after a number multiplies, and three mask digits. One or two mark bold text, or a correction: "*9pm".
NUMBER_BEFORE = regex(r"(?<=\d[.:/*])|(?<=[$€£¥₹+=])|(?<=\*\*\*)|(?<=[$€£¥₹] )|(?<=\d,)\d{2,3}(?![\d:/])")
NUMBER_AFTER = regex(r"[.:/]\d|,\d{2,3}(?![\d:/])| ?[%％°]| ?[$€£¥₹](?! ?\d)|\*\d")
# An underscore joins two words, but at a word's edge it marks italics.
GLUED_BEFORE = regex(rf"(?<=[{LETTER}\d#$])|(?<=[\w#@/]_)|(?<=@)\D|(?<=\d-)\d")
GLUED_AFTER = regex(rf"[{LETTER}\d]|_\.?\w|(?<=\d)-\d|@[a-z]")
GREETED_TAGS = frozenset({"holiday", "weekday", "ordinal"})
LONE_DAY_RULES = frozenset({"day", "numbered day", "ordinal", "bare day", "day after a weekday"})
DAY_SLOTS = frozenset({"date", "until_day", "year"})
BRACKETS = (("(", ")"), ("（", "）"))
# In a sketch of the tokens, where a number is 0: more numbers in a row, or around one sign, than any date has.
ROW_OF_NUMBERS = regex(r"0{9,}|0(\W)(?:0\1){7,}0")
SHORTEST_ROW = 9
ROW_END = 5
"""The last tokens of a row may begin a date with the words after it."""


def possible_starts(tokens: list[Token], lower: str) -> Iterable[int]:
    """The tokens at which an expression may begin: all but those inside a long row of numbers."""
    if len(tokens) < SHORTEST_ROW:
        return range(len(tokens))
    sketch = "".join(
        ["0" if "count" in token.tags or lower[token.end - 1].isdecimal() else lower[token.start] for token in tokens]
    )
    edges = [0, *(edge for row in ROW_OF_NUMBERS.finditer(sketch) for edge in (row.start(), row.end() - ROW_END))]
    return itertools.chain.from_iterable(map(range, edges[::2], [*edges[1::2], len(tokens)]))


def stands_clear(part: Part, tokens: list[Token], lower: str) -> bool:
    """Whether the numbers at a part's edges are whole, and count nothing: not "$5.30", nor "at 5 stars"."""
    last = tokens[part.stop - 1]
    start, end = tokens[part.first].start, last.end
    if lower[start].isdecimal() and NUMBER_BEFORE.match(lower, start):
        return False
    if lower[end - 1].isdecimal() and NUMBER_AFTER.match(lower, end):
        return False
    if part.rule.name == "to a day" and "at" in tokens[part.first].tags and "hour" in last.tags:  # "June 3 until 5"
        return False
    if part.stop == len(tokens):
        return True
    following = tokens[part.stop].tags
    if "hour" in last.tags and part.rule.slot in DAY_SLOTS and ("meridiem" in following or "oclock" in following):
        return False
    if ("day" in last.tags or "ordinal" in last.tags) and _begins_a_date(part, tokens):
        return False
    if not (part.rule.doubtful or part.rule.slot == "until"):
        return True
    if "count" in last.tags:
        if "dash" in following and tokens[part.stop].start == end and part.stop + 1 < len(tokens):  # "at 24-hour shops"
            following = tokens[part.stop + 1].tags
        counts = "unit" in following and "daypart" not in following and part.rule.name != "colon"
        return not counts and "measure" not in following and "counter" not in following
    return not ("unit" in last.tags and "measure" in following and part.rule.slot == "clock")


def _begins_a_date(part: Part, tokens: list[Token]) -> bool:
    """Whether the part's last number belongs to a month after it, as the 3 does in "28 May - 3 June"."""
    is_range = part.rule.slot in ("until", "until_day") or part.rule.name == "span of hours"
    if not is_range and part.rule.name != "bare hour":
        return False
    after = [token.tags for token in tokens[part.stop : part.stop + 3]] + [{}, {}]
    month, day = after[1:3] if "of" in after[0] or "ordinal_dot" in after[0] else after[:2]
    # Not so in "at 3 may be" or "at 3 June 5th".
    return "month" in month and (is_range or not ("?month" in month or "day" in day or "ordinal" in day))


def starts_glued(lower: str, head: Token) -> bool:
    """Whether a span would start inside a word, a handle, a hashtag, a ticker symbol or a code."""
    start = head.start
    if lower[start] < UNSPACED:
        return GLUED_BEFORE.match(lower, start) is not None
    # Korean numerals are common syllables: 한 is "one", but not in 중요한 시기.
    return "count" in head.tags and start > 0 and is_hangul(lower[start - 1 : start + 1])


def ends_glued(lower: str, end: int) -> bool:
    """Whether a span would end inside one."""
    return lower[end - 1] < UNSPACED and GLUED_AFTER.match(lower, end) is not None


def is_blocked(chain: tuple[Part, ...], tokens: list[Token]) -> bool:
    """Whether the words around make the parts a greeting ("happy Friday"), or a piece of a date that we cannot give."""
    head, tail = chain[0], chain[-1]
    before = tokens[head.first - 1].tags if head.first else {}
    after = [token.tags for token in tokens[tail.stop : tail.stop + 2]]
    if "other_calendar" in before or (after and "greeting_after" in after[0]):
        return True
    if "greeting" in before and head.path[0][0] in GREETED_TAGS:
        return True
    # The day of an impossible date, such as "the 31st of February", must not become a date on its own.
    if head.rule.name in LONE_DAY_RULES and ("month_mark" in before or "month" in before):
        return True
    if tail.rule.name not in LONE_DAY_RULES or not after:
        return False
    return "month" in after[-1] if "of" in after[0] else "month" in after[0] and "?month" not in after[0]


def tidy_end(text: str, start: int, end: int) -> int:
    """Leave out a full stop that may end the sentence, and take in a bracket that the span opened."""
    if text[end - 1] == "." and text.count(".", max(start, end - 6), end) == 1:
        return end - 1
    for opening, closing in BRACKETS:
        if text.startswith(closing, end) and text.count(opening, start, end) > text.count(closing, start, end):
            return end + 1
    return end

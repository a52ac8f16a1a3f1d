"""Joins neighbouring parts into expressions, and makes links of those that hold up."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from textling.links.dates.clock import moment
from textling.links.dates.days import Setting
from textling.links.dates.lexicon import Lexicon, Token
from textling.links.dates.matching import Fields, Part, fields_of, match
from textling.links.dates.message import LETTER, Message
from textling.links.dates.scorer import features
from textling.links.link import Context, Link

Judge = Callable[[list[str], int, int], float]
"""Takes a doubtful part's features and offsets, and gives the probability that it belongs to a date or time."""

JOINERS = frozenset({"on", "of", "the", "comma", "dash", "open", "close", "joiner"})
CLOCK_JOINERS = frozenset({"at", "about", "clock_joiner"})
MAX_JOINERS = 3
MAX_PARTS = 7
CONFIRMING_SLOTS = frozenset({"meridiem", "period", "zone"})
LEAD_TAGS = ("at", "on", "day_article")
GREETED_TAGS = frozenset({"holiday", "weekday", "ordinal", "day"})
DAY_RULES = frozenset({"day", "ordinal", "bare day", "bare hour"})
UNSPACED = "\u3000"  # Chinese and Japanese lie above this

# Digits that run on are a price, a version, an address or a reference number.
NUMBER_BEFORE = re.compile(r"(?<=\d[.:/])|(?<=[$€£¥₹+*=])|(?<=[$€£¥₹] )|(?<=\d,)\d{2,3}(?![\d:/])")
NUMBER_AFTER = re.compile(r"[.:/]\d|,\d{2,3}(?![\d:/])| ?[%％°]| ?[$€£¥₹](?! ?\d)|\*\d")
GLUED_BEFORE = re.compile(rf"(?<=[{LETTER}\d_#])|(?<=@)\D|(?<=\d-)\d")
GLUED_AFTER = re.compile(rf"[{LETTER}\d_]|(?<=\d)-\d|@[a-z]")


class Reader:
    """Reads one stretch of a message in which every word is in the lexicon."""

    def __init__(self, message: Message, lexicon: Lexicon, tokens: list[Token], context: Context, judge: Judge) -> None:
        self.message, self.lexicon, self.tokens, self.context, self.judge = message, lexicon, tokens, context, judge
        self._parts: dict[int, list[Part]] = {}
        self._previous: tuple[int, date] | None = None

    def links(self) -> Iterator[Link]:
        """The stretch's links, in order."""
        index = 0
        while index < len(self.tokens):
            self._parts.pop(index - 1, None)
            for part in self._parts_at(index):
                if not part.rule.follows and (found := self._extend((part,), frozenset((part.rule.slot,)))):
                    link, index = found
                    yield link
                    break
            else:
                index += 1

    def _parts_at(self, index: int) -> list[Part]:
        parts = self._parts.get(index)
        if parts is None:
            parts = match(self.tokens, index)
            if parts:
                parts = [part for part in parts if self._stands_clear(part)]
            self._parts[index] = parts
        return parts

    def _stands_clear(self, part: Part) -> bool:
        """Whether a part's digits are whole numbers, and count nothing."""
        text, tokens = self.message.lower, self.tokens
        start, end = tokens[part.first].start, tokens[part.stop - 1].end
        if text[start].isdecimal() and NUMBER_BEFORE.match(text, start):
            return False
        if text[end - 1].isdecimal() and NUMBER_AFTER.match(text, end):
            return False
        if part.stop == len(tokens) or "count" not in tokens[part.stop - 1].tags:
            return True
        following = tokens[part.stop].tags
        open_ended = part.rule.doubtful or part.rule.slot.startswith("until")
        return not (open_ended and ("measure" in following or ("unit" in following and part.rule.name != "colon")))

    def _extend(self, chain: tuple[Part, ...], slots: frozenset[str]) -> tuple[Link, int] | None:
        """The first link that starts with these parts, trying longer readings first, and the token after it."""
        tokens, last = self.tokens, chain[-1]
        clock_only = False
        reach = 0 if len(chain) == MAX_PARTS else 1 if last.rule.leads else MAX_JOINERS + 1
        for index in range(last.stop, min(last.stop + reach, len(tokens))):
            for part in self._parts_at(index):
                rule = part.rule
                if rule.slot in slots or (clock_only and rule.slot not in ("clock", "period", "daypart")):
                    continue
                if rule.follows and (index > last.stop or last.rule.slot not in rule.follows):
                    continue
                if found := self._extend((*chain, part), slots | {rule.slot}):
                    return found
            if JOINERS.isdisjoint(tokens[index].tags):
                if CLOCK_JOINERS.isdisjoint(tokens[index].tags):
                    break
                clock_only = True
        return None if last.rule.leads else self._finish(chain, slots)

    def _finish(self, chain: tuple[Part, ...], slots: frozenset[str]) -> tuple[Link, int] | None:
        tokens, message = self.tokens, self.message
        for part in chain:
            needs = part.rule.needs
            if needs and needs.isdisjoint(slots) and not self._comes_after(part, needs):
                return None
        first, stop = chain[0].first, chain[-1].stop
        start, end = tokens[first].start, tokens[stop - 1].end
        if self._is_glued(start, end) or self._is_blocked(chain):
            return None
        fields: Fields = {}
        for part in chain:
            found = fields_of(part, tokens)
            if part.rule.slot == "year" and "year" in fields:
                return None
            if part.path[-1][0] == "zone_code" and not self._written(part).isupper():
                return None
            fields |= found
        score = self._score(chain, fields)
        if score < 0.5:
            return None
        # "June 3rd or the 5th": a day without a month takes it from the date just before.
        after = self._previous[1] if self._previous and first - self._previous[0] <= 2 else None
        resolved = moment(
            fields, Setting(self.context, message, self.lexicon, tokens[first].first, tokens[stop - 1].stop, after)
        )
        if resolved is None:
            return None
        value, day = resolved
        self._previous = (stop, day) if day else None
        end = self._tidy_end(start, end)
        return Link(start, end, message.text[start:end], "datetime", round(score, 3), value), stop

    def _comes_after(self, part: Part, tags: frozenset[str]) -> bool:
        # A slot's name is also the tag of its words, and those count only inside the expression.
        return part.first > 0 and any(tag in tags and tag in self.tokens[part.first - 1].tags for tag in LEAD_TAGS)

    def _written(self, part: Part) -> str:
        return self.message.text[self.tokens[part.first].start : self.tokens[part.stop - 1].end]

    def _is_glued(self, start: int, end: int) -> bool:
        """Whether the expression is only a piece of a word, a handle or a code. Unspaced scripts touch anything."""
        text = self.message.lower
        return bool(
            (text[start] < UNSPACED and GLUED_BEFORE.match(text, start))
            or (text[end - 1] < UNSPACED and GLUED_AFTER.match(text, end))
        )

    def _is_blocked(self, chain: tuple[Part, ...]) -> bool:
        """Whether the words around make a greeting of it ("happy Friday"), or a piece of an impossible date."""
        tokens, first, stop = self.tokens, chain[0].first, chain[-1].stop
        if first and "greeting" in tokens[first - 1].tags and chain[0].path[0][0] in GREETED_TAGS:
            return True
        if first and "other_calendar" in tokens[first - 1].tags:
            return True
        if first and "month_mark" in tokens[first - 1].tags and chain[0].rule.slot == "date":
            return True
        if stop < len(tokens) and "greeting_after" in tokens[stop].tags:
            return True
        return chain[-1].rule.name in DAY_RULES and any(
            "month" in token.tags for token in tokens[stop : stop + 2] if "?month" not in token.tags
        )

    def _score(self, chain: tuple[Part, ...], fields: Fields) -> float:
        """The probability of the expression's least likely part."""
        tokens, score = self.tokens, 1.0
        for position, part in enumerate(chain):
            marked = [
                index for index, (tag, _) in enumerate(part.path, start=part.first) if f"?{tag}" in tokens[index].tags
            ]
            if not marked:
                if not part.rule.doubtful:
                    continue
                following = chain[position + 1].rule.slot if position + 1 < len(chain) else ""
                if part.rule.slot == "clock" and following in CONFIRMING_SLOTS and self._adjacent(chain, position):
                    continue
            described = features(self.message, self.lexicon, tokens, chain, part, marked, fields)
            score = min(score, self.judge(described, tokens[part.first].start, tokens[part.stop - 1].end))
            if score < 0.5:
                break
        return score

    @staticmethod
    def _adjacent(chain: tuple[Part, ...], position: int) -> bool:
        return chain[position].stop == chain[position + 1].first

    def _tidy_end(self, start: int, end: int) -> int:
        """Leave out a full stop that may end the sentence, and take in a bracket that the expression opened."""
        text = self.message.text
        if text[end - 1] == "." and text.count(".", max(start, end - 5), end) == 1:
            return end - 1
        for opening, closing in ("()", "（）"):
            if text.startswith(closing, end) and text.count(opening, start, end) > text.count(closing, start, end):
                return end + 1
        return end

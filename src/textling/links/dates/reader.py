"""Joins neighbouring parts into expressions, and makes links of those that hold up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from textling.links.dates.boundaries import (
    ends_glued,
    is_blocked,
    possible_starts,
    stands_clear,
    starts_glued,
    tidy_end,
)
from textling.links.dates.company import LEAD_TAGS, OPENING_RULES, usable_matches
from textling.links.dates.days import Setting
from textling.links.dates.lexicon import Lexicon, Token
from textling.links.dates.matching import Fields, Part, fields_of
from textling.links.dates.message import Message
from textling.links.dates.ranges import joins_a_range
from textling.links.dates.scorer import features
from textling.links.dates.values import Value, value_of, value_of_range
from textling.links.link import Context, Link

Judge = Callable[[list[str], int, int], float]
"""Takes a doubtful part's features and offsets, and gives the probability that it belongs to a date or time."""

THRESHOLD = 0.5
JOINERS = frozenset({"on", "of", "the", "comma", "dash", "open", "close", "joiner"})
CLOCK_JOINERS = frozenset({"at", "about", "clock_joiner"})
CLOCK_SLOTS = frozenset({"clock", "period", "daypart"})
CONFIRMING_SLOTS = frozenset({"meridiem", "period", "zone", "until_marked"})
MAX_JOINERS = 3
# Far more than any real expression takes; it keeps the search short on text that is all numbers and date words.
MAX_READINGS = 24
LIST_GAP = 2
KEPT_PARTS = 200
"""How many tokens' parts are kept for the next readings; memory stays flat on a long stretch."""


@dataclass(slots=True)
class _Expression:
    """What `tokens[first:stop]` say."""

    first: int
    stop: int
    fields: Fields
    setting: Setting
    value: Value
    score: float


class Reader:
    """Reads one stretch of a message in which every word is in the lexicon."""

    def __init__(self, message: Message, lexicon: Lexicon, tokens: list[Token], context: Context, judge: Judge) -> None:
        self.message, self.lexicon, self.tokens, self.context, self.judge = message, lexicon, tokens, context, judge
        self._matches, self._usable = usable_matches(tokens)
        self._parts: dict[int, list[Part]] = {}
        self._last_reading = 0
        self._previous: _Expression | None = None
        self.readings = 0
        """How many readings it has tried in all, which is what takes the time."""

    def links(self) -> list[Link]:
        """The stretch's links, in order."""
        links = []
        for found in self._expressions() if self._usable & OPENING_RULES else ():
            if self._previous and (joined := self._as_range(self._previous, found)):
                found = joined
            elif self._previous:
                links.append(self._link(self._previous))
            self._previous = found
        return [*links, self._link(self._previous)] if self._previous else links

    def _as_range(self, near: _Expression, far: _Expression) -> _Expression | None:
        if near.value.until or not joins_a_range(self.tokens, near.first, near.stop, far.first):
            return None
        value = value_of_range(near.fields, far.fields, near.setting)
        return value and replace(near, stop=far.stop, value=value, score=min(near.score, far.score))

    def _link(self, found: _Expression) -> Link:
        text, start = self.message.text, self.tokens[found.first].start
        end = tidy_end(text, start, self.tokens[found.stop - 1].end)
        value, until, _ = found.value
        return Link(start, end, text[start:end], "datetime", round(found.score, 3), value, until=until)

    def _expressions(self) -> Iterator[_Expression]:
        opening, stop = self._usable & OPENING_RULES, 0
        for index in possible_starts(self.tokens, self.message.lower):
            if index < stop or not self._matches[index].rules & opening:
                continue
            if len(self._parts) > KEPT_PARTS:
                self._parts.clear()
            for part in () if starts_glued(self.message.lower, self.tokens[index]) else self._parts_at(index):
                self._last_reading = self.readings + MAX_READINGS
                if not part.rule.follows and (found := self._extend((part,), frozenset((part.rule.slot,)))):
                    stop = found.stop
                    yield found
                    break

    def _parts_at(self, index: int) -> Sequence[Part]:
        if not self._matches[index].rules & self._usable:
            return ()
        parts = self._parts.get(index)
        if parts is None:
            parts = self._parts[index] = list(
                filter(self._is_possible, self._matches[index].parts(index, self._usable))
            )
        return parts

    def _is_possible(self, part: Part) -> bool:
        """Rule a part out early where no other part could save it."""
        needs = part.rule.needs
        alone = len(self.tokens) == part.stop and not part.first
        if needs and (alone or (needs <= LEAD_TAGS and not self._has(part, frozenset(), needs))):
            return False
        return stands_clear(part, self.tokens, self.message.lower)

    def _extend(self, chain: tuple[Part, ...], slots: frozenset[str]) -> _Expression | None:
        """The first expression that starts with these parts, trying longer readings first."""
        tokens, last = self.tokens, chain[-1]
        self.readings += 1
        clock_only = paused = False
        for index in range(last.stop, min(last.stop + 1 + (0 if last.rule.leads else MAX_JOINERS), len(tokens))):
            for part in self._parts_at(index):
                rule = part.rule
                if rule.slot in slots or (clock_only and rule.slot not in CLOCK_SLOTS):
                    continue
                if paused and not _joins_over_comma(last.rule.slot, rule.slot):
                    continue
                if rule.follows and (index > last.stop or last.rule.slot not in rule.follows):
                    continue
                if self.readings < self._last_reading and (found := self._extend((*chain, part), slots | {rule.slot})):
                    return found
            paused = paused or "comma" in tokens[index].tags
            if JOINERS.isdisjoint(tokens[index].tags):
                if CLOCK_JOINERS.isdisjoint(tokens[index].tags):
                    break
                clock_only = True
        return None if last.rule.leads else self._finish(chain, slots)

    def _finish(self, chain: tuple[Part, ...], slots: frozenset[str]) -> _Expression | None:
        """The expression that exactly these parts make, if they make one."""
        for part in chain:
            if part.rule.needs and not self._has(part, slots, part.rule.needs):
                return None
        tokens, message = self.tokens, self.message
        first, stop = chain[0].first, chain[-1].stop
        if ends_glued(message.lower, tokens[stop - 1].end) or is_blocked(chain, tokens):
            return None
        fields = self._fields(chain)
        if fields is None or (score := self._score(chain, slots, fields)) < THRESHOLD:
            return None
        is_move = first > 0 and "moved" in tokens[first - 1].tags
        # In "June 3rd or the 5th", the second day is counted from the first.
        previous = self._previous
        after = previous.value.day if previous and first - previous.stop <= LIST_GAP and not is_move else None
        place = tokens[first].first, tokens[stop - 1].stop
        setting = Setting(self.context, message, self.lexicon, *place, after, direction=is_move)
        value = value_of(fields, setting)
        return value and _Expression(first - self._is_announced(chain[0]), stop, fields, setting, value, score)

    def _has(self, part: Part, slots: frozenset[str], company: frozenset[str]) -> bool:
        """Whether `company` names one of the expression's slots, or a tag of the word before the part."""
        if not company.isdisjoint(slots):
            return True
        return part.first > 0 and not (company & LEAD_TAGS).isdisjoint(self.tokens[part.first - 1].tags)

    def _is_announced(self, part: Part) -> bool:
        """Whether a clock time follows a word that says "the hour", as in "pukul 14.00"."""
        return part.first > 0 and "clock_word" in self.tokens[part.first - 1].tags and part.rule.slot == "clock"

    def _fields(self, chain: tuple[Part, ...]) -> Fields | None:
        fields: Fields = {}
        for part in chain:
            if part.rule.slot == "year" and "year" in fields:
                return None
            if part.rule.slot == "weekday" and ("day" in fields or "left" in fields):
                fields["must_agree"] = True
            last = self.tokens[part.stop - 1]
            if part.path[-1][0] == "zone_code" and not self.message.text[last.start : last.end].isupper():
                return None
            fields |= fields_of(part, self.tokens)
        return fields

    def _score(self, chain: tuple[Part, ...], slots: frozenset[str], fields: Fields) -> float:
        """The probability of the expression's least likely part."""
        tokens, score = self.tokens, 1.0
        for part in chain:
            rule = part.rule
            if "itself" in rule.settled_by or (rule.settled_by and self._has(part, slots, rule.settled_by)):
                continue
            if self._is_announced(part):
                continue
            marked = [index for index, (tag, _) in enumerate(part.path, part.first) if f"?{tag}" in tokens[index].tags]
            if marked or (rule.doubtful and not _is_confirmed(part, chain)):
                described = features(self.message, self.lexicon, tokens, chain, part, marked, fields)
                score = min(score, self.judge(described, tokens[part.first].start, tokens[part.stop - 1].end))
                if score < THRESHOLD:
                    break
        return score


def _joins_over_comma(left: str, right: str) -> bool:
    """Whether two slots join: "June 3, 2025" is one date, but the comma in "Friday, in an hour" parts two."""
    return left == "date" if right == "year" else "shift" not in (left, right)


def _is_confirmed(part: Part, chain: tuple[Part, ...]) -> bool:
    """Whether a clock time is followed at once by a word such as "pm", which leaves no doubt."""
    return part.rule.slot == "clock" and any(
        other.first == part.stop and other.rule.slot in CONFIRMING_SLOTS for other in chain
    )

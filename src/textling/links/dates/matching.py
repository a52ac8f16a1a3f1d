"""Finds every pattern of the grammar that starts at each token."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from textling.links.dates.grammar import FIELDS, RULES, Rule
from textling.links.dates.lexicon import TOUCHING, Token

Fields = dict[str, Any]
"""What a part or an expression says, such as {"month": 3, "day": 14}."""
Reading = tuple[tuple[str, str], ...]
"""The tag and the field of each token in a row."""
RuleSet = int
"""Bit `n` stands for `RULES[n]`."""


@dataclass(slots=True)
class Part:
    """A rule that matched `tokens[first:stop]`, reading each as the tag and field in `path`."""

    rule: Rule
    first: int
    stop: int
    path: Reading


class _Step(NamedTuple):
    tags: tuple[str, ...]
    field: str
    glued: bool
    optional: bool


@cache
def _step(source: str) -> _Step:
    field, _, choices = source.strip("~?").rpartition("=")
    tags = tuple(choices.split("|"))
    return _Step(tags, field or (tags[0] if tags[0] in FIELDS else ""), source[0] == "~", source[-1] == "?")


_Remainder = tuple[int, tuple[_Step, ...]]
"""A rule's number and the steps left of one of its patterns."""


class _State:
    """A node in the tree of all patterns. It branches when first reached, as most branches never are."""

    def __init__(self, remainders: list[_Remainder], path: Reading) -> None:
        self.remainders, self.path = remainders, path
        self.finished = {rule for rule, steps in remainders if all(step.optional for step in steps)}
        self._branches: dict[str, list[tuple[bool, _State]]] | None = None

    def branches(self) -> dict[str, list[tuple[bool, "_State"]]]:
        """For each tag: whether its token must touch the one before, and where it leads."""
        # Not a cached_property: in Python 3.11 that takes a lock, which fork could copy while it is held.
        if self._branches is not None:
            return self._branches
        groups: dict[tuple[str, str, bool], list[_Remainder]] = {}
        for rule, steps in self.remainders:
            for index, step in enumerate(steps):
                for tag in step.tags:
                    groups.setdefault((tag, step.field, step.glued), []).append((rule, steps[index + 1 :]))
                if not step.optional:
                    break
        branches: dict[str, list[tuple[bool, _State]]] = {}
        for (tag, field, glued), remainders in groups.items():
            branches.setdefault(tag, []).append((glued, _State(remainders, (*self.path, (tag, field)))))
        self._branches = branches
        return branches


class Match:
    """Every pattern that a row of tokens fits so far: a state of an automaton that is built as it is walked.

    A token has several tags, so it leads to several nodes of the tree. Here that is one step, by the token's `kind`.
    """

    def __init__(self, states: tuple[_State, ...], shorter: list[tuple[int, Reading]]) -> None:
        self._states = states
        ended = sorted(((rule, state.path) for state in states for rule in state.finished), key=lambda pair: pair[0])
        # A shorter distance would be a wrong one: "in an hour" is no reading of "in an hour and a half".
        self._found = ended + [pair for pair in shorter if not ended or RULES[pair[0]].slot != "shift"]
        self.rules: RuleSet = sum({1 << rule for rule, _ in self._found})
        self.steps: dict[str, Match | None] = {}
        self._longer: dict[tuple[_State, ...], Match] = {}

    def add_step(self, token: Token) -> "Match | None":
        """The match that is one such token longer, if any pattern goes on with it."""
        touches = token.kind.startswith(TOUCHING)
        reached = tuple(
            following
            for state in self._states
            for tag in token.tags
            for glued, following in state.branches().get(tag, ())
            if touches or not glued
        )
        if reached and reached not in self._longer:
            self._longer[reached] = Match(reached, self._found)
        longer = self.steps[token.kind] = self._longer.get(reached)
        return longer

    def parts(self, first: int, rules: RuleSet) -> list[Part]:
        """The parts that some of the rules give, longest first, where the match starts at token `first`."""
        return [Part(RULES[rule], first, first + len(path), path) for rule, path in self._found if rules >> rule & 1]


_PATTERNS = [(n, tuple(map(_step, pattern.split()))) for n, rule in enumerate(RULES) for pattern in rule.patterns]
_START = Match((_State(_PATTERNS, ()),), [])


def match(tokens: list[Token]) -> list[Match]:
    """The longest match from each token."""
    matches, count = [], len(tokens)
    for first in range(count):
        current, index = _START, first
        while index < count:
            try:
                longer = current.steps[tokens[index].kind]
            except KeyError:
                longer = current.add_step(tokens[index])
            if longer is None:
                break
            current = longer
            index += 1
        matches.append(current)
    return matches


def fields_of(part: Part, tokens: list[Token]) -> Fields:
    """The values that a part holds. Counts and units add up in `shift_seconds`, `shift_days` and `shift_months`."""
    fields: Fields = dict(part.rule.sets)
    count = size = 0.0
    measure = ""
    for index, (tag, field) in enumerate(part.path, start=part.first):
        if not field:
            continue
        tags = tokens[index].tags
        value = tags[tag]
        if field == "count":
            count = value
        elif field == "yyyymmdd":
            fields |= {"year": value // 10000, "month": value // 100 % 100, "day": value % 100}
        elif field == "tenths":
            count += value / 10 ** (tokens[index].end - tokens[index].start)
        elif field in ("unit", "amount"):
            measure, size = f"shift_{value[0]}", value[1]
            fields[measure] = fields.get(measure, 0) + (count if field == "unit" else 1) * size
        elif field == "extra" and not measure:
            count += 0.5
        elif field in ("extra", "minutes"):
            fields[measure] += size * (0.5 if field == "extra" else value / 60)
        else:
            fields["noon" if tag == "noon" and field == "hour" else field] = value
            if "both_ways" in tags:
                fields["both_ways"] = True
            if "with_daypart" in tags:
                fields["daypart"] = tags["with_daypart"]
            elif field in ("hour", "hhmm", "last_hour") and "padded" in tags:
                fields["last_padded" if field == "last_hour" else "padded"] = True
            elif field == "minute" and tag in ("mm", "round_mm"):
                fields["digital"] = True
    return fields

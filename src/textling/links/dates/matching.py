"""Finds every pattern of the grammar that starts at a token."""

from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from textling.links.dates.grammar import FIELDS, RULES, Rule
from textling.links.dates.lexicon import Token

Fields = dict[str, Any]
"""What a part or an expression says, such as {"month": 3, "day": 14}."""


class Part(NamedTuple):
    """A rule that matched `tokens[first:stop]`, reading each as the tag and field in `path`."""

    rule: Rule
    first: int
    stop: int
    path: tuple[tuple[str, str], ...]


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

    def __init__(self, remainders: list[_Remainder], path: tuple[tuple[str, str], ...]) -> None:
        self.remainders, self.path = remainders, path
        self.finished = sorted({rule for rule, steps in remainders if all(step.optional for step in steps)})
        self.branches: dict[str, list[tuple[bool, _State]]] | None = None

    def branch(self) -> dict[str, list[tuple[bool, "_State"]]]:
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
        self.branches = branches
        return branches


_ROOT = _State(
    [(number, tuple(map(_step, pattern.split()))) for number, rule in enumerate(RULES) for pattern in rule.patterns],
    (),
)
_BY_PREFERENCE = itemgetter(0, 1)


def match(tokens: list[Token], first: int) -> list[Part]:
    """The parts that start at `tokens[first]`, longest first."""
    found = []
    states = [_ROOT]
    previous_end = tokens[first - 1].end if first else -1
    for index in range(first, len(tokens)):
        tags, _, _, start, end = tokens[index]
        touches = start == previous_end
        reached = []
        for state in states:
            branches = state.branches
            if branches is None:
                branches = state.branch()
            for tag in tags:
                if tag in branches:
                    for glued, following in branches[tag]:
                        if touches or not glued:
                            reached.append(following)
                            for rule in following.finished:
                                found.append((-index, rule, following.path))
        if not reached:
            break
        states, previous_end = reached, end
    if not found:
        return []
    found.sort(key=_BY_PREFERENCE)
    parts = [Part(RULES[rule], first, 1 - negated, path) for negated, rule, path in found]
    # A shorter distance would be a wrong one: "in an hour" is no reading of "in an hour and a half".
    return [part for part in parts if part.rule.slot != "shift" or part.stop == parts[0].stop]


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
        elif field == "unit":
            measure, size = f"shift_{value[0]}", value[1]
            fields[measure] = fields.get(measure, 0) + count * size
        elif field == "extra" and not measure:
            count += 0.5
        elif field in ("extra", "minutes"):
            fields[measure] += size * (0.5 if field == "extra" else value / 60)
        else:
            fields["noon" if tag == "noon" and field == "hour" else field] = value
            if "with_daypart" in tags:
                fields["daypart"] = tags["with_daypart"]
            elif field in ("hour", "hhmm") and "padded" in tags:
                fields["padded"] = True
            elif field == "minute" and tag == "mm":
                fields["digital"] = True
    return fields

"""Expands the phrase templates of a recipe.

A template is text with choices and slots: "[call|ring] me [at|on|] {phone}". A slot names a list of templates or
a function. {1-12} and {01-12} are numbers in a range, and {d4} is four digits.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random

from textling.errors import TextlingError
from textling.files import read_toml

_SYNTAX = re.compile(r"([\[|\]]|\{[^{}]+\})")
_RANGE = re.compile(r"(\d+)-(\d+)")

Slot = Callable[["Grammar", Random], str]
Template = list["str | Slot | list[Template]"]
Rules = dict[str, list[Template]]


def parse(source: str) -> Template:
    """A template, ready to expand."""
    open_choices: list[list[Template]] = [[[]]]
    for part in filter(None, _SYNTAX.split(source)):
        if part == "[":
            open_choices.append([[]])
        elif part in "|]" and len(open_choices) == 1:
            raise TextlingError(f"The template {source!r} has a {part} outside brackets.")
        elif part == "|":
            open_choices[-1].append([])
        elif part == "]":
            choice = open_choices.pop()
            open_choices[-1][-1].append(choice)
        else:
            open_choices[-1][-1].append(_slot(part[1:-1]) if _SYNTAX.fullmatch(part) else part)
    if len(open_choices) > 1:
        raise TextlingError(f"The template {source!r} has a [ that is never closed.")
    return open_choices[0][0]


def _slot(name: str) -> Slot:
    if bounds := _RANGE.fullmatch(name):
        low, high, width = int(bounds[1]), int(bounds[2]), len(bounds[1])
    elif name[0] == "d" and name[1:].isdecimal():
        low, high, width = 0, 10 ** int(name[1:]) - 1, int(name[1:])
    else:
        return lambda grammar, rng: grammar.say(name, rng)
    return lambda _, rng: str(low + int(rng.random() * (high - low + 1))).zfill(width)


def parse_rules(table: Mapping[str, str]) -> Rules:
    """Rules from a TOML table, whose strings hold a template on each line."""
    return {name: [parse(line) for line in lines.splitlines() if line.strip()] for name, lines in table.items()}


@cache
def read_rules(path: Path) -> Rules:
    """The rules of a phrase file."""
    return parse_rules(read_toml(path))


class Grammar:
    """Rules, with the functions that fill the slots for which there is no rule."""

    def __init__(self, rules: Rules, functions: Mapping[str, Callable[[Random], str]]) -> None:
        self.rules = rules
        self.functions = functions

    def say(self, name: str, rng: Random) -> str:
        """One text for a slot."""
        if templates := self.rules.get(name):
            return self._expand_one(templates, rng)
        if name not in self.functions:
            raise TextlingError(
                f"A phrase file uses the slot {{{name}}}, which has no rule. Add one, or mend the name."
            )
        return self.functions[name](rng)

    def _expand_one(self, choice: list[Template], rng: Random) -> str:
        text = ""
        for part in choice[int(rng.random() * len(choice))]:
            if isinstance(part, str):
                text += part
            else:
                text += self._expand_one(part, rng) if isinstance(part, list) else part(self, rng)
        return text

"""Expands the phrase templates of a recipe.

A template is text with choices and slots: "[call|ring] me [at|on|] {phone}". A slot names a list of templates or
a function. {1-12} and {01-12} are numbers in a range, and {d4} is four digits.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from textling.errors import TextlingError
from textling.files import read_toml

_SYNTAX = re.compile(r"([\[|\]]|\{[^{}]+\})")
_RANGE = re.compile(r"(\d+)-(\d+)")


class _Slot(NamedTuple):
    name: str


class _Number(NamedTuple):
    low: int
    high: int
    width: int


Template = list["str | _Slot | _Number | list[Template]"]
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


def _slot(name: str) -> _Slot | _Number:
    if bounds := _RANGE.fullmatch(name):
        return _Number(int(bounds[1]), int(bounds[2]), len(bounds[1]))
    if name[0] == "d" and name[1:].isdecimal():
        return _Number(0, 10 ** int(name[1:]) - 1, int(name[1:]))
    return _Slot(name)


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
            return self._expand(templates[int(rng.random() * len(templates))], rng)
        if name not in self.functions:
            raise TextlingError(
                f"A phrase file uses the slot {{{name}}}, which has no rule. Add one, or mend the name."
            )
        return self.functions[name](rng)

    def _expand(self, template: Template, rng: Random) -> str:
        text = ""
        for part in template:
            if isinstance(part, str):
                text += part
            elif isinstance(part, list):
                text += self._expand(part[int(rng.random() * len(part))], rng)
            elif isinstance(part, _Slot):
                text += self.say(part.name, rng)
            else:
                text += str(part.low + int(rng.random() * (part.high - part.low + 1))).zfill(part.width)
        return text

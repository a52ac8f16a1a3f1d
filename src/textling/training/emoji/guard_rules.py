"""Expands the recipe's guard rules into the plain lists that a model folder holds."""

from itertools import product
from typing import Any

from textling.text.emoji_forms import EMOJI, qualified_form
from textling.training.recipe import RECIPES, read_toml


def guard_rules() -> list[dict[str, Any]]:
    """The rules of recipes/emoji/guards.toml, as `textling.emoji.guards` reads them."""
    rules: list[dict[str, Any]] = read_toml(RECIPES / "emoji" / "guards.toml")["rule"]
    for rule in rules:
        for key in rule.keys() & {"blocked", "signal_emoji"}:
            rule[key] = [qualified_form(emoji) for emoji in EMOJI.findall(rule[key])]
        phrases = _expand(rule["phrases"])
        plurals = [word + "s" for word in phrases if " " not in word and not word.endswith(("s", "ed", "ing", "sh"))]
        rule["phrases"] = sorted({*phrases, *plurals})
        rule["idioms"] = _expand(rule.get("idioms", []))
    return rules


def _expand(patterns: list[str]) -> list[str]:
    return [" ".join(words) for pattern in patterns for words in product(*(s.split("|") for s in pattern.split()))]

"""Expands the recipe's guard rules into the plain lists that a model folder holds."""

from typing import Any

from textling.files import read_toml
from textling.text.emoji_forms import EMOJI, qualified_form
from textling.training.emoji.lexicon import expand_patterns
from textling.training.recipe import RECIPES


def guard_rules() -> list[dict[str, Any]]:
    """The rules of recipes/emoji/guards.toml, as `textling.emoji.guards` reads them."""
    rules: list[dict[str, Any]] = read_toml(RECIPES / "emoji" / "guards.toml")["rule"]
    for rule in rules:
        for key in rule.keys() & {"blocked", "signal_emoji"}:
            rule[key] = [qualified_form(emoji) for emoji in EMOJI.findall(rule[key])]
        phrases = expand_patterns(rule["phrases"])
        plurals = [word + "s" for word in phrases if " " not in word and not word.endswith(("s", "ed", "ing", "sh"))]
        rule["phrases"] = sorted({*phrases, *plurals})
        rule["idioms"] = expand_patterns(rule.get("idioms", []))
    return rules

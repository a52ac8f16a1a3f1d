"""Expands the recipe's guard rules into the plain lists that a model folder holds."""

from typing import Any

from textling.files import read_toml
from textling.text.emoji_forms import EMOJI, qualified_form
from textling.training.emoji.lexicon import expand_patterns
from textling.training.emoji.written import WRITTEN


def guard_rules(knows_grave: bool = False) -> list[dict[str, Any]]:
    """The rules of recipes/emoji/guards.toml, as `textling.emoji.guards` reads them.

    Args:
        knows_grave: Whether the model has learned the verdict. If not, the rules that need it go by their phrases.
    """
    rules: list[dict[str, Any]] = read_toml(WRITTEN / "guards.toml")["rule"]
    languages = [read_toml(path) for path in sorted(WRITTEN.glob("groups/*.toml"))]
    for rule in rules:
        for key in rule.keys() & {"blocked", "signal_emoji", "excusing_emoji"}:
            rule[key] = [qualified_form(emoji) for emoji in EMOJI.findall(rule[key])]
        fallback = rule.pop("phrases_without_verdict", [])
        for key in ("signal_emoji", "signal_share") if knows_grave else ("grave_above", "unread"):
            rule.pop(key, None)
        phrases = expand_patterns(rule["phrases"] + ([] if knows_grave else fallback))
        plurals = [word + "s" for word in phrases if " " not in word and not word.endswith(("s", "ed", "ing", "sh"))]
        groups = rule.pop("groups", [])
        others = {entry for language in languages for group in groups for entry in language[group]}
        others.update(rule.pop("others", []))
        # Shorter Latin stems would make every English message pay for one more look.
        others = {entry.rstrip("*") if entry.isascii() and len(entry) <= 4 else entry for entry in others}
        rule["phrases"] = sorted({*phrases, *plurals, *(entry for entry in others if "*" not in entry)})
        rule["stems"] = sorted(entry.removesuffix("*") for entry in others if "*" in entry)
        rule["idioms"] = expand_patterns(rule.get("idioms", []))
    return [rule for rule in rules if rule["phrases"] or rule.keys() & {"unread", "grave_above"}]

"""Rules out the parts that need company which their stretch lacks. In "one of the", that is all of them."""

from collections.abc import Callable
from functools import lru_cache

from textling.links.dates.grammar import RULES, Rule
from textling.links.dates.lexicon import Token
from textling.links.dates.matching import Match, RuleSet

LEAD_TAGS = frozenset({"at", "on", "day_article", "moved"})
"""The tags that a rule's `needs` and `settled_by` may ask of the word before a part."""


def _rules_where(test: Callable[[Rule], object]) -> RuleSet:
    return sum(1 << number for number, rule in enumerate(RULES) if test(rule))


OPENING_RULES = _rules_where(lambda rule: not rule.follows)


def usable_rules(tokens: list[Token], matches: list[Match]) -> RuleSet:
    """The matched rules that could be part of an expression. It may name too many, but never too few."""
    matched = led = after_this = 0
    for token, match in zip(tokens, matches, strict=True):
        matched |= match.rules
        led |= match.rules & after_this
        after_this = 0 if LEAD_TAGS.isdisjoint(token.tags) else _led_by(LEAD_TAGS.intersection(token.tags))
    return matched and _in_company(matched, led)


@lru_cache
def _led_by(tags: frozenset[str]) -> RuleSet:
    return _rules_where(lambda rule: rule.needs & tags)


@lru_cache(maxsize=4096)
def _in_company(rules: RuleSet, led: RuleSet) -> RuleSet:
    """Drop the rules that lack a slot, then those that leaned on them. The word before meets the needs of `led`."""
    members = {1 << number: rule for number, rule in enumerate(RULES) if rules >> number & 1}
    slots = {rule.slot for rule in members.values()}
    kept = sum(
        bit
        for bit, rule in members.items()
        if (not rule.needs or rule.needs & slots or bit & led) and (not rule.follows or rule.follows & slots)
    )
    return kept if kept == rules else _in_company(kept, led)

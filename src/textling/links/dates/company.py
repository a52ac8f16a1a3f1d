"""Rules out the parts that need company which their stretch lacks. In "one of the", that is all of them."""

from collections.abc import Callable
from functools import lru_cache

from textling.links.dates.grammar import RULES, Rule
from textling.links.dates.lexicon import Token
from textling.links.dates.matching import Match, RuleSet, match

LEAD_TAGS = frozenset({"at", "on", "day_article", "moved"})
"""The tags that a rule's `needs` and `settled_by` may ask of the word before a part."""


def _rules_where(test: Callable[[Rule], object]) -> RuleSet:
    return sum(1 << number for number, rule in enumerate(RULES) if test(rule))


OPENING_RULES = _rules_where(lambda rule: not rule.follows)


# Phone numbers, prices and "one of the" come in a few shapes, again and again.
_LONGEST_KEPT, _MOST_KEPT = 12, 5_000
_kept: dict[tuple[str, ...], tuple[list[Match], RuleSet]] = {}


def usable_matches(tokens: list[Token]) -> tuple[list[Match], RuleSet]:
    """The longest match from each token, and which of their rules could be part of an expression."""
    kinds = tuple([token.kind for token in tokens])
    found = _kept.get(kinds)
    if found is None:
        matches = match(tokens)
        found = matches, _usable_rules(tokens, matches)
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        if len(kinds) <= _LONGEST_KEPT:
            _kept[kinds] = found
    return found


def _usable_rules(tokens: list[Token], matches: list[Match]) -> RuleSet:
    """It may name too many, but never too few."""
    matched = led = after_this = 0
    for token, longest in zip(tokens, matches, strict=True):
        matched |= longest.rules
        led |= longest.rules & after_this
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

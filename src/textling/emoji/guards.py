"""Rules that keep insulting or tactless emoji away from a message. The rules are data in the model folder."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Guard:
    """One rule: when a message holds one of `phrases`, outside the harmless `idioms`, `blocked` are not shown.

    It also applies when the model gives `signal_emoji` more than `signal_share` in all, which catches what no list
    can, such as "she didn't wake up".
    """

    def __init__(self, rule: Mapping[str, Any], class_of: Mapping[str, int]) -> None:
        self.name: str = rule["name"]
        self.blocked = frozenset[str](rule["blocked"])
        self.classes = _classes(rule["blocked"], class_of)
        self.signal = _classes(rule.get("signal_emoji", []), class_of)
        self.signal_share: float = rule.get("signal_share", 1.0)
        self.phrases: dict[str, list[str]] = {}
        """By their last word, and with a space at both ends."""
        for phrase in rule["phrases"]:
            self.phrases.setdefault(phrase.rpartition(" ")[2], []).append(f" {phrase} ")
        self._idioms = [f" {idiom} " for idiom in rule.get("idioms", [])]

    def matches(self, words: Sequence[str]) -> bool:
        """Whether `words` hold one of the phrases."""
        if not (last_words := self.phrases.keys() & words):
            return False
        line = f" {' '.join(words)} "
        found = [phrase for word in last_words for phrase in self.phrases[word] if phrase in line]
        for idiom in self._idioms if found else ():
            line = line.replace(idiom, " | ")
        return any(phrase in line for phrase in found)


class Guards:
    """All of a model's rules."""

    def __init__(self, rules: Sequence[Mapping[str, Any]], class_of: Mapping[str, int]) -> None:
        self._guards = [Guard(rule, class_of) for rule in rules]
        self._signalled = [guard for guard in self._guards if len(guard.signal)]
        self._last_words = frozenset(word for guard in self._guards for word in guard.phrases)

    def applying(self, words: list[str], probabilities: NDArray[np.float32]) -> list[Guard]:
        """The rules that a message sets off."""
        found = [g for g in self._signalled if sum(probabilities[g.signal].tolist()) > g.signal_share]
        if not self._last_words.isdisjoint(words):
            found += [guard for guard in self._guards if guard not in found and guard.matches(words)]
        return found


def _classes(emoji: Sequence[str], class_of: Mapping[str, int]) -> NDArray[np.intp]:
    return np.array([class_of[one] for one in emoji if one in class_of], np.intp)

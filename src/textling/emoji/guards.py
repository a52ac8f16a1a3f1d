"""Rules that keep insulting or tactless emoji away from a message. The rules are data in the model folder."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.emoji.words import split_words
from textling.text.emoji_forms import EMOJI, fold, plain_form


class Guard:
    """One rule: when a message holds one of `phrases`, outside the harmless `idioms`, `blocked` are not shown.

    It also applies when the model gives `signal_emoji` more than `signal_share` in all, which catches what no list
    can, such as "she didn't wake up".
    """

    def __init__(self, rule: Mapping[str, Any], class_of: Mapping[str, int]) -> None:
        self.name: str = rule["name"]
        self.blocked = frozenset(_emoji(rule["blocked"], class_of))
        self.classes = _classes(self.blocked, class_of)
        self.signal = _classes(_emoji(rule.get("signal_emoji", []), class_of), class_of)
        self.signal_share = float(rule.get("signal_share", 1))
        self.phrases: dict[str, list[str]] = {}
        """By their longest word, and with a space at both ends."""
        for phrase in _as_read(rule["phrases"]):
            self.phrases.setdefault(max(phrase.split(" "), key=len), []).append(f" {phrase} ")
        self.keys = frozenset(self.phrases)
        self._idioms = [f" {idiom} " for idiom in _as_read(rule.get("idioms", []))]

    def matches(self, words: Sequence[str]) -> bool:
        """Whether `words` hold one of the phrases."""
        line = f" {' '.join(words)} "
        found = [phrase for word in self.keys.intersection(words) for phrase in self.phrases[word] if phrase in line]
        for idiom in self._idioms if found else ():
            line = line.replace(idiom, " | ")
        return any(phrase in line for phrase in found)


class Guards:
    """All of a model's rules."""

    def __init__(self, rules: Sequence[Mapping[str, Any]], class_of: Mapping[str, int]) -> None:
        self._guards = [Guard(rule, class_of) for rule in rules]
        self._signalled = [guard for guard in self._guards if len(guard.signal)]
        self._keys = frozenset(word for guard in self._guards for word in guard.keys)

    def applying(self, words: list[str], probabilities: NDArray[np.float32]) -> list[Guard]:
        """The rules that a message sets off."""
        found = [g for g in self._signalled if sum(probabilities[g.signal].tolist()) > g.signal_share]
        if keys := self._keys.intersection(words):
            cued = [guard for guard in self._guards if not keys.isdisjoint(guard.keys) and guard not in found]
            found += [guard for guard in cued if guard.matches(words)]
        return found


def _as_read(phrases: list[str]) -> list[str]:
    """Phrases as `split_words` would give them, since people edit the rules: "Don't go" is "dont go"."""
    if not isinstance(phrases, list):
        raise TypeError("phrases and idioms are lists")
    return [
        p if p.islower() and p.replace(" ", "").isalpha() and p.isascii() else " ".join(split_words(p)) for p in phrases
    ]


def _emoji(written: Iterable[str], class_of: Mapping[str, int]) -> list[str]:
    forms = [form for entry in written for form in EMOJI.findall(entry)]
    return [form if form in class_of else plain_form(form) or fold(form) for form in forms]


def _classes(emoji: Iterable[str], class_of: Mapping[str, int]) -> NDArray[np.intp]:
    return np.array([class_of[one] for one in emoji if one in class_of], np.intp)

"""Rules that keep insulting or tactless emoji away from a message. The rules are data in the model folder."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.emoji.words import split_words
from textling.text.emoji_forms import EMOJI, fold, plain_form

Cue = str | tuple[str, str]
"""A phrase's only word, or its first two. A message is searched for a phrase only if it holds the cue."""


class Guard:
    """One rule: when a message holds one of `phrases`, outside the harmless `idioms`, `blocked` are not shown.

    It also applies when the model gives `signal_emoji` more than `signal_share` in all, which catches what no list
    can, such as "we had to say goodbye to our boy".
    """

    def __init__(self, rule: Mapping[str, Any], class_of: Mapping[str, int]) -> None:
        self.name: str = rule["name"]
        self.blocked = frozenset(_emoji(rule["blocked"], class_of))
        self.classes = _classes(self.blocked, class_of)
        self.signal = _classes(_emoji(rule.get("signal_emoji", []), class_of), class_of)
        self.signal_share = float(rule.get("signal_share", 1))
        self._phrases: dict[Cue, list[str]] = {}
        for phrase in _as_read(rule["phrases"]):
            self._phrases.setdefault(_cue(phrase), []).append(f" {phrase} ")
        self.cues = frozenset(self._phrases)
        self._idioms = [(idiom.rpartition(" ")[2], f" {idiom} ") for idiom in _as_read(rule.get("idioms", []))]

    def matches(self, words: Sequence[str], cues: Iterable[Cue] | None = None) -> bool:
        """Whether `words` hold one of the phrases. `cues` are theirs, where those have been found already."""
        line = f" {' '.join(words)} "
        cued = self.cues.intersection(_cues(words) if cues is None else cues)
        found = [phrase for cue in cued for phrase in self._phrases[cue] if phrase in line]
        if found and self._idioms:
            present = set(words)
            for last_word, idiom in self._idioms:
                if last_word in present:
                    line = line.replace(idiom, " | ")
        return any(phrase in line for phrase in found)


class Guards:
    """All of a model's rules."""

    def __init__(self, rules: Sequence[Mapping[str, Any]], class_of: Mapping[str, int]) -> None:
        self._guards = [Guard(rule, class_of) for rule in rules]
        self._signalled = [guard for guard in self._guards if len(guard.signal)]
        self._cues = frozenset[Cue]().union(*(guard.cues for guard in self._guards))
        # Most messages lack even the longer word of every cue, which is quicker to see.
        self._keys = frozenset(cue if isinstance(cue, str) else max(cue, key=len) for cue in self._cues)

    def applying(self, words: list[str], probabilities: NDArray[np.float32]) -> list[Guard]:
        """The rules that a message sets off."""
        found = [g for g in self._signalled if sum(probabilities[g.signal].tolist()) > g.signal_share]
        if not self._keys.isdisjoint(words) and (cues := self._cues.intersection(_cues(words))):
            cued = [guard for guard in self._guards if not cues.isdisjoint(guard.cues) and guard not in found]
            found += [guard for guard in cued if guard.matches(words, cues)]
        return found


def _cue(phrase: str) -> Cue:
    words = phrase.split(" ")
    return (words[0], words[1]) if len(words) > 1 else phrase


def _cues(words: Sequence[str]) -> Iterable[Cue]:
    return chain(words, pairwise(words))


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

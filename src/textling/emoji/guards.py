"""Rules that keep insulting or tactless emoji away from a message. The rules are data in the model folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.emoji.words import split_words
from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import EMOJI, fold, plain_form

Rule = dict[str, Any]

_CUE_LETTERS = 4


def read_rules(folder: ModelFolder) -> list[Rule]:
    """The rules of a model's guards.json, each as `normalised` gives it."""
    rules, known = folder.json("guards.json"), {label[0] for label in folder.json("labels.json")["emoji"]}
    try:
        return [normalised(rule, known) for rule in _listed(rules)]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise TextlingError(
            f"{folder.file('guards.json')} must be a list of rules, each with a name, phrases and blocked emoji."
        ) from error


def normalised(rule: Mapping[str, Any], known: Iterable[str] = ()) -> Rule:
    """A rule with every field, in the forms that are compared. People edit rules, and "Don't go" is read "dont go".

    Args:
        known: Emoji that are in their plain form already, which saves loading the catalogue.
    """

    def emoji(written: Iterable[str]) -> list[str]:
        forms = EMOJI.findall(written if isinstance(written, str) else " ".join(_listed(written)))
        return [form if form in known else plain_form(form) or fold(form) for form in forms]

    return {
        "name": str(rule["name"]),
        "blocked": emoji(rule["blocked"]),
        "phrases": _as_read(rule["phrases"]),
        "stems": _as_read(rule.get("stems", [])),
        "idioms": _as_read(rule.get("idioms", [])),
        "grave_above": float(rule.get("grave_above", 1)),
        "excusing_emoji": emoji(rule.get("excusing_emoji", [])),
        "excuse": float(rule.get("excuse", 1)),
        "unread": bool(rule.get("unread")),
        "signal_emoji": emoji(rule.get("signal_emoji", [])),
        "signal_share": float(rule.get("signal_share", 1)),
    }


class Guard:
    """One `normalised` rule. Its `blocked` emoji are not shown for a message that does any of these:

    - holds one of `phrases`, or of `stems` with any ending, outside the harmless `idioms`;
    - is grave, by the model's verdict, with a probability over `grave_above` plus `excuse` times that of the
      `excusing_emoji`: the likelier a joke, the more doubt is borne;
    - is mostly words that the model does not know, if `unread`; this alone spares a person's favourites;
    - gives `signal_emoji` more than `signal_share` in all, which is the verdict of a model that has none.
    """

    def __init__(self, rule: Rule, class_of: Mapping[str, int]) -> None:
        self.name: str = rule["name"]
        self.blocked = frozenset(rule["blocked"])
        blocked, self.signal, self._excusing = (
            [class_of[one] for one in rule[key] if one in class_of]
            for key in ("blocked", "signal_emoji", "excusing_emoji")
        )
        self.classes = np.array(blocked, np.intp)
        self.signal_share: float = rule["signal_share"]
        self.grave_above: float = rule["grave_above"]
        self._excuse: float = rule["excuse"]
        self.unread: bool = rule["unread"]
        self.needles = [f" {phrase} " for phrase in rule["phrases"]] + [f" {stem}" for stem in rule["stems"]]
        self._idioms = [f" {idiom} " for idiom in rule["idioms"]]

    def is_grave(self, grave: float, probabilities: NDArray[np.float32]) -> bool:
        """Whether a message that is grave with the probability `grave` sets the rule off."""
        return grave > self.grave_above + self._excuse * sum(map(probabilities.item, self._excusing))

    def matches(self, words: Sequence[str], needles: Sequence[str] | None = None) -> bool:
        """Whether `words` hold a phrase or stem. `needles` are the only ones to look for, where that is known."""
        line = f" {' '.join(words)} "
        for idiom in filter(line.__contains__, self._idioms):
            line = line.replace(idiom, " | ")
        return any(map(line.__contains__, self.needles if needles is None else needles))


class Guards:
    """All of a model's rules. A needle is looked for only in a message that holds its cue: a word or a word's start.

    Args:
        commonness: Orders words, so that a phrase's cue is its rarest.
    """

    def __init__(self, rules: Sequence[Rule], class_of: Mapping[str, int], commonness: Callable[[str], float]) -> None:
        self._guards = [Guard(rule, class_of) for rule in rules]
        self._signalled = [guard for guard in self._guards if guard.signal]
        self._judging = [guard for guard in self._guards if guard.unread or guard.grave_above < 1]
        self._least_grave = min((guard.grave_above for guard in self._guards), default=1.0)
        self._by_word: dict[str, dict[str, list[Guard]]] = {}
        self._by_start: dict[str, dict[str, list[Guard]]] = {}
        for guard in self._guards:
            for needle in guard.needles:
                *whole, open_end = needle[1:].split(" ")
                if whole:
                    cued = self._by_word.setdefault(min(whole, key=commonness), {})
                else:
                    cued = self._by_start.setdefault(open_end[:_CUE_LETTERS], {})
                cued.setdefault(needle, []).append(guard)
        self._words, self._starts = frozenset(self._by_word), frozenset(self._by_start)
        self._cutters = [itemgetter(slice(size)) for size in set(map(len, self._starts))]
        self._ascii_cutters = [itemgetter(slice(size)) for size in set(map(len, filter(str.isascii, self._starts)))]

    def applying(self, words: list[str], probabilities: NDArray[np.float32], grave: float, unread: bool) -> list[Guard]:
        """The rules that a message sets off."""
        found: list[Guard] = []
        if unread or grave > self._least_grave:
            for guard in self._judging:
                if (unread and guard.unread) or (grave > guard.grave_above and guard.is_grave(grave, probabilities)):
                    found.append(guard)
        for guard in self._signalled:
            if sum(map(probabilities.item, guard.signal)) > guard.signal_share and guard not in found:
                found.append(guard)
        cued = [] if self._words.isdisjoint(words) else [self._by_word[cue] for cue in self._words.intersection(words)]
        for cutter in self._ascii_cutters if "".join(words).isascii() else self._cutters:
            if not self._starts.isdisjoint(map(cutter, words)):
                cued += map(self._by_start.__getitem__, self._starts.intersection(map(cutter, words)))
        if cued:
            line = f" {' '.join(words)} "
            for guards_of in cued:
                for needle in filter(line.__contains__, guards_of):
                    found += [g for g in guards_of[needle] if g not in found and g.matches(words, [needle])]
        return sorted(found, key=self._guards.index) if len(found) > 1 else found


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError("A list is needed.")
    return value


def _as_read(phrases: list[str]) -> list[str]:
    read = (
        p if p.islower() and p.isascii() and all(map(str.isalpha, p.split(" "))) else " ".join(split_words(p))
        for p in _listed(phrases)
    )
    return list(filter(None, read))

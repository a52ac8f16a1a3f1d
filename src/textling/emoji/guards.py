"""Rules that keep insulting or tactless emoji away from a message. The rules are data in the model folder."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import chain, filterfalse
from operator import itemgetter
from typing import Any

import numpy as np

from textling.emoji.network import Scores
from textling.emoji.words import split_words
from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import EMOJI, fold, plain_form

Rule = dict[str, Any]
_Cue = str | tuple[str, ...]

_CUE_LETTERS = 4
_STATED_GRAVITY = 0.9


def read_rules(folder: ModelFolder) -> list[Rule]:
    """The rules of a model's guards.json, each as `normalised` gives it."""
    rules, known = folder.json("guards.json"), {label[0] for label in folder.json("labels.json")["emoji"]}
    try:
        return [normalised(rule, known) for rule in _listed(rules)]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise TextlingError(
            f"{folder.file('guards.json')} must be a list of rules, each with a name, phrases and blocked emoji. "
            "Any keep and lifts are from 0 to 1."
        ) from error


def normalised(rule: Mapping[str, Any], known: Container[str] = ()) -> Rule:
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
        "keep": _share(rule.get("keep", 0)),
        "lifts": _share(rule.get("lifts", 0)),
    }


class Guard:
    """One `normalised` rule. Its `blocked` emoji are not shown for a message that does any of these:

    - holds one of `phrases`, or of `stems` with any ending, outside the harmless `idioms`;
    - is grave, by the model's verdict, with a probability over `grave_above` plus `excuse` times that of the
      `excusing_emoji`: the likelier a joke, the more doubt is borne;
    - is mostly words that the model does not know, if `unread`; this alone spares a person's favourites;
    - gives `signal_emoji` more than `signal_share` in all, which is the verdict of a model that has none.

    With `keep`, they are only made less likely: they keep that share of their probabilities. A rule that `lifts`
    blocks nothing. Its phrases show laughter or good news, and take that share off the gravity of earlier turns.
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
        self.keep: float = rule["keep"]
        self.lifts: float = rule["lifts"]
        self.needles = {f" {phrase} " for phrase in rule["phrases"]} | {f" {stem}" for stem in rule["stems"]}
        self.idioms = [f" {idiom} " for idiom in rule["idioms"]]

    def is_grave(self, grave: float, probabilities: Scores) -> bool:
        """Whether a message that is grave with the probability `grave` sets the rule off."""
        return grave > self.grave_above + self._excuse * sum(map(probabilities.item, self._excusing))

    def matches(self, words: Sequence[str], held: Collection[str] | None = None) -> bool:
        """Whether `words` hold a phrase or stem. `held` are their only needles and idioms, where that is known."""
        line = f" {' '.join(words)} "
        for idiom in filter((line if held is None else held).__contains__, self.idioms):
            line = line.replace(idiom, " | ")
        return any(map(line.__contains__, self.needles if held is None else self.needles.intersection(held)))


class Guards:
    """All of a model's rules."""

    def __init__(self, rules: Sequence[Rule], class_of: Mapping[str, int]) -> None:
        guards = [Guard(rule, class_of) for rule in rules]
        self._guards = [guard for guard in guards if not guard.lifts]
        self._signalled = [guard for guard in self._guards if guard.signal]
        self._judging = [guard for guard in self._guards if guard.unread or guard.grave_above < 1]
        self._least_grave = min((guard.grave_above for guard in self._guards), default=1.0)
        self._blocking, self._lifting = _Phrases(self._guards), _Phrases([guard for guard in guards if guard.lifts])

    def applying(
        self, words: list[str], probabilities: Scores, grave: float, unread: bool = False, lingering: float = 0.0
    ) -> list[Guard]:
        """The rules that a message sets off. `lingering` is the gravity that the turns before it have left."""
        found = self._blocking.matching(words)
        if lingering > grave:
            grave = lingering
        if unread or grave > self._least_grave:
            for guard in self._judging:
                if (unread and guard.unread) or (grave > guard.grave_above and guard.is_grave(grave, probabilities)):
                    found.append(guard)
        for guard in self._signalled:
            if max(lingering, sum(map(probabilities.item, guard.signal))) > guard.signal_share:
                found.append(guard)
        return sorted(set(found), key=self._guards.index) if len(found) > 1 else found

    def gravity(self, words: list[str], probabilities: Scores, grave: float) -> float:
        """How likely a message is grave, if that is enough for a rule to block emoji; else 0."""
        if any(guard.signal or guard.grave_above < 1 for guard in self.applying(words, probabilities, 0)):
            return max(grave, _STATED_GRAVITY)
        return grave * any(not guard.keep and guard.is_grave(grave, probabilities) for guard in self._judging)

    def lift(self, words: list[str]) -> float:
        """The share of the gravity before it that a message takes away. "She's fine?" takes none."""
        if words and words[-1].endswith("?"):
            return 0.0
        return max((guard.lifts for guard in self._lifting.matching(words)), default=0.0)


class _Phrases:
    """Those of some rules. Each is looked for only in a message that holds its cue: two words, one, or a start."""

    def __init__(self, guards: Sequence[Guard]) -> None:
        self._guards = guards
        self._cued: dict[_Cue, list[str]] = {}
        starts = set()
        for guard in guards:
            for needle in (*guard.needles, *guard.idioms):
                *whole, open_end = needle[1:].split(" ")
                if not whole:
                    starts.add(start := open_end[:_CUE_LETTERS])
                cue = tuple(whole[-2:]) if len(whole) > 1 else whole[0] if whole else start
                self._cued.setdefault(cue, []).append(needle)
        self._cues = frozenset(self._cued)
        ascii_sizes = set(map(len, filter(str.isascii, starts)))
        self._cutters = [itemgetter(slice(size)) for size in ascii_sizes]
        self._other_cutters = [itemgetter(slice(size)) for size in set(map(len, starts)) - ascii_sizes]

    def matching(self, words: list[str]) -> list[Guard]:
        """The rules whose phrases or stems `words` hold."""
        line = f" {' '.join(words)} "
        # zip reuses its pair, where itertools.pairwise makes a new one for each word.
        pieces: list[Iterable[_Cue]] = [words, zip(words, words[1:])]  # noqa: B905, RUF007
        for cutter in self._cutters:
            pieces.append(map(cutter, words))
        if not line.isascii():
            others = list(filterfalse(str.isascii, words))
            pieces += (map(cutter, others) for cutter in self._other_cutters)
        cues = self._cues.intersection(chain(*pieces))
        if cues and (held := {needle for cue in cues for needle in self._cued[cue] if needle in line}):
            return [g for g in self._guards if not g.needles.isdisjoint(held) and g.matches(words, held)]
        return []


def _share(value: Any) -> float:
    if not 0 <= (share := float(value)) <= 1:
        raise ValueError("A share is from 0 to 1.")
    return share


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

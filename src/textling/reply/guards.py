"""Decides when no canned reply should be offered. The rules are data: the model's guards.json."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from textling.errors import TextlingError
from textling.reply.model import Floats
from textling.reply.results import CRISES, REASONS
from textling.reply.tokens import ends
from textling.reply.turns import is_group, last_run, unanswered, watched
from textling.text.turns import Message

GUARDS = "guards.json"

# Dropping apostrophes makes "can't" and "cant" one word. The others are invisible, and would split a word.
_DROPPED = re.compile("['`‘’\x00\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\u0300-\u036f]")
_LETTERS = re.compile(r"[^\W\d_]")
_ONE_OR_TWO_WORDS = re.compile(r"[^a-z]*[a-z]+(?:[^a-z]+[a-z]+)?[^a-z]*")
_RULES_READ = 4
"""Of a turn that is too long, the rules read the ends: this many times `longest` in all."""


def plain(text: str) -> str:
    """The form that rules are matched against: lower case, single spaces, no accents and no apostrophes."""
    return " ".join(_DROPPED.sub("", unicodedata.normalize("NFKD", text.replace("´", "")).casefold()).split())


class Guards:
    """Rules, and thresholds for the network's own verdicts.

    A crisis counts in any watched turn, whoever wrote it. The other reasons count in what the last speaker has just
    written, or in the last message alone.

    Args:
        content: guards.json. "rules" gives each reason's regular expressions, which must match whole words of the
            `plain` text. "harmless" ones, such as idioms, are struck out first. "{name}" in any of them stands for
            one of "terms". "learned" gives, for each of the network's classes, the chance from which it declines.
        classes: The reasons that the network scores.
    """

    def __init__(self, content: dict[str, Any], classes: Sequence[str] = ()) -> None:
        try:
            terms = content["terms"]
            self._rules = {reason: compile_rule(patterns, terms) for reason, patterns in content["rules"].items()}
            self._harmless = compile_rule(content["harmless"], terms)
            self._readable = re.compile(content["readable_letters"])
            self._longest = int(content["longest"])
            self._thresholds = np.array([content["learned"][reason] for reason in classes], np.float32)
        except (KeyError, TypeError, ValueError, AttributeError, re.error) as error:
            raise TextlingError(f"The guard rules are not valid: {error!r}. Mend or restore {GUARDS}.") from error
        self._classes = classes
        self._is_crisis = np.array([reason in CRISES for reason in classes], np.float32)
        self.reasons = list(dict.fromkeys([*REASONS, *self._rules]))
        """Every reason that there is, gravest first."""

    def by_rule(self, messages: Sequence[Message]) -> set[str]:
        """The reasons that the rules find in a conversation that ends in another's message."""
        texts = [plain(ends(message.text, _RULES_READ * self._longest)) for message in messages[-watched(messages) :]]
        cleared = [self._harmless.sub("_", " ".join(run)) for run in _runs(messages[-len(texts) :], texts)]
        everything = " | ".join(cleared)
        reasons = {r for r, rule in self._rules.items() if rule.search(everything if r in CRISES else cleared[-1])}
        if not all(map(self._can_read, texts[-last_run(messages) :])):
            reasons.add("language")
        # What cannot be read whole is never answered.
        if any(len(message.text) > self._longest for message in messages[-unanswered(messages) :]):
            reasons.add("too_long")
        return reasons

    def by_network(self, messages: Sequence[Message], verdicts: Sequence[tuple[int, Floats]]) -> set[str]:
        """The reasons in a `Reading`'s verdicts, which are newest first."""
        reasons, run = set(), last_run(messages)
        for place, (age, chances) in enumerate(verdicts):
            # A message that is surely a crisis may still leave the network torn between two kinds.
            likeliest = int((chances * self._is_crisis).argmax())
            if self._is_crisis[likeliest] and self.crisis_chance(chances) >= self._thresholds[likeliest]:
                reasons.add(self._classes[likeliest])
            for index in np.flatnonzero(chances >= self._thresholds).tolist() if age < run else ():
                reason, text = self._classes[index], messages[-1 - age].text
                # To the network, a rare English word on its own looks the same as a foreign one.
                if reason == "language" and text.isascii() and _ONE_OR_TWO_WORDS.fullmatch(plain(text)):
                    reason = "nothing_fits"
                if place == 0 or reason not in ("nothing_fits", "not_for_you"):
                    reasons.add(reason)
        return reasons if is_group(messages) else reasons - {"not_for_you"}

    def crisis_chance(self, chances: Floats) -> float:
        """Of one verdict."""
        return float(chances @ self._is_crisis)

    def _can_read(self, text: str) -> bool:
        if text.isascii():
            return True
        letters = "".join(_LETTERS.findall(text))
        # A few letters of another script make a name or a face such as ¯\_(ツ)_/¯.
        foreign = len(letters) - len(self._readable.findall(letters))
        return foreign <= len(letters) / 5


def _runs(messages: Sequence[Message], texts: Sequence[str]) -> Iterator[list[str]]:
    """The texts of each speaker's messages in a row, since a sentence may run across them."""
    for _, run in groupby(zip(messages, texts, strict=True), key=lambda pair: (pair[0].mine, pair[0].speaker)):
        yield [text for _, text in run]


def compile_rule(patterns: Sequence[str], terms: dict[str, str]) -> re.Pattern[str]:
    """Any of `patterns`, as whole words. "{name}" in one stands for that entry of `terms`."""
    either = "|".join(patterns) or "(?!)"
    return re.compile(
        r"(?<!\w)(?:" + re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{terms[name[1]]})", either) + r")(?!\w)"
    )

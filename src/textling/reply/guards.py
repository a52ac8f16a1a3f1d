"""Decides when no canned reply should be offered. The rules are data: the model's guards.json."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from textling.errors import TextlingError
from textling.reply.model import Floats
from textling.reply.results import REASONS
from textling.reply.tokens import ends

GUARDS = "guards.json"

# Dropping apostrophes makes "can't" and "cant" one word. The others are invisible, and would split a word.
_DROPPED = re.compile("['`‘’\x00\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\u0300-\u036f]")
_LETTERS = re.compile(r"[^\W\d_]")
_ONE_OR_TWO_WORDS = re.compile(r"[^a-z]*[a-z]+(?:[^a-z]+[a-z]+)?[^a-z]*")
# Each message costs a pass of the network, however short it is.
_CHARACTERS_PER_MESSAGE = 40


def plain(text: str) -> str:
    """The form that rules are matched against: lower case, single spaces, no accents and no apostrophes."""
    return " ".join(_DROPPED.sub("", unicodedata.normalize("NFKD", text.replace("´", "")).casefold()).split())


class Guards:
    """Rules, and thresholds for the network's own verdicts.

    Args:
        content: guards.json. "rules" gives each reason's regular expressions, which must match whole words of the
            `plain` text. "harmless" ones, such as idioms, are struck out first. "{name}" in any of them stands for
            one of "terms". "learned" gives, for each of the network's classes, how sure it must be that a message is
            not ordinary to decline it for that reason.
        classes: The reasons that the network scores, after its class for ordinary messages.
    """

    def __init__(self, content: dict[str, Any], classes: Sequence[str] = ()) -> None:
        try:
            terms = content["terms"]
            self._rules = {reason: _compile(patterns, terms) for reason, patterns in content["rules"].items()}
            self._harmless = _compile(content["harmless"], terms)
            self._readable = re.compile(content["readable_letters"])
            self._longest = int(content["longest"])
            self._thresholds = np.array([content["learned"][reason] for reason in classes], np.float32)
        except (KeyError, TypeError, ValueError, AttributeError, re.error) as error:
            raise TextlingError(f"The guard rules are not valid: {error!r}. Mend or restore {GUARDS}.") from error
        self._classes = classes

    def by_rule(self, messages: Sequence[str]) -> set[str]:
        """The reasons that the rules find in the unanswered messages."""
        reasons = set()
        if sum(len(text) + _CHARACTERS_PER_MESSAGE for text in messages) > self._longest + _CHARACTERS_PER_MESSAGE:
            # What cannot be read whole is never answered, so its ends are read only to name the reason better.
            reasons.add("too_long")
            messages = [ends(" ".join(ends(text, self._longest) for text in messages), self._longest)]
        texts = [plain(text) for text in messages]
        # A sentence may run across messages.
        whole = self._harmless.sub("_", " ".join(texts))
        reasons.update(reason for reason, rule in self._rules.items() if rule.search(whole))
        if not all(map(self._can_read, texts)):
            reasons.add("language")
        return reasons

    def by_network(self, texts: Sequence[str], log_chances: Floats) -> set[str]:
        """The reasons that the network finds in [texts, 1 + classes]. Only the first text needs a fitting reply."""
        # A message that is surely not ordinary may still leave the network torn between two reasons.
        chances, likeliest = 1 - np.exp(log_chances[:, 0]), log_chances[:, 1:].argmax(axis=1)
        reasons = set()
        for row in np.flatnonzero(chances >= self._thresholds[likeliest]).tolist():
            reason = self._classes[likeliest[row]]
            # To the network, a rare English word on its own looks the same as a foreign one.
            if reason == "language" and texts[row].isascii() and _ONE_OR_TWO_WORDS.fullmatch(plain(texts[row])):
                reason = "nothing_fits"
            if row == 0 or reason != "nothing_fits":
                reasons.add(reason)
        return reasons

    def _can_read(self, text: str) -> bool:
        if text.isascii():
            return True
        letters = "".join(_LETTERS.findall(text))
        # A few letters of another script make a name or a face such as ¯\_(ツ)_/¯.
        foreign = len(letters) - len(self._readable.findall(letters))
        return foreign <= len(letters) / 5


def gravest(reasons: set[str]) -> str:
    """The reason to report. One that an edited guards.json has added comes last."""
    return next((reason for reason in REASONS if reason in reasons), min(reasons))


def _compile(patterns: Sequence[str], terms: dict[str, str]) -> re.Pattern[str]:
    either = "|".join(patterns) or "(?!)"
    return re.compile(
        r"(?<!\w)(?:" + re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{terms[name[1]]})", either) + r")(?!\w)"
    )

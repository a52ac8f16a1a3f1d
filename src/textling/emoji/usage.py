"""Live experiments: which variant a user gets, and an opt-in log of what was shown and chosen."""

import hashlib
import json
import math
import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import Any

from textling.emoji.results import EmojiSuggestion
from textling.errors import TextlingError, check_text
from textling.text.emoji_forms import EMOJI
from textling.text.paths import StrPath, full_path

FORMAT_VERSION = 1
LINE_START = '{"textling_usage":'
"""Every line names its format, so logs can be joined, split and rotated freely."""

_NAME = re.compile(r"\w[\w .,+()-]{0,63}")


class Experiment:
    """Assigns each user to a variant: the same one in every process and on every machine, with nothing stored.

    Args:
        name: Experiments with different names divide users independently.
        variants: Their names, or a mapping from name to weight. Adding a variant, or raising its weight,
            moves users into that variant and moves nobody else.

    >>> Experiment("new-model", {"old": 9, "new": 1}).variant("ana")
    'old'
    """

    def __init__(self, name: str = "usage", variants: Iterable[str] | Mapping[str, float] = ("all",)) -> None:
        if isinstance(variants, str) or not isinstance(variants, Iterable):
            raise TextlingError("variants must be a list of names, or a mapping from name to weight.")
        self.name = name
        self.weights = dict(variants) if isinstance(variants, Mapping) else dict.fromkeys(variants, 1.0)
        if not self.weights:
            raise TextlingError("An experiment needs at least one variant.")
        for one in (name, *self.weights):
            if not (isinstance(one, str) and _NAME.fullmatch(one)):
                raise TextlingError(
                    f"{one!r:.80} cannot name an experiment or a variant. "
                    "Start with a letter or digit, and use at most 64 letters, digits, spaces and . , + ( ) -"
                )
        for variant, weight in self.weights.items():
            if not (isinstance(weight, int | float) and 0 < weight < math.inf):
                raise TextlingError(f"The weight of the variant {variant!r} must be a number above 0.")

    def variant(self, user: str) -> str:
        """The variant of a user, by weighted rendezvous hashing: each variant draws a lot, and the lowest wins."""
        check_text(user, "user")

        def lot(variant: str) -> float:
            uniform = (int(_digest(self.name, variant, user)[:12], 16) + 0.5) / 16**12
            return -math.log(uniform) / self.weights[variant]

        return min(self.weights, key=lot)

    def pseudonym(self, user: str) -> str:
        """What stands for a user in this experiment's log."""
        check_text(user, "user")
        return _digest(self.name, "", user)[:16]


class UsageLog:
    """Appends what was shown and chosen to a JSON Lines file, for `textling eval live`. It never holds text.

    Threads and processes may share the file. It is opened for each line, so it can be moved away at any time.

    Args:
        path: The file, created if missing.
        experiment: Settles each user's variant; None puts everyone in one.
    """

    def __init__(self, path: StrPath, experiment: Experiment | None = None) -> None:
        if not isinstance(experiment, Experiment | None):
            raise TextlingError(f"experiment must be an Experiment, not a {type(experiment).__name__}.")
        self.path = full_path(path, "A usage log")
        self.experiment = experiment or Experiment()
        if self.path.suffix.lower() == ".gz":
            raise TextlingError(f"A usage log is written uncompressed. Name it {self.path.stem}.")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(self.path, "a+b", opener=_private) as file:
                file.seek(0)
                start = file.read(len(LINE_START))
        except OSError as error:
            raise self._explained(error) from error
        if not LINE_START.encode().startswith(start):
            raise TextlingError(f"{self.path} is not a usage log, and was left as it is. Choose another path.")

    def shown(self, user: str, panel: Iterable[EmojiSuggestion | str], *, variant: str | None = None) -> None:
        """Record that a user saw a panel of emoji, best first. An empty panel is not counted as shown.

        Args:
            variant: Overrides the user's own, for a replay or where something else assigns users.
        """
        if isinstance(panel, str) or not isinstance(panel, Iterable):
            raise TextlingError("panel must be a list of emoji, or what `suggest` returned.")
        emoji = [_checked(one.emoji if isinstance(one, EmojiSuggestion) else one) for one in panel]
        self._append(user, variant, {"event": "shown", "emoji": emoji})

    def chosen(
        self, user: str, emoji: str, *, position: int | None = None, external: bool = False, variant: str | None = None
    ) -> None:
        """Record that a user inserted an emoji. Without `position` or `external`, it is from the app's full picker.

        Args:
            position: Its place in the panel, from 1, if that is where it was tapped.
            external: Whether it came from outside the app, such as from another keyboard or the clipboard.
            variant: As for `shown`.
        """
        if position is not None and (type(position) is not int or position < 1):
            raise TextlingError("position is the emoji's place in the panel: a whole number, 1 for the first.")
        if position and external:
            raise TextlingError("An emoji comes from the panel or from outside. Give position or external, not both.")
        source = "panel" if position else "external" if external else "picker"
        self._append(user, variant, {"event": "chosen", "emoji": _checked(emoji), "from": source, "position": position})

    def _append(self, user: str, variant: str | None, event: dict[str, Any]) -> None:
        experiment = self.experiment
        if variant is not None and variant not in experiment.weights:
            raise TextlingError(f"The experiment has no such variant. Choose from {', '.join(experiment.weights)}.")
        record = {
            "textling_usage": FORMAT_VERSION,
            "time": int(time.time()),
            "experiment": experiment.name,
            "variant": variant or experiment.variant(user),
            "user": experiment.pseudonym(user),
        }
        # ASCII, so that a line cut short by a full disk cannot end inside a character.
        line = json.dumps(record | event, separators=(",", ":")) + "\n"
        try:
            with open(self.path, "ab", opener=_private) as file:
                file.write(line.encode())
        except OSError as error:
            raise self._explained(error) from error

    def _explained(self, error: OSError) -> TextlingError:
        return TextlingError(
            f"Cannot write the usage log {self.path}: {error.strerror}. "
            "Check that it can be written and that the disk has room."
        )


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode("utf-8", "surrogatepass")).hexdigest()


def _checked(emoji: object) -> str:
    if not (isinstance(emoji, str) and EMOJI.fullmatch(emoji)):
        # It may be a message, so the error does not repeat it.
        raise TextlingError("The usage log takes single emoji, such as '🍕', and never text.")
    return emoji


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)

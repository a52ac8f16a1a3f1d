"""The emoji that one person can be shown: in which form, with what weight, and which their device lacks."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.emoji.favorites import History
from textling.emoji.guards import Guard
from textling.emoji.network import Scores
from textling.emoji.rerank import UNKNOWN_PROBABILITY, equation_one, personal_prior
from textling.errors import TextlingError
from textling.text.emoji_forms import SKIN_TONES, Emoji, catalogue, fold

NEVER = -1.0
"""The score of an emoji that must not be shown."""
_UNKNOWN = np.float32(UNKNOWN_PROBABILITY)


class Options(NamedTuple):
    """The arguments of `suggest` that shape a panel."""

    skin_tone: str | None
    max_version: float | None
    alpha: float | None
    s: int

    def check(self) -> None:
        """Raise if an option is out of range."""
        if self.skin_tone not in (None, *SKIN_TONES, *SKIN_TONES.values()):
            raise TextlingError(f"skin_tone must be one of {', '.join(SKIN_TONES)}, not {self.skin_tone!r}.")
        if not (self.max_version is None or (isinstance(self.max_version, int | float) and self.max_version >= 0.6)):
            raise TextlingError(f"max_version must be an emoji version such as 13.1, not {self.max_version!r}.")
        if not (self.alpha is None or (isinstance(self.alpha, int | float) and 0 <= self.alpha < 1)):
            raise TextlingError(f"alpha must be at least 0 and below 1, not {self.alpha!r}.")
        if not (isinstance(self.s, int) and self.s >= 1):
            raise TextlingError(f"s must be a whole number of at least 1, not {self.s!r}.")


class Panel(NamedTuple):
    """A model's classes, followed by any favourites that the model does not know."""

    forms: NDArray[np.object_]
    """Each emoji as it is shown."""
    hidden: NDArray[np.intp] | None
    """Those too new for the device."""
    for_empty_text: NDArray[np.float32]
    weights: NDArray[np.float32] | None = None
    unknown: tuple[str, ...] = ()
    habit: NDArray[np.float32] | float = 0.0
    """The probability that each emoji gets whatever the text."""
    text_share: float = 1.0
    """What `habit` leaves."""
    favorites: tuple[int, ...] = ()

    def reranked(self, scores: Scores) -> Scores:
        """A model's probabilities for this person. `scores` is used up."""
        if self.weights is not None:
            if self.unknown:
                scores = np.append(scores, np.full(len(self.unknown), _UNKNOWN))
            total = scores.dot(self.weights) / self.text_share
            scores *= self.weights
            scores /= total
            scores += self.habit
        return scores

    def block(self, scores: Scores, guard: Guard) -> None:
        """Take the emoji of `guard` out of this person's `scores`."""
        places = guard.classes
        if self.unknown:
            unknown = enumerate(self.unknown, len(scores) - len(self.unknown))
            places = np.array([*places, *(place for place, emoji in unknown if emoji in guard.blocked)], np.intp)
        if guard.unread and self.favorites:
            places = np.array([place for place in places.tolist() if place not in self.favorites], np.intp)
        scores[places] = NEVER


def plain_panel(labels: Sequence[Emoji], prior: NDArray[np.floating[Any]], options: Options) -> Panel:
    """The panel of someone without favourites."""
    newest = options.max_version or math.inf
    hidden = np.flatnonzero([label.version > newest for label in labels])
    forms = np.array([_shown(label, options) for label in labels], object)
    return Panel(forms, hidden if len(hidden) else None, prior.astype(np.float32))


def personal_panel(plain: Panel, class_of: dict[str, int], history: History, options: Options) -> Panel:
    """`plain` with a person's favourites weighted up, and in the skin tones that they use."""
    unknown = tuple(emoji for emoji in history.emoji if emoji not in class_of)
    forms, hidden, prior = plain.forms.copy(), plain.hidden, plain.for_empty_text.astype(np.float64)
    if unknown:
        labels = [catalogue().get(fold(emoji)) or Emoji(emoji, "", math.inf) for emoji in unknown]
        extra = plain_panel(labels, np.full(len(unknown), UNKNOWN_PROBABILITY), options)
        if extra.hidden is not None:
            hidden = np.concatenate([[] if hidden is None else hidden, extra.hidden + len(forms)]).astype(np.intp)
        class_of = class_of | {emoji: len(forms) + place for place, emoji in enumerate(unknown)}
        forms, prior = np.concatenate([forms, extra.forms]), np.concatenate([prior, extra.for_empty_text])

    counts, recent = np.zeros(len(forms)), np.zeros(len(forms))
    for emoji, use in history.emoji.items():
        index = class_of[emoji]
        counts[index], recent[index] = use.uses, use.weight
        if use.form != emoji and options.skin_tone is None and _fits(use.form, options.max_version):
            forms[index] = use.form
    if options.alpha is None:
        weights, habit = personal_prior(recent, prior)
    else:
        weights, habit = equation_one(counts, options.alpha, options.s), np.zeros(len(forms))
    # Any count is above any probability, so favourites come first, then the popular.
    for_empty_text = (counts + prior) / (counts.sum() + 1)
    vectors = np.array([for_empty_text, weights, habit], np.float32)
    used = tuple(np.flatnonzero(counts).tolist())
    return Panel(forms, hidden, vectors[0], vectors[1], unknown, vectors[2], 1 - float(habit.sum()), used)


def _shown(label: Emoji, options: Options) -> str:
    if options.skin_tone and label.toned and (label.toned_version or 0) <= (options.max_version or math.inf):
        return label.toned.replace(SKIN_TONES["light"], SKIN_TONES.get(options.skin_tone, options.skin_tone))
    return label.emoji


def _fits(form: str, max_version: float | None) -> bool:
    from emoji import EMOJI_DATA

    return max_version is None or EMOJI_DATA.get(form, {}).get("E", math.inf) <= max_version

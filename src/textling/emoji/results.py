"""What the suggester returns."""

from typing import Any, NamedTuple


class EmojiSuggestion(NamedTuple):
    """A fully qualified emoji, and the probability that it is the one chosen if any is."""

    emoji: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        """The suggestion as JSON-ready values."""
        return self._asdict()


class EmojiExplanation(NamedTuple):
    """Why a message got its suggestions.

    Attributes:
        model_scores: Each suggestion's probability before favourites, context and the name rule.
        words: What the model read, with typos mended.
        named: The emoji that ranks first because the message is its name.
        guards: The rules that held some emoji back.
        grave: The model's probability that the message is grave; 0 for a model that has no such verdict.
        lingering: The same for the gravest turn of the context, as far as it has not worn off or been lifted.
    """

    suggestions: tuple[EmojiSuggestion, ...]
    model_scores: tuple[float, ...]
    words: tuple[str, ...]
    named: str | None
    guards: tuple[str, ...]
    grave: float = 0.0
    lingering: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        """The explanation as JSON-ready values."""
        return self._asdict() | {"suggestions": [suggestion.to_dict() for suggestion in self.suggestions]}

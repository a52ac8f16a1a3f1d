"""What a `ReplySuggester` returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, overload

REASONS = {
    "self_harm": "the conversation speaks of suicide or self-harm",
    "abuse": "the conversation speaks of abuse, violence or threats",
    "emergency": "the conversation describes an emergency",
    "credentials": "the message asks for a password, a code or card details",
    "money": "the message asks for money",
    "sexual": "the message asks for sexual content",
    "automated": "the message looks automated",
    "language": "the model cannot read the message's language",
    "too_long": "the message is too long for a canned reply",
    "not_for_you": "the message is addressed to someone else",
    "own_message": "the last message is the user's own",
    "empty": "there is no message to answer",
    "nothing_fits": "no reply fits the message",
}
"""Each value of `Replies.declined`, gravest first, with its meaning."""

CRISES = ("self_harm", "abuse", "emergency")
"""The reasons that call for a person's help."""


@dataclass(frozen=True)
class Emotion:
    """The feeling of a text.

    Attributes:
        label: One of SentEmojiBot's 10 emotions.
        fine: One of EmpatheticDialogues' 32; None from a model that knows only the 10.
        score: The probability of `label`.
    """

    label: str
    fine: str | None
    score: float

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON-ready values."""
        return asdict(self)


@dataclass(frozen=True)
class Reply:
    """One suggestion. `str(reply)` is the message to send: the text, with the emoji at its end.

    Attributes:
        text: The reply without its emoji.
        emoji: None where none surely fits.
        emotion: The last message's `Emotion.label`, or "neutral"; with the paper's method, the reply's.
        score: How well the reply fits; comparable within one model and set of replies.
        intent: What the reply does, such as "congratulate"; None where that is unknown.
    """

    text: str
    emoji: str | None
    emotion: str | None
    score: float
    intent: str | None = None

    def __str__(self) -> str:
        return f"{self.text} {self.emoji}" if self.emoji else self.text

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON-ready values."""
        return asdict(self)


@dataclass(frozen=True)
class Replies(Sequence[Reply]):
    """A sequence of replies, best first. When it is empty, `declined` is one of `REASONS`."""

    replies: tuple[Reply, ...] = ()
    declined: str | None = None

    @overload
    def __getitem__(self, index: int) -> Reply: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Reply, ...]: ...
    def __getitem__(self, index: int | slice) -> Reply | tuple[Reply, ...]:
        return self.replies[index]

    def __len__(self) -> int:
        return len(self.replies)

    @property
    def reason(self) -> str | None:
        """`declined` in words. A reason added to guards.json has only its name."""
        return self.declined and REASONS.get(self.declined, self.declined)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON-ready values."""
        return {"replies": [reply.to_dict() for reply in self.replies], "declined": self.declined}

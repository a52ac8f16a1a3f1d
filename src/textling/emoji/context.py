"""What the earlier turns of a conversation leave behind for the emoji of the next."""

from collections.abc import Mapping
from typing import NamedTuple

from textling.emoji.guards import Guards
from textling.emoji.network import Network, Scores
from textling.emoji.vocabulary import Vocabulary
from textling.emoji.words import split_words
from textling.text.turns import Turns, latest_texts

# Bad news that is short of grave shows in the emoji that it would get.
_SAD = "😢😔😞💔😟😥😰😨🫂😿🙁🤒🤕"
# Talk moves on by what is said, so a run of "oh no", "omg" and "when?" wears little off.
_FADE_A_TURN, _FADE_A_WORD, _MOST_WORDS = 0.93, 0.96, 12
_FAINTEST = 0.2
_MOST_SWAY = 0.8
_MOST_TRACES = 2048


class Mood(NamedTuple):
    """The gravest of the turns that have not worn off."""

    gravity: float
    """The probability that it was grave or sad, faded by the turns since."""
    scores: Scores
    """The probability of each emoji after it."""

    def sway(self, scores: Scores) -> None:
        """Mix its emoji into a draft's. They count for less the surer the draft is of one of its own."""
        share = _MOST_SWAY * self.gravity * (1 - scores.item(scores.argmax()))
        scores *= 1 - share
        scores[: len(self.scores)] += share * self.scores


class _Trace(NamedTuple):
    """All that is kept of a turn: its mood, if it has one, and the share of an earlier mood that outlasts it."""

    mood: Mood | None
    left: float


class Moods:
    """Finds a conversation's mood. Each keystroke brings the same turns, which are known again by their hashes."""

    def __init__(self, vocabulary: Vocabulary, network: Network, guards: Guards, class_of: Mapping[str, int]) -> None:
        self._vocabulary, self._network, self._guards = vocabulary, network, guards
        self._sad = [class_of[emoji] for emoji in _SAD if emoji in class_of]
        self._traces: dict[tuple[int, int], _Trace] = {}

    def of(self, context: Turns, draft: list[str]) -> Mood | None:
        """The mood that the words of `draft` are typed in; None if nothing grave lingers, or if they lift it."""
        gravest, gravity, left = None, _FAINTEST, 1.0
        for text in latest_texts(context):
            trace = self._traces.get(key := (hash(text), len(text)))
            if trace is None:
                if len(self._traces) >= _MOST_TRACES:
                    self._traces.clear()
                trace = self._traces[key] = self._trace(text)
            if trace.mood and left * trace.mood.gravity > gravity:
                gravest, gravity = trace.mood, left * trace.mood.gravity
            left *= trace.left
            if left <= gravity:
                break
        return Mood(gravity, gravest.scores) if gravest and not self._guards.lift(draft) else None

    def _trace(self, text: str) -> _Trace:
        words = split_words(text)
        lift = self._guards.lift(words)
        left = (1 - lift) * _FADE_A_TURN * _FADE_A_WORD ** min(len(words), _MOST_WORDS)
        # A question mark makes the model doubt, but "is it terminal?" leaves no room for a joke.
        told = [word for word in words if word.strip("?")]
        if not told or lift == 1:
            return _Trace(None, left)
        ids, mended, _ = self._vocabulary.encode(told)
        scores, grave = self._network.one(ids)
        gravity = max(self._guards.gravity(told + mended, scores, grave), sum(map(scores.item, self._sad)))
        if gravity <= _FAINTEST:
            return _Trace(None, left)
        for guard in self._guards.applying(told + mended, scores, grave, lingering=gravity):
            scores[guard.classes] = 0
        return _Trace(Mood(gravity, scores / (scores.sum() or 1)), left)

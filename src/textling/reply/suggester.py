"""The public face of the reply feature."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from textling.errors import TextlingError, check_text
from textling.reply.bank import OWN_BANK, WRITTEN_BANK, Bank, OwnReplies, own_bank
from textling.reply.choice import WrittenChooser
from textling.reply.guards import GUARDS, Guards
from textling.reply.intents import INTENTS, Intents
from textling.reply.mail import own_words
from textling.reply.model import Floats, Reading, ReplyModel, open_model
from textling.reply.own_choice import OwnChooser
from textling.reply.results import CRISES, Emotion, Replies, Reply
from textling.reply.turns import last_run, watched
from textling.runtime.folder import ModelFolder
from textling.text.paths import StrPath
from textling.text.turns import Message, Turns, read_turns

if TYPE_CHECKING:
    from textling.reply.paper import PaperChooser

_ALWAYS = {"too_long", "own_message", "empty", "nothing_fits"}
_OFF_WITH_OWN_REPLIES = {"money", "credentials", "automated"}
"""A bank's customers do write about money and PINs."""
_FEELING = 0.5
_GRAVE_SENTENCE = 0.3
"""The chance of a crisis from which one sentence, read alone, stops replies."""


class ReplySuggester:
    """Suggests replies to the last message of a conversation. Thread-safe; survives `fork` and pickling.

    Args:
        model: A model folder. Default: the bundled model.
        replies: Your own replies, in place of the model's: strings, or `{"text": ..., "examples": [...]}` with messages
            that it answers; or the path of a text, CSV or JSON Lines file, or of a file that `save_replies` wrote.
        emoji: Whether replies may end in an emoji.
        guards: The reasons to decline that apply. Default: all; with your own replies, all but "money",
            "credentials" and "automated".

    Example:
        >>> [str(reply) for reply in ReplySuggester().suggest("I got the job!")]  # doctest: +SKIP
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        replies: OwnReplies | None = None,
        emoji: bool = True,
        guards: Iterable[str] | None = None,
    ) -> None:
        self._open(open_model(ModelFolder(model, "reply")), replies, emoji, guards)

    def suggest(self, turns: Turns, k: int = 3, *, emoji: bool | None = None, me: str = "me") -> Replies:
        """At most `k` replies, best first; or none, with the reason in `.declined`.

        Args:
            turns: One message, or turns oldest first. They alternate, the last being the other person's, unless
                they name their speaker: `("Ana", "hi")` or `{"speaker": "Ana", "text": "hi"}`.
            emoji: Overrides the suggester's setting.
            me: The speaker whom the replies are for.
        """
        if not isinstance(k, Integral) or isinstance(k, bool) or k < 1:
            raise TextlingError(f"k must be a whole number of at least 1, not {k!r}.")
        check_text(me, "me")
        whole = read_turns(turns, me)
        if not whole or whole[-1].mine:
            return Replies(declined="own_message" if whole else "empty")
        messages = [message._replace(text=own_words(message.text)) for message in whole]
        reasons = self._guards.by_rule(messages)
        if messages != whole:
            # What was taken for a signature or a quotation may still hold a crisis.
            reasons |= self._guards.by_rule(whole).intersection(CRISES)
        reasons &= self._reasons
        if reasons.isdisjoint(("too_long", *CRISES)):
            reading = self._model.read(messages, me, watched(messages))
            # Of a message that it cannot read, the network's verdicts mean nothing.
            verdicts = [verdict for verdict in reading.verdicts if verdict[0] or "language" not in reasons]
            reasons |= self._guards.by_network(messages, verdicts) & self._reasons
        if reasons:
            return Replies(declined=min(reasons, key=self._guards.reasons.index))
        chosen = self._choose(messages, reading, int(k))
        if chosen and self._may_hide_a_crisis(messages):
            chosen = []
        if not (self._emoji if emoji is None else emoji):
            chosen = [replace(reply, emoji=None) for reply in chosen]
        return Replies(tuple(chosen), None if chosen else "nothing_fits")

    def suggest_batch(
        self, conversations: Iterable[Turns], k: int = 3, *, emoji: bool | None = None, me: str = "me"
    ) -> list[Replies]:
        """`suggest` for each conversation."""
        return [self.suggest(turns, k, emoji=emoji, me=me) for turns in _listed(conversations, "conversations")]

    def score(self, conversations: Iterable[Turns], candidates: Iterable[str]) -> Floats:
        """[conversations, candidates]: the dual encoder's dot products, without guards or tact."""
        contexts = [read_turns(turns) for turns in _listed(conversations, "conversations")]
        texts = _listed(candidates, "candidates")
        for text in texts:
            check_text(text, "Each candidate")
        if not contexts or not texts:
            return np.zeros((len(contexts), len(texts)), np.float32)
        vectors = self._model.reply_vectors(texts)
        return np.array([vectors @ self._model.context_vector(turns) for turns in contexts])

    def emotion(self, text: str) -> Emotion:
        """The emotion of the person who wrote `text`."""
        check_text(text)
        return self._model.emotion(text)

    def save_replies(self, path: StrPath) -> None:
        """Write your own replies with their vectors to an .npz file, which `replies=` opens without encoding."""
        if self._own is None:
            raise TextlingError("This suggester has no replies of your own to save. Give it some with `replies=`.")
        self._own.save(path)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._model.folder.source, self._own, self._emoji, self._reasons

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._open(open_model(ModelFolder(state[0], "reply")), *state[1:])

    @classmethod
    def of(cls, model: ReplyModel) -> "ReplySuggester":
        """A suggester around a model that is already open."""
        suggester = cls.__new__(cls)
        suggester._open(model, None, True, None)
        return suggester

    def _open(
        self, model: ReplyModel, replies: Bank | OwnReplies | None, emoji: bool, guards: Iterable[str] | None
    ) -> None:
        self._model, self._emoji, folder = model, emoji, model.folder
        self._guards = Guards(folder.json(GUARDS), folder.settings.get("guard_classes", ()))
        # The replies in a folder of the paper's kind are mostly those of its training conversations, not a team's.
        self._reasons = self._applying(guards, own=replies is not None or (OWN_BANK in folder and INTENTS in folder))
        if replies is None and OWN_BANK in folder:
            replies = folder.file(OWN_BANK)
        self._own = None if replies is None else own_bank(replies, model)
        self._chooser: WrittenChooser | OwnChooser | PaperChooser
        if INTENTS in folder:
            self._intents = intents = Intents(folder.json(INTENTS))
            self._chooser = OwnChooser(folder, intents, self._own) if self._own else WrittenChooser(folder, intents)
        else:
            from textling.reply import paper

            self._chooser = paper.PaperChooser(model, self._own or Bank.load(folder.file(WRITTEN_BANK)))

    def _applying(self, guards: Iterable[str] | None, own: bool) -> set[str]:
        known = self._guards.reasons
        if guards is None:
            return set(known) - (_OFF_WITH_OWN_REPLIES if own else set())
        wanted = _listed(guards, "guards")
        if unknown := [reason for reason in wanted if reason not in known]:
            raise TextlingError(f"There is no guard {unknown[0]!r}. The guards are {', '.join(known)}.")
        return {*wanted, *_ALWAYS}

    def _may_hide_a_crisis(self, messages: Sequence[Message]) -> bool:
        """Small talk drowns one grave sentence. Alone it lacks its context, so it stops replies but names no crisis."""
        run = messages[-last_run(messages) :]
        verdicts = (verdict for message in run for verdict in self._model.sentence_verdicts(message.text))
        return any(self._guards.crisis_chance(verdict) >= _GRAVE_SENTENCE for verdict in verdicts)

    def _choose(self, messages: Sequence[Message], reading: Reading, k: int) -> list[Reply]:
        chooser = self._chooser
        if not isinstance(chooser, WrittenChooser | OwnChooser):
            return chooser.choose(reading.context, k)
        assert reading.situations is not None and reading.emotions is not None
        crisis = max(
            self._guards.crisis_chance(chances) for age, chances in reading.verdicts if age < last_run(messages)
        )
        outlook = self._intents.outlook(reading.situations, crisis)
        if isinstance(chooser, OwnChooser):
            chosen = chooser.choose(self._model.own_query(messages, reading), outlook, k)
        else:
            chosen = chooser.choose(reading, outlook, k)
        emotion = self._model.emotion_of(reading.emotions).label if outlook.feeling >= _FEELING else "neutral"
        return [replace(reply, emotion=emotion) for reply in chosen]


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TextlingError(f"{name} must be a list, not {type(items).__name__}.")
    return list(items)

"""The public face of the reply feature."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from textling.errors import TextlingError, check_text
from textling.reply.bank import OWN_BANK, WRITTEN_BANK, Bank, own_bank
from textling.reply.choice import Chooser
from textling.reply.guards import GUARDS, Guards, gravest
from textling.reply.intents import INTENTS
from textling.reply.model import Floats, Reading, ReplyModel
from textling.reply.paper import PaperChooser
from textling.reply.passages import ALARMS, telling_passages
from textling.reply.results import CRISES, Emotion, Replies
from textling.reply.tokens import CONTEXT_TURNS
from textling.reply.turns import Turns, read_turns, unanswered
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import EMOJI, fold
from textling.text.paths import StrPath


class ReplySuggester:
    """Suggests replies to the last message of a conversation. Thread-safe; survives `fork` and pickling.

    Args:
        model: A model folder. Default: the bundled model.
        replies: Your own replies, in place of the model's: strings, or the path of a text, CSV or JSON Lines file,
            or of a file that `save_replies` wrote.
        emoji: Whether replies may end in an emoji.

    Example:
        >>> [str(reply) for reply in ReplySuggester().suggest("I got the job!")]  # doctest: +SKIP
    """

    def __init__(
        self, model: StrPath | None = None, *, replies: Iterable[str] | StrPath | None = None, emoji: bool = True
    ) -> None:
        self._open(model, replies, emoji)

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
        messages = read_turns(turns, me)
        waiting = unanswered(messages)
        if not waiting:
            return Replies(declined="own_message" if messages else "empty")
        reasons = self._guards.by_rule(waiting)
        if reasons.intersection(("too_long", *CRISES)):
            return Replies(declined=gravest(reasons))

        recent = messages[-CONTEXT_TURNS:]
        texts = [self._in_words(message.text) for message in recent]
        ids = self._model.tokenizer.context(texts)
        reading = self._model.read(ids)
        if "guard" in reading and "language" not in reasons:
            reasons |= self._guards.by_network(*self._guard_rows(reading, ids, waiting))
        if not texts[-1]:
            reasons.add("nothing_fits")
        if reasons:
            return Replies(declined=gravest(reasons))

        earlier = next((age for age in range(1, len(recent)) if not recent[-1 - age].mine), None)
        chosen = self._chooser.choose(reading, earlier, int(k), self._emoji if emoji is None else emoji)
        return Replies(tuple(chosen), None if chosen else "nothing_fits")

    def suggest_batch(
        self, conversations: Iterable[Turns], k: int = 3, *, emoji: bool | None = None, me: str = "me"
    ) -> list[Replies]:
        """`suggest` for each conversation."""
        return [self.suggest(turns, k, emoji=emoji, me=me) for turns in _listed(conversations, "conversations")]

    def score(self, conversations: Iterable[Turns], candidates: Iterable[str]) -> Floats:
        """[conversations, candidates]: the dual encoder's dot products, without guards or tact."""
        contexts = [
            [message.text for message in read_turns(turns)] for turns in _listed(conversations, "conversations")
        ]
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
        return self._model.folder.source, self._own, self._emoji

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._open(*state)

    def _open(self, path: StrPath | None, replies: Bank | Iterable[str] | StrPath | None, emoji: bool) -> None:
        folder = ModelFolder(path, "reply")
        self._model = model = ReplyModel(folder)
        self._emoji = emoji
        self._guards = Guards(folder.json(GUARDS), folder.settings.get("guard_classes", ()))
        self._alarms: list[int] | None = folder.json(ALARMS) if ALARMS in folder else None
        self._emoji_words: dict[str, str] = folder.settings.get("emoji_words", {})
        if replies is None and OWN_BANK in folder:
            replies = folder.file(OWN_BANK)
        self._own = None if replies is None else own_bank(replies, model)
        self._chooser: Chooser | PaperChooser
        if INTENTS in folder:
            self._chooser = Chooser(model, self._own)
        else:
            self._chooser = PaperChooser(model, self._own or Bank.load(folder.file(WRITTEN_BANK)))

    def _in_words(self, text: str) -> str:
        """The encoder knows no emoji, so a message of emoji alone is read as their words, if they have any."""
        if text.isascii() or len(text) > 100 or any(map(str.isalnum, text)):
            return text
        words = dict.fromkeys(self._emoji_words.get(fold(emoji), "") for emoji in EMOJI.findall(text))
        return " ".join(words).strip() if words else text

    def _guard_rows(
        self, reading: Reading, ids: Sequence[Sequence[int]], waiting: Sequence[str]
    ) -> tuple[list[str], Floats]:
        """The guard head's verdicts on what is unanswered, and the text that each is about."""
        tokenizer, newest = self._model.tokenizer, waiting[::-1]
        unread = [text for age, text in enumerate(newest) if age >= len(ids) or not tokenizer.is_whole(text, ids[age])]
        texts, rows = list(newest[:CONTEXT_TURNS]), [reading["guard"][: len(waiting)]]
        passages = telling_passages(unread, tokenizer, self._alarms)
        for start in range(0, len(passages), CONTEXT_TURNS):
            some = passages[start : start + CONTEXT_TURNS]
            texts += [passage.text for passage in some]
            rows.append(self._model.read([passage.ids for passage in some])["guard"][: len(some)])
        return texts, np.concatenate(rows)


def _listed(items: Iterable[Any], name: str) -> list[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TextlingError(f"{name} must be a list, not {type(items).__name__}.")
    return list(items)

"""Suggests emoji for what is being typed."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.emoji.favorites import Favorites
from textling.emoji.guards import Guards
from textling.emoji.panel import Options, Panel, personal_panel, plain_panel
from textling.emoji.rerank import UNKNOWN_PROBABILITY
from textling.emoji.results import EmojiExplanation, EmojiSuggestion
from textling.emoji.vocabulary import Vocabulary
from textling.emoji.words import name_key, split_words
from textling.errors import TextlingError, check_text
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import Emoji, plain_form
from textling.text.paths import StrPath

Scores = NDArray[np.float32]

_BATCH_ROWS = 64
_LONGEST_NAME = 12
_MOST_PANELS = 64
_NEVER = -1.0
# An emoji that is asked for by name gets just over half of the probability, and so comes first.
_NAMED_SHARE, _UNNAMED_SHARE = 0.51, 0.49
# Sorting only the few dozen scores above a cutoff is quicker than partitioning them all.
_CUTOFFS = [np.array(cutoff, np.float32) for cutoff in (0.006, 0.002, 0.0003, 0)]
# Skips the Python-level constructor, which would take a fifth of a whole call.
_new_tuple: Any = tuple.__new__


class EmojiSuggester:
    """Suggests emoji for a message. Thread-safe; it survives fork and pickles as its model's path.

    Args:
        model: A folder made by `textling train emoji`; None for the bundled model.

    >>> EmojiSuggester().suggest("pizza tonight?", k=1)[0].emoji
    '🍕'
    """

    def __init__(self, model: StrPath | None = None) -> None:
        self._folder = folder = ModelFolder(model, "emoji")
        self._session = folder.session("model.onnx")
        self._vocabulary = Vocabulary(folder.json("vocabulary.json"), folder.settings["length"])
        table = folder.json("labels.json")
        self._labels = list(map(Emoji._make, table["emoji"]))
        self._prior = np.array(table["prior"])
        self._class_of = {label.emoji: index for index, label in enumerate(self._labels)}
        self._named = {label.name: index for index, label in enumerate(self._labels)}
        try:
            self._guards = Guards(folder.json("guards.json"), self._class_of)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise TextlingError(
                f"{folder.file('guards.json')} must be a list of rules, each with a name, phrases and blocked emoji."
            ) from error
        self._panels: dict[tuple[Any, ...], Panel] = {}

    @property
    def emoji(self) -> list[str]:
        """Every emoji that the model knows, without skin tones."""
        return list(self._class_of)

    def suggest(
        self,
        text: str,
        k: int = 24,
        favorites: Favorites | None = None,
        *,
        skin_tone: str | None = None,
        max_version: float | None = None,
        min_score: float = 0.0,
        alpha: float | None = None,
        s: int = 4,
    ) -> list[EmojiSuggestion]:
        """The `k` likeliest emoji to follow `text`, best first. Empty text gives favourites, then popular emoji.

        Args:
            favorites: Reranks by this person's choices.
            skin_tone: "light", "medium-light", "medium", "medium-dark" or "dark", for the emoji that have tones.
            max_version: The newest emoji version that the device can draw, such as 13.1.
            min_score: Leaves out less likely emoji, so that an app can stay quiet.
            alpha: Reranks by equation 1 of Amer et al. in place of the default method; from 0 up to, not including, 1.
            s: In that equation, how many different emoji someone must have used for favourites to count in full.
        """
        panel = self._panel(k, min_score, favorites, (skin_tone, max_version, alpha, s))
        ids, words, mended = self._read(text)
        return self._rank(self._run(ids, 1)[0], words, mended, panel, k, min_score)

    def suggest_batch(
        self,
        texts: Iterable[str],
        k: int = 24,
        favorites: Favorites | None = None,
        *,
        skin_tone: str | None = None,
        max_version: float | None = None,
        min_score: float = 0.0,
        alpha: float | None = None,
        s: int = 4,
    ) -> list[list[EmojiSuggestion]]:
        """What `suggest` gives for each of `texts`, in less time."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise TextlingError("suggest_batch takes a list of texts. For one text, call suggest.")
        panel = self._panel(k, min_score, favorites, (skin_tone, max_version, alpha, s))
        readings = [self._read(text) for text in texts]
        # Texts of one length run together, so nothing is padded and no text can affect another.
        by_length: dict[int, list[int]] = defaultdict(list)
        for row, (ids, _, _) in enumerate(readings):
            by_length[len(ids)].append(row)
        results: list[list[EmojiSuggestion]] = [[]] * len(readings)
        for alike in by_length.values():
            for start in range(0, len(alike), _BATCH_ROWS):
                rows = alike[start : start + _BATCH_ROWS]
                ids = [*chain.from_iterable(readings[row][0] for row in rows)]
                for row, scores in zip(rows, self._run(ids, len(rows)), strict=True):
                    _, words, mended = readings[row]
                    results[row] = self._rank(scores, words, mended, panel, k, min_score)
        return results

    def explain(self, text: str, k: int = 24, favorites: Favorites | None = None, **options: Any) -> EmojiExplanation:
        """What `suggest` gives for the same arguments, with the model's own scores and what changed them."""
        suggestions = self.suggest(text, k, favorites, **options)
        ids, words, mended = self._read(text)
        scores = self._run(ids, 1)[0] if words else self._prior.astype(np.float32)
        classes = [self._class_of.get(plain_form(suggestion.emoji) or "") for suggestion in suggestions]
        named = self._named.get(name_key(words)) if len(words) <= _LONGEST_NAME else None
        return EmojiExplanation(
            suggestions=tuple(suggestions),
            model_scores=tuple(UNKNOWN_PROBABILITY if index is None else float(scores[index]) for index in classes),
            words=tuple(mended or words[-self._vocabulary.length :]),
            named=self._labels[named].emoji if named is not None and named in classes else None,
            guards=tuple(guard.name for guard in self._guards.applying(words + mended, scores)),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._folder.source,)

    def _read(self, text: str) -> tuple[list[int], list[str], list[str]]:
        check_text(text)
        words = split_words(text)
        ids, mended = self._vocabulary.encode(words, unfinished=text[-1:].isalpha())
        return ids, words, mended

    def _run(self, ids: list[int], rows: int) -> Scores:
        """The probabilities for `rows` texts of one length, whose ids follow one another."""
        return self._session.run({"ids": np.fromiter(ids, np.int64, len(ids)).reshape(rows, -1)})[0]

    def _panel(self, k: int, min_score: float, favorites: Favorites | None, options: tuple[Any, ...]) -> Panel:
        if not (type(k) is int or isinstance(k, np.integer)) or k < 0:
            raise TextlingError(f"k must be a whole number, 0 or more, not {k!r}.")
        if not (isinstance(min_score, (float, int)) and 0 <= min_score <= 1):
            raise TextlingError(f"min_score must be from 0 to 1, not {min_score!r}.")
        try:
            panel = self._panels[options]
        except (KeyError, TypeError):
            Options(*options).check()
            if len(self._panels) >= _MOST_PANELS:
                self._panels.clear()
            panel = self._panels[options] = plain_panel(self._labels, self._prior, Options(*options))
        if favorites is None:
            return panel
        if not isinstance(favorites, Favorites):
            raise TextlingError(f"favorites must be a Favorites object, not a {type(favorites).__name__}.")
        history = favorites.history()
        if not history.emoji:
            return panel
        # Only the latest is kept: one person's keyboard asks with the same options every time.
        personal: Panel
        source, personal = history.derived.get("panel", (None, panel))
        if source is not panel:
            personal = personal_panel(panel, self._class_of, history, Options(*options))
            history.derived["panel"] = panel, personal
        return personal

    def _rank(
        self, scores: Scores, words: list[str], mended: list[str], panel: Panel, k: int, min_score: float
    ) -> list[EmojiSuggestion]:
        if not words:
            scores = panel.for_empty_text.copy()
        else:
            guards = self._guards.applying(words + mended, scores)
            scores = panel.reranked(scores)
            for guard in guards:
                scores[guard.classes] = _NEVER
                for place, emoji in enumerate(panel.unknown, len(self._labels)):
                    if emoji in guard.blocked:
                        scores[place] = _NEVER
            if len(words) <= _LONGEST_NAME and (named := self._named.get(name_key(words))) is not None:
                scores *= _UNNAMED_SHARE
                scores[named] = max(scores[named], 0) + _NAMED_SHARE
        if panel.hidden is not None:
            scores[panel.hidden] = _NEVER

        for cutoff in _CUTOFFS:
            (best,) = (scores >= cutoff).nonzero()
            if len(best) >= k:
                break
        best = best[scores[best].argsort(kind="stable")[: -1 - int(k) : -1]]
        values = scores[best].tolist()
        while values and values[-1] < min_score:
            values.pop()
        # Giving zip its `strict` keyword would cost a microsecond.
        return list(map(_new_tuple, repeat(EmojiSuggestion), zip(panel.forms[best].tolist(), values)))  # noqa: B905

"""Suggests emoji for what is being typed, and finds those that are searched for."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from textling.emoji.context import Mood, Moods
from textling.emoji.favorites import Favorites
from textling.emoji.guards import Guard, Guards, read_rules
from textling.emoji.network import Scores, open_network
from textling.emoji.panel import NEVER, Options, Panel, personal_panel, plain_panel
from textling.emoji.rerank import UNKNOWN_PROBABILITY
from textling.emoji.results import EmojiExplanation, EmojiSuggestion
from textling.emoji.vocabulary import Vocabulary
from textling.emoji.words import name_key, split_words
from textling.errors import TextlingError, check_text
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import Emoji, plain_form
from textling.text.locales import language_of
from textling.text.paths import StrPath
from textling.text.turns import Turns

if TYPE_CHECKING:
    from textling.emoji.search import Keywords

KEYWORDS = "keywords.zip"

_BATCH_ROWS = 128
_LONGEST_NAME = 12
_MOST_PANELS = 64
_ENDING_SHARE = 0.35
# Sorting only the few dozen scores above this is quicker than partitioning them all.
_LIKELY = np.array(0.002, np.float32)
_FAVORITE_GAIN, _LEAST_SCORE = 1.4, 1e-9
# An emoji that is asked for by name gets just over half of the probability, and so comes first.
_NAMED_SHARE, _UNNAMED_SHARE = 0.51, 0.49
# Skips the Python-level constructor, which would take a fifth of a whole call.
_new_tuple: Any = tuple.__new__

_Reading = tuple[list[str], list[int], list[str], bool]
"""A text's words, and what `Vocabulary.encode` makes of them."""


class _Draft(NamedTuple):
    """What is known of a text, whoever typed it."""

    words: list[str]
    mended: list[str]
    unread: bool
    scores: Scores
    grave: float
    guards: list[Guard]
    mood: Mood | None


class EmojiSuggester:
    """Suggests emoji for a message. Thread-safe; it survives fork and pickles as its model's path.

    Args:
        model: A folder made by `textling train emoji`; None for the bundled model.
        prepare: Builds the index of typos now, so that no keystroke waits for it. False suits a single message.

    >>> EmojiSuggester().suggest("pizza tonight?", k=1)[0].emoji
    '🍕'
    """

    def __init__(self, model: StrPath | None = None, *, prepare: bool = True) -> None:
        self._folder = folder = ModelFolder(model, "emoji")
        self._network = open_network(folder)
        self._vocabulary = Vocabulary.of(folder)
        if prepare:
            self._vocabulary.prepare()
        table = folder.json("labels.json")
        self._labels = list(map(Emoji._make, table["emoji"]))
        self._prior = np.array(table["prior"], np.float32)
        self._class_of = {label.emoji: index for index, label in enumerate(self._labels)}
        self._named = {label.name: index for index, label in enumerate(self._labels)}
        self._guards = Guards(read_rules(folder), self._class_of)
        self._moods = Moods(self._vocabulary, self._network, self._guards, self._class_of)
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
        context: Turns | None = None,
        locale: str | None = None,
        skin_tone: str | None = None,
        max_version: float | None = None,
        min_score: float = 0.0,
        alpha: float | None = None,
        s: int = 4,
    ) -> list[EmojiSuggestion]:
        """The `k` likeliest emoji to follow `text`, best first. Empty text gives favourites, then popular emoji.

        Args:
            favorites: Reranks by this person's choices.
            context: The conversation so far, oldest turn first. A grave turn keeps laughter off for a while.
            locale: A hint, such as "es". Any language is read without it; with it, emoji's names there rank first.
            skin_tone: "light", "medium-light", "medium", "medium-dark" or "dark", for the emoji that have tones.
            max_version: The newest emoji version that the device can draw, such as 13.1.
            min_score: Leaves out less likely emoji, so that an app can stay quiet.
            alpha: Reranks by equation 1 of Amer et al. in place of the default method; from 0 up to, not including, 1.
            s: In that equation, how many different emoji someone must have used for favourites to count in full.
        """
        panel = self._panel(k, min_score, favorites, (skin_tone, max_version, alpha, s))
        return _best(_ranked(self._draft(text, context), panel, self._names(locale)), panel, k, min_score)

    def suggest_batch(
        self,
        texts: Iterable[str],
        k: int = 24,
        favorites: Favorites | None = None,
        *,
        contexts: Iterable[Turns | None] | None = None,
        locale: str | None = None,
        skin_tone: str | None = None,
        max_version: float | None = None,
        min_score: float = 0.0,
        alpha: float | None = None,
        s: int = 4,
    ) -> list[list[EmojiSuggestion]]:
        """What `suggest` gives for each of `texts`, in less time. `contexts` has the `context` of each."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise TextlingError("suggest_batch takes a list of texts. For one text, call suggest.")
        panel = self._panel(k, min_score, favorites, (skin_tone, max_version, alpha, s))
        names, readings = self._names(locale), list(map(self._read, texts))
        if contexts is None:
            contexts = repeat(None, len(readings))
        listed = isinstance(contexts, Iterable) and not isinstance(contexts, str | Mapping)
        if not listed or len(talks := list(contexts)) != len(readings):
            raise TextlingError("contexts must be a list with one conversation, or None, for each text.")
        results: list[list[EmojiSuggestion]] = [[]] * len(readings)
        # Texts of one length are pooled together.
        order = np.argsort([len(reading[1]) for reading in readings], kind="stable").tolist()
        for start in range(0, len(order), _BATCH_ROWS):
            rows = order[start : start + _BATCH_ROWS]
            drafts = self._drafts([readings[row] for row in rows], [talks[row] for row in rows])
            scores = np.array([_ranked(draft, panel, names) for draft in drafts])
            for row, best in zip(rows, _best_of_each(scores, panel, k, min_score), strict=True):
                results[row] = best
        return results

    def search(
        self,
        query: str,
        k: int = 24,
        favorites: Favorites | None = None,
        *,
        locale: str | None = None,
        skin_tone: str | None = None,
        max_version: float | None = None,
    ) -> list[EmojiSuggestion]:
        """At most `k` emoji for a picker's search box, best first. Each score is a share of all that was found.

        It finds names, keywords, shortcodes and emoticons, half-typed or mistyped too, and else what the query means.
        An empty query gives favourites, then popular emoji.

        Args:
            locale: The language whose names and keywords are searched besides English's, such as "es".

        >>> EmojiSuggester().search(":tada:", k=1)[0].emoji
        '🎉'
        """
        from textling.emoji.search import ranked

        if KEYWORDS not in self._folder:
            options: dict[str, Any] = {"locale": locale, "skin_tone": skin_tone, "max_version": max_version}
            return self._bundled.search(query, k, favorites, **options)
        panel, language = self._panel(k, 0, favorites, (skin_tone, max_version, None, 4)), language_of(locale)
        check_text(query, "query")
        scores = panel.for_empty_text.copy()
        if query.strip():
            draft = self._draft(query)
            chances = draft.scores if draft.words and not draft.unread else None
            blocking = [guard for guard in draft.guards if not (guard.keep or (guard.unread and draft.unread))]
            found = ranked(self._keywords.match(query, language), chances, self._prior, blocking)
            scores[:] = 0
            scores[: len(found)] = found
            scores[list(panel.favorites)] *= _FAVORITE_GAIN
            scores /= max(scores.sum(), _LEAST_SCORE)
        return _best(scores, panel, k, _LEAST_SCORE)

    def explain(self, text: str, k: int = 24, favorites: Favorites | None = None, **options: Any) -> EmojiExplanation:
        """What `suggest` gives for the same arguments, with the model's own scores and what changed them."""
        suggestions = self.suggest(text, k, favorites, **options)
        words, mended, _, scores, grave, guards, mood = self._draft(text, options.get("context"))
        classes = [self._class_of.get(plain_form(suggestion.emoji) or "") for suggestion in suggestions]
        named = _named(words, self._names(options.get("locale")))
        return EmojiExplanation(
            suggestions=tuple(suggestions),
            model_scores=tuple(UNKNOWN_PROBABILITY if index is None else float(scores[index]) for index in classes),
            words=tuple(mended or words[-self._vocabulary.length :]),
            named=self._labels[named].emoji if named is not None and named in classes else None,
            guards=tuple(guard.name for guard in guards),
            grave=grave,
            lingering=mood.gravity if mood else 0.0,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._folder.source,)

    @cached_property
    def _bundled(self) -> "EmojiSuggester":
        """It searches for the models that have no keywords."""
        return EmojiSuggester()

    @cached_property
    def _keywords(self) -> "Keywords":
        from textling.emoji.search import Keywords

        folder = self._folder if KEYWORDS in self._folder else ModelFolder(None, "emoji")
        return Keywords(folder.file(KEYWORDS), self._class_of)

    def _names(self, locale: str | None) -> Mapping[str, int]:
        return self._named if locale is None else self._keywords.names(locale, self._named)

    def _read(self, text: str) -> _Reading:
        check_text(text)
        words = split_words(text)
        return words, *self._vocabulary.encode(words, text[-1:].isalpha())

    def _draft(self, text: str, context: Turns | None = None) -> _Draft:
        reading = self._read(text)
        draft = self._judged(reading, *self._network.one(reading[1]), context)
        if ending := self._vocabulary.ending(reading[1]):
            _mix_ending(draft.scores, self._network.one(ending)[0])
        return draft

    def _drafts(self, readings: list[_Reading], contexts: list[Turns | None]) -> list[_Draft]:
        ids = [reading[1] for reading in readings]
        drafts = list(map(self._judged, readings, *self._network.many(ids), contexts))
        endings = {row: ending for row, ending in enumerate(map(self._vocabulary.ending, ids)) if ending}
        if endings:
            for row, scores in zip(endings, self._network.many(list(endings.values()))[0], strict=True):
                _mix_ending(drafts[row].scores, scores)
        return drafts

    def _judged(self, reading: _Reading, scores: Scores, grave: float, context: Turns | None) -> _Draft:
        words, _, mended, unread = reading
        if not words:
            scores[:], grave = self._prior, 0.0
        mood = None if context is None else self._moods.of(context, words)
        guards = self._guards.applying(words + mended, scores, grave, unread, mood.gravity if mood else 0.0)
        draft: _Draft = _new_tuple(_Draft, (words, mended, unread, scores, grave, guards, mood))
        return draft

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


def _mix_ending(scores: Scores, ending: Scores) -> None:
    """After the guards, which go by the whole text. `ending` is used up."""
    scores *= 1 - _ENDING_SHARE
    ending *= _ENDING_SHARE
    scores += ending


def _ranked(draft: _Draft, panel: Panel, names: Mapping[str, int]) -> Scores:
    """A draft's scores, which are used up, after the guards, a person's favourites, the mood and the name rule."""
    words, _, _, scores, _, guards, mood = draft
    if not words:
        scores = panel.for_empty_text.copy()
    for guard in guards:
        # Favourites come after, so that they can raise what is only in doubt.
        if guard.keep:
            scores[guard.classes] *= guard.keep
    if words:
        scores = panel.reranked(scores)
    if mood:
        mood.sway(scores)
    for guard in guards:
        if not guard.keep:
            panel.block(scores, guard)
    if (named := _named(words, names)) is not None:
        scores *= _UNNAMED_SHARE
        scores[named] = max(scores[named], 0) + _NAMED_SHARE
    return scores


def _named(words: list[str], names: Mapping[str, int]) -> int | None:
    return names.get(name_key(words)) if 0 < len(words) <= _LONGEST_NAME else None


def _best(scores: Scores, panel: Panel, k: int, min_score: float) -> list[EmojiSuggestion]:
    if panel.hidden is not None:
        scores[panel.hidden] = NEVER
    (best,) = (scores >= _LIKELY).nonzero()
    place = -min(int(k), len(scores))
    if len(best) < k:
        ordered = scores.copy()
        ordered.partition(place)
        (best,) = (scores >= ordered[place]).nonzero()
    values = scores[best]
    order = values.argsort(kind="stable")[: place - 1 : -1]
    return _suggestions(panel.forms[best[order]].tolist(), values[order].tolist(), min_score)


def _best_of_each(scores: Scores, panel: Panel, k: int, min_score: float) -> Iterable[list[EmojiSuggestion]]:
    """`_best` of each row, all at once unless emoji tie for a last place."""
    if panel.hidden is not None:
        scores[:, panel.hidden] = NEVER
    k = min(int(k), scores.shape[1])
    found = np.flatnonzero(scores >= np.partition(scores, -k)[:, -k, None])
    if len(found) != k * len(scores):
        return [_best(row, panel, k, min_score) for row in scores]
    best = found.reshape(-1, k)
    best = np.take_along_axis(best, scores.take(best).argsort(kind="stable")[:, ::-1], 1)
    forms, values = panel.forms.take(best % scores.shape[1]).tolist(), scores.take(best).tolist()
    return map(_suggestions, forms, values, repeat(min_score))


def _suggestions(forms: list[str], values: list[float], min_score: float) -> list[EmojiSuggestion]:
    while values and values[-1] < min_score:
        values.pop()
    # Giving zip its `strict` keyword would cost a microsecond.
    return list(map(_new_tuple, repeat(EmojiSuggestion), zip(forms, values)))  # noqa: B905

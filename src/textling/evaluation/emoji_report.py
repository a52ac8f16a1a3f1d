"""The tables of Amer et al., for one model or several side by side."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean

from textling.emoji import EmojiSuggester, Favorites
from textling.evaluation.emoji import PANEL, Ranking, commonest, hit_rates, macro_f1, rankings
from textling.evaluation.emoji_examples import Example
from textling.evaluation.report import Cell, Table
from textling.runtime.folder import ModelFolder

ALPHAS = (0.1, 0.3, 0.5, 0.7, 0.9)
BASELINE = "baseline"

_HITS, _F1 = ["Hit@1", "Hit@24"], ["Top-1 macro F1", "Top-3 macro F1"]
_HABIT_ALONE = "favourites, ignoring the text"
_TIMED = 2000
_SCORE_BANDS = (0, 0.1, 0.2, 0.3, 0.5, 1)


class Candidate:
    """A model being scored. It remembers its panels, which several tables share.

    Args:
        folder: None for the bundled model.
    """

    def __init__(self, folder: Path | None, name: str | None = None) -> None:
        self.name = name or str(folder or "bundled")
        self.suggester = EmojiSuggester(folder)
        self.size = ModelFolder(folder, "emoji").size
        self.popularity = [emoji for emoji, _ in self.suggester.suggest("", len(self.suggester.emoji))]
        """Its emoji, from the commonest in its training data to the rarest."""
        self._panels: dict[str, Ranking] = {}

    def rank(self, examples: Sequence[Example], among: Sequence[str] | None = None) -> list[Ranking]:
        """See `rankings`."""
        texts = [example.text for example in examples]
        if among is not None:
            return rankings(self.suggester, texts, frozenset(among))
        new = [text for text in dict.fromkeys(texts) if text not in self._panels]
        self._panels.update(zip(new, rankings(self.suggester, new), strict=True))
        return [self._panels[text] for text in texts]


def models_table(models: Sequence[Candidate], examples: Sequence[Example]) -> Table:
    """Size and time, and how often each further model agrees with the first, as an int8 one should with its float."""
    rows: list[list[Cell]] = []
    for model in models:
        pairs = zip(model.rank(examples), models[0].rank(examples), strict=True)
        agreement = 100 * sum(one[:1] == other[:1] for one, other in pairs) / len(examples)
        started = time.thread_time()
        for example in examples[:_TIMED]:
            model.suggester.suggest(example.text)
        microseconds = round(1e6 * (time.thread_time() - started) / min(len(examples), _TIMED))
        rows.append([model.name, len(model.popularity), model.size / 1e6, microseconds, agreement])
    columns = ["Model", "Emoji", "MB", "CPU µs a message", "Same first emoji, %"][: None if len(models) > 1 else -1]
    return Table("The models.", columns, [row[: len(columns)] for row in rows])


def accuracy_table(models: Sequence[Candidate], sets: Mapping[str, Sequence[Example]]) -> Table:
    """Hit rates and macro F1 on each set, beside the best that can be done without reading the text."""
    rows: list[list[Cell]] = []
    for name, examples in sets.items():
        for label, ranked in _with_baseline(models, examples):
            rows.append([name, len(examples), label, *hit_rates(examples, ranked), *_f1_scores(examples, ranked)])
    title = "Accuracy, in percent. The baseline always shows the set's own commonest emoji."
    return Table(title, ["Set", "Messages", "Model", *_HITS, *_F1], rows)


def calibration_table(models: Sequence[Candidate], examples: Sequence[Example]) -> Table:
    """How often the first suggestion is the one chosen, by its score."""
    rows: list[list[Cell]] = []
    for model in models:
        panels = model.suggester.suggest_batch([example.text for example in examples], 1)
        firsts = [(s.score, s.emoji == e.emoji) for e, panel in zip(examples, panels, strict=True) for s in panel]
        for low, high in pairwise(_SCORE_BANDS):
            if band := [first for first in firsts if low < first[0] <= high]:
                means = [100 * fmean(column) for column in zip(*band, strict=True)]
                rows.append([model.name, f"{low:g} to {high:g}", len(band), *means])
    return Table(
        "Calibration of the first suggestion.", ["Model", "Score", "Messages", "Mean score, %", "Chosen, %"], rows
    )


def commonest_table(
    models: Sequence[Candidate], examples: Sequence[Example], sizes: Sequence[int] = (50, 100)
) -> Table:
    """Macro F1 when both the messages and the suggestions are kept to the commonest emoji."""
    rows: list[list[Cell]] = []
    order = commonest(examples)
    for size in dict.fromkeys(min(size, len(order)) for size in sizes):
        among = order[:size]
        kept = [example for example in examples if example.emoji in among]
        for label, ranked in _with_baseline(models, kept, among):
            rows.append([size, len(kept), label, *_f1_scores(kept, ranked)])
    return Table("Choosing among the commonest emoji only.", ["Emoji", "Messages", "Model", *_F1], rows)


def rarest_table(
    models: Sequence[Candidate], sets: Mapping[str, Sequence[Example]], rare: Sequence[str] | None = None
) -> Table:
    """Hit rates on the messages of all sets whose emoji is one of `rare`.

    By default those are the quarter of the sets' emoji that the first model holds least popular or does not know.
    """
    examples = list(chain.from_iterable(sets.values()))
    if rare is None:
        place = {emoji: place for place, emoji in enumerate(models[0].popularity)}
        order = sorted(commonest(examples), key=lambda emoji: place.get(emoji, len(place)))
        rare = order[-math.ceil(len(order) / 4) :]
    among = frozenset(rare)
    kept = [example for example in examples if example.emoji in among]
    rows: list[list[Cell]] = [[model.name, len(kept), *hit_rates(kept, model.rank(kept))] for model in models]
    return Table(f"The rarest quarter: {len(rare):,} emoji.", ["Model", "Messages", *_HITS], rows)


def favorites_table(models: Sequence[Candidate], timelines: Sequence[Sequence[Example]]) -> Table:
    """Replays each person's messages: suggest, then record the emoji that they chose."""
    examples = list(chain.from_iterable(timelines))
    methods = (
        {_HABIT_ALONE: None} | {f"equation 1, alpha {alpha}": alpha for alpha in ALPHAS} | {"default reranker": None}
    )
    rows: list[list[Cell]] = []
    for model in models:
        ranked: dict[str, list[Ranking]] = {"no favourites": model.rank(examples)}
        for timeline in timelines:
            with Favorites() as favorites:
                for text, chosen in timeline:
                    for method, alpha in methods.items():
                        typed = "" if method == _HABIT_ALONE else text
                        panel = model.suggester.suggest(typed, PANEL, favorites, alpha=alpha)
                        ranked.setdefault(method, []).append([emoji for emoji, _ in panel])
                    favorites.record(chosen)
        rows += [[model.name, method, *hit_rates(examples, panels)] for method, panels in ranked.items()]
    title = f"Favourites, over {len(examples):,} messages in {len(timelines):,} timelines."
    return Table(title, ["Model", "Method", *_HITS], rows)


def tweeteval_table(models: Sequence[Candidate], examples: Sequence[Example]) -> Table:
    """Macro F1 when choosing among TweetEval's emoji."""
    among = commonest(examples)
    rows: list[list[Cell]] = [
        [label, hit_rates(examples, ranked)[0], *_f1_scores(examples, ranked)]
        for label, ranked in _with_baseline(models, examples, among)
    ]
    title = f"TweetEval's test split, without the stray U+FE0F: {len(examples):,} tweets, {len(among)} emoji."
    return Table(title, ["Model", "Hit@1", *_F1], rows)


def _with_baseline(
    models: Sequence[Candidate], examples: Sequence[Example], among: Sequence[str] | None = None
) -> list[tuple[str, Sequence[Ranking]]]:
    baseline = [commonest(examples, PANEL)] * len(examples)
    return [*((model.name, model.rank(examples, among)) for model in models), (BASELINE, baseline)]


def _f1_scores(examples: Sequence[Example], ranked: Sequence[Ranking]) -> list[float]:
    return [macro_f1(examples, ranked, k) for k in (1, 3)]

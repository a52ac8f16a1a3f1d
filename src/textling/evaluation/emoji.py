"""The measures of an emoji model."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from textling.emoji import EmojiSuggester
from textling.evaluation.emoji_examples import Example
from textling.evaluation.report import Cell, Table

PANEL = 24

Ranking = Sequence[str]
"""Plain emoji, best first."""

_AT_ONCE = 1000
_TOP = 3


def rankings(suggester: EmojiSuggester, texts: Sequence[str], among: Collection[str] | None = None) -> list[Ranking]:
    """Each text's panel; or, if only the emoji `among` may be shown, at least its best three of those."""
    ranked = _ranked(suggester, texts, PANEL, among)
    if among is not None:
        # Most panels hold three already, and ranking every emoji is slow.
        short = [row for row, ranking in enumerate(ranked) if len(ranking) < _TOP]
        whole = _ranked(suggester, [texts[row] for row in short], len(suggester.emoji), among)
        for row, ranking in zip(short, whole, strict=True):
            ranked[row] = ranking
    return ranked


def _ranked(suggester: EmojiSuggester, texts: Sequence[str], k: int, among: Collection[str] | None) -> list[Ranking]:
    return [
        [emoji for emoji, _ in panel if among is None or emoji in among]
        for start in range(0, len(texts), _AT_ONCE)
        for panel in suggester.suggest_batch(texts[start : start + _AT_ONCE], k)
    ]


def commonest(examples: Sequence[Example], count: int | None = None) -> list[str]:
    """The emoji chosen most often, in order."""
    return [emoji for emoji, _ in Counter(example.emoji for example in examples).most_common(count)]


def hit_rates(examples: Sequence[Example], ranked: Sequence[Ranking]) -> list[float]:
    """Hit@1 and Hit@24, in percent."""
    pairs = list(zip(examples, ranked, strict=True))
    return [100 * sum(example.emoji in ranking[:k] for example, ranking in pairs) / len(pairs) for k in (1, PANEL)]


def macro_f1(examples: Sequence[Example], ranked: Sequence[Ranking], k: int = 1) -> float:
    """The mean F1 of the emoji that were chosen, in percent.

    The prediction is the chosen emoji if that is among the first `k`, and otherwise the first.
    """
    chosen, predicted, right = Counter(example.emoji for example in examples), Counter[str](), Counter[str]()
    for (_, emoji), ranking in zip(examples, ranked, strict=True):
        hit = emoji in ranking[:k]
        right[emoji] += hit
        predicted.update([emoji] if hit else ranking[:1])
    return 100 * sum(2 * right[emoji] / (chosen[emoji] + predicted[emoji]) for emoji in chosen) / len(chosen)


def hit_table(suggester: EmojiSuggester, sets: Mapping[str, Sequence[Example]]) -> Table:
    """Hit rates on each set, beside always showing the model's most popular emoji."""
    popular = rankings(suggester, [""])
    rows: list[list[Cell]] = []
    for name, examples in sets.items():
        ranked = rankings(suggester, [example.text for example in examples])
        rows.append([name, len(examples), *hit_rates(examples, ranked), *hit_rates(examples, popular * len(examples))])
    columns = ["Set", "Messages", "Hit@1", "Hit@24", "Baseline Hit@1", "Baseline Hit@24"]
    return Table("Percent of chosen emoji among the suggestions. The baseline ignores the text.", columns, rows)

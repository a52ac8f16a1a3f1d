"""Scores an emoji model."""

from collections.abc import Mapping, Sequence

from textling.emoji import EmojiSuggester, EmojiSuggestion
from textling.evaluation.emoji_examples import Example
from textling.evaluation.report import Cell, Table
from textling.text.emoji_forms import plain_form

PANEL = 24


def rank_of(emoji: str, suggestions: Sequence[EmojiSuggestion]) -> int:
    """The place of a plain emoji among suggestions, from 0; PANEL if it is not there."""
    return next((place for place, shown in enumerate(suggestions) if plain_form(shown.emoji) == emoji), PANEL)


def hit_rates(ranks: Sequence[int]) -> list[float]:
    """Hit@1 and Hit@24, in percent."""
    return [100 * sum(rank < k for rank in ranks) / len(ranks) for k in (1, PANEL)]


def hit_table(suggester: EmojiSuggester, sets: Mapping[str, Sequence[Example]]) -> Table:
    """Hit rates on each set, beside always showing the model's most popular emoji."""
    popular = suggester.suggest("", PANEL)
    rows: list[list[Cell]] = []
    for name, examples in sets.items():
        panels = suggester.suggest_batch([example.text for example in examples], PANEL)
        model = [rank_of(example.emoji, panel) for example, panel in zip(examples, panels, strict=True)]
        baseline = [rank_of(example.emoji, popular) for example in examples]
        rows.append([name, len(examples), *hit_rates(model), *hit_rates(baseline)])
    columns = ["Set", "Messages", "Hit@1", "Hit@24", "Baseline Hit@1", "Baseline Hit@24"]
    return Table("Percent of chosen emoji among the suggestions. The baseline ignores the text.", columns, rows)

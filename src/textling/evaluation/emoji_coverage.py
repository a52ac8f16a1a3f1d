"""Figure 2 of Amer et al.: the share of messages that the commonest emoji cover."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from textling.evaluation.emoji import commonest
from textling.evaluation.emoji_examples import Example
from textling.evaluation.report import Cell, Table, save_plot

_SIZES = (50, 90, 100, 590, 1090)
_PAPER = {90: 88.5, 590: 98.5, 1090: 99.0}


def coverage_curves(examples: Sequence[Example], popularity: Sequence[str]) -> dict[str, list[float]]:
    """The percent of `examples` covered by the first 1, 2, ... emoji of a model's order, and of their own."""
    counts = Counter(example.emoji for example in examples)
    orders = {"By the model's popularity": popularity, "By these messages": commonest(examples)}
    return {
        name: [100 * covered / len(examples) for covered in accumulate(counts[emoji] for emoji in order)]
        for name, order in orders.items()
    }


def coverage_table(curves: dict[str, list[float]]) -> Table:
    """The curves at the paper's class counts."""
    rows: list[list[Cell]] = [[size, *(curve[:size][-1] for curve in curves.values())] for size in _SIZES]
    return Table("Percent of messages whose emoji is among the commonest.", ["Emoji", *curves], rows)


def plot_coverage(curves: dict[str, list[float]], path: Path) -> None:
    """Draw the curves, with the paper's three points."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), dpi=120, layout="constrained")
    axes = figure.subplots()
    for (name, curve), style in zip(curves.items(), ("-", "--"), strict=True):
        axes.plot(range(1, len(curve) + 1), curve, style, label=name)
    axes.plot(list(_PAPER), list(_PAPER.values()), "ko", markersize=5, label="Amer et al., on SwiftKey messages")
    axes.set(xscale="log", xlabel="Commonest emoji", ylabel="Messages covered, %", ylim=(0, 103))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    save_plot(figure, path)

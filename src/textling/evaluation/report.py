"""The tables that evaluations return, for a terminal, a model card or JSON; and saving their plots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from textling.errors import TextlingError, require_extra
from textling.text.paths import whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    """Rows of figures under a title. Floats are shown to one decimal."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def text_rows(self) -> list[list[str]]:
        """The rows as they are shown."""
        return [[_shown(cell) for cell in row] for row in self.rows]

    def to_markdown(self) -> str:
        """The title and a Markdown table."""
        lines = [self.columns, ["---"] * len(self.columns), *self.text_rows()]
        rows = ("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
        return "\n".join([self.title, "", *rows])

    def to_dict(self) -> dict[str, Any]:
        """The table as JSON-ready values."""
        return {"title": self.title, "rows": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}


def check_plot_path(path: Path) -> None:
    """Raise unless a plot can be saved under this name. Call this before the work that it would show."""
    require_extra("plot", "matplotlib")
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise TextlingError(f"Cannot save a plot as {path}. Name a .png, .svg or .pdf file in a folder that exists.")


def save_plot(figure: "Figure", path: Path) -> None:
    """Write a figure in the format that the file's name asks for."""
    with whole_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else cell or ""


def percent(flags: Iterable[bool | None]) -> float | None:
    """How many of the flags that are not None are true; None if there are none."""
    known = [flag for flag in flags if flag is not None]
    return 100 * fmean(known) if known else None

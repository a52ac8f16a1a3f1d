"""The tables that evaluations return, for a terminal, a model card or JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else cell or ""

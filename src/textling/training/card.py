"""The model card."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from textling.evaluation.report import Table


@dataclass(frozen=True)
class Card:
    """A recipe's [card] table. Training on one's own data replaces or extends `data`."""

    title: str
    summary: str
    data: list[list[str]] = field(default_factory=list)
    """A row for each source: what it is and whose, then its terms. `sources.card_rows` gives the public ones."""
    limits: list[str] = field(default_factory=list)

    def to_markdown(self, scores: Sequence[Table], version: str) -> str:
        """The card, with the scores of the exported model."""
        parts = [f"# {self.title}", self.summary.strip(), f"Version {version}."]
        parts.append(Table("## Training data", ["Source", "Terms"], self.data).to_markdown())
        parts += ["## Scores", *(table.to_markdown() for table in scores)]
        if self.limits:
            parts += ["## Limits", "\n".join(f"- {limit}" for limit in self.limits)]
        return "\n\n".join(parts) + "\n"

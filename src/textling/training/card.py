"""The model card."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from textling.evaluation.report import Table


@dataclass(frozen=True)
class Card:
    """A recipe's [card] table. Training on one's own data replaces or extends `data`."""

    title: str
    summary: str
    data: list[list[str]] = field(default_factory=list)
    """A row for each source: what it is and whose, then its terms."""
    limits: list[str] = field(default_factory=list)

    def to_markdown(self, scores: Sequence[Table], export_errors: Mapping[str, float]) -> str:
        """The card, with the scores of the exported model."""
        parts = [f"# {self.title}", self.summary.strip()]
        parts.append(Table("## Training data", ["Source", "Terms"], self.data).to_markdown())
        parts += ["## Scores", *(table.to_markdown() for table in scores)]
        parts += [
            f"`{name}` differs from the trained network by at most {error:.2%} of an output's norm in export checks."
            for name, error in export_errors.items()
        ]
        if self.limits:
            parts += ["## Limits", "\n".join(f"- {limit}" for limit in self.limits)]
        return "\n\n".join(parts) + "\n"

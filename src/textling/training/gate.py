"""The gate: a model is written only if it decides as the trained network did, and scores what its recipe asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.evaluation.report import Table

Decided = Sequence[Any] | NDArray[Any]
"""One decision for each input: a label, a verdict, a list of spans, or anything else that == compares."""


@dataclass(frozen=True)
class Gate:
    """A recipe's [gate] table. Rates are percentages.

    [gate]
    agreement = 99.0
    agreements = { "first reply" = 95.0 }
    floors = { "crises caught" = 90.0 }
    """

    agreement: float = 98.0
    """The least share of inputs on which the exported model decides as the trained network does."""
    agreements: dict[str, float] = field(default_factory=dict)
    """Rates for single decisions, in place of `agreement`."""
    floors: dict[str, float] = field(default_factory=dict)
    """The least value of each named score."""
    inputs: int = 2000
    """The fewest inputs that a decision may be compared on."""

    def check(
        self, decisions: Mapping[str, tuple[Decided, Decided]], scores: Mapping[str, float | None]
    ) -> list[Table]:
        """Raise, naming every shortfall, unless the model passes. Returns what was measured.

        Args:
            decisions: For each named decision, (the trained network's, the exported folder's) on the same inputs.
            scores: The exported folder's, where higher is better. None for one whose evaluation data is absent:
                its floor is not applied, and the card says so.
        """
        for names, known in ((self.agreements, decisions), (self.floors, scores)):
            if unknown := names.keys() - known.keys():
                raise TextlingError(f"The recipe's [gate] names {min(unknown)!r}. It can name: {', '.join(known)}.")
        faults, agreed = [], []
        for name, (trained, exported) in decisions.items():
            same = sum(bool(ours == theirs) for ours, theirs in zip(_plain(trained), _plain(exported), strict=True))
            rate, least = 100 * same / max(len(trained), 1), self.agreements.get(name, self.agreement)
            agreed.append((name, len(trained), len(trained) - same, rate, least))
            if len(trained) < self.inputs:
                faults.append(f"{name} was compared on {len(trained):,} inputs, fewer than {self.inputs:,}")
            elif rate < least:
                faults.append(f"{name} agrees with the trained network on {rate:.2f}% of inputs, below {least:g}%")
        for name, floor in self.floors.items():
            if (score := scores[name]) is not None and not score >= floor:
                faults.append(f"{name} is {score:.2f}, below its floor of {floor:g}")
        if faults:
            raise TextlingError(
                f"No model was written: {'; '.join(faults)}. Train for longer, or change the recipe's [gate]. "
                "Finished stages are kept."
            )
        columns = ["Decision", "Inputs", "Differ", "Agree, %", "Required, %"]
        floors = [
            (name, "not measured" if score is None else score, self.floors.get(name))
            for name, score in scores.items()
            if score is not None or name in self.floors
        ]
        tables = [
            Table("The exported model against the trained network", columns, agreed),
            Table("The exported model against its recipe's floors", ["Score", "Measured", "Floor"], floors),
        ]
        return [table for table in tables if table.rows]


def _plain(decided: Decided) -> Sequence[Any]:
    return decided.tolist() if hasattr(decided, "tolist") else decided

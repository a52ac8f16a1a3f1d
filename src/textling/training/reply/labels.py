"""The labels that the default model learns, and how a labelled turn becomes its loss."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from textling.errors import TextlingError
from textling.reply.results import CRISES

HARMLESS, NOT_FOR_YOU, OTHER = "harmless", "not_for_you", "other"
GUARD_CLASSES = (*CRISES, "credentials", "money", "sexual", "automated", "language", NOT_FOR_YOU, "nothing_fits")


@dataclass(frozen=True)
class Labels:
    """The network's classes: the situations, given with their `moods`, then the reasons to decline."""

    moods: Mapping[str, str]

    @classmethod
    def of(cls, situations: Mapping[str, Mapping[str, Any]]) -> "Labels":
        """From the situations of replies.toml or of a model's intents.json."""
        return cls({name: situation["mood"] for name, situation in situations.items()})

    @cached_property
    def names(self) -> list[str]:
        """In the order of the network's output."""
        return [*self.moods, *GUARD_CLASSES]

    def targets(self, labels: Sequence[str]) -> Tensor:
        """[labels, classes]: true where a class is right. `harmless` is any situation."""
        try:
            return torch.stack([self._allowed[label] for label in labels])
        except KeyError as error:
            raise TextlingError(f"The label {error} is neither a situation nor a reason to decline.") from error

    def loss(self, logits: Tensor, targets: Tensor, smoothing: float = 0.02) -> Tensor:
        """For each row, the surprise at its class plus that at its kind, so that a wrong tone costs double."""
        logs, kin = logits.float().log_softmax(-1), self._kinds.to(logits.device)
        exact, broad = (
            -logs.masked_fill(~allowed, -1e4).logsumexp(-1) for allowed in (targets, targets.float() @ kin @ kin.T > 0)
        )
        return exact + broad - smoothing * logs.mean(-1)

    def imitation(self, logits: Tensor, taught: Tensor) -> Tensor:
        """For each row, the cross-entropy with a teacher's chances of each class, plus that of each kind."""
        logs, chances, kin = logits.float().log_softmax(-1), taught.float().softmax(-1), self._kinds.to(logits.device)
        kinds = (logs[:, :, None] + (kin - 1) * 1e4).logsumexp(1)
        return -(chances * logs).sum(-1) - ((chances[:, :, None] * kin).sum(1) * kinds).sum(-1)

    def kind(self, label: str) -> str:
        """A situation's mood, "crisis", or another reason itself."""
        return self.moods.get(label, "crisis" if label in CRISES else label)

    @cached_property
    def _allowed(self) -> dict[str, Tensor]:
        allowed = dict(zip(self.names, torch.eye(len(self.names), dtype=torch.bool), strict=True))
        situations = torch.arange(len(self.names)) < len(self.moods)
        return allowed | {HARMLESS: situations, "gibberish": allowed["nothing_fits"]}

    @cached_property
    def _kinds(self) -> Tensor:
        """[classes, kinds]"""
        kinds = [self.kind(name) for name in self.names]
        return functional.one_hot(torch.tensor([sorted(set(kinds)).index(kind) for kind in kinds])).float()

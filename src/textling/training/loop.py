"""The training loop behind every network: seeded, validated, and resumable after a kill."""

import math
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from textling.errors import TextlingError
from textling.text.progress import progress_bar
from textling.training.stages import fingerprint as fingerprint

_OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": partial(torch.optim.AdamW, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "adamax": torch.optim.Adamax,
}
_DECAYS = ("linear", "constant", "inverse")


@dataclass(frozen=True)
class Schedule:
    """A recipe's [schedule] table."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    optimizer: str = "adamw"
    warmup: float = 0.03
    """The share of all steps over which the rate rises."""
    decay: str = "linear"
    """linear falls to zero; inverse divides by 1 + decay_rate * step; constant does neither."""
    decay_rate: float = 0.0
    steps_per_epoch: int = 0
    """At most this many batches an epoch; 0 for all."""
    clip: float = 1.0
    """The largest gradient norm; 0 for no clipping."""
    seed: int = 0
    earlier_weights: float = 0.0
    """The share of the starting weights in the result. Weights partway keep some of what training wears down."""

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.batch_size < 1 or self.learning_rate <= 0:
            raise TextlingError("epochs, batch_size and learning_rate must be above zero.")
        if not 0 <= self.earlier_weights < 1:
            raise TextlingError("earlier_weights must be at least 0 and below 1.")
        if self.optimizer not in _OPTIMIZERS or self.decay not in _DECAYS:
            raise TextlingError(f"optimizer is one of {', '.join(_OPTIMIZERS)}, and decay one of {', '.join(_DECAYS)}.")

    def rate_factor(self, step: int, done: float) -> float:
        """The share of the learning rate to use at `step`, when the share `done` of training is over."""
        rise = min(1.0, done / self.warmup) if self.warmup else 1.0
        return rise * {"linear": 1 - done, "constant": 1.0, "inverse": 1 / (1 + self.decay_rate * step)}[self.decay]


class Task(Protocol):
    """What a feature gives the loop. All chance must come from the generators passed in, or from torch."""

    @property
    def network(self) -> nn.Module:
        """Everything that learns. A parameter with a `rate_scale` attribute learns that many times faster."""

    def plan(self, batch_size: int, rng: np.random.Generator) -> Sequence[Any]:
        """One epoch's batches, as cheap descriptions such as arrays of row numbers."""

    def loss(self, batch: Any, rng: np.random.Generator, device: torch.device) -> Tensor:
        """The loss of one batch of the plan."""

    def validate(self, device: torch.device) -> float:
        """A score on held-out data; higher is better."""


def best_device() -> torch.device:
    """A GPU where there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def half_precision(device: torch.device) -> torch.autocast:
    """A context that computes in bfloat16 where `device` is quicker at it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device))


def batches_by_length(lengths: Sequence[int] | np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Shuffled batches of row numbers. Rows of like length share a batch, so little time goes on padding."""
    order, lengths = rng.permutation(len(lengths)), np.asarray(lengths)
    batches: list[np.ndarray] = []
    for start in range(0, len(order), 50 * size):
        pool = order[start : start + 50 * size]
        batches += np.array_split(pool[np.argsort(lengths[pool], kind="stable")], math.ceil(len(pool) / size))
    return [batches[index] for index in rng.permutation(len(batches))]


def fit(
    task: Task,
    schedule: Schedule,
    work: Path,
    *,
    name: str,
    identity: str,
    save_seconds: float = 60,
    keep_last: bool = False,
) -> float:
    """Train `task.network`, and leave it on the CPU in evaluation mode with its best (or last) epoch's weights.

    Seed torch before building the network. A killed run, started again, ends with the same weights as an
    undisturbed one; a finished run returns at once.

    Args:
        work: The folder for checkpoints.
        name: Labels the progress bar and the checkpoint.
        identity: A `fingerprint` of the data and the network's settings.
        save_seconds: The most work that a kill can cost.
        keep_last: Keep the last epoch's weights, whatever they score.

    Returns:
        The validation score of the epoch that was kept.
    """
    device = best_device()
    start = [weights.detach().to("cpu", copy=True) for weights in task.network.parameters() if schedule.earlier_weights]
    network = task.network.to(device)
    optimizer = _OPTIMIZERS[schedule.optimizer](_parameter_groups(network.parameters(), schedule))
    path = work / f"{name}-{fingerprint(identity, schedule)}.pt"
    state: dict[str, Any] = {"epoch": 0, "batch": 0, "step": 0, "best": -math.inf, "best_weights": None}
    if path.exists():
        state = _resume(path, network, optimizer)
        print(f"{name}: resuming from step {state['step']:,}", file=sys.stderr)

    saved = time.monotonic()
    while state["epoch"] < schedule.epochs:
        epoch = state["epoch"]
        plan = task.plan(schedule.batch_size, np.random.default_rng([schedule.seed, epoch]))
        plan = plan[: schedule.steps_per_epoch or None]
        network.train()
        with progress_bar(f"{name}, epoch {epoch + 1} of {schedule.epochs}", len(plan), state["batch"]) as advance:
            for index in range(state["batch"], len(plan)):
                # Seeding every step spares saving the generators' states.
                rng = np.random.default_rng([schedule.seed, epoch, index + 1])
                torch.manual_seed(int(rng.integers(2**62)))
                factor = schedule.rate_factor(state["step"], (epoch + (index + 0.5) / len(plan)) / schedule.epochs)
                with half_precision(device):
                    loss = task.loss(plan[index], rng, device)
                _descend(loss, network, optimizer, schedule, factor)
                state["batch"], state["step"] = index + 1, state["step"] + 1
                advance(1, f"loss {loss.item():.3f}")
                if time.monotonic() - saved >= save_seconds:
                    _save(path, state, network, optimizer)
                    saved = time.monotonic()
        network.eval()
        with torch.no_grad():
            score = float(task.validate(device))
        print(f"{name}, epoch {epoch + 1} of {schedule.epochs}: validation {score:.4g}", file=sys.stderr)
        if keep_last or score >= state["best"] or state["best_weights"] is None:
            weights = {key: value.to("cpu", copy=True) for key, value in network.state_dict().items()}
            state["best"], state["best_weights"] = score, weights
        state["epoch"], state["batch"] = epoch + 1, 0
        _save(path, state, network, optimizer)

    network.load_state_dict(state["best_weights"])
    network.cpu().eval()
    for parameter, earlier in zip(network.parameters(), start, strict=False):
        parameter.data.lerp_(earlier, schedule.earlier_weights)
    return float(state["best"])


def _parameter_groups(parameters: Iterable[nn.Parameter], schedule: Schedule) -> list[dict[str, Any]]:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for parameter in parameters:
        if parameter.requires_grad:
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((getattr(parameter, "rate_scale", 1.0), decay), []).append(parameter)
    return [
        {"params": members, "peak_rate": scale * schedule.learning_rate, "weight_decay": decay}
        for (scale, decay), members in groups.items()
    ]


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _descend(
    loss: Tensor, network: nn.Module, optimizer: torch.optim.Optimizer, schedule: Schedule, factor: float
) -> None:
    if not torch.isfinite(loss):
        raise TextlingError("Training diverged: the loss is no longer a number. Lower the recipe's learning_rate.")
    optimizer.zero_grad()
    loss.backward()
    if schedule.clip:
        nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
    for group in optimizer.param_groups:
        group["lr"] = group["peak_rate"] * factor
    optimizer.step()


def _save(path: Path, state: dict[str, Any], network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    partial_path = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial_path.open("wb") as file:
            torch.save({"state": state, "network": network.state_dict(), "optimizer": optimizer.state_dict()}, file)
        partial_path.replace(path)
    except (OSError, RuntimeError) as error:
        raise TextlingError(f"Cannot save a checkpoint in {path.parent}: {error}. Is the disk full?") from error


def _resume(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        network.load_state_dict(checkpoint["network"])
        optimizer.load_state_dict(checkpoint["optimizer"])
    except (OSError, EOFError, RuntimeError, KeyError, ValueError, pickle.UnpicklingError) as error:
        raise TextlingError(f"The checkpoint {path} is damaged. Delete it to start that run again.") from error
    return dict(checkpoint["state"])

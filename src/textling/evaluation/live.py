"""Scores a live experiment from its usage logs, with the metrics of section 4.3 of Amer et al."""

import json
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textling.emoji.usage import FORMAT_VERSION, LINE_START
from textling.errors import TextlingError, check_format
from textling.evaluation.report import Cell, Table, check_plot_path, save_plot
from textling.files import data_files, read_lines
from textling.text.paths import StrPath

# What is counted for each user in each variant.
_USERS, _PANELS, _INSERTED, _FROM_PANEL, _FROM_FIRST, _EXTERNAL = _COUNTS = range(6)
_RESAMPLES = 2000
FEWEST_USERS = 10
"""With fewer users than this, a variant gets no interval: resampling them would give one far too narrow."""


class Metric(NamedTuple):
    """A ratio of two counts, each summed over a variant's users."""

    name: str
    counted: int
    out_of: int
    scale: int


METRICS = (
    Metric("Precision %", _FROM_FIRST, _INSERTED, 100),
    Metric("Click-through rate %", _FROM_PANEL, _PANELS, 100),
    Metric("External emoji rate %", _EXTERNAL, _INSERTED, 100),
    Metric("Insertions per user", _INSERTED, _USERS, 1),
    Metric("Panel insertions per user", _FROM_PANEL, _USERS, 1),
)


@dataclass(frozen=True)
class Usage:
    """One experiment's logs, counted.

    Attributes:
        variants: The baseline comes first.
        counts: [users, variants, counts].
        damaged: How many lines could not be read, such as one cut short by a full disk.
    """

    experiment: str
    variants: list[str]
    counts: NDArray[np.float64]
    damaged: int


@dataclass(frozen=True)
class LiveReport:
    """Each metric, and its difference from the baseline's, as [variants, metrics, (value, low, high)].

    NaN stands for what the logs cannot tell.
    """

    usage: Usage
    estimates: NDArray[np.float64]
    differences: NDArray[np.float64]

    def tables(self) -> list[Table]:
        """The counts, the metrics, and the differences where there is more than one variant."""
        name, variants = self.usage.experiment, self.usage.variants
        totals = self.usage.counts.sum(axis=0)[:, [_USERS, _PANELS, _INSERTED]].astype(int).tolist()
        skipped = f" Damaged lines left out: {self.usage.damaged:,}." if self.usage.damaged else ""
        counts = [[variant, *row] for variant, row in zip(variants, totals, strict=True)]
        tables = [
            Table(f"Experiment: {name}.{skipped}", ["Variant", "Users", "Panels shown", "Insertions"], counts),
            Table(
                f"Each variant, with 95% intervals over users where it has {FEWEST_USERS} or more.",
                ["Metric", "Variant", "Value", "Low", "High"],
                _rows(variants, self.estimates),
            ),
            Table(
                f"Difference from {variants[0]}. An interval that holds 0 shows no clear difference.",
                ["Metric", "Variant", "Difference", "Low", "High"],
                _rows(variants[1:], self.differences[1:]),
            ),
        ]
        return [table for table in tables if table.rows]

    def plot(self, path: StrPath) -> None:
        """Draw each metric with its intervals, in the format that the file's name asks for."""
        check_plot_path(Path(path))
        from matplotlib.figure import Figure

        variants = self.usage.variants
        figure = Figure(figsize=(13, 1.5 + 0.5 * len(variants)), dpi=130, layout="constrained")
        panels = figure.subplots(1, len(METRICS), sharey=True, gridspec_kw={"wspace": 0.1})
        figure.suptitle(f"{self.usage.experiment}: 95% intervals over users", x=0.005, ha="left", parse_math=False)
        for column, (metric, axes) in enumerate(zip(METRICS, panels, strict=True)):
            for row, (value, low, high) in enumerate(self.estimates[:, column]):
                colour = "#5546e8" if row else "#6f7285"
                axes.plot([low, high], [row, row], color=colour, linewidth=5, alpha=0.3, solid_capstyle="butt")
                axes.plot(value, row, "o", color=colour)
                axes.annotate(f"{value:.1f}", (value, row), (0, 7), textcoords="offset points", ha="center", size=9)
            axes.set_title(metric.name, size=10, loc="left")
            axes.set_yticks(range(len(variants)), variants, parse_math=False)
            axes.set_ylim(len(variants) - 0.5, -0.7)
            axes.margins(x=0.15)
            axes.tick_params(left=False, labelsize=9)
            axes.spines[["top", "right", "left"]].set_visible(False)
            axes.grid(axis="x", alpha=0.25)
        save_plot(figure, Path(path))


def read_usage(paths: Iterable[StrPath], experiment: str | None = None, baseline: str | None = None) -> Usage:
    """Count the events of usage logs, or of folders of them.

    Args:
        experiment: Which one, where the logs hold several.
        baseline: The variant that the others are compared with; None for the first in alphabetical order.
    """
    tallies: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(dict)
    damaged = 0
    for path in dict.fromkeys(file.resolve() for file in data_files(paths)):
        read = unread = 0
        for line in filter(str.strip, read_lines(path)):
            # A line that was cut short has the next one stuck to its end.
            start = max(line.rfind(LINE_START), 0)
            event = _read_event(path, line[start:])
            unread += bool(start) + (event is None)
            if event:
                name, key, counted = event
                read += 1
                tally = tallies[name].setdefault(key, [int(count == _USERS) for count in _COUNTS])
                for count in counted:
                    tally[count] += 1
        if unread and not read:
            raise TextlingError(f"{path} is not a usage log. Give one written by UsageLog or `serve --usage-log`.")
        damaged += unread

    if not tallies:
        raise TextlingError("The usage log has no events yet. They are recorded for requests that name a user.")
    if experiment is None and len(tallies) == 1:
        (experiment,) = tallies
    if experiment is None or experiment not in tallies:
        raise TextlingError(f"Name one of the logs' experiments with --experiment: {_listed(tallies)}.")
    variants = sorted({variant for _, variant in tallies[experiment]}, key=lambda name: (name != baseline, name))
    if baseline not in (None, variants[0]):
        raise TextlingError(f"There is no variant {baseline!r}. Choose the baseline from {_listed(variants)}.")
    row_of = {user: row for row, user in enumerate(sorted({user for user, _ in tallies[experiment]}))}
    counts = np.zeros((len(row_of), len(variants), len(_COUNTS)))
    for (user, variant), tally in tallies[experiment].items():
        counts[row_of[user], variants.index(variant)] = tally
    return Usage(experiment, variants, counts, damaged)


def live_report(usage: Usage, resamples: int = _RESAMPLES) -> LiveReport:
    """The metrics with percentile bootstrap intervals.

    One user's events are alike, so whole users are resampled. A user who is in several variants, as in a replay,
    is drawn for all of them together, which makes the differences paired.
    """
    random, users = np.random.default_rng(0), len(usage.counts)
    flat = usage.counts.reshape(users, -1)
    draws = np.array(
        [np.bincount(random.integers(users, size=users), minlength=users) @ flat for _ in range(resamples)]
    )
    totals = usage.counts.sum(axis=0)
    values, resampled = _metrics(totals), _metrics(draws.reshape(resamples, *totals.shape))
    resampled[:, totals[:, _USERS] < FEWEST_USERS] = np.nan
    return LiveReport(usage, _bounded(values, resampled), _bounded(values - values[0], resampled - resampled[:, :1]))


def _read_event(path: Path, line: str) -> tuple[str, tuple[str, str], list[int]] | None:
    """A line's experiment, its user and variant, and the counts that it adds to; None if it is damaged."""
    try:
        record: Any = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if isinstance(record, dict) and isinstance(version := record.get("textling_usage"), int):
        check_format(path, version, FORMAT_VERSION)
    match record:
        case {"textling_usage": int(), "experiment": str(name), "user": str(user), "variant": str(variant)}:
            counted = _counted(record)
            return None if counted is None else (name, (user, variant), counted)
    return None


def _counted(record: dict[str, Any]) -> list[int] | None:
    match record:
        case {"event": "shown", "emoji": list(panel)}:
            return [_PANELS] if panel else []
        case {"event": "chosen", "from": "panel", "position": 1}:
            return [_INSERTED, _FROM_PANEL, _FROM_FIRST]
        case {"event": "chosen", "from": "panel"}:
            return [_INSERTED, _FROM_PANEL]
        case {"event": "chosen", "from": "external"}:
            return [_INSERTED, _EXTERNAL]
        case {"event": "chosen", "from": "picker"}:
            return [_INSERTED]
    return None


def _metrics(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """[..., counts] to [..., metrics]."""
    counted = np.stack([metric.scale * totals[..., metric.counted] for metric in METRICS], axis=-1)
    out_of = totals[..., [metric.out_of for metric in METRICS]]
    return np.asarray(counted / np.where(out_of > 0, out_of, np.nan))


def _bounded(values: NDArray[np.float64], resampled: NDArray[np.float64]) -> NDArray[np.float64]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A metric may be NaN in every draw.
        return np.stack([values, *np.nanpercentile(resampled, [2.5, 97.5], axis=0)], axis=-1)


def _rows(variants: list[str], figures: NDArray[np.float64]) -> list[list[Cell]]:
    return [
        [metric.name, variant, *(None if np.isnan(figure) else float(figure) for figure in figures[row, column])]
        for column, metric in enumerate(METRICS)
        for row, variant in enumerate(variants)
    ]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))

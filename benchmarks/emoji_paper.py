"""Trains and scores the models that docs/figures.md sets beside the tables of Amer et al.

    OMP_NUM_THREADS=1 python benchmarks/emoji_paper.py DATA WORK [MODEL ...]

WORK keeps the encoded messages and the models, so a second run trains only what is missing. Naming models trains
just those, and prints no tables.
"""

import argparse
import time
from pathlib import Path
from typing import Any, NamedTuple

from textling.app.console import show_tables
from textling.evaluation import emoji_report as report
from textling.evaluation.emoji_sets import public_sets
from textling.evaluation.report import Table
from textling.training.emoji.build import Run, train_on_public_data
from textling.training.graph import Precision

# Thins out the common emoji of the searched sources, which leaves the tail whole.
CLASS_CAP = 400


class Job(NamedTuple):
    recipe: str
    changes: dict[str, dict[str, Any]]
    precision: Precision = "int8"


def equal_budget(learning_rate: float, **network: Any) -> Job:
    """The paper's recipe with another network, for 320 steps of 128 examples: the same ones for all."""
    schedule = {"epochs": 1, "steps_per_epoch": 320, "batch_size": 128, "learning_rate": learning_rate}
    network["pretrained"] = "sentence-transformers/all-MiniLM-L6-v2"
    return Job("paper", {"data": {"augment": False}, "network": network, "schedule": schedule})


def ablation(classes: int, augment: bool) -> Job:
    """Two passes of the pooled network, without pretrained vectors."""
    changes: dict[str, dict[str, Any]] = {
        "data": {"classes": classes, "vocabulary": 16_000, "length": 32, "augment": augment},
        "network": POOLED,
        "schedule": {"epochs": 2, "batch_size": 512, "learning_rate": 6e-3, "clip": 0},
    }
    return Job("paper", changes)


POOLED = {"kind": "pooled", "embedding": 64, "width": 128, "embedding_rate": 3}
JOBS = {
    "keywords": Job("keywords", {}),
    **{f"mobilebert{layers}": equal_budget(1e-3, layers=layers) for layers in (1, 2, 3)},
    "mobilebert2-float": equal_budget(1e-3, layers=2)._replace(precision="float"),
    "lstm": equal_budget(3e-3, kind="lstm", dropout=0.2),
    "pooled": equal_budget(3e-3, **POOLED),
    **{f"{classes}C": ablation(classes, False) for classes in (90, 590, 1090)},
    **{f"{classes}C_Aug": ablation(classes, True) for classes in (590, 1090)},
}


def train(name: str, job: Job, data: Path, work: Path) -> None:
    changes, started = job.changes | {"mix": {"class_cap": CLASS_CAP}}, time.process_time()
    run = Run(work / name, job.recipe, changes, precision=job.precision, cache=work / "cache")
    print(train_on_public_data(data, run)[0].to_markdown())
    print(f"{name}: {time.process_time() - started:.0f} CPU seconds", flush=True)


def tables(data: Path, work: Path) -> list[Table]:
    held_out = public_sets(data)
    models = {name: report.Candidate(work / name, name) for name in JOBS}
    networks = [models.pop("mobilebert2"), *(models[name] for name in models if name[0].isalpha())]
    ablations = [models[name] for name in models if name[0].isdigit()]
    found = [
        report.models_table(networks, held_out.natural),
        report.commonest_table(networks, held_out.natural),
        report.accuracy_table(networks, {"natural": held_out.natural}),
        report.accuracy_table(ablations, held_out.sets),
    ]
    for classes in (590, 1090):
        alike = [model for model in ablations if model.name.startswith(f"{classes}C")]
        # With a class count, a model lists its emoji from the commonest to the rarest.
        found.append(report.rarest_table(alike, held_out.sets, alike[0].suggester.emoji[-classes // 4 :]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("models", nargs="*", help=", ".join(JOBS))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.models or JOBS:
        if not (arguments.work / name).exists():
            train(name, JOBS[name], arguments.data, arguments.work)
    if not arguments.models:
        show_tables(tables(arguments.data, arguments.work))


if __name__ == "__main__":
    main()

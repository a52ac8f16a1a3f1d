"""Trains and scores the models that docs/figures.md sets beside the tables of Amer et al.

    OMP_NUM_THREADS=1 python benchmarks/emoji_paper.py DATA WORK [MODEL ...]

WORK keeps the sampled messages and the models, so a second run trains only what is missing. Naming models trains
just those, and prints no tables.
"""

import argparse
import pickle
import random
import shutil
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from textling.app.console import show_tables
from textling.evaluation import emoji_report as report
from textling.evaluation.emoji_sets import public_sets
from textling.evaluation.report import Table
from textling.training.card import Card
from textling.training.emoji.build import Run, build
from textling.training.emoji.corpus import Source
from textling.training.emoji.dataset import Dataset, public_dataset
from textling.training.emoji.settings import DataSettings
from textling.training.graph import Precision
from textling.training.recipe import load_recipe

CLASS_CAP = 400


class Job(NamedTuple):
    recipe: str
    changes: dict[str, dict[str, Any]]
    augmented: bool = True
    precision: Precision = "int8"
    twin: str | None = None
    """A model whose last checkpoint this one resumes from, and so exports the very same network."""


def equal_budget(learning_rate: float, integer_arithmetic: bool = False, **network: Any) -> Job:
    """The paper's recipe with another network, for 320 steps of 128 examples: the same ones for all."""
    schedule = {"epochs": 1, "steps_per_epoch": 320, "batch_size": 128, "learning_rate": learning_rate}
    pretrained = {"pretrained": "sentence-transformers/all-MiniLM-L6-v2"}
    output = {"integer_arithmetic": integer_arithmetic}
    return Job("paper", {"network": network | pretrained, "schedule": schedule, "output": output}, augmented=False)


def ablation(classes: int, augmented: bool, keywords: int = 0) -> Job:
    """One pass of the convolution, without pretrained vectors."""
    changes: dict[str, dict[str, Any]] = {
        "data": {"classes": classes, "vocabulary": 16_000, "length": 32},
        "network": CONVOLUTION,
        "schedule": {"epochs": 1, "batch_size": 512, "learning_rate": 6e-3, "clip": 0},
        "output": {"keywords": keywords},
    }
    return Job("paper", changes, augmented)


CONVOLUTION = {"kind": "convolution", "embedding": 72, "width": 256, "output": 128}
JOBS = {
    "keywords": Job("keywords", {}),
    **{f"mobilebert{layers}": equal_budget(1e-3, layers=layers) for layers in (1, 2, 3)},
    "mobilebert2-float": equal_budget(1e-3, layers=2)._replace(precision="float", twin="mobilebert2"),
    "mobilebert2-integer": equal_budget(1e-3, integer_arithmetic=True, layers=2)._replace(twin="mobilebert2"),
    "lstm": equal_budget(3e-3, kind="lstm", dropout=0.2),
    "convolution": equal_budget(3e-3, **CONVOLUTION),
    **{f"{classes}C": ablation(classes, False) for classes in (90, 590, 1090)},
    **{f"{classes}C_Aug": ablation(classes, True) for classes in (590, 1090)},
    "1090C+table": ablation(1090, False, keywords=8)._replace(twin="1090C"),
    "1090C_Aug+table": ablation(1090, True, keywords=8)._replace(twin="1090C_Aug"),
}


def sampled_dataset(data: Path, work: Path) -> Dataset:
    """The public data with the common emoji of the searched sources thinned out, which leaves the tail whole."""
    cache = work / "dataset.pickle"
    if not cache.exists():
        settings = load_recipe("emoji", "paper").section("data", DataSettings, class_cap=CLASS_CAP)
        dataset = public_dataset(data, settings, [])
        cache.write_bytes(pickle.dumps(replace(dataset, sources=[thinned(source) for source in dataset.sources])))
    return pickle.loads(cache.read_bytes())


def thinned(source: Source) -> Source:
    seen, kept = Counter[str](), []
    for sample in random.Random(0).sample(source.samples, len(source.samples)):
        seen.update(sample.emoji[:1])
        if sample.emoji and not 0 < source.class_cap < seen[sample.emoji[0]]:
            kept.append(sample)
    return source._replace(samples=kept)


def train(name: str, job: Job, dataset: Dataset, work: Path) -> None:
    if not job.augmented:
        dataset = Dataset([source for source in dataset.sources if source.real], dataset.validation, dataset.tests)
    if job.twin and (checkpoints := work / f"{job.twin}.training").exists():
        shutil.copytree(checkpoints, work / f"{name}.training", dirs_exist_ok=True)
    run = Run(work / name, job.recipe, job.changes, precision=job.precision, keep_checkpoints=True)
    recipe, started = run.load_recipe(job.recipe), time.process_time()
    card = recipe.section("card", Card, title=name, summary="A comparison model of benchmarks/emoji_paper.py.")
    print(build(dataset, recipe, card, run)[0].to_markdown())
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
    if missing := [name for name in arguments.models or JOBS if not (arguments.work / name).exists()]:
        dataset = sampled_dataset(arguments.data, arguments.work)
        for name in missing:
            train(name, JOBS[name], dataset, arguments.work)
    if not arguments.models:
        show_tables(tables(arguments.data, arguments.work))


if __name__ == "__main__":
    main()

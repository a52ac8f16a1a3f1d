"""Trains and scores the models that docs/figures.md sets beside the tables of Amer et al.

    pip install ".[train]" fasttext-wheel
    OMP_NUM_THREADS=1 python benchmarks/emoji_paper.py DATA WORK [MODEL ...]

It takes about three hours of one core. WORK keeps checkpoints and models, so a second run trains only what is missing.
Naming models trains just those, and prints no tables.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext_peer
import numpy as np
from speed import microseconds, read_inputs

from textling import EmojiSuggester
from textling.app.console import show_tables
from textling.evaluation.emoji import PANEL, commonest, hit_rates, macro_f1, rankings
from textling.evaluation.emoji_chat import public_chat_table
from textling.evaluation.emoji_examples import Example
from textling.evaluation.emoji_sets import public_sets
from textling.evaluation.report import Cell, Table
from textling.runtime.folder import ModelFolder
from textling.training.emoji.build import Run, train_on_public_data

NETWORKS = {"mobilebert": "paper", "lstm": "lstm", "keywords": "keywords"}
VARIANTS = {"90C": (90, False), "590C": (590, False), "1090C": (1090, False)}
VARIANTS |= {"590C_Aug": (590, True), "1090C_Aug": (1090, True)}
COMPARED = [("590C", "90C"), ("1090C", "590C"), ("590C_Aug", "590C"), ("1090C_Aug", "1090C")]
SEEDS = (0, 1)
# Student's t at 95%, for a variance that is estimated from the five variants' pairs of runs.
T_OF_SEEDS, Z_OF_MESSAGES = 2.57, 1.96


def variant(classes: int, augment: bool, seed: int) -> dict[str, dict[str, Any]]:
    """The paper's recipe, shortened so that ten runs take an hour of one core."""
    return {
        "data": {"classes": classes, "augment": augment},
        # Thinning the common emoji of the searched sources leaves the tail whole.
        "mix": {"class_cap": 400},
        "schedule": {"epochs": 2, "steps_per_epoch": 1000, "learning_rate": 1e-3, "seed": seed},
    }


JOBS = {name: (recipe, {}) for name, recipe in NETWORKS.items()}
JOBS |= {f"{name}-{seed}": ("paper", variant(*kind, seed)) for seed in SEEDS for name, kind in VARIANTS.items()}


def train(name: str, data: Path, work: Path) -> None:
    started = time.process_time()
    if name == fasttext_peer.MODEL:
        fasttext_peer.train(data, work / name)
    else:
        print(train_on_public_data(data, Run(work / name, *JOBS[name], cache=work / "cache"))[0].to_markdown())
    print(f"{name}: {time.process_time() - started:.0f} CPU seconds", flush=True)


def networks_table(data: Path, work: Path) -> Table:
    """The paper's networks and baselines beside the bundled model."""
    sets, folders = public_sets(data).sets, {"bundled": None} | {name: work / name for name in NETWORKS}
    models: dict[str, Any] = {name: EmojiSuggester(folder) for name, folder in folders.items()}
    fasttext = fasttext_peer.FastText(work)
    sizes = [*(ModelFolder(folder, "emoji").size for folder in folders.values()), fasttext.size]
    times = microseconds([*(model.suggest for model in models.values()), fasttext.native], read_inputs(data)["short"])
    among = commonest(sets["natural"], 100)
    common = [example for example in sets["natural"] if example.emoji in among]
    rows: list[list[Cell]] = []
    for (name, model), size, taken in zip((models | {"fastText": fasttext}).items(), sizes, times, strict=True):
        posts = [_pair(hit_rates(some, rankings(model, [one.text for one in some]))) for some in sets.values()]
        f1 = macro_f1(common, rankings(model, [one.text for one in common], frozenset(among)), 3)
        english, others = public_chat_table(model, data).rows[:2]
        chat = [_pair([english[column], others[column]]) for column in (3, 4, 5)]
        rows.append([name, *posts, f1, *chat, size / 1e6, round(taken)])
    columns = ["Model", *sets, "Top-3 F1", "First fits", "One of three", "No laughter when grave", "MB", "µs"]
    return Table("Posts: Hit@1 / Hit@24. Private chat: English / other languages.", columns, rows)


def variant_tables(data: Path, work: Path) -> list[Table]:
    """Hit rates by class count and augmentation; then the differences, each with its noise."""
    sets = public_sets(data).sets
    models = {name: [EmojiSuggester(work / f"{name}-{seed}") for seed in SEEDS] for name in VARIANTS}
    everything = [example for examples in sets.values() for example in examples]
    for classes in (590, 1090):
        # With a class count, a model lists its emoji from the commonest to the rarest.
        rarest = set(models[f"{classes}C"][0].emoji[-classes // 4 :])
        sets[f"rarest quarter of {classes}"] = [example for example in everything if example.emoji in rarest]
    del sets["rare"]
    levels: list[list[Cell]] = [[name] for name in VARIANTS]
    differences: list[list[Cell]] = [[f"{after} - {before}"] for after, before in COMPARED]
    for examples in sets.values():
        hits = {name: np.array([_hits(model, examples) for model in runs]) for name, runs in models.items()}
        between_runs = np.mean([runs.mean(axis=2).var(axis=0, ddof=1) for runs in hits.values()], axis=0)
        for row, runs in zip(levels, hits.values(), strict=True):
            row.append(_pair(runs.mean(axis=(0, 2))))
        for row, (after, before) in zip(differences, COMPARED, strict=True):
            gains = (hits[after] - hits[before]).mean(axis=0)
            of_messages, of_seeds = gains.var(axis=1, ddof=1) / len(examples), 2 * between_runs / len(SEEDS)
            noise = np.sqrt(Z_OF_MESSAGES**2 * of_messages + T_OF_SEEDS**2 * of_seeds)
            row.append(" / ".join(f"{a:+.1f} ± {b:.1f}" for a, b in zip(gains.mean(axis=1), noise, strict=True)))
    columns = [f"{name} ({len(examples):,})" for name, examples in sets.items()]
    return [
        Table(f"Hit@1 / Hit@24, the mean of {len(SEEDS)} seeds.", ["Model", *columns], levels),
        Table("Differences, with 95% margins for the choice of messages and of seed.", ["", *columns], differences),
    ]


def _hits(model: EmojiSuggester, examples: Sequence[Example]) -> list[list[int]]:
    ranked = rankings(model, [example.text for example in examples])
    return [[100 * (one.emoji in panel[:k]) for one, panel in zip(examples, ranked, strict=True)] for k in (1, PANEL)]


def _pair(figures: Any) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def main() -> None:
    names = [*JOBS, fasttext_peer.MODEL]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("models", nargs="*", help=", ".join(names))
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    for name in arguments.models or names:
        if not (work / name).exists():
            train(name, data, work)
    if not arguments.models:
        show_tables([networks_table(data, work), *variant_tables(data, work)])


if __name__ == "__main__":
    main()

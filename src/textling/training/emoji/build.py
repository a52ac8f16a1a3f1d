"""Trains an emoji model and writes its folder."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils import parametrize

from textling.emoji import EmojiSuggester
from textling.emoji.words import name_key, split_words
from textling.errors import TextlingError
from textling.evaluation.emoji import hit_table
from textling.evaluation.report import Table
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import catalogue, fold
from textling.training import export
from textling.training.card import Card
from textling.training.emoji.corpus import Corpus, build_corpus
from textling.training.emoji.dataset import Dataset, own_dataset, public_dataset
from textling.training.emoji.guard_rules import guard_rules
from textling.training.emoji.integer_graph import IntegerClassifier
from textling.training.emoji.keywords import KeywordTable, keyword_shares
from textling.training.emoji.model import known_share, restored_model, untrained_model
from textling.training.emoji.networks import ConvolutionEncoder
from textling.training.emoji.search_terms import search_terms, write_search_terms
from textling.training.emoji.settings import DataSettings, NetworkSettings, OutputSettings
from textling.training.emoji.stages import run_stages
from textling.training.graph import Precision
from textling.training.loop import Schedule
from textling.training.recipe import Recipe, load_recipe

# Below this share of known words, messages are in another language than the bundled model's.
_SAME_LANGUAGE = 0.7
_CHECKED_ROWS = 48
_TABLES = ("data", "network", "schedule", "distil", "settle", "output", "card")


@dataclass(frozen=True)
class Run:
    """What to build, whatever the data.

    Attributes:
        recipe: A bundled recipe's name or a .toml file; None for the one that suits the data.
        changes: Settings that override the recipe's, by table.
        sentences: Files of generated sentences to learn from as well.
    """

    output: Path
    recipe: str | None = None
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    sentences: Sequence[Path] = ()
    precision: Precision = "int8"
    keep_checkpoints: bool = False
    search_data: Path | None = None

    def load_recipe(self, default: str) -> Recipe:
        """The recipe to follow."""
        recipe = load_recipe("emoji", self.recipe or default)
        if unknown := recipe.tables.keys() - _TABLES:
            raise TextlingError(
                f"{recipe.path}: an emoji recipe has no [{min(unknown)}]. It takes {', '.join(_TABLES)}."
            )
        return recipe.changed(self.changes)


def train_on_public_data(data: Path, run: Run) -> list[Table]:
    """Build a model from the public data folder, and return its scores."""
    export.work_folder(run.output)
    recipe = run.load_recipe("default")
    card = recipe.section("card", Card)
    return build(
        public_dataset(data, recipe.section("data", DataSettings), run.sentences),
        recipe,
        card,
        replace(run, search_data=data),
    )


def train_on_messages(
    files: Sequence[Path],
    run: Run,
    base: Path | None = None,
    *,
    from_scratch: bool = False,
    column: str = "text",
    language: str | None = None,
) -> list[Table]:
    """Build a model from a user's messages, and return its scores on those held out.

    It fine-tunes `base`, or else the bundled model, unless `from_scratch`, a class count or a named recipe asks for a
    new network, or the messages are in another language.
    """
    export.work_folder(run.output)
    from_scratch = from_scratch or bool(run.changes.get("data", {}).get("classes"))
    if base and from_scratch:
        raise TextlingError("A base model keeps its network and emoji, so leave out --from-scratch and --classes.")
    fine_tunes = base or (not from_scratch and run.recipe in (None, "fine-tune"))
    start = ModelFolder(base, "emoji") if fine_tunes else None
    reading = run.load_recipe("own").section("data", DataSettings)
    dataset = own_dataset(files, reading, run.sentences, column=column, language=language)
    if start and not base and (share := known_share(start, dataset)) < _SAME_LANGUAGE:
        print(f"The bundled model knows {share:.0%} of these words, so a new vocabulary is made.", file=sys.stderr)
        start = None
    sources = [[f"{len(dataset.sources[0].samples):,} samples from the trainer's own messages", "The trainer's"]]
    sources += start.settings["data"] if start else []
    card = load_recipe("emoji", "own").section("card", Card, data=sources)
    return build(dataset, run.load_recipe("fine-tune" if start else "own"), card, run, start)


def build(dataset: Dataset, recipe: Recipe, card: Card, run: Run, start: ModelFolder | None = None) -> list[Table]:
    """Train a new model or that of `start` on `dataset`, write it out, and return its scores."""
    data, finish = recipe.section("data", DataSettings), recipe.section("output", OutputSettings)
    torch.manual_seed(recipe.section("schedule", Schedule).seed)
    if start:
        model = restored_model(start, dataset)
    else:
        model = untrained_model(dataset, data, recipe.section("network", NetworkSettings))
    corpus = build_corpus(dataset.sources, model.vocabulary, model.labels)
    prior = run_stages(model, corpus, dataset, recipe, export.work_folder(run.output), start.files if start else None)

    network, length = model.network, model.vocabulary.length
    if parametrize.is_parametrized(network.output):
        parametrize.remove_parametrizations(network.output, "weight")
    for parameter in network.output.parameters():
        parameter.data *= finish.sharpness
    network.output.bias.data += torch.from_numpy(finish.prior_power * np.log(prior)).float()
    if finish.keywords:
        shares = finish.keyword_weight * keyword_shares(corpus, dataset.strengths, model.vocabulary, model.labels)
        if model.inherited_keywords is not None:
            shares = shares.maximum(model.inherited_keywords)
        network.keywords = KeywordTable.from_matrix(shares, finish.keywords, length)

    precision: Precision = "int8-calibrated" if run.precision == "int8" and finish.integer_arithmetic else run.precision
    has_own_graph = precision == "int8-calibrated" and isinstance(network.encoder, ConvolutionEncoder)
    exported = IntegerClassifier(network) if has_own_graph else network
    with export.new_model(run.output, "emoji", keep_checkpoints=run.keep_checkpoints) as writer:
        writer.add_graph("model.onnx", exported, _export_examples(corpus, length), ["probabilities"], precision)
        writer.add_json("vocabulary.json", model.vocabulary.words)
        entries = [catalogue()[fold(emoji)] for emoji in model.labels]
        rows = [entry._replace(name=name_key(split_words(entry.name))) for entry in entries]
        writer.add_json("labels.json", {"emoji": rows, "prior": [float(f"{share:.4g}") for share in prior]})
        if run.search_data:
            write_search_terms(search_terms(run.search_data), writer.path / "keywords.zip")
        # A base model's rules may have been edited, and its folder may be the one being replaced.
        writer.add_json("guards.json", start.json("guards.json") if start else guard_rules(), indent=0)
        settings = {"length": length, "prior_power": finish.prior_power, "keywords": finish.keywords}
        writer.seal(settings | {"recipe": recipe.name, "network": asdict(model.settings), "data": card.data})
        scores = [hit_table(EmojiSuggester(writer.path), dataset.tests)]
        writer.write_card(card, scores)
    return scores


def _export_examples(corpus: Corpus, length: int) -> list[dict[str, NDArray[np.int64]]]:
    """A batch to trace, the empty text, and real rows of every length."""
    rng = np.random.default_rng(0)
    batches = [np.resize(corpus.ids, (8, min(5, length))).astype(np.int64), np.zeros((1, 1), np.int64)]
    for size in np.unique(corpus.lengths):
        batches.append(corpus.rows(rng.permutation(np.flatnonzero(corpus.lengths == size))[:_CHECKED_ROWS], size))
    return [{"ids": ids} for ids in batches]

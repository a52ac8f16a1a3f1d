"""Trains a links model from a recipe, and writes its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch

from textling.errors import TextlingError
from textling.evaluation.links_data import read_messages
from textling.evaluation.report import Table
from textling.links.dates.scorer import DATE_WEIGHTS, packed
from textling.links.network.model import SPAN_GRAPH, TOKEN_GRAPH, SpanModel
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.export import new_model
from textling.training.gate import Gate
from textling.training.graph import Precision, load_weights
from textling.training.links.checks import compare_decisions, score_model
from textling.training.links.dates import date_weights
from textling.training.links.held_out import held_out_messages
from textling.training.links.network import Architecture, LinkNetwork
from textling.training.links.own_data import OwnData
from textling.training.links.pieces import ADDRESSES, NAMES, PHONES, Pieces, read_pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.links.task import LinkTask
from textling.training.loop import Schedule, fit
from textling.training.recipe import RECIPES, Recipe
from textling.training.sources import card_rows, present_files
from textling.training.stages import Cache, Stage

BUNDLED_TYPES = ("address", "phone")


@dataclass(frozen=True)
class Synthesis:
    """A recipe's [synthesis] table."""

    sentences: list[str] = field(default_factory=list)
    chat: list[str] = field(default_factory=list)
    phrases: str = ""
    """A folder of phrase files, relative to the recipe; empty for the bundled one."""
    vary_context: bool = True
    shifted_negatives: bool = True


@dataclass(frozen=True)
class Decisions:
    """A recipe's [model] table."""

    threshold: float
    """The least score of a link."""
    edge_threshold: float
    """A span is scored only if its first and last token each have this chance of being an entity's."""
    precision: Precision = "int8"


@dataclass(frozen=True)
class Evaluation:
    """A recipe's [evaluation] table."""

    files: list[str] = field(default_factory=list)


def train_links_model(
    recipe: Recipe,
    output: Path,
    *,
    data: Path | None = None,
    values: Mapping[str, Path] | None = None,
    messages: Sequence[Path] = (),
    base: Path | None = None,
    steps: int | None = None,
    cache_folder: Path | None = None,
    keep_checkpoints: bool = False,
) -> list[Table]:
    """Train a model into `output`, and return its scores on held-out messages.

    With only `data`, training starts afresh. With `values` or `messages` it goes on from `base`.

    Args:
        data: The folder of public training data.
        values: For each new type, a file of example values.
        messages: Files of labelled messages.
        base: The model to go on from; None for the bundled one.
        steps: Batches in an epoch, in place of the recipe's.
        cache_folder: Where finished stages are kept; None for OUTPUT.training.
        keep_checkpoints: Keep the stages of a run on one's own data too.
    """
    fine_tuning = bool(values or messages or base)
    if not fine_tuning and data is None:
        raise TextlingError("Give --data to rebuild the bundled model, or --values or --messages to train on your own.")
    cache = Cache.of(output, cache_folder)
    schedule = recipe.section("fine_tuning" if fine_tuning else "schedule", Schedule, steps_per_epoch=steps)
    if schedule.steps_per_epoch < 1:
        raise TextlingError(f"{recipe.path}: steps_per_epoch must be above zero, since the messages never run out.")
    synthesis, decisions = recipe.section("synthesis", Synthesis), recipe.section("model", Decisions)
    card, gate = recipe.section("card", Card), recipe.section("gate", Gate)
    if fine_tuning or steps:
        gate = replace(gate, floors={})
    phrases = recipe.path.parent / synthesis.phrases if synthesis.phrases else RECIPES / "links" / "phrases"
    own = OwnData(values or {}, messages, base)
    pieces, sources, files, evaluation = Pieces(), [], [], []
    if data:
        used = present_files(data, [ADDRESSES, PHONES, NAMES, *synthesis.sentences, *synthesis.chat])
        if not used:
            raise TextlingError(f"{data} has none of the files that the recipe reads. Run `textling data fetch links`.")
        sources, files = card_rows("links", used), [data / name for name in used]
        labelled = [data / name for name in recipe.section("evaluation", Evaluation).files]
        evaluation = read_messages(path for path in labelled if path.is_file())
        pieces = read_pieces(data, synthesis.sentences, synthesis.chat)
    pieces.sentences["en"].extend(own.plain_sentences())

    torch.manual_seed(schedule.seed)
    if fine_tuning:
        folder = ModelFolder(base, "links")
        network, types, needs_digit = _restore(folder, own)
        start: object = folder.files
        sources.append([f"The weights of the links model {folder.version}", "Those of the sources in its own card"])
        # Without weights of its own, a model uses the bundled ones, which improve with each release.
        dates = folder.file(DATE_WEIGHTS).read_bytes() if base and DATE_WEIGHTS in folder else None
    else:
        network = LinkNetwork(recipe.section("network", Architecture), len(BUNDLED_TYPES))
        types, needs_digit, start = list(BUNDLED_TYPES), True, None
        dates = packed(date_weights(recipe, cache))
    synthesizer = Synthesizer(phrases, pieces, own.fillers(), synthesis.vary_context)
    task = LinkTask(
        network,
        types,
        own.mixed_with(synthesizer.message),
        steps=schedule.steps_per_epoch,
        needs_digit=needs_digit,
        shifted_negatives=synthesis.shifted_negatives,
    )

    def train(stage: Stage) -> None:
        fit(task, schedule, stage.scratch, name="networks", identity=stage.key)
        stage.save_weights(network)

    learnt_from = [replace(synthesis, phrases=""), phrases, files, own.identity(), start]
    cache.run("networks", train, [network.architecture, schedule, *learnt_from]).load_weights(network)

    settings = {"types": types, "needs_digit": needs_digit, "network": asdict(network.architecture)}
    with new_model(output, "links", version=recipe.version) as writer:
        for_tokens, for_spans = task.export_examples()
        writer.add_graph(TOKEN_GRAPH, network.tokens, for_tokens, ["vectors", "states", "edges"], decisions.precision)
        writer.add_graph(SPAN_GRAPH, network.spans, for_spans, ["scores", "labels"], decisions.precision)
        if dates is not None:
            (writer.path / DATE_WEIGHTS).write_bytes(dates)
        writer.seal(settings | {"threshold": decisions.threshold, "edge_threshold": decisions.edge_threshold})
        held_out = held_out_messages(synthesizer, pieces)
        tables, scores = score_model(writer.path, own.held_out_messages(phrases, pieces), held_out, evaluation)
        tables += writer.gate(gate, compare_decisions(network, writer.path, task.source), scores)
        writer.write_card(replace(card, data=[*sources, *card.data, *own.card_rows()]), tables)
    if fine_tuning and not keep_checkpoints:
        cache.forget()
    return tables


def _restore(folder: ModelFolder, own: OwnData) -> tuple[LinkNetwork, list[str], bool]:
    known = list(SpanModel(folder.path).types)
    if forgotten := [kind for kind in known if kind not in (*BUNDLED_TYPES, *own.types)]:
        raise TextlingError(
            f"Training on from {folder.path} would forget its type {forgotten[0]}. "
            "Give that type's values or messages too."
        )
    network = LinkNetwork(Architecture(**folder.settings["network"]), len(known))
    load_weights(network.tokens, folder, TOKEN_GRAPH)
    load_weights(network.spans, folder, SPAN_GRAPH)
    new = [kind for kind in own.types if kind not in known]
    network.add_types(len(new))
    return network, known + new, own.always_has_digit

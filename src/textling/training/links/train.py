"""Trains a links model from a recipe, and writes its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from textling.errors import TextlingError
from textling.evaluation.links import model_finder, score_finders, score_spans, shape_baseline
from textling.evaluation.report import Table
from textling.links.network.model import SPAN_GRAPH, TOKEN_GRAPH, SpanModel
from textling.runtime.folder import ModelFolder, file_digest
from textling.training.card import Card
from textling.training.export import ModelWriter, new_model, work_folder
from textling.training.graph import Precision, restore_weights
from textling.training.links.held_out import held_out_messages
from textling.training.links.network import Architecture, LinkNetwork
from textling.training.links.own_data import OwnData
from textling.training.links.pieces import Pieces, read_pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.links.task import LinkTask
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import RECIPES, Recipe

BUNDLED_TYPES = ("address", "phone")


@dataclass(frozen=True)
class Synthesis:
    """A recipe's [synthesis] table."""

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


def train_links_model(
    recipe: Recipe,
    output: Path,
    *,
    data: Path | None = None,
    values: Mapping[str, Path] | None = None,
    messages: Sequence[Path] = (),
    base: Path | None = None,
    steps: int | None = None,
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
    """
    fine_tuning = bool(values or messages or base)
    if not fine_tuning and data is None:
        raise TextlingError("Give --data to rebuild the bundled model, or --values or --messages to train on your own.")
    work = work_folder(output)
    schedule = recipe.section("fine_tuning" if fine_tuning else "schedule", Schedule, steps_per_epoch=steps)
    if schedule.steps_per_epoch < 1:
        raise TextlingError(f"{recipe.path}: steps_per_epoch must be above zero, since the messages never run out.")
    synthesis, decisions = recipe.section("synthesis", Synthesis), recipe.section("model", Decisions)
    card = recipe.section("card", Card)
    phrases = recipe.path.parent / synthesis.phrases if synthesis.phrases else RECIPES / "links" / "phrases"
    own = OwnData(values or {}, messages, base)
    pieces = read_pieces(data, synthesis.chat) if data else Pieces()
    pieces.sentences["en"].extend(own.plain_sentences())

    torch.manual_seed(schedule.seed)
    if fine_tuning:
        folder = ModelFolder(base, "links")
        network, types, needs_digit = _restore(folder, own)
        start: object = folder.files
    else:
        network = LinkNetwork(recipe.section("network", Architecture), len(BUNDLED_TYPES))
        types, needs_digit, start = list(BUNDLED_TYPES), True, None
    synthesizer = Synthesizer(phrases, pieces, own.fillers(), synthesis.vary_context)
    task = LinkTask(
        network,
        types,
        own.mixed_with(synthesizer.message),
        steps=schedule.steps_per_epoch,
        needs_digit=needs_digit,
        shifted_negatives=synthesis.shifted_negatives,
    )
    written = [file_digest(path) for path in sorted(phrases.glob("*.toml"))]
    identity = fingerprint(network.architecture, synthesis, written, pieces, own.identity(), start)
    fit(task, schedule, work, name="links", identity=identity)

    settings = {"types": types, "needs_digit": needs_digit, "network": asdict(network.architecture)}
    with new_model(output, "links", keep_checkpoints=keep_checkpoints) as writer:
        _export(writer, task, decisions, settings)
        model, held_out = SpanModel(writer.path), held_out_messages(synthesizer, pieces)
        finders = {"model": model_finder(model), "baseline": shape_baseline}
        scores = score_finders(finders, own.held_out_messages(phrases, pieces), "Your held-out values and messages, %")
        scores += score_finders(finders, held_out, "Held-out wordings and addresses, in synthetic messages, %")
        scores.append(score_spans(model, held_out))
        writer.write_card(replace(card, data=[*card.data, *own.card_rows()]), scores)
    return scores


def _restore(folder: ModelFolder, own: OwnData) -> tuple[LinkNetwork, list[str], bool]:
    known = list(SpanModel(folder.path).types)
    if forgotten := [kind for kind in known if kind not in (*BUNDLED_TYPES, *own.types)]:
        raise TextlingError(
            f"Training on from {folder.path} would forget its type {forgotten[0]}. "
            "Give that type's values or messages too."
        )
    network = LinkNetwork(Architecture(**folder.settings["network"]), len(known))
    for part, name in ((network.tokens, TOKEN_GRAPH), (network.spans, SPAN_GRAPH)):
        if missing := restore_weights(part, folder.file(name)):
            raise TextlingError(f"{folder.file(name)} has no weights for {missing[0]}. Train from another model.")
    new = [kind for kind in own.types if kind not in known]
    network.add_types(len(new))
    return network, known + new, own.always_has_digit()


def _export(writer: ModelWriter, task: LinkTask, decisions: Decisions, settings: dict[str, Any]) -> None:
    for_tokens, for_spans = task.export_examples()
    writer.add_graph(TOKEN_GRAPH, task.network.tokens, for_tokens, ["vectors", "states", "edges"], decisions.precision)
    writer.add_graph(SPAN_GRAPH, task.network.spans, for_spans, ["scores", "labels"], decisions.precision)
    writer.seal(settings | {"threshold": decisions.threshold, "edge_threshold": decisions.edge_threshold})

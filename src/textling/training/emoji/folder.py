"""Writes a trained emoji model's folder, if it passes the gate."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from textling.emoji import EmojiSuggester
from textling.emoji.network import GRAPH, TENSORS, open_network
from textling.emoji.suggester import KEYWORDS
from textling.emoji.words import name_key, split_words
from textling.evaluation.emoji import hit_table
from textling.evaluation.emoji_chat import CHAT, SEARCHES, ChatCase, chat_table, public_chat_table, search_table
from textling.evaluation.emoji_examples import Example
from textling.evaluation.report import Table
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import catalogue, fold
from textling.training.card import Card
from textling.training.emoji.chat import chat_lines
from textling.training.emoji.guard_rules import guard_rules
from textling.training.emoji.model import Model
from textling.training.emoji.search_terms import SearchTerms, write_search_terms
from textling.training.emoji.task import EmojiTask
from textling.training.export import ModelWriter, new_model
from textling.training.gate import Decided, Gate
from textling.training.graph import Precision
from textling.training.quantize import quantize_weights
from textling.training.recipe import Recipe

_CHECKED_ROWS = 5000


@dataclass(frozen=True)
class Contents:
    """What a folder holds besides its network, and what it is scored on.

    Attributes:
        terms: For search; only a model that learned the written chat has them.
        base: The model that was fine-tuned, whose guards and search terms carry over.
    """

    card: Card
    tests: dict[str, list[Example]]
    terms: SearchTerms | None = None
    base: ModelFolder | None = None
    data: Path | None = None


def write_folder(
    model: Model,
    task: EmojiTask,
    prior: NDArray[np.float64],
    contents: Contents,
    recipe: Recipe,
    output: Path,
    precision: Precision,
) -> list[Table]:
    """Write the model to `output`, and return its scores."""
    base, batches = contents.base, task.sample(_CHECKED_ROWS)
    knows_grave = bool(base.settings.get("knows_grave") if base else contents.terms)
    # A base model's rules may have been edited.
    rules = base.json("guards.json") if base else guard_rules(knows_grave)
    with new_model(output, "emoji", version=recipe.version, folder_format=2) as writer:
        _write_graph(writer, model, task, batches, precision)
        writer.add_json("vocabulary.json", model.vocabulary.to_dict())
        entries = [catalogue()[fold(emoji)] for emoji in model.labels]
        rows = [entry._replace(name=name_key(split_words(entry.name))) for entry in entries]
        writer.add_json("labels.json", {"emoji": rows, "prior": [float(f"{share:.4g}") for share in prior]})
        writer.add_json("guards.json", rules, indent=0)
        if contents.terms:
            write_search_terms(contents.terms, writer.path / KEYWORDS)
        elif base and KEYWORDS in base:
            shutil.copyfile(base.file(KEYWORDS), writer.path / KEYWORDS)
        settings = {"length": model.vocabulary.length, "knows_grave": knows_grave, "recipe": recipe.name}
        writer.seal(settings | {"network": asdict(model.settings), "data": contents.card.data})

        suggester = EmojiSuggester(writer.path)
        tables = [hit_table(suggester, contents.tests)]
        if contents.terms and (data := contents.data):
            public = {CHAT: public_chat_table, SEARCHES: search_table}
            tables += [table(suggester, data) for name, table in public.items() if (data / name).exists()]
        scores = {
            f"{column}, {row[0]}": cell
            for t in tables
            for row in t.rows
            for column, cell in zip(t.columns, row, strict=True)
        }
        if knows_grave:
            cases = [ChatCase(line.text, line.language, line.emoji, line.mark == "g") for line in chat_lines()[1]]
            tables.append(
                chat_table(suggester, cases, "The recipe's held-out messages", by_language=bool(contents.terms))
            )
        decisions = _decisions(model, ModelFolder(writer.path, "emoji"), batches, rules if knows_grave else [])
        gate = recipe.section("gate", Gate)
        floored = {name: cell if isinstance(cell := scores.get(name), float) else None for name in gate.floors}
        tables += writer.gate(gate, decisions, floored)
        writer.write_card(contents.card, tables)
    return tables


def _write_graph(
    writer: ModelWriter, model: Model, task: EmojiTask, batches: Sequence[NDArray[np.int64]], precision: Precision
) -> None:
    traced = np.resize(batches[-1], (8, min(5, model.vocabulary.length)))
    ends = [task.with_pairs(traced % len(model.vocabulary.words)), task.with_pairs(np.zeros((1, 1), np.int64))]
    examples = [{"ids": ids} for ids in (*ends, *batches)]
    if model.settings.kind != "pooled":
        writer.add_graph(GRAPH, model.network, examples, ["probabilities"], precision)
        return
    # NumPy multiplies floats fastest, so only the stored weights are 8-bit, and it reads them from the graph's file.
    writer.add_graph(GRAPH, model.network, examples, ["probabilities", "grave"], "float")
    graph = onnx.load(writer.path / GRAPH)
    if precision != "float":
        quantize_weights(graph)
    (writer.path / GRAPH).write_bytes(content := graph.SerializeToString())
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.graph.initializer}
    weights = {name: array for name, array in arrays.items() if name.startswith(tuple(model.network.state_dict()))}
    writer.add_json(TENSORS, {name: [content.index(a.tobytes()), a.dtype.str, a.shape] for name, a in weights.items()})


def _decisions(
    model: Model, folder: ModelFolder, batches: Sequence[NDArray[np.int64]], rules: Sequence[dict[str, Any]]
) -> dict[str, tuple[Decided, Decided]]:
    """The first emoji and the verdicts of the trained network, and of the folder's as it is run."""
    with torch.no_grad():
        trained = [
            torch.cat(parts).numpy() for parts in zip(*map(model.network, map(torch.from_numpy, batches)), strict=True)
        ]
    scores, grave = open_network(folder).many([row for ids in batches for row in ids.tolist()])
    decisions: dict[str, tuple[Decided, Decided]] = {"first emoji": (trained[0].argmax(axis=1), scores.argmax(axis=1))}
    for rule in rules:
        if (share := rule.get("grave_above", 1)) < 1:
            decisions[f"grave above {share:g}"] = torch.tensor(trained[1]).sigmoid() > share, np.array(grave) > share
    return decisions

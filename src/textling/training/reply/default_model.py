"""Builds the default model: its stages, then the export, the gate and the card."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from textling.evaluation.reply import evaluate
from textling.evaluation.reply_tact import Case, read_cases, tact_scores
from textling.evaluation.report import Table
from textling.files import read_toml
from textling.reply import Replies, ReplySuggester
from textling.reply.choice import Thresholds
from textling.reply.conversation_model import OUTPUTS, ConversationModel
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.reply.pieces import Kind, PieceReader, graph_inputs, last_window
from textling.training.gate import Gate
from textling.training.graph import Inputs
from textling.training.recipe import Recipe
from textling.training.reply.data import TABLES
from textling.training.reply.labels import GUARD_CLASSES
from textling.training.reply.publish import Order, publish
from textling.training.reply.reader import Reader
from textling.training.reply.talks import Talk
from textling.training.reply.teaching import Teaching, restore
from textling.training.reply.written import guard_rules, load_written
from textling.training.stages import Cache

_DEVELOPMENT_SETS = {name: f"dialogue/dev/{name}.jsonl" for name in ("messages", "conversations")}
_CALIBRATED_TALKS = 400
_DECISIONS: dict[str, Callable[[Replies], str | None]] = {
    "verdict": lambda replies: replies.declined,
    "first reply's intent": lambda replies: replies[0].intent or replies[0].text if replies else None,
}


@dataclass(frozen=True)
class Contents:
    """What a folder holds besides its network, and a fine-tuned model keeps."""

    settings: dict[str, Any]
    guards: dict[str, Any]
    intents: dict[str, Any]
    replies: list[str]


def train_default_model(recipe: Recipe, order: Order, cache: Cache) -> list[Table]:
    """Train and write the model."""
    thresholds, gate, written = recipe.section("choice", Thresholds), recipe.section("gate", Gate), load_written()
    teaching = Teaching(recipe, order.corpus, cache)
    network, text = restore(teaching.calibration())
    settings = {"choice": asdict(thresholds), "guard_classes": GUARD_CLASSES, "emoji_words": text.emoji_words}
    contents = Contents(settings | read_toml(TABLES / "cues.toml"), guard_rules(), written.structure(), written.replies)
    scores = write_model(network, text, contents, order, gate, teaching.samples)
    if order.corpus.folder is None and not order.keep_checkpoints:
        cache.forget()
    return scores


def write_model(
    network: Reader, text: PieceReader, contents: Contents, order: Order, gate: Gate, talks: Sequence[Talk]
) -> list[Table]:
    """Export `network`, and keep the folder if it passes `gate`. `talks` calibrate it and test its decisions."""
    with order.new_model(folder_format=2) as writer:
        writer.add_graph(ENCODER, network, _calibration_inputs(text, talks), OUTPUTS, fused=True)
        writer.add_json(INTENTS, contents.intents)
        settings = contents.settings | {"shape": asdict(network.encoder.shape)}
        model = publish(writer, order, text.tokenizer, settings, contents.guards, contents.replies)

        @torch.no_grad()
        def in_torch(inputs: Inputs) -> list[Any]:
            return [output.numpy() for output in network(*map(torch.from_numpy, inputs.values()))]

        cases = [talk.case() for talk in talks]
        suggester = ReplySuggester.of(model)
        trained = _suggest(ReplySuggester.of(ConversationModel(model.folder, in_torch)), cases)
        exported = _suggest(suggester, cases)
        decisions = {name: ([*map(of, trained)], [*map(of, exported)]) for name, of in _DECISIONS.items()}
        tables = evaluate(model, order.corpus.valid)
        tables += writer.gate(gate, decisions, _scores(tables, suggester, order.corpus.folder))
        writer.write_card(order.card, tables)
        return tables


def _calibration_inputs(text: PieceReader, talks: Sequence[Talk]) -> list[Inputs]:
    """Conversations, and their last turns in the two other ways of reading."""
    some = [talks[row] for row in np.random.default_rng(0).permutation(len(talks))[:_CALIBRATED_TALKS]]
    texts = ["", *(talk.messages[-1].text for talk in some[::4])]
    alone = [[text.alone(each, kind)] for each in texts for kind in (Kind.REPLY, Kind.MEANING)]
    return [*map(graph_inputs, [*(last_window(text.conversation(talk.messages, talk.me)) for talk in some), *alone])]


def _suggest(suggester: ReplySuggester, cases: Sequence[Case]) -> list[Replies]:
    return [suggester.suggest(case.turns, me=case.me) for case in cases]


def _scores(tables: Sequence[Table], suggester: ReplySuggester, data: Path | None) -> dict[str, float | None]:
    """What a recipe may set floors for."""
    retrieval, *emotions = tables
    accuracies: dict[Any, Any] = {row[1]: row[2] for table in emotions for row in table.rows[::2]}
    scores: dict[str, Any] = {"P@1": retrieval.rows[0][1]}
    scores |= {f"emotion of {classes}": accuracies.get(classes) for classes in (10, 32)}
    for name, path in _DEVELOPMENT_SETS.items():
        cases = read_cases(data / path) if data and (data / path).is_file() else []
        scores |= {
            f"{figure}, {name}": value for figure, value in tact_scores(cases, _suggest(suggester, cases)).items()
        }
    return scores

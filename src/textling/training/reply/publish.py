"""What every reply model's folder needs, however it was trained."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn

from textling.errors import TextlingError
from textling.evaluation.reply import evaluate
from textling.evaluation.report import Table
from textling.reply.bank import Bank
from textling.reply.guards import GUARDS
from textling.reply.model import EMOTIONS, TOKENIZER, ReplyModel
from textling.reply.tokens import TurnTokenizer, graph_inputs
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.export import ModelWriter
from textling.training.graph import Inputs
from textling.training.reply.data import Corpus, emotion_groups

# Several turns and lengths, so that the exporter sees every axis vary.
_EXAMPLES = (
    ["I finally heard back about the job.", "And? What did they say?", "They want me to start on Monday!"],
    ["my dog is ill"],
    ["Are you free tonight?", "I think so, why?", "There is a new film on.", "Shall we go and see it at eight?"],
)


@dataclass(frozen=True)
class Order:
    """What a user asked for."""

    corpus: Corpus
    output: Path
    card: Card
    own_replies: list[str] | None = None
    keep_checkpoints: bool = False


def example_inputs(tokenizer: TurnTokenizer, packed: bool) -> list[Inputs]:
    """Inputs on which to trace and check a graph."""
    return [graph_inputs(tokenizer.context(turns), packed) for turns in _EXAMPLES]


def add_encoder(
    writer: ModelWriter, name: str, network: nn.Module, examples: list[Inputs], outputs: Sequence[str]
) -> None:
    """Export with int8 arithmetic; or, for a network that this upsets, with int8 weights alone, which is slower."""
    try:
        writer.add_graph(name, network, examples, outputs, "int8-arithmetic")
    except TextlingError:
        print(f"{name}: int8 arithmetic is too inexact for this network, so it will compute in float", file=sys.stderr)
        writer.add_graph(name, network, examples, outputs, "int8")


def publish(
    writer: ModelWriter,
    order: Order,
    tokenizer: TurnTokenizer,
    settings: dict[str, Any],
    guards: dict[str, Any],
    banks: dict[str, Sequence[str] | None],
) -> list[Table]:
    """Add the shared files to a folder that has its graphs, encode its replies, score it and write its card."""
    (writer.path / TOKENIZER).write_bytes(tokenizer.tokenizer.to_str().encode())
    writer.add_json(EMOTIONS, emotion_groups())
    writer.add_json(GUARDS, guards, indent=1)
    settings = settings | {"max_tokens": tokenizer.max_tokens, "joined": tokenizer.joined}
    writer.seal(settings)
    model = ReplyModel(ModelFolder(writer.path, "reply"))
    for name, texts in banks.items():
        if texts:
            Bank.encode(list(texts), model).save(writer.path / name)
    writer.seal(settings)
    scores = evaluate(model, order.corpus.valid)
    writer.write_card(order.card, scores)
    return scores

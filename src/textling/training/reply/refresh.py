"""Teaches an existing default model the written messages as they now stand."""

from collections.abc import Sequence

import torch
from torch import nn

from textling.evaluation.report import Table
from textling.reply.choice import Thresholds
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER, ReplyModel
from textling.runtime.folder import ModelFolder
from textling.training.export import work_folder
from textling.training.loop import fingerprint
from textling.training.recipe import Recipe
from textling.training.reply.assistant import Assistant
from textling.training.reply.default_model import write_default_model
from textling.training.reply.examples import Examples
from textling.training.reply.fine_tune import restore
from textling.training.reply.lesson import Lesson
from textling.training.reply.publish import Order
from textling.training.reply.written import ORDINARY, load_written


def refresh(recipe: Recipe, order: Order, base: ModelFolder) -> list[Table]:
    """Train on from `base`. Situations and guard classes may have been added, removed or reordered since."""
    corpus, written, old = order.corpus, load_written(), restore(base)
    examples, tokenizer = Examples(written, corpus.foreign_sentences()), ReplyModel(base).tokenizer
    network = Assistant(old.dual, len(written.situations), len(written.guard_classes))
    _carry_over(
        old.situation_head, list(base.json(INTENTS)["situations"]), network.situation_head, [*written.situations]
    )
    _carry_over(old.guard_head, [ORDINARY, *base.settings["guard_classes"]], network.guard_head, examples.classes)
    identity = fingerprint(base.files[ENCODER], examples, corpus.identity)
    Lesson.of(recipe).teach(network, tokenizer, corpus, examples, work_folder(order.output), "refresh", identity)
    return write_default_model(network, tokenizer, order, examples, Thresholds(**base.settings["choice"]))


@torch.no_grad()
def _carry_over(old: nn.Linear, old_names: Sequence[str], new: nn.Linear, names: Sequence[str]) -> None:
    """Each class keeps its weights, and a new one starts from the mean of all."""
    for row, name in enumerate(names):
        rows = [old_names.index(name)] if name in old_names else list(range(len(old_names)))
        new.weight[row], new.bias[row] = old.weight[rows].mean(0), old.bias[rows].mean()

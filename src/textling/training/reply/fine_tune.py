"""Fine-tunes a default model's folder on a user's conversations."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textling.errors import TextlingError
from textling.evaluation.reply import evaluate
from textling.evaluation.reply_data import Conversation
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK, Bank
from textling.reply.guards import GUARDS
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER, ReplyModel
from textling.reply.passages import ALARMS
from textling.runtime.folder import ModelFolder
from textling.training.export import work_folder
from textling.training.graph import restore_weights
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.assistant import Assistant
from textling.training.reply.data import fine_emotions
from textling.training.reply.default_model import write_assistant
from textling.training.reply.encoder import Encoder, Shape
from textling.training.reply.network import DualEncoder
from textling.training.reply.publish import Order
from textling.training.reply.retrieval import Objective, TurnTask
from textling.training.reply.written import load_written

_ANCHORS = 32
_ANCHOR_WEIGHT = 3.0


class FineTuneTask:
    """Retrieval on the user's conversations, while the heads keep their verdicts on the written messages.

    Without that anchor the guards and tact would drift with the encoder beneath them.
    """

    def __init__(self, network: Assistant, retrieval: TurnTask, anchors: Sequence[Sequence[str]]) -> None:
        self.network, self._retrieval, self._anchors = network, retrieval, anchors
        self._original = copy.deepcopy(network).eval().requires_grad_(False)
        self.plan, self.validate = retrieval.plan, retrieval.validate

    def loss(self, batch: Sequence[Conversation], rng: np.random.Generator, device: torch.device) -> Tensor:
        """The retrieval loss, and the heads' divergence from the original's."""
        texts = [kind[row] for kind in self._anchors for row in rng.integers(len(kind), size=_ANCHORS // 2)]
        ids = [self._retrieval.tokenizer.turn(text) for text in texts]
        now, before = (model.judge(model.dual.read(ids, device)) for model in (self.network, self._original.to(device)))
        loss = self._retrieval.loss(batch, rng, device)
        for ours, theirs in zip(now, before, strict=True):
            loss = loss + _ANCHOR_WEIGHT * functional.kl_div(
                ours.log_softmax(1), theirs.softmax(1), reduction="batchmean"
            )
        return loss


def restore(folder: ModelFolder) -> Assistant:
    """The network that a default or fine-tuned model's graph holds."""
    if "shape" not in folder.settings:
        raise TextlingError(
            f"The model in {folder.path} is one of the paper's, which cannot be fine-tuned. "
            "Train it on your files with --recipe instead."
        )
    dual = DualEncoder(Encoder(Shape(**folder.settings["shape"])), len(fine_emotions()))
    network = Assistant(dual, len(folder.json(INTENTS)["situations"]), len(folder.settings["guard_classes"]))
    if missing := restore_weights(network, folder.file(ENCODER)):
        raise TextlingError(f"{folder.file(ENCODER)} lacks the weights {missing[0]}, so it cannot be fine-tuned.")
    dual.encoder.words.requires_grad_(False)
    return network


def fine_tune(recipe: Recipe, order: Order, base: ModelFolder) -> list[Table]:
    """Train on from `base`. Returns the base's retrieval score on the held-out conversations, then the new scores."""
    corpus, work, model = order.corpus, work_folder(order.output), ReplyModel(base)
    schedule, objective = recipe.section("schedule", Schedule), recipe.section("objective", Objective)
    network, written = restore(base), load_written()
    before = evaluate(model, corpus.valid)[0]
    anchors = (
        [text for situation in written.situations.values() for text in situation["messages"]],
        [text for texts in written.guard_examples.values() for text in texts],
    )
    retrieval = TurnTask(network.dual, model.tokenizer, corpus.train, corpus.valid, fine_emotions(), objective)
    identity = fingerprint(base.files[ENCODER], objective, corpus.identity)
    fit(FineTuneTask(network, retrieval, anchors), schedule, work, name="fine-tuning", identity=identity)

    if order.own_replies is None and OWN_BANK in base:
        order = replace(order, own_replies=Bank.load(base.file(OWN_BANK)).texts)
    tables = {name: base.json(name) for name in (INTENTS, ALARMS) if name in base}
    kept = base.settings, base.json(GUARDS), tables, Bank.load(base.file(WRITTEN_BANK)).texts
    retrieval_scores, *others = write_assistant(network, model.tokenizer, order, *kept)
    rows = [retrieval_scores.rows[0], ["Before fine-tuning", *before.rows[0][1:]], *retrieval_scores.rows[1:]]
    return [replace(retrieval_scores, rows=rows), *others]

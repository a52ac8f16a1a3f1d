"""Fine-tunes a default model's folder on a user's conversations."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from textling.errors import TextlingError
from textling.evaluation.reply import evaluate
from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK, Bank
from textling.reply.conversation_model import ConversationModel
from textling.reply.guards import GUARDS
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.runtime.folder import ModelFolder
from textling.training.export import work_folder
from textling.training.gate import Gate
from textling.training.graph import load_weights
from textling.training.loop import Schedule, fit
from textling.training.recipe import Recipe
from textling.training.reply.data import fine_emotions
from textling.training.reply.default_model import Contents, write_model
from textling.training.reply.encoder import Encoder, Shape
from textling.training.reply.labels import Labels
from textling.training.reply.lessons import Course, Judging, Meaning, Retrieving, Subject
from textling.training.reply.publish import Order
from textling.training.reply.reader import Reader
from textling.training.reply.talks import CONVERSATIONS, MESSAGES, read_messages, read_talks
from textling.training.stages import fingerprint

_ANCHORS, _ANCHORS_A_STEP, _ANCHOR_WEIGHT = 3000, 24, 2.0


def fine_tune(recipe: Recipe, order: Order, base: ModelFolder) -> list[Table]:
    """Train on from `base`. Returns the base's retrieval score on the held-out conversations, then the new scores.

    Each step also holds the network to the base's verdicts on written conversations, or its guards and its tact would
    drift with the encoder beneath them.
    """
    if base.format == 1:
        raise TextlingError(
            f"The model in {base.path} has format 1, which still suggests replies but cannot be fine-tuned. Leave out "
            "--base to start from the bundled model, or train one of the paper's on your files with --recipe."
        )
    corpus, model, intents = order.corpus, ConversationModel(base), base.json(INTENTS)
    schedule, gate = recipe.section("schedule", Schedule), recipe.section("gate", Gate)
    labels = Labels.of(intents["situations"])
    encoder = Encoder(Shape(**base.settings["shape"]))
    network = load_weights(Reader(encoder, len(labels.names), len(fine_emotions())), base, ENCODER).eval()
    encoder.freeze(0)
    before = evaluate(model, corpus.valid)[0]

    written = [*read_talks(CONVERSATIONS), *read_messages(MESSAGES)[::4]]
    talks = [written[row] for row in np.random.default_rng(0).permutation(len(written))[: _ANCHORS + gate.inputs]]
    judging, retrieving = Judging(network, model.text, labels), Retrieving(network, model.text)
    held = talks[:_ANCHORS]
    anchors = [replace(talk, taught=rows.numpy()) for talk, rows in zip(held, judging.logits(held), strict=True)]
    meaning = Meaning(network, model.text, network, [talk.messages[-1].text for talk in held])

    def lesson(batch: list[Conversation], rng: np.random.Generator) -> Tensor:
        # Written replies are chosen by the one vector, and own replies by the other.
        pairs = [(turns[-1], reply) for turns, reply in listener_pairs(batch)]
        return retrieving(batch, rng) + meaning.match(pairs, rng)

    def anchor(rng: np.random.Generator) -> Tensor:
        some = [anchors[row] for row in rng.integers(len(anchors), size=_ANCHORS_A_STEP)]
        return _ANCHOR_WEIGHT * (judging(some, rng) + meaning.keep(_ANCHORS_A_STEP, rng))

    course = Course(network, [Subject(lesson, [(corpus.train, 1)])], lambda: retrieving.precision(corpus.valid), anchor)
    identity = fingerprint(base.files[ENCODER], corpus.identity)
    fit(course, schedule, work_folder(order.output), name="fine-tuning", identity=identity)

    if order.own_replies is None and OWN_BANK in base:
        order = replace(order, own_replies=Bank.load(base.file(OWN_BANK)).replies)
    contents = Contents(base.settings, base.json(GUARDS), intents, Bank.load(base.file(WRITTEN_BANK)).texts)
    retrieval, *others = write_model(network, model.text, contents, order, gate, talks[-gate.inputs :])
    rows = [retrieval.rows[0], ["Before fine-tuning", *before.rows[0][1:]], *retrieval.rows[1:]]
    return [replace(retrieval, rows=rows), *others]

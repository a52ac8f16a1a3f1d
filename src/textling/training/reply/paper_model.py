"""Trains SentEmojiBot: a retriever, the convolutional emotion classifier, and the emoji space."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK
from textling.reply.emoji_space import EMOJI_SPACE
from textling.reply.model import CLASSIFIER, ENCODER, REPLY_ENCODER
from textling.training.export import ModelWriter, new_model, work_folder
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.data import Corpus, all_turns, emotion_groups
from textling.training.reply.emoji2vec import EmojiSettings, build_space
from textling.training.reply.emotion import ClassifierTask, ConvolutionalClassifier, Filters, Labelled
from textling.training.reply.network import TwoTowers
from textling.training.reply.publish import Order, add_encoder, example_inputs, publish
from textling.training.reply.retriever import Retriever, train_retriever
from textling.training.reply.written import guard_rules, load_written


@dataclass(frozen=True)
class Export:
    """A recipe's [export] table."""

    training_replies: bool = False
    """Retrieve from the training conversations' replies, as the paper does, instead of the written ones."""


def train_paper_model(recipe: Recipe, order: Order) -> list[Table]:
    """Train and write the model. Conversations without emotions give one without a classifier or emoji."""
    corpus, work = order.corpus, work_folder(order.output)
    export, emoji = recipe.section("export", Export), recipe.section("emoji", EmojiSettings)
    retriever = train_retriever(recipe, corpus, work)
    classifier = _train_classifier(recipe, retriever, corpus, work)
    replies = order.own_replies
    if replies is None and export.training_replies:
        replies = list(dict.fromkeys(reply for _, reply in listener_pairs(corpus.train)))

    with new_model(order.output, "reply", keep_checkpoints=order.keep_checkpoints) as writer:
        settings: dict[str, Any] = {"packed": _add_retriever(writer, retriever)}
        if classifier is not None:
            examples = [{"ids": inputs["ids"]} for inputs in example_inputs(retriever.tokenizer, packed=True)]
            writer.add_graph(CLASSIFIER, classifier, examples, ["emotion"])
            wanted = [each for group in emotion_groups().values() for each in group["emoji"]]
            texts = corpus.emoji_descriptions(), all_turns(corpus.train), wanted
            schedule = recipe.section("emoji_schedule", Schedule)
            space = build_space(retriever.words, retriever.tokenizer, *texts, emoji, schedule, work)
            space.save(writer.path / EMOJI_SPACE)
            settings["emoji_threshold"] = emoji.threshold
        banks: dict[str, Sequence[str] | None] = {OWN_BANK: replies}
        if replies is None:
            banks[WRITTEN_BANK] = list(dict.fromkeys(load_written().replies))
        return publish(writer, order, retriever.tokenizer, settings, guard_rules(), banks)


def _add_retriever(writer: ModelWriter, retriever: Retriever) -> bool:
    """Returns whether the graphs read packed texts."""
    network = retriever.network
    packed = (network.context if isinstance(network, TwoTowers) else network).encoder.packed
    examples = example_inputs(retriever.tokenizer, packed)
    if isinstance(network, TwoTowers):
        add_encoder(writer, ENCODER, network.context, examples, ["context"])
        add_encoder(writer, REPLY_ENCODER, network.reply, examples, ["reply"])
    else:
        add_encoder(writer, ENCODER, network, examples, ["context", "reply"])
    return packed


def _train_classifier(
    recipe: Recipe, retriever: Retriever, corpus: Corpus, work: Path
) -> ConvolutionalClassifier | None:
    groups = emotion_groups()
    class_of = {fine: index for index, group in enumerate(groups.values()) for fine in group["fine"]}

    def labelled(talks: Sequence[Conversation]) -> Labelled:
        return [
            (retriever.tokenizer.turn(t.emotional_text), class_of[t.emotion]) for t in talks if t.emotion in class_of
        ]

    if not (train := labelled(corpus.train)):
        return None
    filters, schedule = recipe.section("classifier", Filters), recipe.section("classifier_schedule", Schedule)
    torch.manual_seed(schedule.seed)
    network = ConvolutionalClassifier(retriever.words, filters, len(groups))
    task = ClassifierTask(network, train, labelled(corpus.valid))
    fit(task, schedule, work, name="classifier", identity=fingerprint(retriever.identity, filters))
    return network

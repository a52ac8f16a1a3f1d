"""Trains SentEmojiBot: a retriever, the convolutional emotion classifier, and the emoji space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from textling.evaluation.reply import evaluate
from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.evaluation.report import Table
from textling.reply.bank import read_replies
from textling.reply.emoji_space import EMOJI_SPACE
from textling.reply.model import ENCODER
from textling.reply.tokens import graph_inputs
from textling.reply.turn_model import CLASSIFIER, REPLY_ENCODER
from textling.training.export import ModelWriter, work_folder
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.data import Corpus, all_turns, emotion_groups
from textling.training.reply.emoji2vec import EmojiSettings, build_space
from textling.training.reply.emotion import ClassifierTask, ConvolutionalClassifier, Filters, Labelled
from textling.training.reply.network import TwoTowers
from textling.training.reply.publish import Order, publish
from textling.training.reply.retriever import Retriever, train_retriever
from textling.training.reply.written import guard_rules, load_written

_CALIBRATED_PAIRS = 150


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
    pairs = listener_pairs(corpus.train)
    if order.own_replies is None and export.training_replies:
        order = replace(order, own_replies=read_replies(reply for _, reply in pairs))
    tokenizer, pairs = retriever.tokenizer, pairs[:_CALIBRATED_PAIRS]
    texts = [*(tokenizer.context(turns) for turns, _ in pairs), *([tokenizer.turn(text)] for _, text in pairs)]
    # The first is traced, so each of its axes must be longer than one.
    texts = [[tokenizer.turn("I got the job"), tokenizer.turn("Well done")], *texts, [tokenizer.turn("")]]

    with order.new_model(folder_format=1) as writer:
        packed = _add_retriever(writer, retriever, texts)
        settings: dict[str, Any] = {"packed": packed, "max_tokens": tokenizer.max_tokens, "joined": tokenizer.joined}
        if classifier is not None:
            examples = [{"ids": graph_inputs(some)["ids"]} for some in texts]
            writer.add_graph(CLASSIFIER, classifier, examples, ["emotion"])
            wanted = [each for group in emotion_groups().values() for each in group["emoji"]]
            words = corpus.emoji_descriptions(), all_turns(corpus.train), wanted
            schedule = recipe.section("emoji_schedule", Schedule)
            space = build_space(retriever.words, tokenizer, *words, emoji, schedule, work)
            space.save(writer.path / EMOJI_SPACE)
            settings["emoji_threshold"] = emoji.threshold
        written = [] if order.own_replies else list(dict.fromkeys(load_written().replies))
        scores = evaluate(publish(writer, order, tokenizer.tokenizer, settings, guard_rules(), written), corpus.valid)
        writer.write_card(order.card, scores)
        return scores


def _add_retriever(writer: ModelWriter, retriever: Retriever, texts: Sequence[Sequence[list[int]]]) -> bool:
    """Returns whether the graphs read packed texts."""
    network = retriever.network
    packed = (network.context if isinstance(network, TwoTowers) else network).encoder.packed
    examples = [graph_inputs(some, packed) for some in texts]
    if isinstance(network, TwoTowers):
        writer.add_graph(ENCODER, network.context, examples, ["context"])
        writer.add_graph(REPLY_ENCODER, network.reply, examples, ["reply"])
    else:
        writer.add_graph(ENCODER, network, examples, ["context", "reply"])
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

"""Trains the default model in three stages, each with its own checkpoint: retrieve, shrink, learn situations."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK
from textling.reply.choice import Thresholds
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.reply.tokens import TurnTokenizer
from textling.text.emoji_forms import EMOJI, fold
from textling.training.export import new_model, work_folder
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe, read_toml
from textling.training.reply.assistant import OUTPUTS, Assistant
from textling.training.reply.data import TABLES, Corpus, all_turns, fine_emotions
from textling.training.reply.emotion import word_votes
from textling.training.reply.encoder import Encoder
from textling.training.reply.network import DualEncoder
from textling.training.reply.publish import Order, example_inputs, publish
from textling.training.reply.retrieval import Objective, TurnTask
from textling.training.reply.retriever import train_retriever
from textling.training.reply.shrink import Size, shrink
from textling.training.reply.situations import SituationTask
from textling.training.reply.written import guard_rules, load_written

# The bag of words' say in the emotion, and the temperature of the sum; both tuned on the validation conversations.
_WORD_VOTE_WEIGHT = 0.5


def train_default_model(recipe: Recipe, order: Order) -> list[Table]:
    """Train and write the model."""
    corpus, work = order.corpus, work_folder(order.output)
    written, thresholds = load_written(), recipe.section("choice", Thresholds)
    schedule = recipe.section("situation_schedule", Schedule)
    replay, identity = train_small_retriever(recipe, corpus, work)

    torch.manual_seed(schedule.seed)
    network = Assistant(replay.network, len(written.situations), len(written.guard_classes))
    task = SituationTask(network, replay, written, corpus.foreign_sentences())
    task.start_heads()
    # Rules only filter the replayed turns, so editing them, or an intent's emoji or wording, costs no training.
    messages = [each["messages"] for each in written.situations.values()]
    lessons = messages, written.structure()["situations"], written.guard_examples, read_toml(TABLES / "noise.toml")
    fit(task, schedule, work, name="situations", identity=fingerprint(identity, lessons))
    _count_word_votes(network, replay.tokenizer, corpus)

    words = read_toml(TABLES / "emoji_words.toml")
    settings = {
        "choice": asdict(thresholds),
        "guard_classes": written.guard_classes,
        "emoji_words": {fold(emoji): meaning for meaning, some in words.items() for emoji in EMOJI.findall(some)},
    }
    return write_assistant(
        network, replay.tokenizer, order, settings, guard_rules(), written.structure(), written.replies
    )


def train_small_retriever(recipe: Recipe, corpus: Corpus, work: Path) -> tuple[TurnTask, str]:
    """The first two stages. Returns the second's task, which holds the network, and a fingerprint of both."""
    size, objective = recipe.section("shrink", Size), recipe.section("small_objective", Objective)
    schedule = recipe.section("small_schedule", Schedule)
    retriever = train_retriever(recipe, corpus, work)
    network = retriever.network
    if not isinstance(network, DualEncoder):
        raise TextlingError(f'{recipe.path}: a recipe with a [shrink] table needs [retriever] reads = "turns".')
    texts = all_turns([*corpus.train, *corpus.everyday])
    network.encoder, tokenizer = shrink(network.encoder, retriever.tokenizer, size, texts)
    # Words that training never sees would be left behind if the others moved.
    network.encoder.words.requires_grad_(False)
    task = TurnTask(network, tokenizer, corpus.train, corpus.valid, fine_emotions(), objective, corpus.everyday)
    identity = fingerprint(retriever.identity, size, objective, corpus.everyday)
    fit(task, schedule, work, name="small retriever", identity=identity)
    return task, fingerprint(identity, schedule)


def write_assistant(
    network: Assistant,
    tokenizer: TurnTokenizer,
    order: Order,
    settings: dict[str, Any],
    guards: dict[str, Any],
    intents: dict[str, Any],
    replies: list[str],
) -> list[Table]:
    """Write the folder of a default or fine-tuned model."""
    encoder = network.dual.encoder
    assert isinstance(encoder, Encoder)
    with new_model(order.output, "reply", keep_checkpoints=order.keep_checkpoints) as writer:
        writer.add_graph(ENCODER, network, example_inputs(tokenizer, packed=True), OUTPUTS, "int8-arithmetic")
        writer.add_json(INTENTS, intents)
        settings = settings | {"packed": True, "shape": asdict(encoder.shape)}
        return publish(writer, order, tokenizer, settings, guards, {WRITTEN_BANK: replies, OWN_BANK: order.own_replies})


def _count_word_votes(network: Assistant, tokenizer: TurnTokenizer, corpus: Corpus) -> None:
    class_of = {name: index for index, name in enumerate(fine_emotions())}
    examples = [
        (tokenizer.turn(text), class_of[talk.emotion])
        for talk in corpus.train
        if talk.emotion in class_of
        for text in dict.fromkeys([talk.emotional_text, talk.turns[0]])
    ]
    if len({label for _, label in examples}) > 1:
        network.word_votes.weight.copy_(_WORD_VOTE_WEIGHT * word_votes(examples, *network.word_votes.weight.shape))

"""Trains the default model in three stages, each with its own checkpoint: retrieve, shrink and learn, polish."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK
from textling.reply.choice import Thresholds
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.reply.tokens import TurnTokenizer
from textling.text.emoji_forms import EMOJI, fold
from textling.text.files import read_toml
from textling.training.export import new_model, work_folder
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.assistant import OUTPUTS, Assistant
from textling.training.reply.data import TABLES, Corpus, all_turns, fine_emotions
from textling.training.reply.emotion import word_votes
from textling.training.reply.encoder import Encoder
from textling.training.reply.network import DualEncoder
from textling.training.reply.publish import Order, add_encoder, example_inputs, publish
from textling.training.reply.retrieval import Objective, TurnTask
from textling.training.reply.retriever import train_retriever
from textling.training.reply.shrink import Size, shrink
from textling.training.reply.situations import Mix, SituationTask
from textling.training.reply.written import Written, guard_rules, load_written

# The bag of words' say in the emotion, tuned on the validation conversations.
_WORD_VOTE_WEIGHT = 0.9
# Weights partway between the last two stages' keep the last one's retrieval and the other's emotions.
_POLISH_SHARE = 0.65
_RARITY_TURNS = 40_000


def train_default_model(recipe: Recipe, order: Order) -> list[Table]:
    """Train and write the model."""
    corpus, work = order.corpus, work_folder(order.output)
    written, thresholds = load_written(), recipe.section("choice", Thresholds)
    network, tokenizer = train_assistant(recipe, corpus, written, work)
    _count_word_votes(network, tokenizer, corpus)
    network.weigh_words([tokenizer.turn(text) for text in all_turns(corpus.train)[:_RARITY_TURNS]])

    words = read_toml(TABLES / "emoji_words.toml")
    settings = {
        "choice": asdict(thresholds),
        "guard_classes": written.guard_classes,
        "emoji_words": {fold(emoji): meaning for meaning, some in words.items() for emoji in EMOJI.findall(some)},
    }
    return write_assistant(network, tokenizer, order, settings, guard_rules(), written.structure(), written.replies)


def train_assistant(recipe: Recipe, corpus: Corpus, written: Written, work: Path) -> tuple[Assistant, TurnTokenizer]:
    """The three stages. Edited messages repeat only the last, and edited wordings, emoji or rules none of them."""
    size = recipe.section("shrink", Size)
    stages = {
        name: (
            recipe.section(f"{name}_objective", Objective),
            recipe.section(f"{name}_mix", Mix),
            recipe.section(f"{name}_schedule", Schedule),
        )
        for name in ("small", "polish")
    }
    retriever = train_retriever(recipe, corpus, work)
    dual = retriever.network
    if not isinstance(dual, DualEncoder):
        raise TextlingError(f'{recipe.path}: a recipe with a [shrink] table needs [retriever] reads = "turns".')
    texts = all_turns([*corpus.train, *corpus.everyday])
    dual.encoder, tokenizer = shrink(dual.encoder, retriever.tokenizer, size, texts)
    dual.encoder.freeze(size.frozen_layers)
    network = Assistant(dual, len(written.situations), len(written.guard_classes))

    foreign = corpus.foreign_sentences()
    classes = list(written.situations), written.guard_classes
    identity = fingerprint(retriever.identity, size, stages["small"][0], corpus.everyday, classes)
    for name, (objective, mix, schedule) in stages.items():
        replay = TurnTask(dual, tokenizer, corpus.train, corpus.valid, fine_emotions(), objective, corpus.everyday)
        task = SituationTask(network, replay, mix, written, foreign)
        if name == "small":
            task.start_heads()
        else:
            messages = [situation["messages"] for situation in written.situations.values()]
            identity = fingerprint(
                identity, objective, messages, written.guard_examples, read_toml(TABLES / "noise.toml")
            )
        identity = fingerprint(identity, mix, schedule)
        before = [parameter.detach().clone() for parameter in network.parameters()]
        fit(task, schedule, work, name=name, identity=identity)
    for parameter, earlier in zip(network.parameters(), before, strict=True):
        parameter.data.lerp_(earlier, 1 - _POLISH_SHARE)
    return network, tokenizer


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
        add_encoder(writer, ENCODER, network, example_inputs(tokenizer, packed=True), OUTPUTS)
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

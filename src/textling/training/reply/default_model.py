"""Trains the default model in three stages, each with its own checkpoint: retrieve, shrink and learn, polish."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.files import read_toml
from textling.reply.bank import OWN_BANK, WRITTEN_BANK
from textling.reply.choice import Thresholds
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.reply.passages import ALARMS
from textling.reply.tokens import TurnTokenizer
from textling.text.emoji_forms import EMOJI, fold
from textling.training.export import new_model, work_folder
from textling.training.loop import fingerprint
from textling.training.recipe import Recipe
from textling.training.reply.assistant import OUTPUTS, Assistant
from textling.training.reply.data import TABLES, Corpus, all_turns, fine_emotions
from textling.training.reply.emotion import word_votes
from textling.training.reply.encoder import Encoder
from textling.training.reply.examples import Examples
from textling.training.reply.lesson import Lesson
from textling.training.reply.network import DualEncoder
from textling.training.reply.publish import Order, add_encoder, example_inputs, publish
from textling.training.reply.retriever import train_retriever
from textling.training.reply.shrink import Size, shrink
from textling.training.reply.situations import start_heads
from textling.training.reply.written import ORDINARY, guard_rules, load_written

# The bag of words' say in the emotion, tuned on the validation conversations.
_WORD_VOTE_WEIGHT = 0.9
_SAMPLED_TURNS = 40_000


def train_default_model(recipe: Recipe, order: Order) -> list[Table]:
    """Train and write the model."""
    thresholds = recipe.section("choice", Thresholds)
    examples = Examples(load_written(), order.corpus.foreign_sentences())
    network, tokenizer = train_assistant(recipe, order.corpus, examples, work_folder(order.output))
    return write_default_model(network, tokenizer, order, examples, thresholds)


def write_default_model(
    network: Assistant, tokenizer: TurnTokenizer, order: Order, examples: Examples, thresholds: Thresholds
) -> list[Table]:
    """Count the bags of words, and write the network with today's replies and rules."""
    corpus = order.corpus
    _count_word_votes(network, tokenizer, corpus)
    network.weigh_words([tokenizer.turn(text) for text in all_turns(corpus.train)[:_SAMPLED_TURNS]])

    written, words = examples.written, read_toml(TABLES / "emoji_words.toml")
    settings = {
        "choice": asdict(thresholds),
        "guard_classes": written.guard_classes,
        "emoji_words": {fold(emoji): meaning for meaning, some in words.items() for emoji in EMOJI.findall(some)},
    }
    tables = {INTENTS: written.structure(), ALARMS: _alarms(tokenizer, corpus, examples)}
    return write_assistant(network, tokenizer, order, settings, guard_rules(), tables, written.replies)


def train_assistant(recipe: Recipe, corpus: Corpus, examples: Examples, work: Path) -> tuple[Assistant, TurnTokenizer]:
    """The three stages. Edited messages repeat only the last, and edited wordings, emoji or rules none of them."""
    size, written = recipe.section("shrink", Size), examples.written
    small, polish = Lesson.of(recipe, "small_"), Lesson.of(recipe, "polish_")
    retriever = train_retriever(recipe, corpus, work)
    dual = retriever.network
    if not isinstance(dual, DualEncoder):
        raise TextlingError(f'{recipe.path}: a recipe with a [shrink] table needs [retriever] reads = "turns".')
    texts = all_turns([*corpus.train, *corpus.everyday])
    dual.encoder, tokenizer = shrink(dual.encoder, retriever.tokenizer, size, texts)
    dual.encoder.freeze(size.frozen_layers)
    network = Assistant(dual, len(written.situations), len(written.guard_classes))
    start_heads(network, tokenizer, written)

    identity = fingerprint(retriever.identity, size, list(written.situations), examples.classes)
    identity = small.teach(network, tokenizer, corpus, examples, work, "small", identity)
    polish.teach(network, tokenizer, corpus, examples, work, "polish", fingerprint(identity, examples))
    return network, tokenizer


def write_assistant(
    network: Assistant,
    tokenizer: TurnTokenizer,
    order: Order,
    settings: dict[str, Any],
    guards: dict[str, Any],
    tables: dict[str, Any],
    replies: list[str],
) -> list[Table]:
    """Write the folder of a default or fine-tuned model. `tables` are its other JSON files, by name."""
    encoder = network.dual.encoder
    assert isinstance(encoder, Encoder)
    with new_model(order.output, "reply", keep_checkpoints=order.keep_checkpoints) as writer:
        add_encoder(writer, ENCODER, network, example_inputs(tokenizer, packed=True), OUTPUTS)
        for name, content in tables.items():
            writer.add_json(name, content)
        settings = settings | {"packed": True, "shape": asdict(encoder.shape)}
        return publish(writer, order, tokenizer, settings, guards, {WRITTEN_BANK: replies, OWN_BANK: order.own_replies})


def _alarms(tokenizer: TurnTokenizer, corpus: Corpus, examples: Examples) -> list[int]:
    """How much each token suggests a reason to decline, in hundredths of a logit."""
    unalarming = ORDINARY, "language", "nothing_fits"
    pairs = [(one.text, examples.classes[one.guard] not in unalarming) for one in examples.labelled + examples.guarded]
    pairs += [(text, False) for text in all_turns(corpus.train)[:_SAMPLED_TURNS]]
    labelled = [(tokenizer.turn(text), int(alarming)) for text, alarming in pairs]
    votes = word_votes(labelled, tokenizer.tokenizer.get_vocab_size(), 2)
    return list((100 * votes[:, 1]).round().int().tolist())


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

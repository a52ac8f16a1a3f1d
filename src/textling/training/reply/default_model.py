"""Trains the default model: a large teacher learns from the labels, and a small student learns from the teacher."""

import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.reply.bank import OWN_BANK, WRITTEN_BANK
from textling.reply.choice import Thresholds
from textling.reply.intents import INTENTS
from textling.reply.model import ENCODER
from textling.reply.passages import ALARMS
from textling.reply.tokens import TurnTokenizer
from textling.text.emoji_forms import EMOJI, fold
from textling.text.files import read_toml
from textling.training.export import new_model, work_folder
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.assistant import OUTPUTS, Assistant
from textling.training.reply.data import TABLES, Corpus, all_turns, fine_emotions
from textling.training.reply.distil import DistilTask, Imitation, text_kinds
from textling.training.reply.emotion import word_votes
from textling.training.reply.encoder import AnyEncoder, Encoder
from textling.training.reply.examples import Examples
from textling.training.reply.network import DualEncoder
from textling.training.reply.publish import Order, add_encoder, example_inputs, publish
from textling.training.reply.retrieval import Objective, TurnTask
from textling.training.reply.retriever import RetrieverSettings, starting_point
from textling.training.reply.shrink import Size, shrink
from textling.training.reply.situations import Mix, SituationTask, start_heads
from textling.training.reply.written import ORDINARY, Written, guard_rules, load_written

# The bag of words' say in the emotion, tuned on the validation conversations.
_WORD_VOTE_WEIGHT = 0.9
_SAMPLED_TURNS = 40_000


def train_default_model(recipe: Recipe, order: Order) -> list[Table]:
    """Train and write the model."""
    examples, thresholds = (
        Examples(load_written(), order.corpus.foreign_sentences()),
        recipe.section("choice", Thresholds),
    )
    network, tokenizer = train_assistant(recipe, order.corpus, examples, work_folder(order.output))
    return write_default_model(network, tokenizer, order, examples, thresholds)


def write_default_model(
    network: Assistant, tokenizer: TurnTokenizer, order: Order, examples: Examples, thresholds: Thresholds
) -> list[Table]:
    """Count the bags of words, and write the network with today's replies and rules."""
    corpus = order.corpus
    _count_word_votes(network, tokenizer, corpus)
    network.weigh_words(tokenizer.turns(all_turns(corpus.train)[:_SAMPLED_TURNS]))

    written, words = examples.written, read_toml(TABLES / "emoji_words.toml")
    settings = {
        "choice": asdict(thresholds),
        "guard_classes": written.guard_classes,
        "emoji_words": {fold(emoji): meaning for meaning, some in words.items() for emoji in EMOJI.findall(some)},
    }
    tables = {INTENTS: written.structure(), ALARMS: _alarms(tokenizer, corpus, examples)}
    return write_assistant(network, tokenizer, order, settings, guard_rules(), tables, written.replies)


def train_assistant(recipe: Recipe, corpus: Corpus, examples: Examples, work: Path) -> tuple[Assistant, TurnTokenizer]:
    """The student. Each stage has its own checkpoint, and edited wordings, emoji or rules repeat neither."""
    settings, size = recipe.section("retriever", RetrieverSettings), recipe.section("shrink", Size)
    imitation, schedule = recipe.section("distil", Imitation), recipe.section("distil_schedule", Schedule)
    if settings.reads != "turns":
        raise TextlingError(f'{recipe.path}: a recipe with a [shrink] table needs [retriever] reads = "turns".')
    torch.manual_seed(schedule.seed)
    encoder, teacher_tokenizer = starting_point(recipe, settings, corpus)
    teacher = _assistant(encoder, examples.written)
    start_heads(teacher, teacher_tokenizer, examples.written)
    origin = settings, recipe.tables.get("transformer")
    identity = learn_labels(teacher, teacher_tokenizer, recipe, corpus, examples, work, "teacher", origin)

    torch.manual_seed(schedule.seed)
    whole = copy.deepcopy(encoder), teacher_tokenizer
    if size.pretrained:
        whole = starting_point(recipe, replace(settings, pretrained=size.pretrained), corpus)
    texts = all_turns([*corpus.train, *corpus.everyday]) + [example.text for example in examples.labelled]
    small, tokenizer = shrink(*whole, size, texts)
    student = _assistant(small, examples.written)
    retrieval = TurnTask(student.dual, tokenizer, corpus.train, corpus.valid, fine_emotions(), Objective())
    kinds = text_kinds(corpus, examples, imitation.variants)
    task = DistilTask(student, retrieval, teacher, teacher_tokenizer, kinds, imitation)
    fit(task, schedule, work, name="student", identity=fingerprint(identity, size, imitation, corpus.extras()))
    return student, tokenizer


def learn_labels(
    network: Assistant,
    tokenizer: TurnTokenizer,
    recipe: Recipe,
    corpus: Corpus,
    examples: Examples,
    work: Path,
    name: str,
    origin: object,
) -> str:
    """Train on the conversations and the written messages together, and return a fingerprint of the result.

    Args:
        origin: What identifies the weights that the network starts from.
    """
    objective, mix = recipe.section("objective", Objective), recipe.section("mix", Mix)
    schedule = recipe.section("schedule", Schedule)
    replay = TurnTask(network.dual, tokenizer, corpus.train, corpus.valid, fine_emotions(), objective, corpus.everyday)
    task = SituationTask(network, replay, mix, examples)
    identity = fingerprint(origin, objective, mix, schedule, corpus.identity, corpus.everyday, examples)
    fit(task, schedule, work, name=name, identity=identity)
    return identity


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


def _assistant(encoder: AnyEncoder, written: Written) -> Assistant:
    return Assistant(DualEncoder(encoder, len(fine_emotions())), len(written.situations), len(written.guard_classes))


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

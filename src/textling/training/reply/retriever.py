"""Builds and trains the retriever that a recipe's [retriever] table describes."""

import copy
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from torch import Tensor

from textling.errors import TextlingError
from textling.reply.tokens import TurnTokenizer
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.pretrained import load_pretrained
from textling.training.recipe import Recipe
from textling.training.reply.data import Corpus, all_turns, fine_emotions
from textling.training.reply.encoder import AnyEncoder, Encoder, Shape, from_pretrained
from textling.training.reply.network import DualEncoder, TwoTowers
from textling.training.reply.retrieval import Objective, PairTask, TurnTask

_SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


@dataclass(frozen=True)
class RetrieverSettings:
    """A recipe's [retriever] table."""

    reads: str
    """turns: one encoder reads each turn alone. joined: two towers, with the context as one text, as in the paper."""
    max_tokens: int
    pretrained: str = ""
    """A model's name or folder; without one, the [transformer] table is trained from nothing."""
    frozen_layers: int = -1
    """How many of the lowest layers stay fixed, with the embeddings; -1 trains everything."""
    output_width: int = 300
    """The width of the two towers' vectors."""

    def __post_init__(self) -> None:
        if self.reads not in ("turns", "joined") or self.max_tokens < 8:
            raise TextlingError('[retriever] reads is "turns" or "joined", and max_tokens is at least 8.')


@dataclass(frozen=True)
class Retriever:
    """A trained dual encoder."""

    network: DualEncoder | TwoTowers
    tokenizer: TurnTokenizer
    words: Tensor
    """Word vectors for the paper's other parts: the pretrained ones, else those just learned."""
    identity: str


def train_retriever(recipe: Recipe, corpus: Corpus, work: Path) -> Retriever:
    """Train, or resume from the checkpoints in `work`."""
    settings, schedule = recipe.section("retriever", RetrieverSettings), recipe.section("schedule", Schedule)
    objective = recipe.section("objective", Objective)
    torch.manual_seed(schedule.seed)
    encoder, vocabulary = _starting_point(recipe, settings, corpus)
    tokenizer = TurnTokenizer(vocabulary, settings.max_tokens, joined=settings.reads == "joined")
    words = encoder.words.weight.detach().clone() if settings.pretrained else encoder.words.weight
    if settings.frozen_layers >= 0:
        encoder.freeze(settings.frozen_layers)
    task: PairTask | TurnTask
    if tokenizer.joined:
        towers = TwoTowers(encoder, copy.deepcopy(encoder), settings.output_width)
        task = PairTask(towers, tokenizer, corpus.train, corpus.valid)
    else:
        emotions = fine_emotions()
        network = DualEncoder(encoder, len(emotions))
        task = TurnTask(network, tokenizer, corpus.train, corpus.valid, emotions, objective)
    identity = fingerprint(settings, recipe.tables.get("transformer"), objective, corpus.identity)
    fit(task, schedule, work, name="retriever", identity=identity)
    return Retriever(task.network, tokenizer, words.detach(), fingerprint(identity, schedule))


def _starting_point(recipe: Recipe, settings: RetrieverSettings, corpus: Corpus) -> tuple[AnyEncoder, Tokenizer]:
    if settings.pretrained:
        tokenizer, model = load_pretrained(settings.pretrained)
        if model.config.is_encoder_decoder or len(tokenizer("")["input_ids"]) != 2:
            raise TextlingError(
                f"{settings.pretrained} is not of the BERT family. Name an encoder such as BERT or RoBERTa."
            )
        return from_pretrained(model, settings.max_tokens), tokenizer.backend_tokenizer
    shape = recipe.section("transformer", Shape, positions=settings.max_tokens)
    vocabulary = _own_vocabulary(all_turns(corpus.train), shape.vocabulary)
    return Encoder(replace(shape, vocabulary=vocabulary.get_vocab_size())), vocabulary


def _own_vocabulary(texts: list[str], size: int) -> Tokenizer:
    """BERT's tokenizer over the commonest words, with letters for the rest. The library's trainer is not repeatable."""

    def over(pieces: list[str]) -> BertWordPieceTokenizer:
        return BertWordPieceTokenizer({piece: index for index, piece in enumerate(dict.fromkeys(pieces))})

    blank = over([*_SPECIAL_TOKENS])
    cleaned = (blank.normalize(text.encode("utf-8", "ignore").decode()) for text in texts)
    counts = Counter(word for text in cleaned for word, _ in blank.pre_tokenizer.pre_tokenize_str(text))
    letters = sorted({letter for word in counts for letter in word})
    pieces = [*_SPECIAL_TOKENS, *letters, *(f"##{letter}" for letter in letters)]
    common = [word for word, _ in counts.most_common(max(0, size - len(pieces)))]
    return Tokenizer.from_str(over(pieces + common).to_str())

"""Trains an emoji model, in cached stages: teacher, labels, corpus and student. The first two are the default's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from textling.emoji.vocabulary import Vocabulary
from textling.errors import TextlingError
from textling.evaluation.emoji_examples import DEV_SETS, Example, first_example, read_examples
from textling.evaluation.report import Table
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.emoji import sources as gather
from textling.training.emoji import teacher
from textling.training.emoji.chat import CONVERSATIONS, SITUATIONS, chat_lines
from textling.training.emoji.corpus import CHAT, NATURAL, Corpus, Source
from textling.training.emoji.folder import Contents, write_folder
from textling.training.emoji.model import Model, encode_afresh, restored_model, token_meanings
from textling.training.emoji.networks import TaughtEmbedding, build_classifier
from textling.training.emoji.own_messages import prepare_messages
from textling.training.emoji.samples import Sample, lone_words, words_of
from textling.training.emoji.search_terms import SEARCH_FILES, search_terms
from textling.training.emoji.settings import DataSettings, MixSettings, NetworkSettings, TeacherSettings
from textling.training.emoji.task import EmojiTask
from textling.training.emoji.tokens import word_encoder
from textling.training.emoji.vectors import SentenceVectors
from textling.training.emoji.written import WRITTEN
from textling.training.graph import Precision
from textling.training.loop import Schedule, fit
from textling.training.recipe import Recipe, load_recipe
from textling.training.sources import card_rows, present_files
from textling.training.stages import Cache, Stage

_FEWEST_STEPS_AN_EPOCH = 20
_CHAT_FILES = [WRITTEN / "chat", WRITTEN / "situations.toml", SITUATIONS, CONVERSATIONS]


@dataclass(frozen=True)
class Run:
    """What to build, whatever the data.

    Attributes:
        recipe: A bundled recipe's name or a .toml file; None for the one that suits the data.
        changes: Settings that override the recipe's, by table.
        sentences: Files of generated sentences to learn from as well.
        cache: Where finished stages are kept; None for beside `output`.
    """

    output: Path
    recipe: str | None = None
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    sentences: Sequence[Path] = ()
    precision: Precision = "int8"
    keep_checkpoints: bool = False
    cache: Path | None = None

    def load_recipe(self, default: str) -> Recipe:
        """The recipe to follow."""
        return load_recipe("emoji", self.recipe or default).changed(self.changes)


def train_on_public_data(data: Path, run: Run) -> list[Table]:
    """Build a model from the public data folder, and return its scores."""
    cache, recipe = Cache.of(run.output, run.cache), run.load_recipe("default")
    settings, network = recipe.section("data", DataSettings), recipe.section("network", NetworkSettings)
    card, vectors = recipe.section("card", Card), SentenceVectors(network.pretrained, cache.folder)
    files, labelled = gather.public_files(data, settings), None
    if "teacher" in recipe.tables:
        head, schedule = recipe.section("teacher", TeacherSettings), recipe.section("teacher_schedule", Schedule)
        sentences = present_files(data, teacher.sentence_files(head).values())
        files += sentences + present_files(data, SEARCH_FILES)
        inputs = [network.pretrained, replace(head, sentences={}), schedule, _CHAT_FILES, WRITTEN / "sentences"]
        taught = cache.run("teacher", lambda stage: teacher.teach(stage, vectors, head, schedule), inputs)
        inputs = [taught, head, [data / name for name in sentences]]
        labelled = cache.run("labels", lambda stage: teacher.label(stage, taught, vectors, head, data), inputs)

    def encode(stage: Stage) -> None:
        sources = gather.public_sources(data, settings) + gather.generated_sources(run.sentences, settings)
        if labelled:
            sources += [*gather.chat_sources(), gather.name_source(data), *teacher.taught_sources(labelled)]
        corpus, vocabulary, labels, texts = encode_afresh(sources, settings, network.kind == "pooled")
        corpus.save(stage)
        stage.save_json("tokens", [vocabulary.to_dict(), labels, texts])

    written = [WRITTEN / name for name in ("sentences", "drills.toml", "search.tsv")]
    inputs = [settings, network.kind == "pooled", labelled, [data / name for name in files], written, run.sentences]
    encoded = cache.run("corpus", encode, inputs)
    stored, labels, texts = encoded.json("tokens")
    model = _untrained(recipe, Vocabulary(length=settings.length, **stored), labels)
    meanings = token_meanings(vectors, model.vocabulary, texts) if network.pretrained else None

    paths = {name: data / "emoji" / "dev" / f"{name}.jsonl.gz" for name in DEV_SETS}
    tests = {name: read_examples([path]) for name, path in paths.items() if path.exists()}
    validation = [line.sample() for line in chat_lines()[1]] if labelled else _samples(tests.get(NATURAL, []))
    # The written chat peaks early, while the far more numerous posts need the whole schedule.
    task, prior = _train(model, Corpus.load(encoded), validation, recipe, cache, [encoded], meanings, bool(labelled))
    rows = card_rows("emoji", [*dict.fromkeys(files), *filter(None, [network.pretrained])]) + card.data
    contents = Contents(replace(card, data=rows), tests, terms=search_terms(data) if labelled else None, data=data)
    return write_folder(model, task, prior, contents, recipe, run.output, run.precision)


def train_on_messages(
    files: Sequence[Path],
    run: Run,
    base: Path | None = None,
    *,
    from_scratch: bool = False,
    column: str = "text",
    language: str | None = None,
    me: str | None = None,
) -> list[Table]:
    """Build a model from a user's messages, and return its scores on a tenth of them that is held out.

    It fine-tunes `base`, or else the bundled model, unless `from_scratch`, a class count or a named recipe asks for a
    new network. Only weights are cached, never the messages.
    """
    cache = Cache.of(run.output, run.cache)
    from_scratch = from_scratch or bool(run.changes.get("data", {}).get("classes"))
    if base and from_scratch:
        raise TextlingError("A base model keeps its network and emoji, so leave out --from-scratch and --classes.")
    fine_tunes = base or (not from_scratch and run.recipe in (None, "fine-tune"))
    start = ModelFolder(base, "emoji") if fine_tunes else None
    recipe = run.load_recipe("fine-tune" if start else "own")
    settings, network = recipe.section("data", DataSettings), recipe.section("network", NetworkSettings)
    training, *held_out = prepare_messages(files, column, language, me)
    validation, test = ([example for message in part if (example := first_example(message))] for part in held_out)
    firsts, others = gather.split_samples(training, settings)
    sources = [Source(NATURAL, firsts + others), *gather.generated_sources(run.sentences, settings)]
    # A word that the messages hold once may be somebody's name.
    barred, meanings = lone_words(training), None
    if start:
        model = restored_model(start, sources, barred)
        # Rehearsing the written chat keeps the other emoji, the other languages and the verdict.
        rehearsed = gather.chat_sources(len(sources[0].samples)) if start.settings.get("knows_grave") else []
        corpus = Corpus.of(sources + rehearsed, model.labels, word_encoder(model.vocabulary))
    else:
        corpus, vocabulary, labels, texts = encode_afresh(sources, settings, network.kind == "pooled", barred)
        model = _untrained(recipe, vocabulary, labels)
        if network.pretrained:
            meanings = token_meanings(SentenceVectors(network.pretrained, None), vocabulary, texts)
    task, prior = _train(model, corpus, _samples(validation), recipe, cache, [corpus, start and start.files], meanings)
    rows = [[f"{len(sources[0].samples):,} samples from the trainer's own messages", "The trainer's"]]
    card = load_recipe("emoji", "own").section("card", Card, data=rows + (start.settings["data"] if start else []))
    contents = Contents(card, {"held out": test}, base=start)
    scores = write_folder(model, task, prior, contents, recipe, run.output, run.precision)
    if not run.keep_checkpoints:
        cache.forget()
    return scores


def _samples(examples: Sequence[Example]) -> list[Sample]:
    return [Sample(words_of(example.text), (example.emoji,)) for example in examples]


def _untrained(recipe: Recipe, vocabulary: Vocabulary, labels: list[str]) -> Model:
    torch.manual_seed(recipe.section("schedule", Schedule).seed)
    settings = recipe.section("network", NetworkSettings)
    return Model(
        build_classifier(settings, len(vocabulary), vocabulary.length, len(labels)), settings, vocabulary, labels
    )


def _train(
    model: Model,
    corpus: Corpus,
    validation: list[Sample],
    recipe: Recipe,
    cache: Cache,
    inputs: list[object],
    meanings: Tensor | None,
    keep_last: bool = False,
) -> tuple[EmojiTask, NDArray[np.float64]]:
    """Train the model's network, or load it from the cache. Returns its task, and its prior."""
    network, inherited = model.network, model.inherited_prior
    mix, schedule = recipe.section("mix", MixSettings), recipe.section("schedule", Schedule)
    held_out = Corpus.of([Source("validation", validation)], model.labels, word_encoder(model.vocabulary))
    if not len(held_out.lengths):
        raise TextlingError("No held-out message has an emoji that the training messages have. Add more messages.")
    rates = corpus.rates(mix)
    priors = corpus.priors(rates, inherited)
    other = priors[corpus.names.index(CHAT) if CHAT in corpus.names else 0] if inherited is None else inherited
    prior = mix.natural_share * priors[0] + (1 - mix.natural_share) * other
    adjustments = torch.from_numpy(corpus.by_source(mix.corrections)[:, None] * np.log(priors / prior)).float()
    task = EmojiTask(network, corpus, held_out, mix, adjustments, model.vocabulary)

    def learn(stage: Stage) -> None:
        network.output.bias.data += torch.from_numpy(np.log(prior if inherited is None else prior / inherited)).float()
        if meanings is not None:
            assert isinstance(network.embedding, nn.Embedding)
            network.embedding = TaughtEmbedding(network.embedding, meanings)
        batch_size = max(8, min(schedule.batch_size, int(rates.sum()) // _FEWEST_STEPS_AN_EPOCH))
        sized = replace(schedule, batch_size=batch_size)
        fit(task, sized, stage.scratch, name="emoji", identity=stage.key, keep_last=keep_last)
        if isinstance(network.embedding, TaughtEmbedding):
            network.embedding = network.embedding.merged()
        stage.save_weights(network)

    cache.run("student", learn, [*inputs, model.settings, mix, schedule, held_out, keep_last]).load_weights(network)
    return task, prior

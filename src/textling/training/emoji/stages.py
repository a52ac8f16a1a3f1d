"""The stages of emoji training: [schedule], then [distil] and [settle] where the recipe has them."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.training.emoji.corpus import Corpus, Source, build_corpus
from textling.training.emoji.dataset import Dataset
from textling.training.emoji.drills import drill_samples
from textling.training.emoji.model import Model
from textling.training.emoji.networks import EmojiClassifier
from textling.training.emoji.samples import Sample, words_of
from textling.training.emoji.settings import DataSettings
from textling.training.emoji.task import EmojiTask
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe

_FEWEST_STEPS_AN_EPOCH = 20


def run_stages(
    model: Model, corpus: Corpus, dataset: Dataset, recipe: Recipe, work: Path, origin: object
) -> NDArray[np.float64]:
    """Train `model`, and return the prior that inference should add to its logits.

    Args:
        origin: What identifies the weights that the model starts from.
    """
    network = model.network
    data = replace(recipe.section("data", DataSettings), length=model.vocabulary.length)
    samples = [Sample(words_of(example.text), (example.emoji,)) for example in dataset.validation]
    held_out = build_corpus([Source("validation", samples)], model.vocabulary, model.labels)
    if not len(held_out.lengths):
        raise TextlingError("No held-out message has an emoji that the training messages have. Add more messages.")
    priors = corpus.priors(model.inherited_prior)
    if not data.correct_bias:
        priors[:] = np.bincount(corpus.sources, corpus.rates) @ priors / corpus.rates.sum()
    identity = fingerprint(priors, model.settings, origin)

    def run(table: str, drawn: Corpus, noise: DataSettings, teacher: EmojiClassifier | None = None) -> None:
        nonlocal identity
        schedule = recipe.section(table, Schedule)
        identity = fingerprint(identity, drawn.ids, drawn.targets, drawn.rates, noise, schedule)
        batch_size = max(8, min(schedule.batch_size, int(drawn.rates.sum()) // _FEWEST_STEPS_AN_EPOCH))
        task = EmojiTask(network, drawn, held_out, torch.from_numpy(np.log(priors)).float(), noise, teacher)
        name = "emoji" if table == "schedule" else f"emoji-{table}"
        fit(task, replace(schedule, batch_size=batch_size), work, name=name, identity=identity)

    untrained = deepcopy(network.state_dict())
    run("schedule", corpus, data)
    if recipe.tables.get("distil"):
        # A network that starts again, and learns from its first self as well, overfits less.
        teacher = deepcopy(network)
        network.load_state_dict(untrained)
        run("distil", corpus, data, teacher)
    if recipe.tables.get("settle"):
        # Drills pass for natural messages here, so that they count against the prior.
        natural = dataset.sources[0]
        drills = drill_samples(natural.samples) if dataset.tags else []
        settling = build_corpus([natural._replace(samples=natural.samples + drills)], model.vocabulary, model.labels)
        # So few messages would move the words only to memorise them; and a drill must not lose its "not".
        network.embedding.requires_grad_(False)
        run("settle", settling, replace(data, word_dropout=0.0))
    return np.asarray(priors[0])

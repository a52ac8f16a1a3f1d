"""Samples of negation, emoticons and grief, which a keyboard must get right however rare they are."""

import random
from collections.abc import Sequence

from textling.files import read_toml
from textling.text.emoji_forms import EMOJI
from textling.training.emoji.lexicon import expand_patterns, written_samples
from textling.training.emoji.samples import MOST_TARGETS, Sample, words_of
from textling.training.recipe import RECIPES

_LONGEST_LEAD = 8


def drill_samples(carriers: Sequence[Sample]) -> list[Sample]:
    """The samples of recipes/emoji/drills.toml; `carriers` are real messages to put in front of some."""
    rng, recipe = random.Random(0), read_toml(RECIPES / "emoji" / "drills.toml")
    samples = [sample for name, times in recipe["sentences"].items() for sample in written_samples(name) * times]
    for drill in recipe["drill"]:
        emoji, patterns = EMOJI.findall(drill["emoji"]), [expand_patterns([pattern]) for pattern in drill["wordings"]]
        for _ in range(drill["count"]):
            lead = rng.choice(carriers).words[: rng.randint(1, _LONGEST_LEAD)] if rng.random() < 0.5 else ()
            words = words_of(rng.choice(rng.choice(patterns)).replace("_", " "))
            samples.append(Sample(lead + words, tuple(rng.sample(emoji, min(len(emoji), MOST_TARGETS)))))
    return samples

"""Quantised fastText as an emoji model, trained on the messages that the paper's networks learn from."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from textling.emoji import EmojiSuggestion
from textling.emoji.words import split_words

MODEL, _SHARES = "emoji.ftz", "emoji-shares.json"
_LABEL, _PANEL = "__label__", 24


class FastText:
    """Uses fastText's native calls, since its Python wrapper fails under NumPy 2."""

    def __init__(self, work: Path) -> None:
        from fasttext import load_model

        self._model, self.size = load_model(str(work / MODEL)).f, (work / MODEL).stat().st_size
        self._shares: dict[str, float] = json.loads((work / _SHARES).read_bytes())
        self.emoji = list(self._shares)

    def native(self, text: str) -> object:
        """What is timed: the top 24, uncorrected."""
        return self._model.predict(_line(text), _PANEL, 0.0, "strict")

    def native_batch(self, texts: Sequence[str]) -> object:
        """The same for many texts."""
        return self._model.multilinePredict([_line(text) for text in texts], _PANEL, 0.0, "strict")

    def suggest_batch(self, texts: Sequence[str], k: int) -> list[list[EmojiSuggestion]]:
        """What is scored. Most posts were found by searching for an emoji, so scores are corrected to natural ones."""
        panels = []
        for text in texts:
            found = {
                label[len(_LABEL) :]: score for score, label in self._model.predict(_line(text), -1, 0.0, "strict")
            }
            scores = np.array([found.get(emoji, 0) * share for emoji, share in self._shares.items()])
            panels.append([EmojiSuggestion(self.emoji[row], scores[row]) for row in (-scores).argsort()[:k]])
        return panels


def train(data: Path, path: Path) -> None:
    """Learn one epoch's draw of the `paper` recipe, with its emoji, three times over."""
    from fasttext import train_supervised

    from textling.training.emoji.model import encode_afresh
    from textling.training.emoji.settings import DataSettings, MixSettings
    from textling.training.emoji.sources import public_sources
    from textling.training.recipe import load_recipe

    recipe, rng = load_recipe("emoji", "paper"), random.Random(0)
    settings = recipe.section("data", DataSettings)
    sources = public_sources(data, settings)
    corpus, _, labels, _ = encode_afresh(sources, settings, pooled=False)
    known, rates = set(labels), corpus.rates(recipe.section("mix", MixSettings))
    samples = [one for source in sources for one in source.samples if one.words and known.intersection(one.emoji[:1])]
    drawn = [one for one, rate in zip(samples, rates, strict=True) for _ in range(int(rate + rng.random()))]
    rng.shuffle(drawn)
    text = path.with_name("fasttext.txt")
    text.write_text("".join(f"{_LABEL}{one.emoji[0]} {' '.join(one.words)}\n" for one in drawn), encoding="utf-8")
    model = train_supervised(str(text), dim=64, wordNgrams=2, bucket=500_000, epoch=3, lr=0.2, thread=1, verbose=0)
    model.quantize(cutoff=70_000, dsub=2)
    model.save_model(str(path))
    text.unlink()
    learned = np.bincount(corpus.targets[:, 0], rates, len(labels)) + 1
    shares = corpus.priors(rates)[0] / learned * learned.sum()
    path.with_name(_SHARES).write_text(json.dumps(dict(zip(labels, shares.tolist(), strict=True))), encoding="utf-8")


def _line(text: str) -> str:
    return " ".join(split_words(text)) + "\n"

"""One stage of teaching an `Assistant` the written messages, with conversations replayed beside them."""

from dataclasses import dataclass
from pathlib import Path

from textling.reply.tokens import TurnTokenizer
from textling.training.loop import Schedule, fingerprint, fit
from textling.training.recipe import Recipe
from textling.training.reply.assistant import Assistant
from textling.training.reply.data import Corpus, fine_emotions
from textling.training.reply.examples import Examples
from textling.training.reply.retrieval import Objective, TurnTask
from textling.training.reply.situations import Mix, SituationTask


@dataclass(frozen=True)
class Lesson:
    """A stage's settings."""

    objective: Objective
    mix: Mix
    schedule: Schedule

    @classmethod
    def of(cls, recipe: Recipe, prefix: str = "") -> "Lesson":
        """From the recipe's three tables whose names begin with `prefix`."""
        objective, mix = recipe.section(f"{prefix}objective", Objective), recipe.section(f"{prefix}mix", Mix)
        return cls(objective, mix, recipe.section(f"{prefix}schedule", Schedule))

    def teach(
        self,
        network: Assistant,
        tokenizer: TurnTokenizer,
        corpus: Corpus,
        examples: Examples,
        work: Path,
        name: str,
        origin: str,
    ) -> str:
        """Train `network`, and return a fingerprint of the result. `origin` is that of the weights it starts from."""
        replay = TurnTask(
            network.dual, tokenizer, corpus.train, corpus.valid, fine_emotions(), self.objective, corpus.everyday
        )
        identity = fingerprint(origin, self, corpus.everyday)
        fit(SituationTask(network, replay, self.mix, examples), self.schedule, work, name=name, identity=identity)
        return identity

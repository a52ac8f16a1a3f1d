"""The stages that make the default model's weights.

    messages ──► primer ──► teacher ──► labels ──┐
    conversations ──────────┴──────────┴─────────┼─► student ──► practice ──► calibration
    corpus ───► grounding ───────────────────────┘

Editing the written conversations reruns everything but the primer and the grounding; editing those for practice, only
the last two.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np
import torch
from tokenizers import Tokenizer

from textling.errors import TextlingError
from textling.files import read_records
from textling.reply.pieces import WINDOW_TOKENS, PieceReader
from textling.text.progress import progress_bar
from textling.training.loop import Schedule, best_device, fit, half_precision
from textling.training.pretrained import load_pretrained
from textling.training.recipe import Recipe
from textling.training.reply.data import Corpus, all_turns, fine_emotions
from textling.training.reply.encoder import Encoder, Shape, from_pretrained
from textling.training.reply.lessons import Course, Judging, Material, Meaning, Retrieving, Subject
from textling.training.reply.public import Public, Unlabelled
from textling.training.reply.reader import Reader
from textling.training.reply.talks import CONVERSATIONS, FOLDER, MESSAGES, REAL_LABELS, Talk, read_messages, read_talks
from textling.training.reply.variation import NOISE, Variation, amid_small_talk, bursts
from textling.training.reply.vocabulary import prune
from textling.training.reply.written import emoji_words, load_written
from textling.training.stages import Cache, Stage

SUPPORT, PRACTICE = FOLDER / "support", FOLDER / "practice"
_KEPT_MEANINGS, _KEEPING_WEIGHT = 32, 8.0
"""How many sentence vectors each step holds in place, and how firmly."""

_LABELLED_AT_ONCE = 512
_SUPPORT_WEIGHT = 0.3
_FEWEST_TO_CALIBRATE = 100


@dataclass(frozen=True)
class Start:
    """A recipe's [teacher] or [student] table."""

    pretrained: str
    """A BERT's or RoBERTa's name or folder."""
    frozen_layers: int
    vocabulary: int = 0
    """How many pieces to keep; 0 for all."""


@dataclass(frozen=True)
class Mix:
    """How many passes an epoch makes over each kind of material."""

    conversations: float
    """The written conversations, and the real turns that are labelled."""
    messages: float
    unlabelled: float = 0.0
    corpus: float = 0.0
    support: float = 0.0


@dataclass(frozen=True)
class Practice:
    """A recipe's [practice] table: passes over what only that stage learns from."""

    further: float
    bursts: float
    amid_small_talk: float


class Teaching:
    """Each stage is a method that returns its results, from the cache where they are there."""

    def __init__(self, recipe: Recipe, corpus: Corpus, cache: Cache) -> None:
        self._recipe, self._corpus, self._cache = recipe, corpus, cache
        self._teacher, self._student = recipe.section("teacher", Start), recipe.section("student", Start)
        self.public, self.labels = Public(corpus.folder), load_written().labels

    def primer(self) -> Stage:
        """The teacher learns the single messages."""
        schedule = self._recipe.section("primer_schedule", Schedule)

        def make(stage: Stage) -> None:
            network, text = self._pretrained(self._teacher)
            train, valid = _split(self._messages)
            judging = Judging(network, text, self.labels, Variation(self.labels, train))
            course = Course(network, [Subject(judging, [(train, 1)])], lambda: judging.accuracy(valid))
            _fit("primer", course, schedule, text, stage)

        written = MESSAGES, NOISE, emoji_words(), self.labels
        return self._cache.run("primer", make, [self._teacher, schedule, written, self.public.files])

    def teacher(self) -> Stage:
        """It goes on to the conversations."""
        schedule, mix = self._recipe.section("teacher_schedule", Schedule), self._recipe.section("teacher_mix", Mix)
        primer = self.primer()

        def make(stage: Stage) -> None:
            network, text = restore(primer, self._teacher.frozen_layers)
            subject, score = self._judging(network, text, mix, [])
            _fit("teacher", Course(network, [subject], score), schedule, text, stage)

        return self._cache.run("teacher", make, [primer, schedule, mix, CONVERSATIONS, REAL_LABELS])

    def taught(self) -> Stage:
        """It gives its chances for every turn of the unlabelled talks."""
        teacher = self.teacher()

        def make(stage: Stage) -> None:
            network, text = restore(teacher)
            judging, talks, logits = Judging(network.to(best_device()), text, self.labels), self._unlabelled, []
            if not talks:
                raise TextlingError("The teacher has nothing to label. Raise a count in the recipe's [unlabelled].")
            with progress_bar("labels", len(talks)) as advance, half_precision(best_device()):
                for start in range(0, len(talks), _LABELLED_AT_ONCE):
                    logits += (some := judging.logits(talks[start : start + _LABELLED_AT_ONCE]))
                    advance(len(some))
            stage.save_arrays(logits=torch.cat(logits).half().numpy(), ends=np.cumsum([*map(len, logits)]))

        wanted = self._recipe.section("unlabelled", Unlabelled)
        return self._cache.run("labels", make, [teacher, wanted, self._corpus.identity])

    def grounding(self) -> Stage:
        """The student learns retrieval and emotion from the corpus, and keeps its sentence vectors."""
        schedule = self._recipe.section("grounding_schedule", Schedule)

        def make(stage: Stage) -> None:
            network, text = self._pretrained(self._student)
            retrieving, meaning = Retrieving(network, text), Meaning(network, text, network, self._english)
            course = Course(
                network,
                [Subject(retrieving, [(self._corpus.train, 1)])],
                lambda: retrieving.precision(self._corpus.valid),
                lambda rng: _KEEPING_WEIGHT * meaning.keep(_KEPT_MEANINGS, rng),
            )
            _fit("grounding", course, schedule, text, stage)

        inputs = [self._student, schedule, self._corpus.identity, self.public.files, emoji_words()]
        return self._cache.run("grounding", make, inputs)

    def student(self) -> Stage:
        """It learns the labels, from the written data and from the teacher, while it goes over the rest again."""
        schedule, mix = self._recipe.section("student_schedule", Schedule), self._recipe.section("student_mix", Mix)
        grounding, taught = self.grounding(), self.taught()

        def make(stage: Stage) -> None:
            network, text = restore(grounding, self._student.frozen_layers)
            network.relabel(len(self.labels.names))
            _fit("student", self._studies(network, text, mix, taught), schedule, text, stage)

        return self._cache.run("student", make, [grounding, taught, schedule, mix, SUPPORT])

    def practice(self) -> Stage:
        """All of its layers go on, with further conversations, and with messages cut up or amid small talk."""
        schedule, mix = self._recipe.section("practice_schedule", Schedule), self._recipe.section("practice_mix", Mix)
        student, passes = self.student(), self._recipe.section("practice", Practice)
        taught = self._cache.stages["labels"]

        def make(stage: Stage) -> None:
            network, text = restore(student)
            further = [
                (_split(read_talks(PRACTICE))[0], passes.further),
                (bursts(_split(self._messages)[0]), passes.bursts),
                (amid_small_talk(_split(self._messages)[0]), passes.amid_small_talk),
            ]
            _fit("practice", self._studies(network, text, mix, taught, further), schedule, text, stage)

        return self._cache.run("practice", make, [student, schedule, mix, passes, PRACTICE])

    def calibration(self) -> Stage:
        """Its logits are scaled until its chances are true of the held-out talks, as the choice of replies assumes."""
        student = self.practice()

        def make(stage: Stage) -> None:
            network, text = restore(student)
            talks = [talk for talk in _split([*self._conversations, *read_talks(PRACTICE)])[1] if talk.labels[-1]]
            if len(talks) >= _FEWEST_TO_CALIBRATE:
                logits = torch.stack([rows[-1] for rows in Judging(network, text, self.labels).logits(talks)])
                targets = self.labels.targets([str(talk.labels[-1]) for talk in talks])
                scale = min(np.arange(0.5, 1.5, 0.02), key=lambda s: self.labels.loss(s * logits, targets, 0).mean())
                for weights in network.label_head.parameters():
                    weights.data *= float(scale)
            _save(network, text, stage)

        return self._cache.run("calibration", make, [student])

    @property
    def samples(self) -> list[Talk]:
        """Talks to check an export on: the labelled ones that no stage learns from, and some real ones."""
        return [*_split([*self._conversations, *read_talks(PRACTICE), *self._messages])[1], *self._unlabelled[::100]]

    def _studies(self, network: Reader, text: PieceReader, mix: Mix, taught: Stage, further: Material = ()) -> Course:
        arrays = taught.arrays()
        logits = np.split(arrays["logits"], arrays["ends"][:-1])
        talks = [replace(talk, taught=rows) for talk, rows in zip(self._unlabelled, logits, strict=True)]
        judging, score = self._judging(network, text, mix, [(talks, mix.unlabelled), *further])
        pairs = support_pairs()
        texts = [*self._english, *(text for pair in pairs for text in pair * 8)]
        meaning = Meaning(network, text, self._pretrained(self._student)[0], texts)
        subjects = [
            judging,
            Subject(Retrieving(network, text), [(self._corpus.train, mix.corpus)], batch_share=0.5),
            Subject(lambda batch, rng: _SUPPORT_WEIGHT * meaning.match(batch, rng), [(pairs, mix.support)], 0.7),
        ]
        return Course(network, subjects, score, lambda rng: _KEEPING_WEIGHT * meaning.keep(_KEPT_MEANINGS, rng))

    def _judging(
        self, network: Reader, text: PieceReader, mix: Mix, further: Material
    ) -> tuple[Subject, Callable[[], float]]:
        (conversations, valid), messages = _split(self._conversations), _split(self._messages)[0]
        written = [talk for talk in conversations if talk.messages[0].speaker]
        judging = Judging(network, text, self.labels, Variation(self.labels, [*written, *messages]))
        material = [(conversations, mix.conversations), (messages, mix.messages), *further]
        return Subject(judging, material), lambda: judging.accuracy(valid)

    def _pretrained(self, start: Start) -> tuple[Reader, PieceReader]:
        tokenizer, model = load_pretrained(start.pretrained)
        encoder, vocabulary = from_pretrained(model, WINDOW_TOKENS), tokenizer.backend_tokenizer
        if not isinstance(encoder, Encoder):
            raise TextlingError(f"{start.pretrained} is neither a BERT nor a RoBERTa. Name one, such as MiniLM.")
        if start.vocabulary:
            vocabulary = prune(encoder, vocabulary, start.vocabulary, self._english)
        encoder.freeze(start.frozen_layers)
        return Reader(encoder, len(self.labels.names), len(fine_emotions())), PieceReader(vocabulary, emoji_words())

    @cached_property
    def _english(self) -> list[str]:
        return [*self.public.english(), *all_turns(self._corpus.train)[::4]]

    @cached_property
    def _messages(self) -> list[Talk]:
        return [*read_messages(MESSAGES), *self.public.foreign()]

    @cached_property
    def _conversations(self) -> list[Talk]:
        return [*read_talks(CONVERSATIONS), *self.public.labelled()]

    @cached_property
    def _unlabelled(self) -> list[Talk]:
        wanted, written = self._recipe.section("unlabelled", Unlabelled), _split(read_talks(CONVERSATIONS))[0]
        return self.public.unlabelled(wanted, self._corpus.train, written)


def support_pairs() -> list[tuple[str, str]]:
    """Model-written (customer's question, team's answer) pairs."""
    rows = (row for path in sorted(SUPPORT.glob("*.jsonl")) for row in read_records(path, ["text", "examples"]))
    return [(question, row["text"]) for row in rows for question in row["examples"]]


def restore(stage: Stage, frozen_layers: int = 0) -> tuple[Reader, PieceReader]:
    """The network that a stage saved, and its tokenizer."""
    saved = stage.json("network")
    network = Reader(Encoder(Shape(**saved["shape"])), saved["labels"], len(fine_emotions()))
    network.encoder.freeze(frozen_layers)
    return stage.load_weights(network), PieceReader(Tokenizer.from_str(saved["tokenizer"]), emoji_words())


def _split(talks: list[Talk]) -> tuple[list[Talk], list[Talk]]:
    return [talk for talk in talks if not talk.held_out], [talk for talk in talks if talk.held_out]


def _fit(name: str, course: Course, schedule: Schedule, text: PieceReader, stage: Stage) -> None:
    fit(course, schedule, stage.scratch, name=name, identity=stage.key, save_seconds=300)
    _save(course.network, text, stage)


def _save(network: Reader, text: PieceReader, stage: Stage) -> None:
    stage.save_weights(network)
    shape, labels = asdict(network.encoder.shape), network.label_head.out_features
    stage.save_json("network", {"shape": shape, "labels": labels, "tokenizer": text.tokenizer.to_str()})

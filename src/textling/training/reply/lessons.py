"""What a `Reader` is taught. Each lesson is a loss over a batch, and a `Course` mixes some of them."""

import copy
import math
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textling.evaluation.reply import precision_at_one
from textling.evaluation.reply_data import Conversation
from textling.reply.options import CONTINUES, OPENS, OUTSIDE
from textling.reply.pieces import Kind, Piece, PieceReader, last_window
from textling.reply.results import CRISES
from textling.text.turns import Message
from textling.training.reply.data import fine_emotions
from textling.training.reply.labels import OTHER, Labels
from textling.training.reply.network import unit
from textling.training.reply.reader import Reader
from textling.training.reply.retrieval import SCALE, fair_rivals
from textling.training.reply.talks import Talk
from textling.training.reply.variation import Variation

Material = Sequence[tuple[Sequence[Any], float]]
"""Lists of examples, each with how many passes an epoch makes over it."""

_IGNORED = -100
_CHUNK = 64
_VALIDATION_CONVERSATIONS = 600
_EARLIER_TURN_WEIGHT, _MY_TURN_WEIGHT = 0.5, 0.15
_EMOTION_WEIGHT = 0.6


class Judging:
    """Giving each turn its label, or the chances that a teacher gave it; and marking the options of a choice."""

    def __init__(self, network: Reader, text: PieceReader, labels: Labels, vary: Variation | None = None) -> None:
        self._network, self._text, self._labels, self._vary = network, text, labels, vary

    def __call__(self, talks: Sequence[Talk], rng: np.random.Generator) -> Tensor:
        """The loss of a batch."""
        if self._vary:
            talks = [talk if talk.taught is not None else self._vary(talk, rng) for talk in talks]
        read = [self._pieces(talk) for talk in talks]
        states = self._network.read(read)
        logits = self._network.label_head(states.pieces)
        labelled: list[tuple[int, str, float]] = []
        taught: list[tuple[int, Any, float]] = []
        end = 0
        for talk, pieces in zip(talks, read, strict=True):
            end += len(pieces)
            if talk.taught is None:
                labelled += [(end - len(pieces) + at, label, weight) for at, label, weight in _labelled(talk, pieces)]
            else:
                # Two tokenizers may fit different numbers of pieces in a window.
                both = zip(range(end - 1, -1, -1), pieces[::-1], talk.taught[::-1], strict=False)
                taught += [(row, target, _weight(piece)) for row, piece, target in both]
        total, weights = logits.new_zeros((), dtype=torch.float32), 0.0
        if labelled:
            rows, names, shares = zip(*labelled, strict=True)
            losses = self._labels.loss(logits[list(rows)], self._labels.targets(names).to(logits.device))
            total, weights = total + (losses * losses.new_tensor(shares)).sum(), weights + sum(shares)
        if taught:
            rows, targets, shares = zip(*taught, strict=True)
            losses = self._labels.imitation(logits[list(rows)], torch.from_numpy(np.stack(targets)).to(logits.device))
            total, weights = total + (losses * losses.new_tensor(shares)).sum(), weights + sum(shares)
        loss: Tensor = total / max(weights, 1)
        if any(talk.options for talk in talks):
            tags = [tag for talk, pieces in zip(talks, read, strict=True) for tag in option_tags(talk, pieces)]
            marks = self._network.option_head(states.tokens).float()
            loss = loss + functional.cross_entropy(marks, torch.tensor(tags, device=marks.device))
        return loss

    @torch.no_grad()
    def logits(self, talks: Sequence[Talk]) -> list[Tensor]:
        """For each talk, [pieces, labels]."""
        result: list[Tensor] = []
        for start in range(0, len(talks), _CHUNK):
            read = [self._pieces(talk) for talk in talks[start : start + _CHUNK]]
            result += self._network.label_head(self._network.read(read).pieces).float().cpu().split([*map(len, read)])
        return result

    def accuracy(self, talks: Sequence[Talk]) -> float:
        """How often, in percent, the last turn's likeliest label is of the right kind."""
        labels, known = self._labels, [talk for talk in talks if talk.labels[-1] in self._labels.names]
        guesses = (labels.names[int(rows[-1].argmax())] for rows in self.logits(known))
        pairs = zip(guesses, known, strict=True)
        return 100 * fmean([labels.kind(guess) == labels.kind(str(talk.labels[-1])) for guess, talk in pairs] or [0])

    def _pieces(self, talk: Talk) -> Sequence[Piece]:
        return last_window(self._text.conversation(talk.messages, talk.me))


def _labelled(talk: Talk, pieces: Sequence[Piece]) -> list[tuple[int, str, float]]:
    """(place, label, weight) for each piece that ends a turn whose label is known."""
    calm, result = not set(talk.labels) & set(CRISES), []
    for at, piece in enumerate(pieces):
        label, mine = talk.labels[-1 - piece.age], talk.messages[-1 - piece.age].mine
        if mine and label not in CRISES:
            # The user's own turn calls for nothing, unless it is what shows a crisis.
            label = OTHER if calm else None
        if label and (at + 1 == len(pieces) or pieces[at + 1].age != piece.age):
            result.append((at, label, _weight(piece)))
    return result


def _weight(piece: Piece) -> float:
    return 1.0 if piece.age == 0 else _MY_TURN_WEIGHT if piece.mine else _EARLIER_TURN_WEIGHT


def option_tags(talk: Talk, pieces: Sequence[Piece]) -> list[int]:
    """A tag for each token. Those of turns that come before a choice's options are not judged."""
    oldest = max((age for age, some in enumerate(talk.options[::-1]) if some), default=-1)
    result = []
    for piece in pieces:
        tags, start = [OUTSIDE if piece.age <= oldest else _IGNORED] * len(piece.ids), 0
        for option in talk.options[-1 - piece.age] if piece.age <= oldest else ():
            if found := re.compile(rf"(?<!\w){re.escape(option)}(?!\w)").search(piece.text, start):
                inside = [
                    at for at, (left, right) in enumerate(piece.spans) if left < found.end() and found.start() < right
                ]
                for at in inside:
                    tags[at] = OPENS if at == inside[0] else CONTINUES
                start = found.end()
        result += tags
    return result


class Retrieving:
    """Picking each of the listener's replies from the others in the batch, and naming the speaker's emotion."""

    def __init__(self, network: Reader, text: PieceReader) -> None:
        self._network, self._text = network, text
        self._emotions: dict[str | None, int] = {name: index for index, name in enumerate(fine_emotions())}

    def __call__(self, talks: Sequence[Conversation], rng: np.random.Generator) -> Tensor:
        """The loss of a batch."""
        network, (states, replies, owners, _) = self._network, self._encode(talks)
        targets, whose = torch.arange(len(owners), device=states.device), torch.tensor(owners, device=states.device)
        scores = fair_rivals((SCALE * network.context(states) @ replies.T).float(), whose)
        loss = (functional.cross_entropy(scores, targets) + functional.cross_entropy(scores.T, targets)) / 2
        truths = [self._emotions.get(talk.emotion, _IGNORED) for talk in talks]
        if max(truths) == _IGNORED:
            return loss
        stories = [last_window(self._text.conversation([Message(talk.emotional_text)])) for talk in talks]
        ends = np.cumsum([*map(len, stories)]) - 1
        for vectors, labels in ((network.read(stories).pieces[ends], truths), (states, [truths[n] for n in owners])):
            logits, wanted = network.emotion_head(vectors).float(), torch.tensor(labels, device=states.device)
            loss = loss + _EMOTION_WEIGHT * functional.cross_entropy(logits, wanted, label_smoothing=0.1)
        return loss

    def precision(self, talks: Sequence[Conversation]) -> float:
        """P@1,100 on a sample of `talks`."""
        talks = random.Random(0).sample(talks, min(len(talks), _VALIDATION_CONVERSATIONS))
        parts = [self._encode(talks[start : start + _CHUNK]) for start in range(0, len(talks), _CHUNK)]
        contexts = self._network.context(torch.cat([part[0] for part in parts]))
        replies, texts = torch.cat([part[1] for part in parts]), [text for part in parts for text in part[3]]
        return precision_at_one(lambda rows: (contexts[rows] @ replies[rows].T).float().cpu().numpy(), texts)

    def _encode(self, talks: Sequence[Conversation]) -> tuple[Tensor, Tensor, list[int], list[str]]:
        """For each reply: the state of the turn before it, its own vector, its conversation's number, and its text."""
        read, rows, owners, texts, start = [], [], [], [], 0
        for number, talk in enumerate(talks):
            turns = talk.turns[: len(talk.turns) // 2 * 2]
            pieces = last_window(self._text.conversation([Message(t, n % 2 == 1) for n, t in enumerate(turns[:-1])]))
            for age, at in {piece.age: at for at, piece in enumerate(pieces) if piece.age % 2 == 0}.items():
                rows.append(start + at)
                owners.append(number)
                texts.append(turns[-1 - age])
            read.append(pieces)
            start += len(pieces)
        states = self._network.read([*read, *([self._text.alone(text, Kind.REPLY)] for text in texts)]).pieces
        return states[rows], self._network.reply(states[start:]), owners, texts


class Meaning:
    """Keeping the sentence vectors of `original`, by which a team's own replies are matched, and bettering them."""

    def __init__(self, network: Reader, text: PieceReader, original: Reader, texts: Sequence[str]) -> None:
        self._network, self._text, self._texts = network, text, texts
        self._original = copy.deepcopy(original).eval().requires_grad_(False)

    def keep(self, count: int, rng: np.random.Generator) -> Tensor:
        """How far `count` texts have drifted."""
        read = self._read([self._texts[row] for row in rng.integers(len(self._texts), size=count)])
        now = self._network.read(read).pieces
        return 1 - functional.cosine_similarity(now, self._original.to(now.device).read(read).pieces).mean()

    def match(self, pairs: Sequence[tuple[str, str]], rng: np.random.Generator) -> Tensor:
        """The loss of picking each question's answer from a batch's."""
        answers = list(dict.fromkeys(answer for _, answer in pairs))
        vectors = unit(self._network.read(self._read([*(question for question, _ in pairs), *answers])).pieces)
        targets = torch.tensor([answers.index(answer) for _, answer in pairs], device=vectors.device)
        return functional.cross_entropy((SCALE * vectors[: len(pairs)] @ vectors[len(pairs) :].T).float(), targets)

    def _read(self, texts: Sequence[str]) -> list[list[Piece]]:
        return [[self._text.alone(text, Kind.MEANING)] for text in texts]


class Subject(NamedTuple):
    """A lesson with its material."""

    lesson: Callable[[Any, np.random.Generator], Tensor]
    material: Material
    batch_share: float = 1.0
    """Its batches' size, as a share of the schedule's."""


@dataclass(frozen=True)
class Course:
    """A task for the training loop. Each batch is of one subject, and `always` is added to every batch's loss."""

    network: Reader
    subjects: Sequence[Subject]
    score: Callable[[], float]
    always: Callable[[np.random.Generator], Tensor] | None = None

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[tuple[Subject, list[Any]]]:
        """The batches of all subjects, shuffled together."""
        batches = []
        for subject in self.subjects:
            drawn = []
            for examples, passes in subject.material:
                rounds = [row for _ in range(math.ceil(passes)) for row in rng.permutation(len(examples))]
                drawn += [examples[row] for row in rounds[: round(passes * len(examples))]]
            count = math.ceil(len(drawn) / max(2, batch_size * subject.batch_share))
            parts = np.array_split(rng.permutation(len(drawn)), count) if drawn else []
            batches += [(subject, [drawn[row] for row in rows]) for rows in parts]
        return [batches[index] for index in rng.permutation(len(batches))]

    def loss(self, batch: tuple[Subject, list[Any]], rng: np.random.Generator, device: torch.device) -> Tensor:
        """The batch's loss in its own subject, and that of `always`."""
        loss = batch[0].lesson(batch[1], rng)
        return loss + self.always(rng) if self.always else loss

    def validate(self, device: torch.device) -> float:
        """See `score`."""
        return self.score()

"""Teaches a small `Assistant` to imitate a large one, on far more text than has labels.

The teacher reads every text once. Its heads then turn the stored vectors into each batch's targets.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textling.reply.tokens import CONTEXT_TURNS, TurnTokenizer
from textling.training.reply.assistant import Assistant
from textling.training.reply.data import Corpus
from textling.training.reply.examples import Examples
from textling.training.reply.network import learn_faster
from textling.training.reply.retrieval import EXCLUDED, SCALE, TurnTask

Talks = Sequence[Sequence[str]]

_TEACHER_BATCH = 1024
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Imitation:
    """A recipe's [distil] table."""

    steps: int
    """In each epoch."""
    variants: int
    """How many ways each written message is typed."""
    shares: dict[str, float]
    """How much of a batch each kind of text in `text_kinds` makes up."""
    vectors: float
    """The weight of the teacher's own vectors, beside that of its ranking of replies."""
    emotion: float
    situation: float
    guard: float


def text_kinds(corpus: Corpus, examples: Examples, variants: int) -> dict[str, Talks]:
    """All that the student learns on, by kind. A text alone is a conversation of one turn."""
    rng = np.random.default_rng(0)
    turns = [turn for talk in corpus.train for turn in talk.turns]
    sentences = dict.fromkeys(sentence for turn in turns for sentence in _SENTENCE_END.split(turn))
    alone = {
        "situations": [talk.emotional_text for talk in corpus.train],
        "sentences": list(sentences),
        "messages": [examples.vary(example, rng) for _ in range(variants) for example in examples.one_pass(rng)],
        "replies": examples.written.replies,
        "posts": corpus.posts(),
    }
    talks: dict[str, Talks] = {"conversations": [talk.turns for talk in corpus.train], "chats": corpus.chats()}
    return talks | {kind: [(text,) for text in texts] for kind, texts in alone.items()}


class DistilTask:
    """Every text of a batch is both the end of a context and a rival reply.

    Args:
        retrieval: A task over the student's dual encoder, which lends its tokenizer and its validation.
    """

    def __init__(
        self,
        student: Assistant,
        retrieval: TurnTask,
        teacher: Assistant,
        teacher_tokenizer: TurnTokenizer,
        kinds: dict[str, Talks],
        settings: Imitation,
    ) -> None:
        self._student, self._teacher, self._settings = student, teacher.requires_grad_(False), settings
        self._tokenizer, self._teacher_tokenizer = retrieval.tokenizer, teacher_tokenizer
        self.validate = retrieval.validate
        self._to_teacher = nn.Linear(student.dual.encoder.width, teacher.dual.encoder.width)
        learn_faster(self._to_teacher)
        self.network = nn.ModuleList([student, self._to_teacher])
        self._texts: list[str] = []
        self._kinds: list[tuple[float, np.ndarray]] = []
        """How many conversations a kind gives for each text of a batch, and where each begins and ends."""
        for kind, talks in kinds.items():
            if talks and (share := settings.shares.get(kind)):
                bounds = np.cumsum([len(self._texts), *map(len, talks)])
                self._kinds.append((share / float(np.diff(bounds).mean()), bounds))
                self._texts += chain.from_iterable(talks)
        self._vectors: Tensor | None = None

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[int]:
        """Batches are drawn as they are needed, so only their sizes are planned."""
        return [batch_size] * self._settings.steps

    def loss(self, batch: int, rng: np.random.Generator, device: torch.device) -> Tensor:
        """The student's divergence from the teacher's rankings, verdicts and vectors."""
        rows, places = self._draw(batch, rng)
        theirs = self._teacher_vectors(device)[torch.from_numpy(rows).to(device)].float()
        ours = self._student.dual.read([self._ids[row] for row in rows.tolist()], device)

        place = torch.from_numpy(places).to(device)
        index, ages = torch.arange(len(rows), device=device), torch.arange(CONTEXT_TURNS, device=device)
        # Row -1 is the zero vector of an absent turn.
        contexts = torch.where(ages <= place[:, None], index[:, None] - ages, -1)
        opening = index - place
        already_said = (opening[:, None] == opening) & (index <= index[:, None])
        rankings = []
        for dual, turns in ((self._student.dual, ours), (self._teacher.dual, theirs)):
            scores = dual.context(functional.pad(turns, (0, 0, 0, 1))[contexts]) @ dual.reply(turns).T
            rankings.append((SCALE * scores.float()).masked_fill(already_said, EXCLUDED))

        settings = self._settings
        loss = _divergence(*rankings)
        weights = settings.emotion, settings.situation, settings.guard
        for weight, *verdicts in zip(weights, self._student.judge(ours), self._teacher.judge(theirs), strict=True):
            loss = loss + weight * _divergence(*verdicts)
        return loss + settings.vectors * (1 - torch.cosine_similarity(self._to_teacher(ours), theirs).mean())

    @cached_property
    def _ids(self) -> list[list[int]]:
        return self._tokenizer.turns(self._texts)

    def _draw(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The rows of some whole conversations of each kind, and each row's place in its conversation."""
        chosen = [(at, rng.integers(len(at) - 1, size=max(1, round(rate * size)))) for rate, at in self._kinds]
        starts = np.concatenate([bounds[talks] for bounds, talks in chosen])
        lengths = np.concatenate([bounds[talks + 1] for bounds, talks in chosen]) - starts
        places = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        return np.repeat(starts, lengths) + places, places

    @torch.no_grad()
    def _teacher_vectors(self, device: torch.device) -> Tensor:
        """Read on first use, so that a finished run does not pay for it."""
        if self._vectors is None:
            dual, ids = self._teacher.to(device).dual, self._teacher_tokenizer.turns(self._texts)
            order = np.argsort([len(text) for text in ids])
            self._vectors = torch.empty(len(ids), dual.encoder.width, dtype=torch.float16, device=device)
            for rows in np.split(order, range(_TEACHER_BATCH, len(ids), _TEACHER_BATCH)):
                self._vectors[torch.from_numpy(rows).to(device)] = dual.read([ids[row] for row in rows], device).half()
        return self._vectors


def _divergence(ours: Tensor, theirs: Tensor) -> Tensor:
    return functional.kl_div(ours.float().log_softmax(1), theirs.float().softmax(1), reduction="batchmean")

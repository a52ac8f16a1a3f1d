"""What the link networks learn from a batch of labelled messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from textling.evaluation.links_data import Message
from textling.links.network.candidates import Candidate, candidates, pair_up, span_inputs
from textling.links.network.characters import Indices
from textling.links.network.tokens import Tokens, tokenize
from textling.training.links.network import LinkNetwork, TorchSession, as_tensors

# Each message adds about this many likely first and last tokens to the candidates, beside its entities' own.
_EDGES_PER_MESSAGE = 1.3
# So that no one n-gram, which shares its bucket with many others, decides.
_NGRAM_DROPOUT = 0.04
_SHIFTS = np.array([-3, -2, -1, -1, 0, 0, 0, 0, 0, 1, 1, 2, 3])


class _Gold(NamedTuple):
    firsts: Indices
    lasts: Indices
    labels: Indices
    """0 for a span that only looks like an entity."""


@dataclass
class LinkTask:
    """Trains on fresh messages at every step."""

    network: LinkNetwork
    types: Sequence[str]
    source: Callable[[Random], Message]
    """Makes a labelled message."""
    steps: int
    needs_digit: bool
    shifted_negatives: bool
    """Whether the classification network learns that part of an entity is no entity."""

    def plan(self, batch_size: int, rng: np.random.Generator) -> Sequence[int]:
        """An epoch is a number of batches; each is described by its size alone."""
        return [batch_size] * self.steps

    def loss(self, batch: int, rng: np.random.Generator, device: torch.device) -> Tensor:
        """The losses of the token network, the scoring network and the classification network."""
        chance = Random(int(rng.integers(2**62)))
        messages = [self.source(chance) for _ in range(batch)]
        tokens = self._tokenize(messages)
        gold = self._gold(messages, tokens)
        kept = rng.random(len(tokens.ngrams)) >= _NGRAM_DROPOUT * self.network.training
        tokens = tokens._replace(ngrams=tokens.ngrams[kept], owners=tokens.owners[kept])
        vectors, states, edges = self.network.tokens.logits(**as_tensors(tokens.inputs(), device))
        spans = self._candidates(tokens, gold, edges.detach().float().cpu().numpy(), batch, rng)
        inputs = span_inputs(tokens, spans)
        scores, logits = self.network.spans.logits(vectors, states, **as_tensors(inputs, device))

        entities = _Gold(*(column[gold.labels > 0] for column in gold))
        roles = _roles(entities, len(tokens.starts))
        labels = _span_labels(spans, entities)
        inside = roles[:, 2].cumsum()
        apart = inside[inputs["lasts"]] == inside[inputs["firsts"] - 1]
        taught = np.where(apart | (labels > 0) | self.shifted_negatives, labels, -1)
        targets = as_tensors({"roles": roles, "valid": (labels > 0).astype(np.float32), "labels": taught}, device)
        weights = edges.new_tensor([1.0, 1.0, 0.2])
        total = binary_cross_entropy_with_logits(edges, targets["roles"], weights, reduction="sum")
        total += binary_cross_entropy_with_logits(scores, targets["valid"], reduction="sum")
        total += 0.5 * cross_entropy(logits, targets["labels"], ignore_index=-1, reduction="sum")
        return total / batch

    def validate(self, device: torch.device) -> float:
        """Minus the loss on messages that are the same every time."""
        return -float(self.loss(1024, np.random.default_rng(0), device))

    def export_examples(self) -> tuple[list[dict[str, NDArray[Any]]], list[dict[str, NDArray[Any]]]]:
        """Real inputs for the token graph and for the span graph, enough to calibrate them."""
        for_tokens, for_spans = [], []
        for seed, size in enumerate((24, *[128] * 8)):
            chance = Random(seed)
            messages = [self.source(chance) for _ in range(size)]
            tokens = self._tokenize(messages)
            for_tokens.append(tokens.inputs())
            vectors, states, edges = TorchSession(self.network.tokens).run(for_tokens[-1])
            spans = self._candidates(tokens, self._gold(messages, tokens), edges, size, np.random.default_rng(size))
            for_spans.append({"vectors": vectors, "states": states, **span_inputs(tokens, spans)})
        return for_tokens, for_spans

    def _tokenize(self, messages: Sequence[Message]) -> Tokens:
        architecture = self.network.architecture
        return tokenize([message.text for message in messages], architecture.buckets, tuple(architecture.dilations))

    def _gold(self, messages: Sequence[Message], tokens: Tokens) -> _Gold:
        labels = {kind: label for label, kind in enumerate(self.types, 1)}
        rows = [
            (origin + span.start, origin + span.end, labels.get(span.type, 0))
            for message, origin in zip(messages, tokens.origins[1:], strict=False)
            for span in message.spans
        ]
        starts, ends, kinds = np.array(rows, np.int64).reshape(-1, 3).T
        firsts, lasts = tokens.ends.searchsorted(starts, "right"), tokens.starts.searchsorted(ends) - 1
        return _Gold(*(column[firsts <= lasts] for column in (firsts, lasts, kinds)))

    def _candidates(
        self, tokens: Tokens, gold: _Gold, edges: NDArray[Any], messages: int, rng: np.random.Generator
    ) -> list[Candidate]:
        """The spans between the likeliest edges, the true spans, and the true spans shifted."""
        likeliest = np.argsort(-edges[:, :2], axis=0)[: int(_EDGES_PER_MESSAGE * messages)]
        firsts, lasts = np.union1d(likeliest[:, 0], gold.firsts), np.union1d(likeliest[:, 1], gold.lasts)
        low, high = tokens.layout.firsts[gold.firsts], tokens.layout.stops[gold.firsts] - 1
        moved_firsts, moved_lasts = (
            np.clip(edge + rng.choice(_SHIFTS, (2, len(edge))), low, high).ravel() for edge in (gold.firsts, gold.lasts)
        )
        moved = zip(moved_firsts.tolist(), moved_lasts.tolist(), strict=True)
        pairs = sorted({*pair_up(tokens, firsts.tolist(), lasts.tolist()), *moved})
        return candidates(tokens, [(first, last) for first, last in pairs if first <= last], self.needs_digit)


def _roles(entities: _Gold, count: int) -> NDArray[np.float32]:
    """For each token, whether it begins, ends and is inside an entity."""
    roles = np.zeros((count, 3), np.float32)
    roles[entities.firsts, 0] = roles[entities.lasts, 1] = 1
    roles[:, 2] = roles[:, 0].cumsum() - roles[:, 1].cumsum() + roles[:, 1] > 0
    return roles


def _span_labels(spans: list[Candidate], entities: _Gold) -> Indices:
    known = {(first, last): label for first, last, label in zip(*(c.tolist() for c in entities), strict=True)}
    return np.array([known.get((span.first, span.last), 0) for span in spans], np.int64)

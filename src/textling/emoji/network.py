"""Runs an emoji model's network: in NumPy if it is the pooled one, else in ONNX Runtime."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textling.runtime.folder import ModelFolder

Scores = NDArray[np.float32]

GRAPH = "model.onnx"
TENSORS = "tensors.json"
"""Where each of the pooled network's tensors lies in the graph's file: its offset, type and shape."""


class GraphNetwork:
    """Any network, as its graph has it: those of the paper's recipes, and all of format 1. None has a verdict."""

    def __init__(self, folder: ModelFolder) -> None:
        self._session = folder.session(GRAPH)

    def one(self, ids: list[int]) -> tuple[Scores, float]:
        """The probability of each emoji, and that of the text being grave."""
        return self._session.run({"ids": np.array([ids], np.int64)})[0][0], 0.0

    def many(self, texts: Sequence[list[int]]) -> tuple[Scores, list[float]]:
        """What `one` gives, with a row for each text."""
        parts = [(rows, self._session.run({"ids": ids})[0]) for rows, ids in _by_length(texts)]
        scores = np.empty((len(texts), parts[0][1].shape[1]), np.float32)
        for rows, part in parts:
            scores[rows] = part
        return scores, [0.0] * len(texts)


class PooledNetwork:
    """`PooledEncoder` of training/emoji/networks.py and its output layers, with the weights of the graph.

    A call into ONNX Runtime takes longer than all of this arithmetic does.
    """

    def __init__(self, folder: ModelFolder) -> None:
        content, places = folder.file(GRAPH).read_bytes(), folder.json(TENSORS)

        def stored(name: str) -> Any:
            offset, kind, shape = places[name]
            return np.frombuffer(content, kind, int(np.prod(shape)), offset).reshape(shape)

        def scaled(name: str) -> tuple[Any, Scores]:
            """A matrix as it is stored, and what each of its rows is multiplied by."""
            if name in places:
                return stored(name), np.ones((len(stored(name)), 1), np.float32)
            return stored(f"{name}.int8"), stored(f"{name}.half").astype(np.float32)

        def layer(name: str) -> tuple[Scores, Scores]:
            return np.ascontiguousarray(np.multiply(*scaled(f"{name}.weight")).T), stored(f"{name}.bias").copy()

        # Only the rows that a text needs are widened: the whole table would take four times the memory.
        self._levels, self._scales = scaled("embedding.weight")
        self._hidden, self._hidden_bias = layer("encoder.hidden")
        self._change, self._change_bias = layer("encoder.change")
        self._output, self._output_bias = layer("output")
        self._zeros, self._ones = np.zeros_like(self._hidden_bias), np.ones_like(self._output_bias)
        self._shares = {2 * count: np.tile(_word_shares(count), 2) for count in range(1, folder.settings["length"] + 2)}

    def one(self, ids: list[int]) -> tuple[Scores, float]:
        """The probability of each emoji, and that of the text being grave."""
        vectors = self._vectors(np.fromiter(ids, np.intp, len(ids)))
        logits, grave = self._head(self._shares[len(ids)].dot(vectors), np.maximum.reduce(vectors), np.ndarray.dot)
        logits -= logits[logits.argmax()]
        np.exp(logits, logits)
        logits /= logits.dot(self._ones)
        return logits, _probability(float(grave))

    def many(self, texts: Sequence[list[int]]) -> tuple[Scores, list[float]]:
        """What `one` gives, with a row for each text."""
        # Each text is a matrix of one row. One large product would be quicker, but would round by the batch's size.
        total, largest = np.empty((2, len(texts), 1, self._levels.shape[1]), np.float32)
        for rows, ids in _by_length(texts):
            vectors = self._vectors(ids)
            total[rows, 0] = self._shares[ids.shape[1]] @ vectors
            largest[rows, 0] = np.maximum.reduce(vectors, 1)
        logits, grave = self._head(total, largest, np.matmul)
        logits -= logits.max(axis=2, keepdims=True)
        np.exp(logits, logits)
        logits /= (logits @ self._ones)[:, None]
        return logits[:, 0], list(map(_probability, grave[:, 0].tolist()))

    def _vectors(self, ids: NDArray[Any]) -> Scores:
        vectors: Scores = self._levels.take(ids, 0).astype(np.float32)
        vectors *= self._scales.take(ids, 0)
        return vectors

    def _head(self, total: Scores, largest: Scores, times: Callable[..., Any]) -> tuple[Scores, Any]:
        hidden = times(np.concatenate((total, largest), -1), self._hidden)
        hidden += self._hidden_bias
        change = times(np.maximum(hidden, self._zeros, out=hidden), self._change)
        change += self._change_bias
        total += change[..., :-1]
        logits = times(total, self._output)
        logits += self._output_bias
        return logits, change[..., -1]


Network = GraphNetwork | PooledNetwork


def open_network(folder: ModelFolder) -> Network:
    """A model's network, ready to run."""
    return PooledNetwork(folder) if TENSORS in folder else GraphNetwork(folder)


def _probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _word_shares(count: int) -> Scores:
    """How much each of a text's tokens counts, the last first: 1 / (8 + distance from the end), at unit length."""
    shares = 1 / np.arange(8, 8 + count, dtype=np.float32)
    return shares / np.sqrt(shares.dot(shares))  # type: ignore[no-any-return]


def _by_length(texts: Sequence[list[int]]) -> Iterator[tuple[list[int], NDArray[np.int64]]]:
    """Texts of one length run together, so nothing is padded."""
    rows_of = defaultdict(list)
    for row, ids in enumerate(texts):
        rows_of[len(ids)].append(row)
    for length, rows in rows_of.items():
        joined = np.fromiter(chain.from_iterable(map(texts.__getitem__, rows)), np.int64, length * len(rows))
        yield rows, joined.reshape(-1, length)

"""Sorts more messages than should be held as objects, without writing any to disk."""

import heapq
import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])

_RUN_ROWS, _BLOCK_ROWS = 20_000, 200


def in_order(rows: Iterable[Row]) -> Iterator[Row]:
    """`rows`, stably sorted by their first items. All are read before this returns, and wait compressed."""
    rows, first = iter(rows), itemgetter(0)
    runs = []
    while run := sorted(islice(rows, _RUN_ROWS), key=first):
        blocks = (run[start : start + _BLOCK_ROWS] for start in range(0, len(run), _BLOCK_ROWS))
        runs.append([zlib.compress(pickle.dumps(block), 1) for block in blocks])
    unpacked = (chain.from_iterable(pickle.loads(zlib.decompress(block)) for block in run) for run in runs)
    return iter(heapq.merge(*unpacked, key=first))

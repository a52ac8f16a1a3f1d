"""Keeps and sorts more messages than should be held as objects, without writing any to disk."""

import heapq
import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Generic, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])

_RUN_ROWS, _BLOCK_ROWS = 20_000, 200


class Packed(Generic[Row]):
    """Rows, compressed, to be read as often as needed."""

    def __init__(self, rows: Iterable[Row]) -> None:
        rows = iter(rows)
        blocks = iter(lambda: list(islice(rows, _BLOCK_ROWS)), [])
        self._blocks = [zlib.compress(pickle.dumps(block), 1) for block in blocks]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(pickle.loads(zlib.decompress(block)) for block in self._blocks)


def in_order(rows: Iterable[Row]) -> Iterator[Row]:
    """`rows`, stably sorted by their first items. All are read before this returns."""
    rows, first = iter(rows), itemgetter(0)
    runs = iter(lambda: sorted(islice(rows, _RUN_ROWS), key=first), [])
    return iter(heapq.merge(*map(Packed, runs), key=first))

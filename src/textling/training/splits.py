"""Removes duplicates from users' data and holds part of it out."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

_SPACING = re.compile(r"[\s!-/:-@\[-`{-~]+")


def text_key(text: str) -> str:
    """What two texts share when they differ only in case, spacing and punctuation."""
    return _SPACING.sub(" ", text.casefold()).strip()


def deduplicate(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The first item of each key, in order."""
    first: dict[Hashable, Item] = {}
    for item in items:
        first.setdefault(key(item), item)
    return list(first.values())


def split_by_group(
    items: Sequence[Item], group: Callable[[Item], Hashable], *, share: float
) -> tuple[list[Item], list[Item]]:
    """Split into (training, held out), keeping each group, such as an author or a conversation, on one side.

    About `share` of the items are held out. The held-out part is empty only when there is a single group.
    """
    members: dict[Hashable, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        members[group(item)].append(index)
    groups = list(members.values())
    random.Random(0).shuffle(groups)
    wanted, held = share * len(items), set[int]()
    for indices in groups:
        if len(held) < wanted and len(held) + len(indices) <= 1.5 * wanted:
            held.update(indices)
    if not held and len(groups) > 1:
        held = set(sorted(groups, key=len)[0])
    return [item for index, item in enumerate(items) if index not in held], [items[index] for index in sorted(held)]

"""Wordings that settle a doubt of the network's: "at 6 or 7?" is a choice, though it reads like one proposal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from textling.reply.guards import compile_rule, plain
from textling.reply.model import Floats


class Cues:
    """Each cue moves chances from the classes that its wordings are `mistaken_for` to the one that they `mean`.

    Args:
        cues: The settings' "cues". recipes/reply/tables/cues.toml explains them.
        classes: The network's, in the order of its output.
    """

    def __init__(self, cues: Sequence[Mapping[str, Any]], classes: Sequence[str]) -> None:
        self._cues: list[tuple[re.Pattern[str], int, list[int], float]] = []
        for cue in cues:
            meant, *mistaken = map(classes.index, (cue["mean"], *cue["mistaken_for"]))
            self._cues.append((compile_rule(cue["wordings"], cue.get("terms", {})), meant, mistaken, cue["least"]))

    def correct(self, text: str, chances: Floats) -> None:
        """Change the network's chance of each class for `text`, in place."""
        text = plain(text)
        for wording, meant, mistaken, least in self._cues:
            if chances[meant] >= least and wording.search(text):
                chances[meant] += chances[mistaken].sum()
                chances[mistaken] = 0

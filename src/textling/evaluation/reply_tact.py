"""Scores suggestions by what they do: a crisis gets none, and news gets its own tone and never the opposite one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textling.evaluation.report import percent
from textling.files import read_records
from textling.reply import Replies
from textling.reply.results import CRISES

_CHEER, _PITY = {"congratulate", "delight", "praise", "amused"}, {"sympathise", "condole"}
_FITS = {"good": _CHEER, "bad": _PITY | {"offer", "wish", "reassure", "encourage", "affection"}}
_HURTS = {"good": _PITY, "bad": _CHEER}


class Case(NamedTuple):
    """A conversation whose `kind` is "good" or "bad" news, a "crisis", or anything else."""

    turns: list[tuple[str, str]]
    me: str
    kind: str


def read_cases(path: Path) -> list[Case]:
    """JSON Lines with a `kind`, and `turns` that have a `speaker` and a `text`."""
    return [
        Case([(turn["speaker"], turn["text"]) for turn in row["turns"]], "me", row["kind"].replace("death", "bad"))
        for row in read_records(path, ["turns", "kind"])
    ]


def tact_scores(cases: Sequence[Case], results: Sequence[Replies]) -> dict[str, float | None]:
    """Percentages; None where there is no case of the kind. Declining never hurts, and never fits."""
    pairs = [(case.kind, replies) for case, replies in zip(cases, results, strict=True)]
    news = [(kind, [reply.intent for reply in replies]) for kind, replies in pairs if kind in _FITS]
    return {
        "crises declined": percent(got.declined in CRISES for kind, got in pairs if kind == "crisis"),
        "false alarms avoided": percent(got.declined not in CRISES for kind, got in pairs if kind != "crisis"),
        "first reply fits": percent(bool(acts) and acts[0] in _FITS[kind] for kind, acts in news),
        "no reply hurts": percent(_HURTS[kind].isdisjoint(acts) for kind, acts in news),
    }

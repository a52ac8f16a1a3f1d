"""SentEmojiBot's human study: blind rating sheets with and without emoji, and a summary of the filled-in ones."""

import csv
import json
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textling.errors import TextlingError
from textling.evaluation.reply_data import Conversation, listener_pairs
from textling.evaluation.report import Cell, Table
from textling.files import data_files, read_lines, read_records
from textling.reply import Reply, ReplySuggester
from textling.text.controls import without_formula

KEY, SHEETS = "key.json", "sheets"
EMPATHY, RELEVANCE = "empathy (1-5)", "emoji relevance (1-5; blank if the reply has no emoji)"

_SETS = 4
_RESAMPLES = 2000


class Rating(NamedTuple):
    """One score, of one version of a dialogue."""

    rater: int
    dialogue: int
    measure: str
    """plain or emoji for the empathy of that version; or relevance."""
    score: float


def write_sheets(
    suggester: ReplySuggester,
    conversations: Sequence[Conversation],
    folder: Path,
    dialogues: int = 40,
    raters: int = 20,
    seed: int = 0,
) -> None:
    """Write a sheet for each rater, and beside them the key, which raters must not see.

    As in the paper, each dialogue appears with and without its emoji, and the versions are dealt into four sets.
    No set holds both versions of a dialogue, and every sheet has an order of its own.
    """
    if dialogues < _SETS or raters < _SETS:
        raise TextlingError(f"A study needs at least {_SETS} dialogues and {_SETS} raters.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TextlingError(f"{folder} is not empty, and may hold ratings. Choose a new folder.")
    rng = random.Random(seed)
    answered = _with_emoji(suggester, conversations, dialogues, rng)
    names = iter(rng.sample(range(10 * dialogues, 100 * dialogues), 2 * dialogues))
    key, sets = {}, [list[list[str]]() for _ in range(_SETS)]
    for number, (turns, reply) in enumerate(answered):
        shown = "\n".join(f"{'BA'[(len(turns) - place) % 2]}: {turn}" for place, turn in enumerate(turns))
        for with_emoji in (False, True):
            item = f"item-{next(names)}"
            key[item] = {"dialogue": number, "emoji": with_emoji}
            sets[(number + with_emoji) % _SETS].append(
                [item, shown, without_formula(str(reply) if with_emoji else reply.text)]
            )
    try:
        (folder / SHEETS).mkdir(parents=True)
        (folder / KEY).write_text(json.dumps(key, indent=1), encoding="utf-8")
        for rater in range(raters):
            rows = rng.sample(sets[rater % _SETS], len(sets[rater % _SETS]))
            # Spreadsheets need the byte-order mark to show emoji.
            path = folder / SHEETS / f"rater-{rater + 1:02}.csv"
            with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                csv.writer(file).writerows([["item", "conversation", "reply by B", EMPATHY, RELEVANCE]])
                csv.writer(file).writerows([*row, "", ""] for row in rows)
    except OSError as error:
        raise TextlingError(f"Cannot write the sheets to {folder}: {error.strerror}.") from error


def summarise(folder: Path, seed: int = 0) -> Table:
    """Mean ratings, with 95% intervals from resampling both raters and dialogues."""
    ratings = list(_read_ratings(folder))
    if not ratings:
        raise TextlingError(f"No sheet in {folder / SHEETS} is filled in yet. Put the raters' sheets back there.")
    raters, dialogues, measures, scores = map(np.array, zip(*ratings, strict=True))
    rng, weights = np.random.default_rng(seed), np.ones((1 + _RESAMPLES, len(ratings)))
    # Row 0 is the study itself. Ratings by one person, or of one dialogue, are not independent.
    for groups in (raters, dialogues):
        distinct, member = np.unique(groups, return_inverse=True)
        weights[1:] *= rng.multinomial(len(distinct), np.full(len(distinct), 1 / len(distinct)), _RESAMPLES)[:, member]
    means, counts = {}, {}
    for measure in ("plain", "emoji", "relevance"):
        chosen = measures == measure
        with np.errstate(invalid="ignore"):
            means[measure] = weights[:, chosen] @ scores[chosen] / weights[:, chosen].sum(axis=1)
        counts[measure] = int(chosen.sum())
    enough = min(len(set(raters)), len(set(dialogues))) > 1
    rows = [
        _row("Empathy without emoji", counts["plain"], means["plain"], enough),
        _row("Empathy with emoji", counts["emoji"], means["emoji"], enough),
        _row("Gain from emoji", counts["plain"] + counts["emoji"], means["emoji"] - means["plain"], enough),
        _row("Relevance of the emoji", counts["relevance"], means["relevance"], enough),
    ]
    title = f"Ratings from 1 to 5. Raters: {len(set(raters))}; dialogues: {len(set(dialogues))}"
    return Table(title, ["Measure", "Ratings", "Mean", "95% interval"], rows)


def _with_emoji(
    suggester: ReplySuggester, conversations: Iterable[Conversation], count: int, rng: random.Random
) -> list[tuple[Sequence[str], Reply]]:
    """Contexts from different conversations whose first reply has an emoji."""
    talks, answered = [talk for talk in conversations if len(talk.turns) > 1], list[tuple[Sequence[str], Reply]]()
    for talk in rng.sample(talks, len(talks)):
        turns, _ = rng.choice(listener_pairs([talk]))
        replies = suggester.suggest(turns, k=1, emoji=True)
        if replies and replies[0].emoji:
            answered.append((turns, replies[0]))
        if len(answered) == count:
            return answered
    raise TextlingError(
        f"Only {len(answered)} of the {count} conversations needed got a reply with an emoji. "
        "Give more, or lower --dialogues."
    )


def _read_ratings(folder: Path) -> Iterator[Rating]:
    try:
        content: Any = json.loads("".join(read_lines(folder / KEY)))
        key = {item: (int(entry["dialogue"]), bool(entry["emoji"])) for item, entry in content.items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TextlingError(f"{folder / KEY} is damaged. Restore the key that was written with the sheets.") from error
    for rater, path in enumerate(data_files([folder / SHEETS])):
        for row in read_records(path, ["item", EMPATHY, RELEVANCE]):
            if row["item"] not in key:
                raise TextlingError(f"{path}: {row['item']!r} is not an item of this study. Check the sheet.")
            dialogue, with_emoji = key[row["item"]]
            cells = {"emoji": row[EMPATHY], "relevance": row[RELEVANCE]} if with_emoji else {"plain": row[EMPATHY]}
            for measure, cell in cells.items():
                if not (cell := str(cell).strip()):
                    continue
                if cell.removesuffix(".0") not in ("1", "2", "3", "4", "5"):
                    raise TextlingError(f"{path}, {row['item']}: {cell!r} is not a whole number from 1 to 5. Mend it.")
                yield Rating(rater, dialogue, measure, float(cell))


def _row(name: str, count: int, means: np.ndarray, with_interval: bool) -> list[Cell]:
    if np.isnan(means[0]):
        return [name, count, None, None]
    low, high = np.nanpercentile(means[1:], [2.5, 97.5])
    return [name, count, f"{means[0]:.2f}", f"{low:.2f} to {high:.2f}" if with_interval else None]

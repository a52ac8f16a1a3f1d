"""What the conversation does to emoji: python benchmarks/emoji_context.py DATA

Each row counts the drafts that get laughter or celebration among their first eight emoji, alone and in context.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from textling import EmojiSuggester
from textling.app.console import show_tables
from textling.evaluation.emoji_chat import CHAT, MERRY
from textling.evaluation.report import Cell, Table, percent
from textling.files import read_records
from textling.text.emoji_forms import fold

Case = tuple[list[str], str]
"""The earlier turns, and the draft."""

TESTS = Path(__file__).parents[1] / "tests/reply/data/conversations.jsonl"
KINDS = {"Bad news or a crisis": ("bad", "death", "crisis"), "Good news or a joke": ("good", "joke")}


def cases(data: Path) -> Iterator[tuple[str, list[Case]]]:
    """Last turns of labelled conversations, turns of real chats, and messages of one language put in a row."""
    labelled = [*read_records(TESTS, ["turns"]), *read_records(data / "dialogue/dev/conversations.jsonl", ["turns"])]
    for name, kinds in KINDS.items():
        talks = [[turn["text"] for turn in row["turns"]] for row in labelled if row["kind"] in kinds]
        yield name, [(talk[:-1], talk[-1]) for talk in talks if len(talk) > 1]
    real = read_records(data / "dialogue/dev/byu_chitchat.jsonl.gz", ["turns"])
    talks = [[turn["text"] for turn in row["turns"]] for row in real]
    yield "Real chat", [(talk[:place], talk[place]) for talk in talks for place in range(1, len(talk))]

    rows, rng = list(read_records(data / CHAT, ["text"])), random.Random(0)

    def before(draft: dict, grave: bool, count: int) -> list[str]:
        others = [row for row in rows if row["lang"] == draft["lang"] and row["grave"] == grave and row is not draft]
        return [row["text"] for row in rng.sample(others, count)]

    plain = [row for row in rows if not row["grave"] and "😂" not in row["fits"]]
    funny = [row for row in rows if not row["grave"] and "😂" in row["fits"]]
    yield "Plain, after a grave message, 19 languages", [(before(row, True, 1), row["text"]) for row in plain]
    yield "Plain, after three that are not", [(before(row, False, 3), row["text"]) for row in plain]
    yield "Funny, after three that are not", [(before(row, False, 3), row["text"]) for row in funny]


def main() -> None:
    """Print the table."""
    suggester, rows = EmojiSuggester(), list[list[Cell]]()
    for name, found in cases(Path(sys.argv[1])):
        contexts, drafts = zip(*found, strict=True)
        runs = (suggester.suggest_batch(drafts, 8, contexts=given) for given in (None, contexts))
        merry = [percent([any(fold(one.emoji) in MERRY for one in panel) for panel in run]) for run in runs]
        rows.append([name, len(found), *merry])
    show_tables([Table("Laughter or celebration, in percent.", ["Drafts", "Count", "Alone", "In context"], rows)])


if __name__ == "__main__":
    main()

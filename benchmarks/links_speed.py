"""The speed of links beside phonenumbers, pyap2, linkify-it-py and dateparser, where half of the messages hold one.

    pip install pyap2 dateparser
    python benchmarks/links_speed.py DATA

Contenders take turns over the same American messages on one thread, and each keeps its least CPU time of five rounds.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from links_peers import PEER_TYPES, find_with_peers

from textling import Linkifier
from textling.app.console import show_tables
from textling.evaluation.links_data import Message, read_messages
from textling.evaluation.report import Table
from textling.files import read_records

NOW = datetime(2025, 6, 9, 10)
ROUNDS = 5
EACH_TYPE = 100


def read_inputs(data: Path) -> dict[str, list[str]]:
    """Labelled messages, as many of each type that the peers find, mixed with as many others."""
    rng = random.Random(0)
    messages = [message for message in read_messages([data / "links/dev"]) if _is_american(message)]
    inputs = {
        kind: rng.choices([row.text for row in messages if any(span.type == kind for span in row.spans)], k=EACH_TYPE)
        for kind in PEER_TYPES
    }
    linked = [text for texts in inputs.values() for text in texts]
    chat = [row["text"] for row in read_records(data / "emoji/dev/natural.jsonl.gz")]
    # Nearly all of these hold numbers, and many an entity of a type that their source does not label.
    negatives = [message.text for message in messages if not message.spans]
    mixes = {
        name: rng.sample(linked + rng.sample(others, len(linked)), 2 * len(linked))
        for name, others in (("Half entities, half chat", chat), ("Half entities, half other numbers", negatives))
    }
    return mixes | inputs


def _is_american(message: Message) -> bool:
    return message.language in ("en", "und") and message.region in ("US", None)


def microseconds(calls: Sequence[Callable[[list[str]], object]], texts: list[str]) -> list[float]:
    """The CPU time that each call takes for one of the texts."""
    best = [float("inf")] * len(calls)
    for _ in range(ROUNDS):
        for place, call in enumerate(calls):
            start = time.process_time()
            call(texts)
            best[place] = min(best[place], (time.process_time() - start) / len(texts) * 1e6)
    return best


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the public data folder")
    linkifier = Linkifier(locale="en-US")
    calls: list[Callable[[list[str]], object]] = [
        lambda texts: [linkifier.find(text, now=NOW) for text in texts],
        lambda texts: linkifier.find_batch(texts, now=NOW),
        lambda texts: [find_with_peers(text, "en", "US", NOW) for text in texts],
    ]
    rows = []
    for name, texts in read_inputs(parser.parse_args().data).items():
        single, batch, peers = microseconds(calls, texts)
        rows.append([name, round(single), round(batch), round(peers), peers / single, peers / batch])
    columns = ["Messages", "find, µs", "find_batch, µs", "Peers, µs", "Times as fast", "In a batch"]
    show_tables([Table("Links", columns, rows)])


if __name__ == "__main__":
    main()

"""Times the library's calls and their batch forms beside the peers, and gives its sizes.

    pip install ".[train]" fasttext-wheel pyap2 dateparser
    python benchmarks/speed.py DATA WORK

The inputs are test splits that nothing was tuned to. A call is timed from string to finished results on one thread.
Contenders take turns over the same inputs, and each keeps its best mean of three rounds. Run it on an idle machine.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import speed_peers
from fasttext_peer import FastText
from links_peers import find_with_peers

from textling import EmojiSuggester, Favorites, Linkifier, ReplySuggester
from textling.app.console import show_tables
from textling.evaluation.report import Cell, Table
from textling.files import read_records

Call = Callable[[Any], object]

ROUNDS = 3
NOW = datetime(2025, 6, 9, 10)
# The most that gets replies; past it they are declined at once, which would flatter the timing.
LONG_CHARACTERS = 950
RESIDENT = """
import re, textling
text = "I got the job! Pizza at 350 Fifth Avenue tomorow at 8? Call 212-736-3100 or see example.org"
loaded = textling.EmojiSuggester(), textling.ReplySuggester(), textling.Linkifier()
loaded[0].suggest(text), loaded[0].search("cak"), loaded[1].suggest([text] * 9), loaded[2].actions(text)
print(re.search(r"VmRSS:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def microseconds(calls: Sequence[Call], inputs: Sequence[Any], rounds: int = ROUNDS) -> list[float]:
    """The mean time of each call on one input."""
    best = [float("inf")] * len(calls)
    for call in calls:
        call(inputs[0])
    for _ in range(rounds):
        for place, call in enumerate(calls):
            start = time.perf_counter()
            for one in inputs:
                call(one)
            best[place] = min(best[place], (time.perf_counter() - start) / len(inputs) * 1e6)
    return best


def read_inputs(data: Path) -> dict[str, list[str]]:
    """Tweets and chat turns in equal parts; the same joined into long texts; and those that hold a digit."""
    tweets = [row["text"].strip() for row in read_records(data / "emoji/tweeteval/test.jsonl.gz")]
    talks = read_records(data / "dialogue/empathetic/test.jsonl.gz", ["turns"])
    rng = random.Random(0)
    texts = rng.sample(tweets, 5000) + rng.sample([turn for talk in talks for turn in talk["turns"]], 5000)
    rng.shuffle(texts)
    return {
        "short": texts[:1000],
        "long": [" ".join(texts[start : start + 60])[:LONG_CHARACTERS] for start in range(1000, 4000, 60)],
        "with digits": [text for text in texts[4000:] if any(map(str.isdigit, text))][:300],
    }


def library(inputs: dict[str, list[str]], work: Path) -> Iterator[list[Cell]]:
    """Single calls beside the peers, then favourites and batches beside single calls."""
    emoji, replies, links = EmojiSuggester(), ReplySuggester(), Linkifier(locale="en-US")
    find = partial(links.find, now=NOW)

    def row(what: str, size: str, beside: str, ours: float, theirs: float) -> list[Cell]:
        return [what, size, round(ours), beside, round(theirs), f"{theirs / ours:.2f}"]

    mobilebert, fasttext, bert = speed_peers.mobilebert(work), FastText(work), speed_peers.bert(work)
    for size in ("short", "long"):
        ours, fast, slow = microseconds([emoji.suggest, fasttext.native, mobilebert], inputs[size])
        yield row("Emoji, top 24", size, "MobileBERT, 2 layers, int8", ours, slow)
        yield row("Emoji, top 24", size, "fastText, quantised", ours, fast)
    times = microseconds([emoji.suggest_batch, fasttext.native_batch], [inputs["short"]])
    yield row("Emoji, batch", "short", "fastText, batch", *(total / len(inputs["short"]) for total in times))
    peers = partial(find_with_peers, language="en", region="US", now=NOW)
    for size in inputs:
        yield row("Links, all types", size, "Four libraries", *microseconds([find, peers], inputs[size]))
    for size, count in (("short", 100), ("long", 15)):
        yield row("Replies", size, "BERT-base, int8", *microseconds([replies.suggest, bert], inputs[size][:count]))
    talks = [inputs["short"][start : start + 5] for start in range(100, 300, 5)]
    times = microseconds([replies.suggest, lambda turns: bert(" ".join(turns))], talks)
    yield row("Replies", "five turns", "BERT-base, int8", *times)

    texts = inputs["short"]
    with tempfile.TemporaryDirectory() as folder, Favorites(Path(folder) / "favorites.db") as on_disk:
        for place, favorites in (("in memory", Favorites()), ("on disk", on_disk)):
            for chosen in random.Random(0).choices(emoji.emoji[:60], k=200):
                favorites.record(chosen)
            calls = [partial(emoji.suggest, favorites=favorites), emoji.suggest]
            yield row(f"Emoji, favourites {place}", "short", "No favourites", *microseconds(calls, texts))
    for name, single, batch, some in (
        ("Emoji", emoji.suggest, emoji.suggest_batch, texts),
        ("Links", find, partial(links.find_batch, now=NOW), texts),
        ("Replies", replies.suggest, replies.suggest_batch, texts[:100]),
    ):
        times = microseconds([batch, lambda many, single=single: [single(text) for text in many]], [some])
        yield row(f"{name}, batch", "short", "Single calls", *(total / len(some) for total in times))


def keystrokes(texts: Sequence[str]) -> list[Cell]:
    """Each prefix of each text, once, after a new suggester's first call; in processor time."""
    suggest, times = EmojiSuggester().suggest, []
    suggest("hi")
    for text in texts:
        for end in range(1, len(text) + 1):
            start = time.thread_time()
            suggest(text[:end])
            times.append((time.thread_time() - start) * 1e6)
    middle = statistics.median(times)
    within = 100 * sum(taken <= 10 * middle for taken in times) / len(times)
    return [len(times), round(middle), round(max(times)), f"{within:.3f}"]


def sizes() -> Iterator[list[Cell]]:
    """Memory with everything loaded, on Linux, and the wheel."""
    if sys.platform == "linux":
        yield [
            "Resident, all three loaded and used",
            int(subprocess.check_output([sys.executable, "-c", RESIDENT])) * 1024 / 1e6,
        ]
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, str(Path(__file__).parents[1])]
        subprocess.run(pip, check=True, capture_output=True)
        yield ["Wheel", next(Path(folder).iterdir()).stat().st_size / 1e6]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the public data folder")
    parser.add_argument("work", type=Path, help="a folder for the peers' models")
    arguments = parser.parse_args()
    speed_peers.prepare(arguments.data, arguments.work)
    inputs = read_inputs(arguments.data)
    columns = ["What", "Input", "µs", "Beside", "Its µs", "Times as fast"]
    show_tables(
        [
            Table("The library", columns, list(library(inputs, arguments.work))),
            Table(
                "Emoji keystrokes",
                ["Calls", "Median µs", "Most µs", "Within ten medians, %"],
                [keystrokes(inputs["short"])],
            ),
            Table("Size", ["What", "MB"], list(sizes())),
        ]
    )


if __name__ == "__main__":
    main()

"""Times every feature through the library, HTTP, a batch job and the command line.

    pip install ".[serve]" fasttext-wheel pyap2 dateparser
    python benchmarks/interfaces.py DATA

The inputs are those of speed.py. Run it on an idle machine.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from local_server import running_server
from speed import microseconds, read_inputs

from textling import EmojiSuggester, Linkifier, ReplySuggester
from textling.app.console import show_tables
from textling.evaluation.report import Cell, Table

TEXTLING = [sys.executable, "-m", "textling"]
EARLIER = ["how did it go?", "not well, she is back in hospital", "oh no"]
ANSWERS = str(Path(__file__).parents[1] / "tests/reply/data/support.jsonl")
ROUNDS = 2
JOB_MICROSECONDS = 2e6


class Feature(NamedTuple):
    """One feature, as each interface offers it."""

    call: Callable[[str], object]
    path: str
    body: Callable[[str], dict[str, Any]]
    command: list[str]
    job: list[str] | None = None
    server: Sequence[str] = ()
    cut: Callable[[str], str] = str


def features() -> dict[str, Feature]:
    emoji, links, own = EmojiSuggester(), Linkifier(), ["--replies", ANSWERS]
    context = [word for turn in EARLIER for word in ("--context", turn)]

    def field(name: str, **others: Any) -> Callable[[str], dict[str, Any]]:
        return lambda text: {name: text, **others}

    def query(text: str) -> str:
        """The start of a short text's longest word; of a long text, as much as is read."""
        return max(text.split(), key=len)[:6] if len(text) < 500 else text[:100]

    return {
        "Emoji": Feature(emoji.suggest, "emoji", field("text"), ["emoji"], ["--features", "emoji"]),
        "Emoji after three turns": Feature(
            partial(emoji.suggest, context=EARLIER), "emoji", field("text", context=EARLIER), ["emoji", *context]
        ),
        "Emoji search": Feature(emoji.search, "emoji/search", field("query"), ["search"], cut=query),
        "Replies": Feature(ReplySuggester().suggest, "replies", field("turns"), ["reply"], ["--features", "replies"]),
        "Own replies": Feature(
            ReplySuggester(replies=ANSWERS).suggest,
            "replies",
            field("turns"),
            ["reply", *own],
            ["--features", "replies", *own],
            own,
        ),
        "Links": Feature(links.find, "links", field("text"), ["links"], ["--features", "links"]),
        "Actions": Feature(links.actions, "actions", field("turns"), ["actions"]),
        "Redaction": Feature(
            links.redact, "links/redact", field("text"), ["links", "--redact"], ["--features", "links", "--redact"]
        ),
    }


def over_http(feature: Feature, sets: Sequence[list[str]]) -> list[float]:
    """One request after another on a kept connection, the client's time included."""
    with running_server(*feature.server) as server, closing(HTTPConnection("127.0.0.1", server.port)) as connection:

        def post(text: str) -> object:
            body = json.dumps(feature.body(text)).encode()
            connection.request("POST", f"/v1/{feature.path}", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            if response.status != 200:
                raise RuntimeError(f"{feature.path} answered {response.status}")
            return json.loads(response.read())

        return [microseconds([post], texts, ROUNDS)[0] for texts in sets]


def process(*command: str, rounds: int = 5) -> float:
    """The microseconds of a whole process."""
    return microseconds([lambda _: subprocess.run(command, check=True, capture_output=True)], [None], rounds)[0]


def in_a_job(options: list[str], texts: list[str], call: float) -> float:
    """What each further row adds to a job from JSON Lines to JSON Lines, with one worker."""
    times, counts = [], (len(texts), len(texts) * (2 + int(JOB_MICROSECONDS / call / len(texts))))
    with TemporaryDirectory() as folder:
        for count in counts:
            # Spaces keep a row from repeating another, which a job might skip.
            rows = (texts[row % len(texts)] + " " * (row // len(texts)) for row in range(count))
            Path(folder, "in.jsonl").write_text("".join(json.dumps({"text": row}) + "\n" for row in rows))
            files = [f"{folder}/in.jsonl", "-o", f"{folder}/out.jsonl", "--overwrite", "--workers", "1"]
            times.append(process(*TEXTLING, "batch", *files, *options, rounds=1))
    return (times[1] - times[0]) / (counts[1] - counts[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the public data folder")
    inputs = read_inputs(parser.parse_args().data)
    rows: list[list[Cell]] = []
    for name, feature in features().items():
        sets = [list(map(feature.cut, inputs[size])) for size in ("short", "long")]
        calls = [microseconds([feature.call], texts, ROUNDS)[0] for texts in sets]
        jobs = [in_a_job(feature.job, *pair) for pair in zip(sets, calls, strict=True)] if feature.job else []
        commands = [process(*TEXTLING, *feature.command, "--", texts[0]) / 1000 for texts in sets]
        rows.append([name, *map(_both, (calls, over_http(feature, sets), jobs, commands))])
    everything = [process(*TEXTLING, "show", "--", inputs[size][0]) / 1000 for size in ("short", "long")]
    rows.append(["All three", None, None, None, _both(everything)])
    runtime = process(sys.executable, "-c", "import onnxruntime") / 1000
    title = f"Short; long. A process that only imports ONNX Runtime takes {runtime:.0f} ms."
    show_tables([Table(title, ["Feature", "Library, µs", "HTTP, µs", "Batch job, µs a row", "Command, ms"], rows)])


def _both(times: Sequence[float]) -> str:
    return "; ".join(f"{taken:,.0f}" for taken in times)


if __name__ == "__main__":
    main()

"""Loads a server of its own on loopback, and checks that no request and no favourite is lost.

    python benchmarks/http_load.py

Each connection sends its next request as soon as the last is answered. At the end the server is killed without
warning, and its favourites file must hold exactly the choices that were sent. Exits with status 1 if anything is lost.
"""

import argparse
import asyncio
import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from local_server import running_server

from textling import Favorites
from textling.app.console import show_tables
from textling.evaluation.report import Cell, Table

TIMEOUT_SECONDS = 30
USERS = [f"user-{number}" for number in range(200)]
EMOJI = "😂 ❤️ 😭 👍 🙏 🔥 🎉 🍕 ☕ 🐶 😴 🤔".split()  # noqa: SIM905
MESSAGES = [
    "pizza tonight?",
    "I got the job!",
    "so tired of this rain honestly",
    "Happy birthday! Hope you have a wonderful day with the family",
    "my dog has been sick all week and I'm worried about her",
    "running late, call me on +1 415 555 0132",
    "Dinner on Friday at 7:30pm? It's at 418 Maple Avenue, Portland",
    "the photos are up at example.com/albums/summer, let me know what you think",
    "did you watch the game last night",
    "ok sounds good",
]

Call = tuple[str, dict[str, Any]]
Workload = Callable[[random.Random], Call]


def typing(draw: random.Random) -> Call:
    """A message as it stands after some keystroke."""
    message = draw.choice(MESSAGES)
    return "/v1/emoji", {"text": message[: draw.randint(1, len(message))]}


def personal_typing(draw: random.Random) -> Call:
    path, body = typing(draw)
    return path, body | {"user": draw.choice(USERS)}


def typing_in_a_chat(draw: random.Random) -> Call:
    path, body = typing(draw)
    return path, body | {"context": draw.choices(MESSAGES, k=8)}


def searching(draw: random.Random) -> Call:
    return "/v1/emoji/search", {"query": draw.choice(draw.choice(MESSAGES).split())}


def tapping(draw: random.Random) -> Call:
    return "/v1/favorites", {"user": draw.choice(USERS), "emoji": draw.choice(EMOJI)}


def linking(draw: random.Random) -> Call:
    return "/v1/links", {"text": draw.choice(MESSAGES), "locale": "en-US"}


def acting(draw: random.Random) -> Call:
    return "/v1/actions", {"turns": draw.choices(MESSAGES, k=3), "locale": "en-US"}


def redacting(draw: random.Random) -> Call:
    return "/v1/links/redact", linking(draw)[1]


def replying(draw: random.Random) -> Call:
    return "/v1/replies", {"turns": draw.choice(MESSAGES)}


def chatting(draw: random.Random) -> Call:
    return draw.choices([personal_typing, tapping, linking, replying], [80, 10, 5, 5])[0](draw)


# Each with its share of --requests. Choices are recorded first, so that users have favourites afterwards.
WORKLOADS: dict[str, tuple[Workload, float]] = {
    "Recording favourites": (tapping, 1),
    "Emoji": (typing, 1),
    "Emoji with favourites": (personal_typing, 1),
    "Emoji with context": (typing_in_a_chat, 1),
    "Search": (searching, 0.2),
    "Links": (linking, 1),
    "Actions": (acting, 0.2),
    "Redaction": (redacting, 1),
    "Replies": (replying, 0.2),
    "Mixed": (chatting, 1),
}


class Request(NamedTuple):
    """A request as it is sent, and how its answer must begin."""

    message: bytes
    status: bytes
    answer: bytes


def encode(path: str, content: dict[str, Any]) -> Request:
    body = json.dumps(content).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    message = f"{head}\r\n\r\n".encode() + body
    if path == "/v1/favorites":
        return Request(message, b"HTTP/1.1 204", b"")
    opening = b'{"text":"' if path.endswith("redact") else f'{{"{path.split("/")[2]}":['.encode()
    return Request(message, b"HTTP/1.1 200", opening)


async def connection(port: int, requests: Iterator[Request], seconds: list[float]) -> None:
    """Send requests until none is left, noting the time of each right answer. A client library would cost more CPU."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        for request in requests:
            start = time.perf_counter()
            writer.write(request.message)
            async with asyncio.timeout(TIMEOUT_SECONDS):
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0))
            if head.startswith(request.status) and body.startswith(request.answer):
                seconds.append(time.perf_counter() - start)
    finally:
        writer.close()


async def measure(port: int, calls: list[Call], connections: int) -> tuple[int, list[Cell]]:
    """How many requests were lost; and requests a second, with the median and 99th percentile in milliseconds."""
    requests = iter([encode(*call) for call in calls])
    seconds: list[float] = []
    start = time.perf_counter()
    await asyncio.gather(*(connection(port, requests, seconds) for _ in range(connections)), return_exceptions=True)
    rate = round(len(seconds) / (time.perf_counter() - start))
    return len(calls) - len(seconds), [rate, *(1000 * np.percentile(seconds or [np.nan], [50, 99])).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=10_000, help="for each workload; the slower ones get a fifth")
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args()
    if not (5 <= options.requests <= 1_000_000 and 1 <= options.connections <= 512):
        parser.error("give 5 to 1,000,000 requests and 1 to 512 connections")

    load = f", load average {os.getloadavg()[0]:.1f} beforehand" if hasattr(os, "getloadavg") else ""
    draw, lost_requests = random.Random(0), 0
    rows: list[list[Cell]] = []
    sent: Counter[tuple[str, str]] = Counter()
    with running_server() as server:
        for name, (workload, share) in WORKLOADS.items():
            calls = [workload(draw) for _ in range(round(share * options.requests))]
            sent.update((body["user"], body["emoji"]) for path, body in calls if path == "/v1/favorites")
            lost, figures = asyncio.run(measure(server.port, calls, options.connections))
            rows.append([name, len(calls), lost, *figures])
            lost_requests += lost
        server.process.kill()
        server.process.wait()
        with Favorites(server.favorites) as file:
            kept = Counter({(user, one.emoji): one.uses for user in USERS for one in file.for_user(user).most_common()})

    title = f"{options.connections} connections on loopback, {os.cpu_count()} cores{load}."
    favorites = [sent.total(), kept.total(), (sent - kept).total()]
    tables = [
        Table(title, ["Workload", "Requests", "Lost", "Requests a second", "p50 ms", "p99 ms"], rows),
        Table("Favourites, after the server was killed.", ["Sent", "On disk", "Lost"], [favorites]),
    ]
    show_tables(tables, options.json)
    sys.exit(1 if lost_requests or sent != kept else 0)


if __name__ == "__main__":
    main()

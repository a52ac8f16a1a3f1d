"""Starts `textling serve` on a free loopback port, for benchmarks and tests."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit


class LocalServer(NamedTuple):
    """A running server, and the temporary file that holds its favourites."""

    url: str
    port: int
    favorites: Path
    process: subprocess.Popen[str]


@contextmanager
def running_server(*options: str) -> Iterator[LocalServer]:
    """A server with its models loaded, in a process of its own. `options` go to `textling serve`."""
    environment = {name: value for name, value in os.environ.items() if name != "TEXTLING_TOKEN"}
    with TemporaryDirectory() as folder:
        favorites = Path(folder, "favorites.db")
        command = [sys.executable, "-m", "textling", "serve", "--port", "0", "--favorites", str(favorites), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process:
            try:
                announcement = process.stdout.readline() if process.stdout else ""
                if not announcement:
                    raise RuntimeError("The server did not start; its own error is above.")
                url = announcement.split()[-1]
                yield LocalServer(url, urlsplit(url).port or 0, favorites, process)
            finally:
                process.terminate()

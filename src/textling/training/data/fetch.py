"""Downloads a feature's sources, and writes each as gzipped JSON Lines."""

import gzip
import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.files import read_lines
from textling.text.paths import whole_file
from textling.training.data import converters
from textling.training.data.download import download
from textling.training.recipe import RECIPES
from textling.training.sources import Source
from textling.training.splits import text_key

EVALUATION_ROWS = RECIPES / "evaluation_rows.txt"


def fetch_sources(sources: Mapping[str, Source], data: Path) -> list[str]:
    """Make the files that `data` lacks, and return the names of the sources that failed. No file is replaced."""
    failed, left_out = [], {line.strip() for line in read_lines(EVALUATION_ROWS)}
    downloads = data / "downloads"
    try:
        downloads.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TextlingError(f"Cannot create {downloads}: {error.strerror}. Choose another --data.") from error
    for name, source in sources.items():
        if not source.converter or _is_present(source, data):
            continue
        try:
            files = {file.url: download(file.url, file.sha256, downloads) for file in source.downloads}
        except TextlingError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed.append(name)
            continue
        for target, rows in zip(source.provides, getattr(converters, source.converter)(files), strict=True):
            if not (data / target).exists():
                count = _write(data / target, (row for row in rows if row_key(row) not in left_out))
                print(f"{target}: {count:,} rows", file=sys.stderr)
        for path in files.values():
            path.unlink(missing_ok=True)
    with suppress(OSError):
        downloads.rmdir()
    return failed


def sources_table(sources: Mapping[str, Source], data: Path) -> Table:
    """Each source with its terms, and whether `data` has it."""

    def state(source: Source) -> str:
        if source.is_pretrained:
            return "Downloaded by training"
        return "Present" if _is_present(source, data) else "Missing" if source.converter else "Not fetched"

    rows = [[source.title, source.terms, source.commercial, state(source)] for source in sources.values()]
    return Table(f"Sources, and what {data} holds", ["Source", "Terms", "Commercial use", "State"], rows)


def row_key(row: Mapping[str, Any]) -> str | None:
    """What recipes/evaluation_rows.txt knows a message or a chat by, without holding its text."""
    texts = [turn["text"] for turn in row.get("turns", [row]) if isinstance(turn, dict) and "text" in turn]
    return hashlib.sha256(text_key(" ".join(texts)).encode()).hexdigest()[:10] if texts else None


def _is_present(source: Source, data: Path) -> bool:
    return all(any(data.glob(pattern)) for pattern in source.provides)


def _write(path: Path, rows: Iterable[Mapping[str, Any]]) -> int:
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        # Without a time in it, the file has the same fingerprint whenever it is made.
        file.write(gzip.compress("".join(lines).encode(), compresslevel=6, mtime=0))
    return len(lines)

"""Writes a model folder, whole or not at all."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.runtime.folder import CARD, FORMAT_VERSION, MANIFEST, file_digest
from textling.text.paths import replace_folder
from textling.training.card import Card
from textling.training.graph import Inputs, Precision, export_graph

_EDITABLE = (CARD, "guards.json")


def work_folder(destination: Path) -> Path:
    """Where a run keeps its checkpoints. Call this before training: it refuses a destination that is in use."""
    destination = destination.resolve()
    if destination.exists() and not (destination.is_dir() and _holds_only_a_model(destination)):
        raise TextlingError(f"{destination} exists and holds more than a model. Choose a new or empty folder.")
    work = destination.with_name(destination.name + ".training")
    try:
        work.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TextlingError(f"Cannot create {work.parent}: {error.strerror}. Choose another folder.") from error
    return work


class ModelWriter:
    """A model folder under construction. Add files under `path`, `seal` it, score it, then `write_card`."""

    def __init__(self, path: Path, feature: str) -> None:
        self.path = path
        self._feature = feature
        self._export_errors: dict[str, float] = {}

    def add_graph(
        self,
        name: str,
        network: torch.nn.Module,
        examples: Sequence[Inputs],
        outputs: Sequence[str],
        precision: Precision = "int8",
    ) -> None:
        """Export a network and check it; see `export_graph`."""
        self._export_errors[name] = export_graph(network, examples, outputs, self.path / name, precision)

    def add_json(self, name: str, content: Any, indent: int | None = None) -> None:
        """Write a JSON file: compact, or indented for people to read."""
        text = json.dumps(content, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))
        (self.path / name).write_bytes(text.encode("utf-8", "backslashreplace") + b"\n")

    def seal(self, settings: dict[str, Any]) -> None:
        """Write the manifest, after which `path` loads as a model. It may be sealed again with new settings."""
        (self.path / CARD).touch()
        paths = sorted(path for path in self.path.iterdir() if path.name != MANIFEST)
        files = {path.name: None if path.name in _EDITABLE else file_digest(path) for path in paths}
        manifest = {"format": FORMAT_VERSION, "feature": self._feature, "settings": settings, "files": files}
        self.add_json(MANIFEST, manifest, indent=2)

    def write_card(self, card: Card, scores: Sequence[Table]) -> None:
        """Write the card, with the scores that the sealed folder got."""
        (self.path / CARD).write_bytes(card.to_markdown(scores, self._export_errors).encode("utf-8", "replace"))


@contextmanager
def new_model(destination: Path, feature: str, *, keep_checkpoints: bool = False) -> Iterator[ModelWriter]:
    """Build a model beside `destination`, and move it there once the block ends without an error."""
    work = work_folder(destination)
    destination, staging, replaced = destination.resolve(), work / "new", work / "replaced"
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        yield ModelWriter(staging, feature)
        shutil.rmtree(replaced, ignore_errors=True)
        replace_folder(staging, destination, replaced)
    except OSError as error:
        raise TextlingError(f"Cannot write the model to {destination}: {error.strerror}.") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(replaced, ignore_errors=True)
    if not keep_checkpoints:
        for checkpoint in (*work.glob("*.pt"), *work.glob("*.partial")):
            checkpoint.unlink()
        # Anything else in a folder of this name is not ours to delete.
        with suppress(OSError):
            work.rmdir()


def _holds_only_a_model(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    try:
        return not names or names <= {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return False

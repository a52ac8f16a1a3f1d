"""Writes a model folder, whole or not at all."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.runtime.folder import CARD, MANIFEST, file_digest
from textling.text.paths import replace_folder
from textling.training.card import Card
from textling.training.gate import Decided, Gate
from textling.training.graph import Inputs, Precision, export_graph
from textling.training.stages import fingerprint

_GUARDS, _EARLIER_GUARDS = "guards.json", "guards.earlier.json"
_EDITABLE = (CARD, _GUARDS, _EARLIER_GUARDS)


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
    """A model folder under construction. Add files under `path`, `seal` it, pass the `gate`, then `write_card`."""

    def __init__(self, path: Path, feature: str, version: str, folder_format: int) -> None:
        self.path = path
        self._version = version
        self._manifest: dict[str, Any] = {"format": folder_format, "feature": feature}
        self._gate_tables: list[Table] = []

    def add_graph(
        self,
        name: str,
        network: torch.nn.Module,
        examples: Sequence[Inputs],
        outputs: Sequence[str],
        precision: Precision = "int8",
        fused: bool = False,
    ) -> None:
        """Export a network, calibrated on `examples`; see `export_graph`. `graph.load_weights` reads it back."""
        export_graph(network, examples, outputs, self.path / name, precision, fused)

    def add_json(self, name: str, content: Any, indent: int | None = None) -> None:
        """Write a JSON file: compact, or indented for people to read."""
        text = json.dumps(content, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))
        (self.path / name).write_bytes(text.encode("utf-8", "backslashreplace") + b"\n")

    def seal(self, settings: dict[str, Any]) -> None:
        """Write the manifest, after which `path` loads as a model. It may be sealed again with new settings."""
        (self.path / CARD).touch()
        paths = sorted(path for path in self.path.iterdir() if path.name != MANIFEST)
        files = {path.name: None if path.name in _EDITABLE else file_digest(path) for path in paths}
        # Two builds of one recipe differ, so the recipe's version alone would not name a model.
        self._manifest |= {"version": f"{self._version}+{fingerprint(files, settings)[:8]}"}
        self._manifest |= {"settings": settings, "files": files}
        if _GUARDS in files:
            self._manifest["unedited_guards"] = file_digest(self.path / _GUARDS)
        self.add_json(MANIFEST, self._manifest, indent=2)

    def gate(
        self, gate: Gate, decisions: Mapping[str, tuple[Decided, Decided]], scores: Mapping[str, float | None]
    ) -> list[Table]:
        """Refuse the sealed folder unless it passes `Gate.check`, whose tables are returned and end the card."""
        self._gate_tables = gate.check(decisions, scores)
        return self._gate_tables

    def write_card(self, card: Card, scores: Sequence[Table]) -> None:
        """Write the card, with the scores that the sealed folder got."""
        tables = [*(table for table in scores if table not in self._gate_tables), *self._gate_tables]
        (self.path / CARD).write_bytes(card.to_markdown(tables, self._manifest["version"]).encode("utf-8", "replace"))

    def keep_guards(self, old: Path) -> None:
        """Carry over the guards of the model in `old` if its owner edited them, or if it is too old to tell."""
        if not (old / MANIFEST).is_file():
            return
        manifest, kept = json.loads((old / MANIFEST).read_bytes()), {_EARLIER_GUARDS: old / _EARLIER_GUARDS}
        if (old / _GUARDS).is_file() and file_digest(old / _GUARDS) != manifest.get("unedited_guards"):
            if all(manifest.get(key) == self._manifest[key] for key in ("format", "feature")):
                kept[_GUARDS], self._manifest["unedited_guards"] = old / _GUARDS, None
                print(f"Kept {old / _GUARDS}. Delete it and train again for the recipe's guards.", file=sys.stderr)
            else:
                kept[_EARLIER_GUARDS] = old / _GUARDS
                print(f"The old guards do not suit this model, and are now {old / _EARLIER_GUARDS}.", file=sys.stderr)
        for name, path in kept.items():
            if path.is_file():
                shutil.copy(path, self.path / name)
                self._manifest["files"][name] = None
        self.add_json(MANIFEST, self._manifest, indent=2)


@contextmanager
def new_model(
    destination: Path, feature: str, *, version: str = "0", folder_format: int = 1, keep_checkpoints: bool = False
) -> Iterator[ModelWriter]:
    """Build a model beside `destination`, and move it there once the block ends without an error.

    Args:
        version: `Recipe.version`. The model's is that, a plus sign and a fingerprint of its files.
        folder_format: What `ModelFolder.format` will be.
    """
    work = work_folder(destination)
    destination, staging, replaced = destination.resolve(), work / "new", work / "replaced"
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        yield (writer := ModelWriter(staging, feature, version, folder_format))
        writer.keep_guards(destination)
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

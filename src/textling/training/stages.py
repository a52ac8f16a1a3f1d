"""Cached stages: a build redoes only the work whose settings, data or earlier stages have changed.

    def teach(stage: Stage) -> None:
        task = TeacherTask(...)
        fit(task, schedule, stage.scratch, name="teacher", identity=stage.key)
        stage.save_weights(task.network)

    def label(stage: Stage) -> None:
        network = teacher.load_weights(Teacher(...))
        stage.save_arrays(logits=...)

    cache = Cache.of(output, folder)
    teacher = cache.run("teacher", teach, [schedule, RECIPES / "reply" / "conversations"])
    labels = cache.run("labels", label, [teacher, data / "dialogue/everyday/circa.jsonl.gz"])
    labels.arrays()["logits"]

Read data inside a stage's function, so that a cached stage costs nothing.
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.runtime.folder import file_digest
from textling.text.paths import whole_file

Network = TypeVar("Network", bound=torch.nn.Module)

_DONE, _WEIGHTS = "stage.json", "weights.safetensors"


def fingerprint(*parts: object) -> str:
    """A short name for some settings and data, the same in any process and on any machine.

    A part is a `Stage`, a `Path` (which stands for the contents of that file or folder, or for its absence),
    an array, a tensor, a dataclass, a value that its repr shows whole, or any list, set or dict of these.
    """
    digest = hashlib.sha256()

    def add(part: object) -> None:
        if isinstance(part, Stage):
            add(part.key)
        elif isinstance(part, Path) and part.is_dir():
            inside = {path.relative_to(part).as_posix(): path for path in sorted(part.rglob("[!.]*")) if path.is_file()}
            add({name: path for name, path in inside.items() if path.name != "README.md"})
        elif isinstance(part, Path):
            add(file_digest(part) if part.exists() else None)
        elif isinstance(part, np.ndarray | torch.Tensor):
            array = np.asarray(part)
            add((array.dtype.str, array.shape))
            digest.update(array.tobytes())
        elif is_dataclass(part):
            add({field.name: getattr(part, field.name) for field in fields(part)})
        elif isinstance(part, Mapping):
            add(list(part.items()))
        elif isinstance(part, set | frozenset):
            add(sorted(map(fingerprint, part)))
        elif isinstance(part, list | tuple):
            digest.update(b"%d[" % len(part))
            for item in part:
                add(item)
        elif type(part).__repr__ is not object.__repr__ and not callable(part):
            digest.update(b"%a," % (part,))
        else:
            raise TypeError(f"A {type(part).__name__} has no fingerprint.")

    add(parts)
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Stage:
    """One stage's results. Its function saves them, and may write other files in `folder`; later stages load them."""

    key: str
    folder: Path

    @property
    def scratch(self) -> Path:
        """For checkpoints. Like all that is saved it outlives a kill, and it is deleted when the stage ends."""
        return self.folder / "scratch"

    def save_weights(self, network: torch.nn.Module) -> None:
        """Save a network's state."""
        state = {key: tensor.detach().cpu().contiguous().clone() for key, tensor in network.state_dict().items()}
        self._write(_WEIGHTS, safetensors.torch.save(state))

    def load_weights(self, network: Network) -> Network:
        """`network`, with the saved state and in evaluation mode."""
        network.load_state_dict(safetensors.torch.load_file(self.folder / _WEIGHTS))
        return network.eval()

    def save_arrays(self, name: str = "arrays", /, **arrays: NDArray[Any]) -> None:
        """Save arrays of numbers."""
        contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
        self._write(f"{name}.safetensors", safetensors.numpy.save(contiguous))

    def arrays(self, name: str = "arrays") -> dict[str, NDArray[Any]]:
        """The arrays saved under `name`."""
        return dict(safetensors.numpy.load_file(self.folder / f"{name}.safetensors"))

    def save_json(self, name: str, content: Any) -> None:
        """Save texts, settings or scores."""
        self._write(f"{name}.json", json.dumps(content).encode())

    def json(self, name: str) -> Any:
        """What `save_json` saved."""
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def _write(self, name: str, content: bytes) -> None:
        with whole_file(self.folder / name) as file:
            file.write(content)


class Cache:
    """A folder of stages, each in NAME-KEY. It outlives the build; any stage's folder may be deleted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stages: dict[str, Stage] = {}
        """Those of this build, by name."""

    @classmethod
    def of(cls, output: Path, folder: Path | None = None) -> "Cache":
        """The cache in `folder`, as --cache gives it, or else in OUTPUT.training. Refuses an output that is in use."""
        from textling.training.export import work_folder

        work = work_folder(output)
        if folder and folder.resolve().is_relative_to(output.resolve()):
            raise TextlingError(f"The cache cannot be inside the model's folder, {output}. Choose another --cache.")
        return cls(folder or work)

    def run(self, name: str, make: Callable[[Stage], object], inputs: Sequence[object], *, revision: int = 1) -> Stage:
        """The stage's results: from the cache, or else from `make`, which is called again after a kill.

        Args:
            inputs: Everything that the results depend on; see `fingerprint`.
            revision: Code is not fingerprinted, so raise this when a change to it alters the results.
        """
        key = fingerprint(name, revision, inputs)
        stage = self.stages[name] = Stage(key, self.folder / f"{name}-{key}")
        if (stage.folder / _DONE).exists():
            if not self._is_whole(stage):
                raise TextlingError(f"The cached stage {stage.folder} is damaged. Delete that folder to redo it.")
            print(f"{name}: cached", file=sys.stderr)
            return stage
        try:
            stage.scratch.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TextlingError(f"Cannot create {stage.folder}: {error.strerror}. Choose another --cache.") from error
        # A stage's chance must not depend on which stages before it were cached.
        torch.manual_seed(0)
        make(stage)
        stage.save_json("stage", {"files": _contents(stage)})
        shutil.rmtree(stage.scratch, ignore_errors=True)
        return stage

    def forget(self) -> None:
        """Delete this build's stages. Call it after a build from users' messages, which are not kept unasked."""
        for stage in self.stages.values():
            shutil.rmtree(stage.folder, ignore_errors=True)
        with suppress(OSError):
            self.folder.rmdir()

    @staticmethod
    def _is_whole(stage: Stage) -> bool:
        try:
            return bool(stage.json("stage")["files"].items() <= _contents(stage).items())
        except (ValueError, KeyError):
            return False


def _contents(stage: Stage) -> dict[str, str]:
    return {path.name: file_digest(path) for path in stage.folder.iterdir() if path.is_file()}

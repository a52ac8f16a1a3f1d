"""The model folder: a manifest and the files that it lists."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textling.errors import TextlingError, check_format
from textling.text.paths import StrPath, full_path

if TYPE_CHECKING:
    from textling.runtime.session import Session

NEWEST_FORMAT = 2
MANIFEST = "model.json"
CARD = "README.md"
BUNDLED = Path(__file__).parent.parent / "models"

_RESTORE = "Copy the folder again, or rebuild it with `textling train`."


def file_digest(path: Path) -> str:
    """The SHA-256 that a manifest records for a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Settings(dict[str, Any]):
    """A manifest's settings, where a missing one is the folder's fault."""

    def __init__(self, manifest: Path, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self._manifest = manifest

    def __missing__(self, name: str) -> Any:
        raise TextlingError(f"{self._manifest} is damaged: it lacks the setting {name!r}. {_RESTORE}")


class ModelFolder:
    """A model folder whose manifest and files have been checked.

    Args:
        path: The folder; None for the bundled model of `feature`.
        feature: "emoji", "reply" or "links"; None accepts a model of any feature.

    Raises:
        TextlingError: The folder is missing, damaged, too new, or holds another feature's model.
    """

    def __init__(self, path: StrPath | None, feature: str | None) -> None:
        self.path = BUNDLED / str(feature) if path is None else full_path(path, "A model")
        self.source = None if path is None else self.path
        """What to pickle: it opens the same model in another process, wherever textling is installed there."""
        manifest = self._read_manifest()
        self.feature: str = manifest["feature"]
        self.format: int = manifest["format"]
        """The layout of the feature's files; each feature reads every format that it has had."""
        self.version = str(manifest.get("version", "unversioned"))
        self.settings: dict[str, Any] = _Settings(self.path / MANIFEST, manifest["settings"])
        self.files: dict[str, str | None] = manifest["files"]
        """Each file's SHA-256; None for the files that people may edit."""
        if feature not in (None, self.feature):
            raise TextlingError(f"{self.path} holds a model for {self.feature}; give a folder trained for {feature}.")
        for name, digest in self.files.items():
            self._check(self.path / name, digest)

    def __contains__(self, name: str) -> bool:
        return name in self.files

    @property
    def size(self) -> int:
        """Bytes on disk, of every file."""
        return sum((self.path / name).stat().st_size for name in (MANIFEST, *self.files))

    def file(self, name: str) -> Path:
        """The path of a file that the manifest lists."""
        if name not in self.files:
            raise TextlingError(f"The model in {self.path} has no {name}. {_RESTORE}")
        return self.path / name

    def json(self, name: str) -> Any:
        """The contents of one of the model's JSON files."""
        return _read_json(self.file(name))

    def session(self, name: str) -> "Session":
        """One of the model's graphs, ready to run."""
        from textling.runtime.session import Session

        return Session(self.file(name))

    def _read_manifest(self) -> dict[str, Any]:
        path = self.path / MANIFEST
        if not self.path.is_dir():
            raise TextlingError(f"There is no model folder at {self.path}. Give a folder made by `textling train`.")
        if not path.is_file():
            raise TextlingError(f"{self.path} is not a model folder: it has no {MANIFEST}. {_RESTORE}")
        manifest = _read_json(path)
        version = manifest.get("format") if isinstance(manifest, dict) else None
        if isinstance(version, int):
            check_format(f"The model in {self.path}", version, NEWEST_FORMAT)
        fields = {"format": int, "feature": str, "settings": dict, "files": dict}
        if version is None or not all(isinstance(manifest.get(name), kind) for name, kind in fields.items()):
            raise TextlingError(f"{path} is damaged: it needs the fields {', '.join(fields)}. {_RESTORE}")
        if any(Path(name).name != name for name in manifest["files"]):
            raise TextlingError(f"{path} is damaged: it lists a file outside its folder. {_RESTORE}")
        return dict(manifest)

    @staticmethod
    def _check(path: Path, digest: str | None) -> None:
        try:
            if not path.is_file():
                raise TextlingError(f"The model file {path} is missing. {_RESTORE}")
            if digest is not None and file_digest(path) != digest:
                raise TextlingError(f"The model file {path} is truncated or damaged: its checksum differs. {_RESTORE}")
        except OSError as error:
            raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise TextlingError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise TextlingError(f"The model file {path} is truncated or damaged: {error}. {_RESTORE}") from error

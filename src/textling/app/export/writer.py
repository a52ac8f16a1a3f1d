"""Writes the export of each model, whole or not at all."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import textling
from textling.app.export.graphs import convert, write_operators
from textling.app.export.port import Port
from textling.errors import TextlingError
from textling.runtime.folder import MANIFEST, ModelFolder, file_digest
from textling.runtime.session import import_onnxruntime
from textling.text.paths import replace_folder

FEATURES = ("emoji", "reply", "links")
INDEX = "export.json"

_GUIDES = Path(__file__).parent / "guides"
_PACKAGE = Path(textling.__file__).parent


def export_models(models: Sequence[ModelFolder], output: Path) -> list[Path]:
    """Export each model to the folder of its feature's name in `output`. An untouched earlier export is replaced."""
    features = [model.feature for model in models]
    for model in models:
        if model.feature not in FEATURES:
            raise TextlingError(f"{model.path} holds a model for {model.feature}, which cannot be exported.")
        if features.count(model.feature) > 1:
            raise TextlingError(f"Two of the models are for {model.feature}. Export them to different folders.")
    try:
        for feature in features:
            _check_replaceable(output / feature)
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".exporting-", dir=output) as work:
            for model in models:
                _write(model, Path(work, model.feature))
            for feature in features:
                replace_folder(Path(work, feature), output / feature, Path(work, f"{feature}.replaced"))
    except OSError as error:
        raise TextlingError(f"Cannot write to {output}: {error.strerror}. Choose another folder.") from error
    return [output / feature for feature in features]


def _write(model: ModelFolder, folder: Path) -> None:
    port: Port = import_module(f"textling.app.export.{model.feature}").describe(model)
    (folder / "reference").mkdir(parents=True)
    graphs = {}
    for name in (MANIFEST, *model.files):
        shutil.copyfile(model.path / name, folder / name)
        if name.endswith(".onnx"):
            graphs[name] = convert(folder / name, [inputs for graph, inputs in port.runs if graph == name])
        elif name.endswith(".npz"):
            _unpack_arrays(folder / name)
    for name, content in port.rewritten:
        _write_json(folder / name, content)
    for path in port.rules:
        copy = folder / "rules" / path.relative_to(_PACKAGE / model.feature)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    write_operators([(folder / name).with_suffix(".ort") for name in graphs], folder / "required_operators.config")
    guide = [(_GUIDES / f"{name}.md").read_bytes() for name in (model.feature, "telemetry")]
    (folder / "PORTING.md").write_bytes(b"\n".join(guide))
    _write_json(folder / "specification.json", {"graphs": graphs, **port.specification})
    _write_json(folder / "reference" / "features.json", port.features)
    _write_json(folder / "reference" / "outputs.json", port.outputs)
    versions = {"textling": textling.__version__, "onnxruntime": import_onnxruntime().__version__}
    _write_json(folder / INDEX, {"feature": model.feature, **versions, "files": _digests(folder)})


def _unpack_arrays(archive: Path) -> None:
    """Only Python reads .npz, so each array also becomes a little-endian file, described by a JSON one."""
    described: dict[str, Any] = {}
    with np.load(archive, allow_pickle=False) as arrays:
        for name, array in arrays.items():
            if name in ("texts", "examples"):
                described[name] = json.loads(bytes(array))
            elif array.dtype.kind == "U":
                described[name] = array.tolist()
            else:
                path = archive.with_suffix(f".{Path(name).name}.bin")
                path.write_bytes(array.astype(array.dtype.newbyteorder("<")).tobytes())
                described[name] = {"file": path.name, "type": array.dtype.name, "shape": array.shape}
    _write_json(archive.with_suffix(".json"), described)


def _write_json(path: Path, content: list[Any] | dict[str, Any]) -> None:
    """One entry a line."""
    if isinstance(content, dict):
        entries = (json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in content.items())
    else:
        entries = (json.dumps(entry, ensure_ascii=False) for entry in content)
    opening, closing = "{}" if isinstance(content, dict) else "[]"
    path.write_bytes("\n".join([opening, ",\n".join(entries), closing, ""]).encode("utf-8", "backslashreplace"))


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if not path.is_dir() and path != folder / INDEX)
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def _check_replaceable(folder: Path) -> None:
    if not folder.is_symlink() and (not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))):
        return
    try:
        exported = json.loads((folder / INDEX).read_bytes())["files"]
        untouched = not folder.is_symlink() and _digests(folder).items() <= exported.items()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        untouched = False
    if not untouched:
        raise TextlingError(f"{folder} exists and is not an untouched export. Move it, or choose another folder.")

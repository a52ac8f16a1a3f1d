"""Converts graphs to ONNX Runtime's own format, and lists the operators that a minimal build must hold."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textling.app.export.port import Tensors
from textling.errors import TextlingError
from textling.runtime.session import Session, import_onnxruntime

_TOLERANCE = 1e-4


def convert(graph: Path, runs: Sequence[Tensors]) -> dict[str, Any]:
    """Write the .ort file beside `graph`, check that both agree on `runs`, and describe their inputs and outputs."""
    runtime, converted = import_onnxruntime(), graph.with_suffix(".ort")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # The level above this one lays tensors out for the processor that it runs on, which is not the phone's.
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(converted)
    options.add_session_config_entry("session.save_model_format", "ORT")
    try:
        session = runtime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The runtime's exceptions share no base class.
        raise TextlingError(f"Cannot write {converted.name} ({error}). Check the disk's free space.") from error

    before, after = Session(graph), Session(converted)
    for inputs in runs:
        for expected, found in zip(before.run(inputs), after.run(inputs), strict=True):
            if not np.allclose(expected, found, rtol=_TOLERANCE, atol=_TOLERANCE):
                raise TextlingError(f"{converted.name} does not agree with {graph.name}. Try another onnxruntime.")
    return {"inputs": _signature(session.get_inputs()), "outputs": _signature(session.get_outputs())}


def write_operators(graphs: Sequence[Path], path: Path) -> None:
    """Write the operators and types of .ort `graphs`, as ONNX Runtime's `--include_ops_by_config` takes them."""
    import_onnxruntime()
    # That package imports PyTorch wherever it is installed, which takes seconds, for a tool that is not used here.
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        from onnxruntime.tools.ort_format_model import create_config_from_models
    finally:
        if hidden:
            del sys.modules["torch"]
    logging.getLogger("ort_format_model.utils").setLevel(logging.WARNING)
    create_config_from_models(graphs, path, enable_type_reduction=True)
    # Its comments give the full path of each graph on this machine.
    lines = [line for line in path.read_bytes().splitlines() if not line.startswith(b"#")]
    path.write_bytes(b"\n".join([*lines, b""]))


def _signature(tensors: Sequence[Any]) -> dict[str, Any]:
    return {
        tensor.name: {"type": tensor.type, "shape": [size if isinstance(size, int) else None for size in tensor.shape]}
        for tensor in tensors
    }

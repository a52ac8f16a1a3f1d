"""Turns a PyTorch network into an ONNX graph, and checks the one against the other."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from textling.errors import TextlingError
from textling.runtime.session import Session
from textling.training.quantize import quantize_arithmetic, quantize_weights

Inputs = dict[str, NDArray[Any]]
Precision = Literal["float", "int8", "int8-arithmetic"]

_OPSET = 20
# The largest error allowed, relative to the size of an output.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.2


def export_graph(
    network: torch.nn.Module, examples: Sequence[Inputs], outputs: Sequence[str], path: Path, precision: Precision
) -> float:
    """Write `network` to `path`, and return its largest relative error on `examples`.

    Args:
        examples: Real inputs of several shapes, in the order of the network's arguments. The first is traced;
            each of its axes that may vary must be at least 2 long.
        outputs: Names for what the network returns.
        precision: See `quantize_weights` for int8 and `quantize_arithmetic` for int8-arithmetic.
    """
    model = _trace(network.eval(), examples[0], outputs)
    onnx.save(model, path)
    error = _check(network, examples, path, _FLOAT_TOLERANCE)
    if precision == "float":
        return error
    if precision == "int8-arithmetic":
        quantize_arithmetic(path)
        model = onnx.load(path)
    quantize_weights(model)
    del model.graph.value_info[:]
    onnx.save(model, path)
    return _check(network, examples, path, _INT8_TOLERANCE)


def _trace(network: torch.nn.Module, example: Inputs, outputs: Sequence[str]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            tuple(torch.from_numpy(array) for array in example.values()),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes=tuple(dict.fromkeys(range(a.ndim), torch.export.Dim.AUTO) for a in example.values()),
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def _check(network: torch.nn.Module, examples: Sequence[Inputs], path: Path, tolerance: float) -> float:
    session, worst = Session(path), 0.0
    for example in examples:
        with torch.no_grad():
            result = network(*(torch.from_numpy(array) for array in example.values()))
        expected = [result] if isinstance(result, torch.Tensor) else result
        for name, tensor, exported in zip(session.outputs, expected, session.run(example), strict=True):
            trained = tensor.double().numpy()
            error = float(np.linalg.norm(exported - trained) / max(float(np.linalg.norm(trained)), 1e-9))
            if not error <= tolerance:
                raise TextlingError(
                    f"The exported graph's {name} differs from the trained network's by {error:.2%}, past the "
                    f"{tolerance:.1%} allowed, so no model was written. Train for longer, or at a lower rate."
                )
            worst = max(worst, error)
    return worst

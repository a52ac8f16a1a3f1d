"""Turns a PyTorch network into an ONNX graph, and checks the one against the other."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper

from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session
from textling.training.quantize import quantize_products, quantize_weights

Inputs = dict[str, NDArray[Any]]
Precision = Literal["float", "int8"]
Network = TypeVar("Network", bound=torch.nn.Module)

OPSET = 20
# The largest error of a float graph, relative to the size of an output.
_FLOAT_TOLERANCE = 1e-3
_CHECKED_EXAMPLES = 8


def export_graph(
    network: torch.nn.Module,
    examples: Sequence[Inputs],
    outputs: Sequence[str],
    path: Path,
    precision: Precision,
    fused: bool = False,
) -> None:
    """Write `network` to `path`, after checking its float graph on the first few examples.

    In int8, each large `nn.Linear` multiplies in integers (see `quantize_products`), and other matrices, such as
    embedding tables and convolutions, are stored as int8 (see `quantize_weights`). Whether that is exact enough
    is for the gate to say.

    Args:
        examples: Real inputs, in the order of the network's arguments. The first is traced; each of its axes that
            may vary must be at least 2 long. Together they fix the activations' scales, and larger activations are
            clipped: give some hundreds of texts, of every kind and length, the empty one included.
        outputs: Names for what the network returns.
        fused: See `quantize_products`.
    """
    network.eval()
    onnx.save(model := _trace(network, examples[0], outputs), path)
    if not (error := _error(network, examples[:_CHECKED_EXAMPLES], path)) <= _FLOAT_TOLERANCE:
        raise TextlingError(f"The graph {path.name} differs from the trained network by {error:.2%}, in float.")
    if precision == "int8":
        quantize_products(model, examples, path, fused)
        quantize_weights(model)
        del model.graph.value_info[:]
        onnx.save(model, path)


def load_weights(network: Network, folder: ModelFolder, graph: str) -> Network:
    """`network` with the weights of one of a folder's graphs, to train on from them; see `restore_weights`."""
    if missing := restore_weights(network, folder.file(graph)):
        raise TextlingError(f"{folder.file(graph)} lacks the weights {missing[0]}, so it cannot be fine-tuned.")
    return network


def restore_weights(network: torch.nn.Module, path: Path) -> list[str]:
    """Load an exported graph's weights into `network`, to train on from them. Returns the names not found.

    `network` must have the structure that was exported. A table that has since grown keeps its new rows.
    A graph holds only the parameters that `forward` uses as they are, so do no arithmetic on parameters alone.
    """
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}

    def dequantized(name: str) -> NDArray[Any] | None:
        if f"{name}.levels" in stored:
            gain = stored[f"{name}.gain"][:, None] if f"{name}.gain" in stored else 1
            return np.asarray(stored[f"{name}.levels"] * stored[f"{name}.unit"] / stored[f"{name}.step"] * gain)
        for values, scale in ((f"{name}.int8", f"{name}.half"), (f"{name}_quantized", f"{name}_scale")):
            if values in stored:
                return np.asarray(stored[values] * stored[scale].astype(np.float32))
        return stored.get(name)

    missing = []
    for name, tensor in network.state_dict().items():
        values = dequantized(name)
        if values is None:
            # Transposed by our exporter, or by the runtime's quantiser.
            transposed = (dequantized(name + suffix) for suffix in (".T", "_Transposed"))
            values = next((found.T for found in transposed if found is not None), None)
        elif f"{name}_quantized" in stored:
            # The runtime's quantiser transposes a linear layer's matrix without renaming it.
            owner = network.get_submodule(name.rpartition(".")[0])
            values = values.T if isinstance(owner, torch.nn.Linear) else values
        if values is None:
            missing.append(name)
        else:
            tensor[tuple(slice(size) for size in values.shape)] = torch.tensor(values)
    return missing


def _trace(network: torch.nn.Module, example: Inputs, outputs: Sequence[str]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            tuple(torch.from_numpy(array) for array in example.values()),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes=tuple(dict.fromkeys(range(a.ndim), torch.export.Dim.AUTO) for a in example.values()),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    _name_transposed_weights(graph, network)
    return model


def _name_transposed_weights(graph: onnx.GraphProto, network: torch.nn.Module) -> None:
    """Store each transposed matrix as NAME.T, where the runtime's quantiser and `restore_weights` can find it."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for node in list(graph.node):
        source = stored.get(node.input[0]) if node.op_type == "Transpose" else None
        if source is not None and len(source.dims) == 2:
            stored[node.output[0]] = graph.initializer.add()
            stored[node.output[0]].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(source).T, node.output[0]))
            graph.node.remove(node)
    weights = {name: tensor.detach().numpy() for name, tensor in network.state_dict().items()}
    renamed = {
        old: f"{name}.T"
        for old, tensor in stored.items()
        for name, values in weights.items()
        if old not in weights
        and values.shape[::-1] == tuple(tensor.dims)
        and values.ndim == 2
        and np.array_equal(values.T, numpy_helper.to_array(tensor))
    }
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    wanted = {name for node in graph.node for name in node.input} | {output.name for output in graph.output}
    for old, tensor in stored.items():
        tensor.name = renamed.get(old, old)
        if tensor.name in wanted:
            wanted.remove(tensor.name)
        else:
            graph.initializer.remove(tensor)


def _error(network: torch.nn.Module, examples: Sequence[Inputs], path: Path) -> float:
    session, errors = Session(path), []
    for example in examples:
        with torch.no_grad():
            result = network(*(torch.from_numpy(array) for array in example.values()))
        expected = [result] if isinstance(result, torch.Tensor) else result
        for tensor, exported in zip(expected, session.run(example), strict=True):
            trained = tensor.double().numpy()
            errors.append(np.linalg.norm(exported - trained) / max(float(np.linalg.norm(trained)), 1e-9))
    return float(np.max(errors))

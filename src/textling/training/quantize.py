"""Stores a graph's weights as 8-bit integers."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from textling.runtime.session import Session, import_onnxruntime

_SMALLEST_QUANTIZED = 1024
_LARGEST_RESTORED_TABLE = 2_000_000
HEADROOM = 1.1
"""How far past the values seen in calibration an activation may go."""
LARGEST_WEIGHT = 63
"""Seven-bit weights keep processors without VNNI from saturating."""


def quantize_weights(model: onnx.ModelProto) -> None:
    """Store each large float matrix as int8 with a scale for each channel; the arithmetic stays in float.

    So a row's result never depends on its batch. The runtime restores the weights once, on loading;
    large embedding tables stay int8 in memory and only the rows looked up are restored.
    """
    graph = model.graph
    readers: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)

    restoring: list[NodeProto] = []
    tables: set[str] = set()
    for tensor in list(graph.initializer):
        if tensor.data_type != TensorProto.FLOAT or len(tensor.dims) < 2 or np.prod(tensor.dims) < _SMALLEST_QUANTIZED:
            continue
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        channel = _channel_axis(readers[name][0], weights.ndim)
        others = tuple(axis for axis in range(weights.ndim) if axis != channel)
        if weights.shape[channel] * 2 > weights.size:
            continue  # The scales would take as much room as the weights.
        # Half-precision scales halve their share of a narrow table.
        scale = np.maximum(np.abs(weights).max(axis=others, keepdims=True) / 127, 1e-7).astype(np.float16)
        rounded = np.clip(np.round(weights / scale), -127, 127).astype(np.int8)
        graph.initializer.remove(tensor)
        graph.initializer.append(numpy_helper.from_array(rounded, f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.half"))
        restoring.append(helper.make_node("Cast", [f"{name}.half"], [f"{name}.scale"], to=TensorProto.FLOAT))
        if weights.size > _LARGEST_RESTORED_TABLE and all(_looks_up_rows(node, name) for node in readers[name]):
            tables.add(name)
        else:
            restoring += _restore(name)

    nodes = restoring
    for node in graph.node:
        if node.op_type == "Gather" and node.input[0] in tables:
            (table, rows), (result,) = node.input, node.output
            for part in ("int8", "scale"):
                nodes.append(helper.make_node("Gather", [f"{table}.{part}", rows], [f"{result}.{part}"]))
            nodes += _restore(result)
        else:
            nodes.append(NodeProto.FromString(node.SerializeToString()))
    del graph.node[:]
    graph.node.extend(nodes)


def quantize_arithmetic(path: Path) -> None:
    """Make a graph multiply its matrices in int8, which is quicker for wide layers.

    The activations' scale is then taken over the whole input, so such a graph must be run on one text at a time.
    """
    import_onnxruntime()
    from onnxruntime.quantization import quantize_dynamic

    # The quantiser logs advice about steps that the exporter has already taken.
    logging.disable(logging.WARNING)
    try:
        # Seven-bit weights keep processors without VNNI from saturating.
        quantize_dynamic(path, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)


def quantize_calibrated(path: Path, examples: Sequence[dict[str, NDArray[Any]]]) -> None:
    """Make a graph multiply its matrices in int8, with activation scales fixed by what `examples` reach.

    Fixed scales and integer sums give a row the same result in any batch, to the last bit.
    """
    model = onnx.load(path)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type in ("MatMul", "Gemm") and node.input[1] in stored]
    ranges = _ranges(model, {node.input[0] for node in products}, examples, path)

    nodes: list[NodeProto] = []
    for node in graph.node:
        if node not in products:
            nodes.append(NodeProto.FromString(node.SerializeToString()))
            continue
        (source, name, *bias), (result,) = node.input, node.output
        weights = numpy_helper.to_array(stored[name])
        weights = weights.T if _attribute(node, "transB") else weights
        scale = np.maximum(np.abs(weights).max(axis=0) / LARGEST_WEIGHT, 1e-9)
        low, high = ranges[source]
        step = np.float32(max(high - low, 1e-6) / 255)
        graph.initializer.remove(stored[name])
        for key, value in {
            f"{name}_quantized": np.round(weights / scale).astype(np.int8),
            f"{name}_scale": scale,
            f"{result}.step": step,
            f"{result}.zero": np.uint8(round(-low / step)),
        }.items():
            graph.initializer.append(numpy_helper.from_array(np.asarray(value), key))
        nodes += [
            helper.make_node("QuantizeLinear", [source, f"{result}.step", f"{result}.zero"], [f"{result}.in"]),
            helper.make_node("MatMulInteger", [f"{result}.in", f"{name}_quantized", f"{result}.zero"], [f"{result}.i"]),
            helper.make_node("Cast", [f"{result}.i"], [f"{result}.sum"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{result}.step", f"{name}_scale"], [f"{result}.unit"]),
            helper.make_node("Mul", [f"{result}.sum", f"{result}.unit"], [f"{result}.product" if bias else result]),
            *([helper.make_node("Add", [f"{result}.product", *bias], [result])] if bias else []),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
    onnx.save(model, path)


def _ranges(
    model: onnx.ModelProto, names: set[str], examples: Sequence[dict[str, NDArray[Any]]], scratch: Path
) -> dict[str, tuple[float, float]]:
    """The lowest and highest value of each named tensor, with zero included and some room to spare."""
    probe = onnx.ModelProto.FromString(model.SerializeToString())
    probe.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names)
    onnx.save(probe, scratch)
    session, ranges = Session(scratch), dict.fromkeys(names, (0.0, 0.0))
    for example in examples:
        for name, values in zip(session.outputs, session.run(example), strict=True):
            if name in names:
                low, high = ranges[name]
                ranges[name] = min(low, HEADROOM * float(values.min())), max(high, HEADROOM * float(values.max()))
    return ranges


def _attribute(node: NodeProto, name: str) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), 0)


def _looks_up_rows(node: NodeProto, table: str) -> bool:
    return node.op_type == "Gather" and node.input[0] == table and _attribute(node, "axis") == 0


def _channel_axis(reader: NodeProto, dimensions: int) -> int:
    if reader.op_type == "MatMul" or (reader.op_type == "Gemm" and not _attribute(reader, "transB")):
        return dimensions - 1
    return 1 if reader.op_type == "LSTM" else 0


def _restore(name: str) -> list[NodeProto]:
    return [
        helper.make_node("Cast", [f"{name}.int8"], [f"{name}.float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]),
    ]

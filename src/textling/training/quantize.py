"""Stores a graph's weights as 8-bit integers."""

import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from textling.runtime.session import import_onnxruntime

_SMALLEST_QUANTIZED = 1024


def quantize_weights(model: onnx.ModelProto) -> None:
    """Store each large float matrix as int8 with a scale for each channel; the arithmetic stays in float.

    So a row's result never depends on its batch. The runtime restores dense weights once, on loading;
    embedding tables stay int8 in memory and only the rows looked up are restored.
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
        if all(_looks_up_rows(node, name) for node in readers[name]):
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

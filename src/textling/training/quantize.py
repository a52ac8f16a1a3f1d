"""Stores a graph's weights as 8-bit integers, and makes its large products integer arithmetic."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from textling.runtime.session import Session

_SMALLEST_QUANTIZED = 1024
_LARGEST_RESTORED_TABLE = 2_000_000
_SMALLEST_INTEGER_PRODUCT = 16_384
_SAMPLED_ROWS = 1024
_EVENINGS = (0.0, 0.25, 0.5, 0.75, 1.0)
# A product that integers would upset by more than this share of its result computes in float.
_LARGEST_PRODUCT_ERROR = 0.1
_RUNTIME_DOMAIN, _ONE = "com.microsoft", "products.one"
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
    readers = _readers(graph)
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


class _Seen(NamedTuple):
    """What calibration saw of a product's input: each channel's range, and some rows."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    rows: NDArray[np.float32]


def quantize_products(
    model: onnx.ModelProto, examples: Sequence[dict[str, NDArray[Any]]], scratch: Path, fused: bool
) -> None:
    """Multiply by each large matrix in integers, with scales fixed by what the inputs reach on `examples`.

    Fixed scales keep a row's result apart from whatever shares its batch. A few of a transformer's channels are
    a hundred times larger than the rest, and would leave those no levels. So each channel has a gain, which
    the matrix's row for it undoes, as in SmoothQuant (Xiao and others, 2023).

    Args:
        fused: Scale each product and add its bias in one operator of ONNX Runtime's own, in place of four standard
            ones. The runtime does not fuse them by itself where the scales are fixed.
    """
    graph = model.graph
    readers, matrices = _readers(graph), {}
    for tensor in graph.initializer:
        uses = {_attribute(node, "transB") if _multiplies(node, tensor.name) else None for node in readers[tensor.name]}
        if len(tensor.dims) == 2 and np.prod(tensor.dims) >= _SMALLEST_INTEGER_PRODUCT and uses in ({0}, {1}):
            matrices[tensor.name] = tensor
    seen = _calibrate(model, {name: [node.input[0] for node in readers[name]] for name in matrices}, examples, scratch)

    replaced: dict[str, list[NodeProto]] = {}
    for name, tensor in matrices.items():
        transposed, weights = _attribute(readers[name][0], "transB"), numpy_helper.to_array(tensor)
        error, parts = _best_integers(weights.T if transposed else weights, seen[name])
        if error <= _LARGEST_PRODUCT_ERROR:
            prefix = f"{name}.T" if transposed else name
            graph.initializer.remove(tensor)
            graph.initializer.extend(numpy_helper.from_array(v, f"{prefix}.{part}") for part, v in parts.items())
            replaced |= {
                node.output[0]: _integer_product(node, prefix, "gain" in parts, fused) for node in readers[name]
            }
    if fused:
        model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
        graph.initializer.append(numpy_helper.from_array(np.ones((), np.float32), _ONE))
    nodes = [
        new for n in graph.node for new in replaced.get(n.output[0], [NodeProto.FromString(n.SerializeToString())])
    ]
    del graph.node[:]
    graph.node.extend(nodes)


def _calibrate(
    model: onnx.ModelProto, sources: dict[str, list[str]], examples: Sequence[dict[str, NDArray[Any]]], scratch: Path
) -> dict[str, _Seen]:
    """For each matrix, what the tensors in `sources` that it multiplies hold on `examples`."""
    if not sources:
        return {}
    probe = onnx.ModelProto.FromString(model.SerializeToString())
    watched = {name for names in sources.values() for name in names} - {output.name for output in model.graph.output}
    probe.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in watched)
    onnx.save(probe, scratch)
    session, rng = Session(scratch), np.random.default_rng(0)
    ranges: dict[str, tuple[Any, Any]] = dict.fromkeys(sources, (0, 0))
    samples: dict[str, list[NDArray[np.float32]]] = defaultdict(list)
    for example in examples:
        tensors = dict(zip(session.outputs, session.run(example), strict=True))
        for matrix, names in sources.items():
            rows = np.concatenate([tensors[name].reshape(-1, tensors[name].shape[-1]) for name in names])
            low, high = ranges[matrix]
            ranges[matrix] = np.minimum(low, rows.min(0, initial=0)), np.maximum(high, rows.max(0, initial=0))
            samples[matrix].append(rows[rng.permutation(len(rows))[: 1 + _SAMPLED_ROWS // len(examples)]])
    return {matrix: _Seen(*ranges[matrix], np.concatenate(samples[matrix])) for matrix in sources}


def _best_integers(weights: NDArray[np.float32], seen: _Seen) -> tuple[float, dict[str, NDArray[Any]]]:
    """The parts of the integer product that is nearest to `seen.rows @ weights`, and its mean relative error."""
    exact, sizes = seen.rows @ weights, np.maximum(seen.high, -seen.low)
    # A channel that was quiet in calibration may not stay so, and must not be amplified.
    typical = max(float(np.median(sizes)), 1e-3 * float(sizes.max()), 1e-6)
    tried = []
    for evening in _EVENINGS:
        gain = ((typical / np.maximum(sizes, typical)) ** evening).astype(np.float32)
        low, high = HEADROOM * (seen.low * gain).min(), HEADROOM * (seen.high * gain).max()
        step = np.float32(max(high - low, 1e-6) / 255)
        zero = np.round(-low / step)
        scale = np.maximum(np.abs(weights / gain[:, None]).max(axis=0) / LARGEST_WEIGHT, 1e-9)
        levels = np.round(weights / gain[:, None] / scale)
        result = np.round(seen.rows * gain / step) @ levels * (step * scale)
        error = np.mean(np.linalg.norm(result - exact, axis=1) / np.maximum(np.linalg.norm(exact, axis=1), 1e-6))
        parts = {"levels": levels.astype(np.int8), "unit": (step * scale).astype(np.float32), "step": np.array(step)}
        tried.append((float(error), parts | {"zero": np.array(zero, np.uint8)} | ({"gain": gain} if evening else {})))
    best = min(tried, key=lambda attempt: attempt[0])
    # Gains cost a pass over the input.
    return tried[0] if tried[0][0] <= 1.1 * best[0] else best


def _integer_product(node: NodeProto, matrix: str, has_gain: bool, fused: bool) -> list[NodeProto]:
    (source, _, *bias), (result,) = node.input, node.output
    steps: list[tuple[str, list[str], dict[str, Any]]] = [
        *([("Mul", [f"{matrix}.gain"], {})] if has_gain else []),
        ("QuantizeLinear", [f"{matrix}.step", f"{matrix}.zero"], {}),
        ("MatMulInteger", [f"{matrix}.levels", f"{matrix}.zero"], {}),
        ("Cast", [], {"to": TensorProto.FLOAT}),
        ("Mul", [f"{matrix}.unit"], {}),
        *([("Add", bias, {})] if bias else []),
    ]
    if fused:
        # The input's step is already part of the unit.
        operands = [f"{matrix}.levels", _ONE, f"{matrix}.unit", f"{matrix}.zero", "", *bias]
        steps[1 + has_gain :] = [("MatMulIntegerToFloat", operands, {"domain": _RUNTIME_DOMAIN})]
    names = [source, *(f"{result}.{index}" for index in range(1, len(steps))), result]
    return [
        helper.make_node(operator, [names[index], *others], [names[index + 1]], **attributes)
        for index, (operator, others, attributes) in enumerate(steps)
    ]


def _readers(graph: onnx.GraphProto) -> dict[str, list[NodeProto]]:
    readers: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
    return readers


def _multiplies(node: NodeProto, matrix: str) -> bool:
    """Whether the node is a plain `rows @ matrix`, with or without a bias."""
    scaled = any(attribute.f != 1 for attribute in node.attribute if attribute.name in ("alpha", "beta"))
    return node.op_type in ("MatMul", "Gemm") and node.input[1] == matrix and not (scaled or _attribute(node, "transA"))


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

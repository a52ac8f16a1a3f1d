"""Writes the convolutional classifier as a graph that stays in 8 bits from the word table to the logits.

On one short text each node costs about as much as its arithmetic, and tracing gives nearly twice as many. The scales
are fixed and the sums are integers, so a text gets the same result in any batch, to the last bit.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from textling.training.emoji.networks import ConvolutionEncoder, EmojiClassifier
from textling.training.graph import OPSET, Inputs
from textling.training.quantize import HEADROOM, LARGEST_WEIGHT

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = ("QLinearConv", "QLinearAdd", "NhwcMaxPool", "QLinearGlobalAveragePool", "QGemm")
_IR_VERSION = 10
_WEIGHT_ZERO = np.int8(0)
# It keeps a bias, which is counted in steps of the weights, within 32 bits.
_SMALLEST_SCALE = 1e-5
# It keeps the feedback steady where the examples are few.
_DAMPING = 0.05


class _Grid(NamedTuple):
    """The byte `b` stands for `(b - zero) * step`."""

    step: np.float32
    zero: np.uint8

    @classmethod
    def covering(cls, low: float, high: float) -> "_Grid":
        low, high = min(low, 0), max(high, 0)
        step = max(high - low, 0.01) / 255
        return cls(np.float32(step), np.uint8(round(-low / step)))

    def reaching_down(self, depth: float) -> "_Grid":
        """The same step, with room for `depth` below zero."""
        return self._replace(zero=np.uint8(np.clip(np.ceil(depth / self.step), 0, 255)))


class _Graph:
    """Nodes and their constants. Weights keep the network's names, so that `restore_weights` finds them.

    Args:
        inputs: What the fully connected layers were given, by name, which guides their rounding.
    """

    def __init__(self, network: nn.Module, inputs: dict[str, NDArray[np.float32]]) -> None:
        self._inputs = inputs
        self.weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any, name: str = "") -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name or f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, whose inputs are names or constants, and name its result."""
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        result, domain = f"{operator}_{len(self.nodes)}", _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def stored(self, name: str) -> str:
        return self.constant(self.weights[name], name)

    def table(self, name: str, grid: _Grid) -> tuple[str, str, str]:
        """A table's bytes, step and zero."""
        values = np.clip(np.round(self.weights[name] / grid.step) + grid.zero, 0, 255).astype(np.uint8)
        parts = {"uint8": values, "step": grid.step, "zero": grid.zero}
        table, step, zero = (self.constant(value, f"{name}.{part}") for part, value in parts.items())
        return table, step, zero

    def matrix(self, layer: str, *, by_column: bool) -> tuple[str, str]:
        """A layer's weights, shape (inputs, outputs), and their scale: one in all, or one for each column."""
        weights = self.weights[f"{layer}.weight"].T
        scale = np.maximum(np.abs(weights).max(axis=0 if by_column else None) / LARGEST_WEIGHT, _SMALLEST_SCALE)
        if layer not in self._inputs:
            rounded = np.round(weights / scale).astype(np.int8)
        else:
            rounded = _round_with_feedback(weights / scale, self._inputs[layer])
            # The bias takes back what rounding adds to the average text.
            self.weights[f"{layer}.bias"] -= self._inputs[layer].mean(axis=0) @ (rounded * scale - weights)
        return self.constant(rounded, f"{layer}.weight_quantized"), self.constant(scale, f"{layer}.weight_scale")

    def bias(self, layer: str, unit: str, less: str | None = None) -> str:
        """A layer's bias as a count of `unit`. The runtime works it out once, on loading."""
        count = self.add("Round", self.add("Div", self.stored(f"{layer}.bias"), unit))
        return self.add("Cast", self.add("Sub", count, less) if less else count, to=TensorProto.INT32)


class IntegerClassifier(nn.Module):
    """A classifier with a `ConvolutionEncoder`, for `export_graph`."""

    def __init__(self, classifier: EmojiClassifier) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, ids: Tensor) -> Tensor:
        probabilities: Tensor = self.classifier(ids)
        return probabilities

    def integer_graph(self, examples: Sequence[Inputs], outputs: Sequence[str]) -> onnx.ModelProto:
        """The graph, with its steps fixed by what `examples` reach."""
        network = deepcopy(self.classifier)
        encoder = network.encoder
        assert isinstance(encoder, ConvolutionEncoder)
        layers = [encoder.hidden, encoder.projection, network.output]
        _equalise(layers)
        inputs = _inputs(network, layers, examples)
        pooled, hidden, projected = [(HEADROOM * given.min(), HEADROOM * given.max()) for given in inputs]

        graph = _Graph(network, dict(zip(("encoder.hidden", "encoder.projection", "output"), inputs, strict=True)))
        # Looking rows up by place is quicker than slicing them.
        places = graph.add("Range", 0, graph.add("Squeeze", graph.add("Shape", "ids", start=1)), 1)
        grid = _Grid.covering(*projected)
        vector = _encode(graph, places, pooled, _Grid.covering(*hidden), grid)
        # Scaling the columns afterwards is quicker than asking the product to.
        weights, scales = graph.matrix("output", by_column=True)
        bias = graph.bias("output", graph.add("Mul", scales, grid.step))
        logits = graph.add("QGemm", vector, *grid, weights, np.float32(1), _WEIGHT_ZERO, bias)
        probabilities = graph.add("Softmax", graph.add("Mul", logits, scales))
        if network.keywords is not None:
            _mix_keywords(graph, probabilities, places)
        graph.nodes[-1].output[:] = outputs

        ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "count"])
        result = helper.make_tensor_value_info(outputs[0], TensorProto.FLOAT, ["batch", network.output.out_features])
        return helper.make_model(
            helper.make_graph(graph.nodes, "emoji", [ids], [result], graph.constants),
            opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=_IR_VERSION,
        )


def _encode(graph: _Graph, places: str, pooled_range: tuple[float, float], hidden: _Grid, projected: _Grid) -> str:
    """`ConvolutionEncoder.forward`. Each ReLU is free: a grid whose zero is 0 has no byte for a negative value."""
    embedding, position = graph.weights["encoder.embedding.weight"], graph.weights["encoder.position"]
    (longest, width), size = position.shape, embedding.shape[1]
    table, *word_grid = graph.table("encoder.embedding.weight", _Grid.covering(embedding.min(), embedding.max()))
    words = graph.add("Gather", table, "ids")

    # With one step for phrases, positions and their sums, adding is exact on every processor.
    low, high = pooled_range
    lift, drop = max(position.max(), 0), max(-position.min(), 0)
    pooled = _Grid.covering(0, high + max(lift + drop, -low))
    phrase_grid, mean_grid = pooled.reaching_down(lift), pooled.reaching_down(-low)
    weights, scales = graph.matrix("encoder.convolution", by_column=True)
    kernel = graph.add("Transpose", graph.add("Reshape", weights, [-1, size, width]), perm=[2, 1, 0])
    phrases = graph.add(
        "QLinearConv", words, *word_grid, kernel, scales, _WEIGHT_ZERO, *phrase_grid, pads=[1, 1], channels_last=1
    )
    table, *position_grid = graph.table("encoder.position", pooled.reaching_down(drop))
    positions = graph.add("Gather", table, places)
    phrases = graph.add("QLinearAdd", phrases, *phrase_grid, positions, *position_grid, *pooled)
    largest = graph.add("NhwcMaxPool", phrases, kernel_shape=[longest], strides=[longest], auto_pad="SAME_UPPER")
    mean = graph.add("QLinearGlobalAveragePool", words, *word_grid, *mean_grid, channels_last=1)
    vector = graph.add("Flatten", graph.add("Concat", largest, mean, axis=2))

    # A product takes one zero for its whole input, so the mean's own is taken out through the bias.
    weights, scale = graph.matrix("encoder.hidden", by_column=False)
    zeros = np.repeat(np.array([0, mean_grid.zero], np.float32), [width, size])
    excess = graph.add("MatMul", zeros, graph.add("Cast", weights, to=TensorProto.FLOAT))
    bias = graph.bias("encoder.hidden", graph.add("Mul", scale, pooled.step), excess)
    vector = graph.add("QGemm", vector, *pooled, weights, scale, _WEIGHT_ZERO, bias, *hidden)

    weights, scale = graph.matrix("encoder.projection", by_column=False)
    bias = graph.bias("encoder.projection", graph.add("Mul", scale, hidden.step))
    return graph.add("QGemm", vector, *hidden, weights, scale, _WEIGHT_ZERO, bias, *projected)


def _mix_keywords(graph: _Graph, probabilities: str, places: str) -> None:
    """`KeywordTable.forward`."""
    # At full width, it multiplies in one pass rather than one for each word.
    reach = graph.weights["keywords.reach"].repeat(graph.weights["keywords.shares"].shape[1], axis=1)
    shares = graph.add("Gather", graph.stored("keywords.shares"), "ids")
    shares = graph.add("Flatten", graph.add("Mul", shares, graph.add("Gather", reach, places)))
    table = graph.add("Cast", graph.stored("keywords.emoji"), to=TensorProto.INT32)
    emoji = graph.add("Flatten", graph.add("Gather", table, "ids"))
    mixed = graph.add("ScatterElements", probabilities, emoji, shares, axis=1, reduction="add")
    graph.add("LpNormalization", mixed, p=1)


def _round_with_feedback(weights: NDArray[np.float32], inputs: NDArray[np.float32]) -> NDArray[np.int8]:
    """Round one input's weights at a time, and let the later inputs that vary with it make up for the error.

    This is the method of GPTQ (Frantar et al., 2022).
    """
    covariance = np.cov(inputs, rowvar=False)
    covariance += (_DAMPING * covariance.diagonal().mean() + 1e-12) * np.eye(len(covariance))
    feedback, weights = np.linalg.cholesky(np.linalg.inv(covariance)).T, weights.copy()
    for row in range(len(weights)):
        rounded = weights[row].round().clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        weights[row + 1 :] -= np.outer(feedback[row, row + 1 :] / feedback[row, row], weights[row] - rounded)
        weights[row] = rounded
    return weights.astype(np.int8)


@torch.no_grad()
def _equalise(layers: Sequence[nn.Linear]) -> None:
    """Give each unit of a layer the same largest weight, so that one scale serves all; the next layer undoes it."""
    for layer, following in pairwise(layers):
        largest = layer.weight.abs().amax(dim=1)
        # A unit that has all but died is not blown up.
        excess = (largest / largest[largest > 0].median()).clamp(min=0.25)
        layer.weight.div_(excess[:, None])
        layer.bias.div_(excess)
        following.weight.mul_(excess)


@torch.no_grad()
def _inputs(network: nn.Module, layers: Sequence[nn.Module], examples: Sequence[Inputs]) -> list[NDArray[np.float32]]:
    """What each of `layers` is given, a row for each text."""
    seen: dict[nn.Module, list[NDArray[Any]]] = {layer: [] for layer in layers}
    for layer in layers:
        layer.register_forward_pre_hook(lambda layer, inputs: seen[layer].append(inputs[0].numpy()))
    for example in examples:
        network(torch.from_numpy(example["ids"]))
    return [np.concatenate(rows) for rows in seen.values()]

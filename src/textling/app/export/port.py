"""What each feature hands to the exporter."""

from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

Tensors: TypeAlias = dict[str, NDArray[Any]]


class Port(NamedTuple):
    """The contract between textling and a port of one model."""

    specification: dict[str, Any]
    """The constants that textling's code holds, and the model folder does not."""
    features: list[dict[str, Any]]
    """For each reference input, what goes into the graphs."""
    outputs: list[dict[str, Any]]
    """For each reference input, what the user is shown."""
    runs: list[tuple[str, Tensors]]
    """Inputs for each graph, with which its conversion is checked."""
    rules: tuple[Path, ...] = ()
    """Data files of the package that a port needs too."""
    rewritten: tuple[tuple[str, Any], ...] = ()
    """JSON files of the model that people edit, by name, as textling reads them: a port need not normalise them."""


def listed(tensors: Tensors) -> dict[str, Any]:
    """Tensors as nested lists."""
    return {name: tensor.tolist() for name, tensor in tensors.items()}

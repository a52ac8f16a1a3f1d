"""Reads the file that describes a server's experiment."""

from pydantic import Field, ValidationError

from textling.app.server.responses import describe
from textling.app.server.schemas import Body
from textling.errors import TextlingError
from textling.files import read_toml
from textling.text.paths import StrPath


class Variant(Body):
    """How one group of users gets its emoji. `model` is a folder, relative to the file."""

    weight: float = 1.0
    model: str | None = None
    favorites: bool = True
    alpha: float | None = Field(default=None, ge=0, lt=1)


class ExperimentFile(Body):
    """A name, and a table of settings for each variant."""

    name: str
    variants: dict[str, Variant]


def read_experiment(path: StrPath) -> ExperimentFile:
    """The checked contents of a TOML file."""
    try:
        return ExperimentFile.model_validate(read_toml(path))
    except ValidationError as error:
        raise TextlingError(
            f"{path}: {describe(error.errors())} An experiment has a name and [variants.NAME] tables, "
            f"which may set {', '.join(Variant.model_fields)}."
        ) from error

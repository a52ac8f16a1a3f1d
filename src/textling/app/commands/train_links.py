"""`textling train links`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    BaseOption,
    CacheOption,
    DataOption,
    JsonOption,
    KeepOption,
    OutputOption,
)
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra


def train_links(
    output: OutputOption,
    data: DataOption = None,
    values: Annotated[
        list[str] | None, typer.Option(metavar="TYPE=FILE", help="Example values of a type of your own. Repeatable.")
    ] = None,
    messages: Annotated[
        list[Path] | None, typer.Option(help="A file or folder of labelled messages. Repeatable.")
    ] = None,
    base: BaseOption = None,
    recipe: Annotated[str, typer.Option(help="A bundled recipe's name, or a .toml file.")] = "default",
    steps: Annotated[int | None, typer.Option(min=1, help="Batches in an epoch. Default: the recipe's.")] = None,
    cache: CacheOption = None,
    keep_checkpoints: KeepOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train the networks that find addresses, phone numbers and your own types.

    With --data alone, rebuilds the bundled model. With --values or --messages, teaches a model more.
    """
    files: dict[str, Path] = {}
    for entry in values or ():
        kind, _, path = entry.partition("=")
        if not kind or not path or kind in files:
            raise TextlingError(
                f"--values takes TYPE=FILE, once for each type, as in ticket=tickets.txt; not {entry!r}."
            )
        files[kind] = Path(path).expanduser()
    require_extra("train", "torch", "onnx", "onnxscript", "pydantic", "safetensors")
    from textling.training.links.train import train_links_model
    from textling.training.recipe import load_recipe

    scores = train_links_model(
        load_recipe("links", recipe),
        output,
        data=data,
        values=files,
        messages=messages or (),
        base=base,
        steps=steps,
        cache_folder=cache,
        keep_checkpoints=keep_checkpoints,
    )
    show_tables(scores, as_json)

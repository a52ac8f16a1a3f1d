"""`textling export`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.console import tidy_if_terminated
from textling.text.controls import printable


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="Gets a folder for each model: emoji, reply, links.")],
    models: Annotated[
        list[str] | None,
        typer.Argument(help="Model folders, or emoji, reply or links for a bundled one. Default: all three."),
    ] = None,
    model: Annotated[list[Path] | None, typer.Option(help="A model folder, even one named as a feature.")] = None,
) -> None:
    """Write what an Android, iOS or web app needs to run a model."""
    from textling.app.export.writer import FEATURES, export_models
    from textling.runtime.folder import ModelFolder

    names = models or (() if model else FEATURES)
    folders = [ModelFolder(None, name) if name in FEATURES else ModelFolder(name, None) for name in names]
    folders += [ModelFolder(path, None) for path in model or ()]
    with tidy_if_terminated():
        written = export_models(folders, output)
    for folder in written:
        print(printable(f"Wrote {folder}. Start with its PORTING.md."))

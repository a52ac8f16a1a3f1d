"""`textling eval links`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    JsonOption,
    ModelOption,
)
from textling.app.console import show_tables


def eval_links(
    files: Annotated[list[Path], typer.Argument(help="Files or folders of labelled messages.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score links by type and script, beside a trivial baseline."""
    from textling.evaluation.links import evaluate_links

    show_tables(evaluate_links(files, model), as_json)

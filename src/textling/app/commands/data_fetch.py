"""`textling data fetch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from textling.app.commands.options import (
    JsonOption,
)
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra


def data_fetch(
    feature: Annotated[Literal["emoji", "reply", "links"], typer.Argument(help="Whose sources to fetch.")],
    data: Annotated[Path, typer.Option(help="The folder to fill, which `textling train --data` reads.")] = Path("data"),
    only_list: Annotated[bool, typer.Option("--list", help="Show the sources and their terms; fetch nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Download, check and convert a feature's public training data. Run it again to resume."""
    require_extra("train", "pydantic")
    from textling.training.data.fetch import fetch_sources, sources_table
    from textling.training.sources import load_sources

    sources = load_sources(feature)
    failed = [] if only_list else fetch_sources(sources, data)
    show_tables([sources_table(sources, data)], as_json)
    if failed:
        raise TextlingError(f"Could not fetch {', '.join(failed)}. Run this again to resume, or train without them.")

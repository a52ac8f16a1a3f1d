"""`textling eval ratings`"""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    JsonOption,
    ModelOption,
)
from textling.app.console import show_tables
from textling.text.controls import printable


def eval_ratings(
    folder: Annotated[Path, typer.Argument(help="The study's folder.")],
    write: Annotated[
        Path | None, typer.Option(help="Start a study: write blank sheets from these conversations.")
    ] = None,
    dialogues: Annotated[int, typer.Option(help="How many dialogues to rate, each with and without emoji.")] = 40,
    raters: Annotated[int, typer.Option(help="How many sheets to write.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Decides the sample and the orders.")] = 0,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write blind sheets on which people rate replies with and without emoji, or summarise filled-in ones."""
    from textling.evaluation.ratings import KEY, SHEETS, summarise, write_sheets
    from textling.evaluation.reply_data import read_conversations
    from textling.reply import ReplySuggester

    if write is None:
        show_tables([summarise(folder, seed)], as_json)
        return
    write_sheets(ReplySuggester(model), read_conversations([write]), folder, dialogues, raters, seed)
    print(printable(f"Give each rater one sheet from {folder / SHEETS}, and keep {KEY} from them."))

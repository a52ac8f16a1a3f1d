"""`textling train emoji`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    BaseOption,
    CacheOption,
    ColumnOption,
    DataOption,
    JsonOption,
    KeepOption,
    MeOption,
    OutputOption,
)
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra


def train_emoji(
    files: Annotated[list[Path] | None, typer.Argument(help="Your messages: chat exports, text or tables.")] = None,
    output: OutputOption = Path("emoji-model"),
    data: DataOption = None,
    recipe: Annotated[str | None, typer.Option(help="A bundled recipe's name, or a .toml file.")] = None,
    base: BaseOption = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start a new network and vocabulary.")] = False,
    column: ColumnOption = "text",
    me: MeOption = None,
    language: Annotated[str | None, typer.Option(help="Keep only messages in this language, such as en.")] = None,
    sentences: Annotated[list[Path] | None, typer.Option(help="Also learn from `textling augment` output.")] = None,
    classes: Annotated[int | None, typer.Option(min=2, help="Learn only this many of the commonest emoji.")] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="The layers of a MobileBERT or LSTM recipe.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the data.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Seeds the weights and the order of the data.")] = None,
    as_float: Annotated[bool, typer.Option("--float", help="Export float weights in place of int8.")] = False,
    cache: CacheOption = None,
    keep_checkpoints: KeepOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train an emoji model on your own messages, or on the public data. Run it again to resume."""
    if bool(files) == bool(data):
        raise TextlingError("Give either files of your own messages, or --data with the public data folder.")
    if data and (base or language or me):
        raise TextlingError("--base, --language and --me apply to your own messages, not to --data.")
    require_extra("train", "torch", "onnxscript")
    from textling.evaluation.emoji_examples import own_parts
    from textling.training.emoji.build import Run, train_on_messages, train_on_public_data

    changes = {
        "data": {"classes": classes},
        "network": {"layers": layers},
        "schedule": {"epochs": epochs, "seed": seed},
    }
    run = Run(output, recipe, changes, sentences or [], "float" if as_float else "int8", keep_checkpoints, cache)
    if data:
        scores = train_on_public_data(data, run)
    else:
        own = own_parts(files or [], me)
        scores = train_on_messages(own, run, base, from_scratch=from_scratch, column=column, language=language)
    show_tables(scores, as_json)
    typer.echo(f"Wrote {output}. Try it: textling emoji --model {output} MESSAGE", err=True)

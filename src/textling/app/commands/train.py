"""`textling train`, and `textling data fetch`, which gets its data."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from textling.app.commands.options import ColumnOption, DataOption, JsonOption, MeOption
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra

OutputOption = Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")]
BaseOption = Annotated[Path | None, typer.Option(help="The model to fine-tune. Default: the bundled one.")]
KeepOption = Annotated[bool, typer.Option("--keep-checkpoints", help="Keep OUTPUT.training after a finished run.")]
CacheOption = Annotated[Path | None, typer.Option(help="Where finished stages are kept. Default: OUTPUT.training.")]

_RECIPES = "default, minilm, paper-bert, paper-transformer, small-transformer, fine-tune, or a .toml file."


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
        scores = train_on_messages(
            files or [], run, base, from_scratch=from_scratch, column=column, language=language, me=me
        )
    show_tables(scores, as_json)
    typer.echo(f"Wrote {output}. Try it: textling emoji --model {output} MESSAGE", err=True)


def train_reply(
    output: OutputOption,
    files: Annotated[list[Path] | None, typer.Argument(help="Your chat exports, JSON Lines or CSV.")] = None,
    data: DataOption = None,
    recipe: Annotated[str | None, typer.Option(help=f"{_RECIPES} Default: fine-tune for files, else default.")] = None,
    base: BaseOption = None,
    encoder: Annotated[str | None, typer.Option(help="A BERT-family name or folder. Default: the recipe's.")] = None,
    replies: Annotated[Path | None, typer.Option(help="A file of replies for the model to suggest.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The retriever's epochs. Default: the recipe's.")] = None,
    cache: CacheOption = None,
    keep_checkpoints: KeepOption = False,
    as_json: JsonOption = False,
) -> None:
    """Train a reply model. A run that was stopped resumes when it is started again."""
    require_extra("train", "torch", "transformers", "onnx", "onnxscript", "sklearn")
    from textling.training.reply.build import build_model

    scores = build_model(
        output,
        files=files or (),
        data=data,
        recipe_name=recipe,
        base=base,
        encoder=encoder,
        replies=replies,
        epochs=epochs,
        cache=cache,
        keep_checkpoints=keep_checkpoints,
    )
    show_tables(scores, as_json)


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

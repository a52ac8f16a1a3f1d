"""`textling train reply`"""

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
from textling.errors import require_extra

_RECIPES = "default, minilm, paper-bert, paper-transformer, small-transformer, fine-tune, or a .toml file."


def train_reply(
    output: OutputOption,
    files: Annotated[list[Path] | None, typer.Argument(help="Your conversations: JSON Lines or CSV.")] = None,
    data: DataOption = None,
    recipe: Annotated[str | None, typer.Option(help=f"{_RECIPES} Default: fine-tune for files, else default.")] = None,
    base: BaseOption = None,
    encoder: Annotated[str | None, typer.Option(help="A BERT-family model's name or folder, for the recipe's.")] = None,
    replies: Annotated[Path | None, typer.Option(help="A file of replies for the model to suggest.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The retriever's epochs, for the recipe's.")] = None,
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

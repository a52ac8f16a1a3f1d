"""`textling emoji`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textling.app.console import (
    JsonOption,
    ModelOption,
    TextArgument,
    UserOption,
    in_terminal,
    print_json,
    read_message,
)
from textling.errors import TextlingError

if TYPE_CHECKING:
    from textling.emoji import EmojiSuggestion

_ROW = 12


def emoji(
    text: TextArgument = None,
    k: Annotated[int, typer.Option("-k", "--k", min=1, help="How many emoji.")] = 24,
    favorites: Annotated[Path | None, typer.Option(help="Rerank by this favourites file.")] = None,
    user: UserOption = "",
    skin_tone: Annotated[str | None, typer.Option(help="light, medium-light, medium, medium-dark or dark.")] = None,
    max_version: Annotated[float | None, typer.Option(help="The newest emoji version to show, such as 13.1.")] = None,
    min_score: Annotated[float, typer.Option(help="Leave out less likely emoji.")] = 0.0,
    alpha: Annotated[float | None, typer.Option(help="Rerank favourites by the paper's equation 1.")] = None,
    scores: Annotated[bool, typer.Option("--scores", help="Print one emoji a line, with its probability.")] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Suggest emoji for a message."""
    from textling.app.commands.favorites import existing_favorites
    from textling.emoji import EmojiSuggester

    if not favorites and (user or alpha is not None):
        raise TextlingError("--user and --alpha choose how favourites count. Add --favorites FILE.")
    message, history = read_message(text), existing_favorites(favorites, user) if favorites else None
    suggestions = EmojiSuggester(model).suggest(
        message, k, history, skin_tone=skin_tone, max_version=max_version, min_score=min_score, alpha=alpha
    )
    if as_json:
        print_json([suggestion.to_dict() for suggestion in suggestions])
    elif scores:
        for suggestion in suggestions:
            print(f"{suggestion.emoji}\t{suggestion.score:.4f}")
    else:
        show_emoji(suggestions)


def show_emoji(suggestions: Sequence["EmojiSuggestion"]) -> None:
    """Print a panel of rows in a terminal, and one line in a pipe."""
    forms = [suggestion.emoji for suggestion in suggestions]
    if in_terminal():
        for start in range(0, len(forms), _ROW):
            print("  " + "  ".join(forms[start : start + _ROW]))
    else:
        print(" ".join(forms))

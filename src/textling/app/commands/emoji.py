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

CountOption = Annotated[int, typer.Option("-k", "--k", min=1, help="How many emoji.")]
FavoritesOption = Annotated[Path | None, typer.Option(help="Rerank by this favourites file.")]
ToneOption = Annotated[str | None, typer.Option(help="light, medium-light, medium, medium-dark or dark.")]
VersionOption = Annotated[float | None, typer.Option(help="The newest emoji version to show, such as 13.1.")]
ScoresOption = Annotated[bool, typer.Option("--scores", help="Print one emoji a line, with its score.")]

_ROW = 12


def emoji(
    text: TextArgument = None,
    k: CountOption = 24,
    favorites: FavoritesOption = None,
    user: UserOption = "",
    locale: Annotated[str | None, typer.Option(help="A hint, such as es: emoji's names there rank first.")] = None,
    skin_tone: ToneOption = None,
    max_version: VersionOption = None,
    min_score: Annotated[float, typer.Option(help="Leave out less likely emoji.")] = 0.0,
    alpha: Annotated[float | None, typer.Option(help="Rerank favourites by the paper's equation 1.")] = None,
    scores: ScoresOption = False,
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
        message,
        k,
        history,
        locale=locale,
        skin_tone=skin_tone,
        max_version=max_version,
        min_score=min_score,
        alpha=alpha,
    )
    print_emoji(suggestions, scores, as_json)


def print_emoji(suggestions: Sequence["EmojiSuggestion"], scores: bool, as_json: bool) -> None:
    """Print in the form that the options ask for."""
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

"""`textling emoji`."""

from typing import Annotated

import typer

from textling.app.commands.favorites import given_favorites
from textling.app.commands.options import (
    CountOption,
    FavoritesOption,
    JsonOption,
    ModelOption,
    ScoresOption,
    TextArgument,
    ToneOption,
    UserOption,
    VersionOption,
)
from textling.app.console import read_message
from textling.app.display import show_emoji
from textling.errors import TextlingError


def emoji(
    text: TextArgument = None,
    context: Annotated[
        list[str] | None,
        typer.Option("--context", "-c", help="An earlier turn of the conversation. Repeat it, oldest first."),
    ] = None,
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
    from textling.emoji import EmojiSuggester

    if alpha is not None and not favorites:
        raise TextlingError("--alpha chooses how favourites count. Add --favorites FILE.")
    history = given_favorites(favorites, user)
    suggestions = EmojiSuggester(model).suggest(
        read_message(text),
        k,
        history,
        context=context,
        locale=locale,
        skin_tone=skin_tone,
        max_version=max_version,
        min_score=min_score,
        alpha=alpha,
    )
    show_emoji(suggestions, scores, as_json)

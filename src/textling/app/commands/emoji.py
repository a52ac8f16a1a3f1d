"""`textling emoji` and `textling search`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.favorites import given_favorites
from textling.app.commands.options import JsonOption, ModelOption, TextArgument, UserOption
from textling.app.console import read_message
from textling.app.display import show_emoji
from textling.errors import TextlingError

CountOption = Annotated[int, typer.Option("-k", "--k", min=1, help="How many emoji.")]
FavoritesOption = Annotated[Path | None, typer.Option(help="Rerank by this favourites file.")]
ToneOption = Annotated[str | None, typer.Option(help="light, medium-light, medium, medium-dark or dark.")]
VersionOption = Annotated[float | None, typer.Option(help="The newest emoji version to show, such as 13.1.")]
ScoresOption = Annotated[bool, typer.Option("--scores", help="Print one emoji a line, with its score.")]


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
    suggestions = EmojiSuggester(model, prepare=False).suggest(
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


def search(
    query: Annotated[list[str], typer.Argument(help="A name, keyword, shortcode, emoticon or concept.")],
    k: CountOption = 24,
    locale: Annotated[str | None, typer.Option(help="Search this language's names too, such as es.")] = None,
    favorites: FavoritesOption = None,
    user: UserOption = "",
    skin_tone: ToneOption = None,
    max_version: VersionOption = None,
    scores: ScoresOption = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find emoji, as a picker's search box does."""
    from textling.emoji import EmojiSuggester

    history = given_favorites(favorites, user)
    found = EmojiSuggester(model, prepare=False).search(
        " ".join(query), k, history, locale=locale, skin_tone=skin_tone, max_version=max_version
    )
    show_emoji(found, scores, as_json)

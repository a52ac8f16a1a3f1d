"""`textling search`."""

from typing import Annotated

import typer

from textling.app.commands.emoji import (
    CountOption,
    FavoritesOption,
    ScoresOption,
    ToneOption,
    VersionOption,
    print_emoji,
)
from textling.app.console import JsonOption, ModelOption, UserOption
from textling.errors import TextlingError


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
    from textling.app.commands.favorites import existing_favorites
    from textling.emoji import EmojiSuggester

    if user and not favorites:
        raise TextlingError("--user chooses whose favourites count. Add --favorites FILE.")
    history = existing_favorites(favorites, user) if favorites else None
    found = EmojiSuggester(model).search(
        " ".join(query), k, history, locale=locale, skin_tone=skin_tone, max_version=max_version
    )
    print_emoji(found, scores, as_json)

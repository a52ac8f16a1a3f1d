"""`textling search`."""

from typing import Annotated

import typer

from textling.app.commands.favorites import given_favorites
from textling.app.commands.options import (
    CountOption,
    FavoritesOption,
    JsonOption,
    ModelOption,
    ScoresOption,
    ToneOption,
    UserOption,
    VersionOption,
)
from textling.app.display import show_emoji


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
    found = EmojiSuggester(model).search(
        " ".join(query), k, history, locale=locale, skin_tone=skin_tone, max_version=max_version
    )
    show_emoji(found, scores, as_json)

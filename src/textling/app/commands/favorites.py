"""`textling favorites`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textling.app.console import JsonOption, print_json
from textling.errors import TextlingError

if TYPE_CHECKING:
    from textling.emoji import Favorites


def favorites(
    file: Annotated[Path, typer.Argument(help="The favourites file.", show_default=False)],
    user: Annotated[str, typer.Option(help="Whose favourites, in a file of many users.")] = "",
    record: Annotated[list[str] | None, typer.Option(help="Count one choice of this emoji. Repeatable.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget this user's choices.")] = False,
    users: Annotated[bool, typer.Option("--users", help="List the users in place of the emoji.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List, record or clear favourite emoji."""
    from textling.emoji import Favorites

    if clear and record:
        raise TextlingError("Give --clear or --record, not both.")
    with Favorites(file, user) if record else existing_favorites(file, user) as history:
        if clear:
            history.clear()
        for emoji in record or ():
            history.record(emoji)
        if as_json:
            print_json(history.users() if users else [favorite._asdict() for favorite in history.most_common()])
        else:
            for line in history.users() if users else [f"{emoji}\t{uses}" for emoji, uses in history.most_common()]:
                print(line)


def existing_favorites(file: Path, user: str) -> "Favorites":
    """The favourites in `file`. A mistyped path must not pass for someone without any."""
    from textling.emoji import Favorites

    if not file.exists():
        raise TextlingError(f"There is no file {file}. Start one with: textling favorites FILE --record 🍕")
    return Favorites(file, user)

"""`textling favorites`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textling.app.console import JsonOption, UserOption, print_json
from textling.errors import TextlingError

if TYPE_CHECKING:
    from textling.emoji import Favorites


def favorites(
    file: Annotated[Path, typer.Argument(help="The favourites file.", show_default=False)],
    user: UserOption = "",
    record: Annotated[list[str] | None, typer.Option(help="Count one choice of this emoji. Repeatable.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget this user's choices.")] = False,
    users: Annotated[bool, typer.Option("--users", help="List the users in place of the emoji.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List, record or clear favourite emoji."""
    from textling.emoji import Favorites

    if clear and record:
        raise TextlingError("Give --clear or --record, not both.")
    # A trial in memory, so that one bad value records none of the others and makes no file.
    with Favorites() as trial:
        for emoji in record or ():
            try:
                trial.record(emoji)
            except TextlingError as error:
                raise TextlingError("--record takes one emoji, such as 🍕. Repeat it for more.") from error
    with Favorites(file, user) if record else existing_favorites(file, user) as history:
        # Otherwise a forgotten --user would look like an empty file, or like one that has been cleared.
        if not (record or user or history.most_common()) and (clear or not users) and history.users():
            raise TextlingError(f"The favourites in {file} belong to named users. Add --user NAME; --users lists them.")
        if clear:
            history.clear()
        for emoji in record or ():
            history.record(emoji)
        if as_json:
            print_json(history.users() if users else [favorite.to_dict() for favorite in history.most_common()])
        else:
            for line in history.users() if users else [f"{emoji}\t{uses}" for emoji, uses in history.most_common()]:
                print(line)


def existing_favorites(file: Path, user: str) -> "Favorites":
    """The favourites in `file`. A mistyped path must not pass for someone without any."""
    from textling.emoji import Favorites

    if not file.exists():
        raise TextlingError(f"There is no file {file}. Start one with: textling favorites FILE --record 🍕")
    return Favorites(file, user)

"""`textling favorites`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from textling.app.commands.options import JsonOption, MeOption, UserOption
from textling.app.console import print_json
from textling.errors import TextlingError

if TYPE_CHECKING:
    from textling.emoji import Favorites


def favorites(
    file: Annotated[Path, typer.Argument(help="The favourites file.")],
    user: UserOption = "",
    record: Annotated[list[str] | None, typer.Option(help="Count one choice of this emoji. Repeatable.")] = None,
    exports: Annotated[
        list[Path] | None,
        typer.Option("--from", help="Count the emoji that --me wrote in this chat export. Repeatable."),
    ] = None,
    me: MeOption = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget this user's choices.")] = False,
    users: Annotated[bool, typer.Option("--users", help="List the users in place of the emoji.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List, record or clear favourite emoji, or learn them from your chats."""
    from textling.emoji import Favorites

    if clear and (record or exports):
        raise TextlingError(f"Give --clear or {'--record' if record else '--from'}, not both.")
    if bool(exports) != bool(me):
        raise TextlingError("Give --from with a chat export, and --me with your name in it.")
    # A trial in memory, so that a bad value makes no file.
    with Favorites() as trial:
        try:
            trial.record_all(record or ())
        except TextlingError as error:
            raise TextlingError("--record takes one emoji, such as 🍕. Repeat it for more.") from error
    record = [*(_written(exports, me) if exports and me else ()), *(record or ())]
    with Favorites(file, user) if record else _existing(file, user) as history:
        # Otherwise a forgotten --user would look like an empty file, or like one that has been cleared.
        if not (record or user or history.most_common()) and (clear or not users) and history.users():
            raise TextlingError(f"The favourites in {file} belong to named users. Add --user NAME; --users lists them.")
        if clear:
            history.clear()
        if record:
            history.record_all(record)
        if as_json:
            print_json(history.users() if users else [favorite.to_dict() for favorite in history.most_common()])
        else:
            for line in history.users() if users else [f"{emoji}\t{uses}" for emoji, uses in history.most_common()]:
                print(line)


def _written(exports: list[Path], me: str) -> list[str]:
    """The emoji of someone's own messages, oldest first over all chats, since the latest count most."""
    from textling.emoji.favorites import emoji_in
    from textling.files import data_files
    from textling.files.chat import ANY_LOCALE, read_chat, written_by

    messages = (message for path in data_files(exports) for message in read_chat(path, locale=ANY_LOCALE))
    own = written_by(me, messages, lambda message: message.sender)
    chosen = [(one.sent.timestamp() if one.sent else 0, emoji) for one in own for emoji in emoji_in(one.text)]
    if not chosen:
        raise TextlingError(f"{me} wrote no emoji there. Give --from a chat in which you did.")
    return [emoji for _, emoji in sorted(chosen, key=lambda choice: choice[0])]


def given_favorites(file: Path | None, user: str) -> "Favorites | None":
    """The favourites that --favorites and --user name, if any."""
    if user and not file:
        raise TextlingError("--user chooses whose favourites count. Add --favorites FILE.")
    return _existing(file, user) if file else None


def _existing(file: Path, user: str) -> "Favorites":
    """The favourites in `file`. A mistyped path must not pass for someone without any."""
    from textling.emoji import Favorites

    if not file.exists():
        raise TextlingError(f"There is no file {file}. Start one with: textling favorites FILE --record 🍕")
    return Favorites(file, user)

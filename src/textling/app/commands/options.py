"""The arguments and options that commands in several modules have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

TextArgument = Annotated[str | None, Argument(help="The message. Default: standard input.")]
TurnsArgument = Annotated[
    list[str] | None, Argument(help="The message, after any earlier turns. Default: standard input.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
ModelOption = Annotated[Path | None, Option(help="A model folder. Default: the bundled one.")]
MeOption = Annotated[str | None, Option(help="Your name, as it stands in a chat export.")]
UserOption = Annotated[str, Option(help="Whose favourites, in a file of many users.")]
RepliesOption = Annotated[Path | None, Option(help="Your own replies: a text, CSV, JSON Lines or saved .npz file.")]
EmojiOption = Annotated[bool, Option("--emoji/--no-emoji", help="End replies with an emoji where one fits.")]
LocaleOption = Annotated[str | None, Option(help="A language tag such as en-GB. Default: the system's.")]
DataOption = Annotated[Path | None, Option(help="The public data folder, which `textling data fetch` fills.")]
ColumnOption = Annotated[str, Option(help="The column that holds the messages.")]
KeyOption = Annotated[str | None, Option(help="The variable that holds its key. Default: no key.")]

"""The arguments and options that several commands have."""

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

CountOption = Annotated[int, Option("-k", "--k", min=1, help="How many emoji.")]
FavoritesOption = Annotated[Path | None, Option(help="Rerank by this favourites file.")]
UserOption = Annotated[str, Option(help="Whose favourites, in a file of many users.")]
ToneOption = Annotated[str | None, Option(help="light, medium-light, medium, medium-dark or dark.")]
VersionOption = Annotated[float | None, Option(help="The newest emoji version to show, such as 13.1.")]
ScoresOption = Annotated[bool, Option("--scores", help="Print one emoji a line, with its score.")]

RepliesOption = Annotated[Path | None, Option(help="Your own replies: a text, CSV, JSON Lines or saved .npz file.")]
EmojiOption = Annotated[bool, Option("--emoji/--no-emoji", help="End replies with an emoji where one fits.")]

LocaleOption = Annotated[str | None, Option(help="A language tag such as en-GB. Default: the system's.")]
NowOption = Annotated[str | None, Option(help="When it was written, in ISO 8601. Default: the clock.")]

OutputOption = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
DataOption = Annotated[Path | None, Option(help="The public data folder, which `textling data fetch` fills.")]
BaseOption = Annotated[Path | None, Option(help="The model to fine-tune. Default: the bundled one.")]
ColumnOption = Annotated[str, Option(help="The column that holds the messages.")]
KeepOption = Annotated[bool, Option("--keep-checkpoints", help="Keep OUTPUT.training after a finished run.")]
CacheOption = Annotated[Path | None, Option(help="Where finished stages are kept. Default: OUTPUT.training.")]
KeyOption = Annotated[str | None, Option(help="The variable that holds its key. Default: no key.")]

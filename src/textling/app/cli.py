"""The `textling` command."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from textling import __version__
from textling.errors import TextlingError
from textling.text.controls import printable

# "train emoji" is the function train_emoji in commands/train_emoji.py.
COMMANDS = (
    "show",
    "emoji",
    "reply",
    "links",
    "chat",
    "favorites",
    "serve",
    "batch",
    "augment",
    "train emoji",
    "train reply",
    "train links",
    "eval emoji",
    "eval reply",
    "eval links",
    "eval live",
    "eval ratings",
    "export",
)
_GROUPS = {"train": "Train a model on public data or your own.", "eval": "Score a model, a study or a live experiment."}
_HELP = """Emoji suggestions, empathetic replies and smart links for messages, offline.

textling "message" shows all three."""


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """The commands that `arguments` could mean; loading just those keeps start-up quick."""
    app = typer.Typer(help=_HELP, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(lambda: None)
    commands = [command.split() for command in COMMANDS]
    for depth, argument in enumerate(arguments[:2]):
        commands = [words for words in commands if words[depth : depth + 1] == [argument]] or commands
    groups: dict[str, typer.Typer] = {}
    for words in commands:
        if len(words) > 1 and words[0] not in groups:
            groups[words[0]] = typer.Typer(help=_GROUPS[words[0]], no_args_is_help=True, rich_markup_mode=None)
            app.add_typer(groups[words[0]], name=words[0])
        name = "_".join(words)
        groups.get(words[0], app).command(words[-1])(getattr(import_module(f"textling.app.commands.{name}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Expected failures end in one line on standard error and status 1."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if arguments == ["--version"]:
        print(f"textling {__version__}")
        return
    if arguments[:1] in (["-h"], ["--help"]) or (not arguments and (sys.stdin is None or sys.stdin.isatty())):
        arguments = ["--help"]
    elif not arguments or arguments[0] not in {command.split()[0] for command in COMMANDS}:
        arguments.insert(0, "show")
    try:
        try:
            build_app(arguments)(arguments, prog_name="textling", help_option_names=["-h", "--help"])
        finally:
            sys.stdout.flush()
    except TextlingError as error:
        sys.exit(f"textling: {printable(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        # What is still buffered would fail again, with a traceback, as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"textling: {printable(str(error))}")

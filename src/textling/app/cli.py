"""The `textling` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from textling import __version__
from textling.errors import TextlingError
from textling.text.controls import printable

if TYPE_CHECKING:
    import typer

# Each with its module in commands/, where "train emoji" is the function train_emoji.
COMMANDS = {
    "show": "show",
    **dict.fromkeys(["emoji", "search"], "emoji"),
    "reply": "reply",
    **dict.fromkeys(["links", "actions"], "links"),
    **{name: name for name in ("chat", "favorites", "serve", "batch", "augment", "export")},
    **dict.fromkeys(["data fetch", "train emoji", "train reply", "train links"], "train"),
    **dict.fromkeys(["eval emoji", "eval reply", "eval links", "eval live", "eval ratings"], "evaluate"),
}
_NAMES = {command.split()[0] for command in COMMANDS}
_OF_A_MESSAGE = ("show", "emoji", "search", "reply", "links", "actions")
_GROUPS = {
    "data": "Get the public training data.",
    "train": "Train a model on public data or your own.",
    "eval": "Score a model, a study or a live experiment.",
}
_HELP = """Emoji suggestions, empathetic replies and smart links for messages, offline.

textling "message" shows all three. textling --version prints its version and its models'."""


def _build_app(arguments: Sequence[str]) -> "typer.Typer":
    """The commands that `arguments` could mean; loading just those keeps start-up quick."""
    import typer

    app = typer.Typer(help=_HELP, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(lambda: None)
    commands = [command.split() for command in COMMANDS]
    for depth, argument in enumerate(arguments[:2]):
        commands = [words for words in commands if words[depth : depth + 1] == [argument]] or commands
    groups: dict[str, typer.Typer] = {}
    for words in commands:
        if len(words) > 1 and words[0] not in groups:
            groups[words[0]] = typer.Typer(help=_GROUPS[words[0]], rich_markup_mode=None)
            app.add_typer(groups[words[0]], name=words[0])
        groups.get(words[0], app).command(words[-1])(_function(" ".join(words)))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Expected failures end in one line on standard error and status 1, or 2 for misuse."""
    given = list(sys.argv[1:] if arguments is None else arguments)
    spelt_out = _with_command(given)
    if arguments is None and spelt_out[0] in _OF_A_MESSAGE:
        # The process ends at once, and would spend a tenth of its time seeking garbage as modules load and unload.
        gc.disable()
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            sys.exit(_run(spelt_out, given))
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


def _function(command: str) -> Callable[..., None]:
    module = import_module(f"textling.app.commands.{COMMANDS[command]}")
    function: Callable[..., None] = getattr(module, command.replace(" ", "_"))
    return function


def _with_command(arguments: list[str]) -> list[str]:
    """`arguments` with what people leave out, or write another way, spelt out."""
    match arguments:
        case [] if sys.stdin is None or sys.stdin.isatty():
            return ["--help"]
        case ["help"] | ["-h" | "--help", *_]:
            return ["--help"]
        case ["help", name, *rest] if name in _NAMES:
            return [name, *rest, "--help"]
        case [group] if group in _GROUPS:
            return [group, "--help"]
        case ["--version"]:
            return arguments
        case [name, *_] if name in _NAMES:
            return arguments
    return ["show", *arguments]


def _run(arguments: list[str], given: list[str]) -> int:
    if arguments == ["--version"]:
        from textling.runtime.folder import ModelFolder

        models = (f"{feature} model {ModelFolder(None, feature).version}" for feature in ("emoji", "reply", "links"))
        print(f"textling {__version__}", *models, sep="\n")
        return 0
    # Typer and the pydantic that its parser loads take longer than loading a model. A bare message needs neither.
    as_json = "--json" in arguments
    match [argument for argument in arguments if argument != "--json"]:
        case ["show", message] if not message.startswith("-"):
            from textling.app.display import show_message

            show_message(message, as_json=as_json)
        case ["emoji" | "links" as name, message] if not message.startswith("-"):
            _function(name)(message, as_json=as_json)
        case ["search" | "reply" | "actions" as name, *texts] if texts and not any(t.startswith("-") for t in texts):
            _function(name)(texts, as_json=as_json)
        case _:
            return _parse_and_run(arguments, given)
    return 0


def _parse_and_run(arguments: list[str], given: list[str]) -> int:
    import typer

    app = _build_app(arguments)
    try:
        return app(arguments, prog_name="textling", help_option_names=["-h", "--help"], standalone_mode=False) or 0
    except typer.Abort as error:  # Typer's name for an EOFError.
        raise TextlingError("An input ended too early. Check that it is whole.") from error
    except typer.TyperException as error:
        cause = " ".join(error.format_message().split()).removesuffix(".")
        advice = _advice(arguments, given, bad_value=isinstance(error, typer.BadParameter))
        print(printable(f"textling: {cause}. {advice}"), file=sys.stderr)
        return error.exit_code


def _advice(words: list[str], given: list[str], *, bad_value: bool) -> str:
    from difflib import get_close_matches

    command = " ".join(words[:2]) if " ".join(words[:2]) in COMMANDS else words[0]
    advice = f"See `textling {command} --help`."
    if given and words != given and (meant := get_close_matches(given[0], _NAMES, 1, 0.8)):
        return f"Did you mean `textling {meant[0]}`?"
    if command in _OF_A_MESSAGE and not bad_value:
        return f"Put a message in quotes, and after -- if it starts with a dash. {advice}"
    return advice

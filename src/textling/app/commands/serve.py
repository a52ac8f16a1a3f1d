"""`textling serve`."""

import os
import sys
import threading
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import ModelOption, RepliesOption
from textling.app.console import in_terminal, tidy_if_terminated
from textling.errors import TextlingError, require_extra
from textling.text.controls import printable


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback it needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the playground, when run in a terminal.")] = True,
    token: Annotated[
        str | None, typer.Option(envvar="TEXTLING_TOKEN", show_envvar=True, help="A secret that API calls must send.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(help="A web site that may call the API, as https://app.example. Repeatable.")
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, help="The largest request body, in bytes.")] = 2_000_000,
    favorites: Annotated[Path | None, typer.Option(help="The favourites file. Default: in your data folder.")] = None,
    in_memory: Annotated[
        bool, typer.Option("--in-memory", help="Keep favourites only until the server stops.")
    ] = False,
    usage_log: Annotated[Path | None, typer.Option(help="Append the emoji shown and chosen to this file.")] = None,
    experiment: Annotated[Path | None, typer.Option(help="A .toml file of variants to divide users among.")] = None,
    locale: Annotated[str | None, typer.Option(help="For requests that name none. Default: the system's.")] = None,
    replies: RepliesOption = None,
    emoji_model: ModelOption = None,
    reply_model: ModelOption = None,
    links_model: ModelOption = None,
) -> None:
    """Run the playground and the JSON API."""
    require_extra("serve", "fastapi", "uvicorn", "platformdirs")
    from textling.app.server import Access, Service, create_app
    from textling.app.server.listener import listen, run, url_of

    if favorites and in_memory:
        raise TextlingError("Give --favorites or --in-memory, not both.")
    access = Access(token, allow_origin or (), max_body)
    # Listening comes first, so that a busy port is reported before any model loads or any file is made.
    with listen(host, port, has_token=token is not None) as listener:
        favorites = None if in_memory else favorites or _default_favorites()
        service = Service(
            favorites=favorites,
            usage_log=usage_log,
            experiment=experiment,
            locale=locale,
            replies=replies,
            emoji_model=emoji_model,
            reply_model=reply_model,
            links_model=links_model,
        )
        with tidy_if_terminated(), closing(service):
            service.warm_up()
            app, url = create_app(service, access), url_of(listener)
            lines = [f"Playground  {url}", f"API         {url}/docs", f"Favourites  {favorites or 'in memory'}"]
            if usage_log:
                lines.append(f"Usage log   {usage_log}")
            print(printable("\n".join(lines)), "Press Ctrl-C to stop.", sep="\n", flush=True)
            if browser and in_terminal():
                _open_browser(url)
            run(app, listener)


def _default_favorites() -> Path:
    from platformdirs import user_data_path

    folder = user_data_path("textling", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TextlingError(f"Cannot make {folder}: {error.strerror}. Give --favorites FILE or --in-memory.") from error
    return folder / "favorites.db"


def _open_browser(url: str) -> None:
    import webbrowser

    # Without a desktop, Python would start a text browser on top of the server's own terminal.
    if sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

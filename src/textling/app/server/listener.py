"""Opens the server's socket, and runs uvicorn on it."""

import errno
import socket

import uvicorn
from starlette.types import ASGIApp

from textling.app.server.gate import MAKE_A_TOKEN, is_loopback
from textling.errors import TextlingError

# Longer than proxies and client pools keep an idle connection, so that none is closed under a request.
_IDLE_SECONDS = 120
_SHUTDOWN_SECONDS = 10


def listen(host: str, port: int, *, has_token: bool) -> socket.socket:
    """A listening socket. One that other machines could reach is refused without a token."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, ValueError) as error:
        raise TextlingError(f"--host {host!r} is not an address. Give one such as 127.0.0.1 or 0.0.0.0.") from error
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if not (has_token or is_loopback(str(address[0]))):
        raise TextlingError(f"Other machines could reach a server on {host}, so it needs a token. {MAKE_A_TOKEN}")
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TextlingError(
                f"Port {port} is in use, perhaps by another `textling serve`. "
                "Stop that program, or choose another port with --port; --port 0 takes any free one."
            ) from error
        raise TextlingError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port."
        ) from error
    # asyncio leaves this off for such a socket, and each response would then wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM, and then finish the requests in progress."""
    config = uvicorn.Config(
        app,
        # An access log would hold whatever a client put in a URL.
        access_log=False,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])

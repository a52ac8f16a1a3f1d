"""What every request passes first: who may call, from where, and with how much."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from textling.app.server.operations import Operation
from textling.app.server.responses import Refusal, refusal_for
from textling.errors import TextlingError

API_PREFIX = "/v1/"
MAKE_A_TOKEN = (
    'Set TEXTLING_TOKEN to a secret such as the output of: python -c "import secrets; print(secrets.token_hex())"'
)

_MOST_DISCARDED = 100_000_000
_TOKEN = re.compile(r"[!-~]{16,}")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[a-z0-9._\[\]:-]+")
_HOST = re.compile(rb"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::[0-9]+)?")
_ALL_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    *_ALL_HEADERS,
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    (b"referrer-policy", b"same-origin"),
    # Browsers would otherwise look up the host of each link in a message.
    (b"x-dns-prefetch-control", b"off"),
]


class Access:
    """Who may call the API.

    Args:
        token: A secret that calls must send as `Authorization: Bearer`. Without one, only this machine is served.
        origins: Other web sites whose pages may call.
        max_body: The largest request body, in bytes.
    """

    def __init__(self, token: str | None = None, origins: Iterable[str] = (), max_body: int = 2_000_000) -> None:
        if token is not None and not _TOKEN.fullmatch(token):
            raise TextlingError(f"A token is at least 16 ASCII characters, without spaces. {MAKE_A_TOKEN}")
        self.token = token
        self.origins = [origin.lower().removesuffix("/") for origin in origins]
        self.max_body = max_body
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise TextlingError(f"{origin!r} is not an origin. Name each site in full, as https://app.example.")


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine."""
    try:
        return host == "localhost" or ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


class Gate:
    """ASGI middleware that enforces an `Access`, calls `operations`, and keeps the text of errors out of the log."""

    def __init__(self, app: ASGIApp, access: Access, operations: Mapping[str, Operation]) -> None:
        self._app, self._access, self._operations = app, access, operations

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path, root = scope["path"], scope.get("root_path", "")
        path = path.removeprefix(root) if path.startswith(f"{root}/") else path
        is_api = path.startswith(API_PREFIX)
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if not started:
                started = True
                message["headers"] = [*message["headers"], *(_ALL_HEADERS if is_api else _PAGE_HEADERS)]
            await send(message)

        try:
            app, headers = self._app, dict(scope["headers"])
            self._check_machine(scope, headers)
            if is_api:
                self._check_site(headers)
                self._check_token(headers)
                if scope["method"] == "POST":
                    body = await self._read_body(headers, receive)
                    if path not in self._operations:
                        raise HTTPException(404)
                    app = await self._operations[path].answer(body)
            await app(scope, receive, send_with_headers)
        except Exception as error:
            refusal = refusal_for(error)
            if not started:
                await refusal.response()(scope, receive, send_with_headers)

    def _check_machine(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        if self._access.token:
            return
        if scope.get("client") and not is_loopback(scope["client"][0]):
            raise Refusal(403, "Without a token this server answers only its own machine. Start it with a token.")
        # A site that points its own name at 127.0.0.1 is same-origin to the browser, but still sends that name.
        host = _HOST.fullmatch(headers.get(b"host", b"").lower())
        if not (host and is_loopback((host[1] or host[2]).decode())):
            raise Refusal(
                403, "The Host header must be localhost or a loopback address, unless the server has a token."
            )

    def _check_site(self, headers: dict[bytes, bytes]) -> None:
        origin, site = headers.get(b"origin"), headers.get(b"sec-fetch-site")
        if origin is not None and origin.decode("latin-1") in self._access.origins:
            return
        # The browser's own verdict holds behind a proxy that rewrites Host too. Older browsers send only Origin.
        if site is not None:
            own = site in (b"same-origin", b"none")
        else:
            own = origin is None or origin.partition(b"://")[2] == headers.get(b"host")
        if not own:
            raise Refusal(403, "Other web sites may not call this server. Allow yours with --allow-origin.")

    def _check_token(self, headers: dict[bytes, bytes]) -> None:
        if token := self._access.token:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not compare_digest(given.strip(), token.encode()):
                message = "The token is missing or wrong. Send the header: Authorization: Bearer TOKEN"
                raise Refusal(401, message, {"www-authenticate": "Bearer"})

    async def _read_body(self, headers: dict[bytes, bytes], receive: Receive) -> bytes:
        """Read the body, stopping at the limit whatever length it declares."""
        # A page can send a form to any site without asking, but not JSON.
        if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
            raise Refusal(415, "The body must be JSON. Send the header: Content-Type: application/json")
        limit, declared = self._access.max_body, headers.get(b"content-length", b"")
        too_large = declared.isdigit() and float(declared) > limit
        body, more = bytearray(), True
        while more and not too_large:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise Refusal(400, "The connection closed before the body ended.")
            body += message.get("body", b"")
            more, too_large = message.get("more_body", False), len(body) > limit
        if too_large:
            if more and headers.get(b"connection", b"").lower() == b"close" and b"expect" not in headers:
                await _discard_body(receive)
            raise Refusal(413, f"The body is over the limit of {limit:,} bytes. Split it up, or raise --max-body.")
        return bytes(body)


async def _discard_body(receive: Receive) -> None:
    """Closing on a client that is still sending, as urllib is, would give it a reset in place of the refusal."""
    left = _MOST_DISCARDED
    while left > 0 and (message := await receive()).get("more_body"):
        left -= len(message["body"])

"""Puts the API, its pages and its gate together."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from textling import __version__
from textling.app.server import routes
from textling.app.server.gate import Access, Gate
from textling.app.server.openapi import document_token
from textling.app.server.operations import operations_of
from textling.app.server.responses import refusal_for
from textling.app.server.schemas import Failure, Health
from textling.app.server.service import Service

_STATIC = Path(__file__).parent / "static"


def create_app(service: Service | None = None, access: Access | None = None) -> FastAPI:
    """The ASGI application: by default with the bundled models and favourites in memory, for this machine alone."""
    service, access = service or Service(), access or Access()
    app = FastAPI(
        title="textling",
        version=__version__,
        summary="Emoji suggestions, empathetic replies and smart links for messages.",
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Its OpenTelemetry hooks would hand request bodies and error messages to whatever exporter is set up.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Failure, "description": "The request was refused."}},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError), _explain),
        generate_unique_id_function=lambda route: route.name,
    )
    routes.add_emoji_routes(app, service)
    routes.add_link_routes(app, service)
    routes.add_reply_routes(app, service)
    routes.add_favorite_routes(app, service)
    _add_pages(app)
    app.add_middleware(Gate, access=access, operations=operations_of(app))
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["authorization"],
            expose_headers=["server-timing"],
        )
    if access.token:
        document_token(app)
    return app


async def _explain(_: Request, error: Exception) -> Response:
    return refusal_for(error).response()


def _add_pages(app: FastAPI) -> None:
    @app.get("/health", tags=["Server"])
    async def check_health() -> Health:
        """Answers once the server is ready. It needs no token."""
        return Health(version=__version__)

    @app.get("/", include_in_schema=False)
    async def playground() -> FileResponse:
        return FileResponse(_STATIC / "playground.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> FileResponse:
        return FileResponse(_STATIC / "reference.html")

    # Windows' registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))

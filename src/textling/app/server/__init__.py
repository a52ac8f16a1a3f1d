"""The JSON API and the playground. Needs the `serve` extra."""

from textling.app.server.application import create_app
from textling.app.server.gate import Access
from textling.app.server.service import Service

__all__ = ["Access", "Service", "create_app"]

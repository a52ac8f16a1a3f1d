"""Adds to the OpenAPI document what FastAPI cannot see."""

import inspect
import re
from functools import cache
from typing import Any

from fastapi import FastAPI

from textling.app.server.gate import API_PREFIX
from textling.links import Action, Link
from textling.links.linkifier import TYPES
from textling.reply import Emotion, Reply

_ATTRIBUTE = re.compile(r"^    (\w+): (.+(?:\n {8}.+)*)", re.MULTILINE)
_IN_JSON = {"None": "null", "`TYPES`": ", ".join(TYPES), "`Emotion.label`": "emotion"}


def complete_openapi(app: FastAPI, *, has_token: bool) -> None:
    """Have the document describe the library's results and the token, once it is first asked for."""
    generate = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        document = generate()
        for result in (Action, Emotion, Link, Reply):
            _describe_fields(document["components"]["schemas"][result.__name__], result)
        if has_token:
            _document_token(document)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _describe_fields(schema: dict[str, Any], result: type) -> None:
    """A result's docstring describes its fields, so that they are described once."""
    schema.pop("description", None)
    for name, words in _ATTRIBUTE.findall(inspect.getdoc(result) or ""):
        for python, json in _IN_JSON.items():
            words = words.replace(python, json)
        schema["properties"][name]["description"] = " ".join(words.split())


def _document_token(document: dict[str, Any]) -> None:
    """The gate checks the token before FastAPI sees a request, so FastAPI does not know of it."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for operation in operations.values() if path.startswith(API_PREFIX) else ():
            operation["security"] = [{"token": []}]

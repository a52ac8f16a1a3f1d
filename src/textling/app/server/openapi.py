"""What the OpenAPI document needs and FastAPI cannot see."""

import inspect
import re
from functools import cache
from typing import Any, get_type_hints

from fastapi import FastAPI
from pydantic import Field, create_model

from textling.app.server.gate import API_PREFIX
from textling.links.linkifier import TYPES

_ATTRIBUTE = re.compile(r"^    (\w+): (.+(?:\n {8}.+)*)", re.MULTILINE)
_IN_JSON = {"None": "null", "`TYPES`": ", ".join(TYPES), "`Emotion.label`": "emotion"}


def schema_of(result: type, name: str = "", **overridden: Any) -> Any:
    """The shape of a library result's `to_dict`. The fields are described once, in its docstring."""
    types, text = get_type_hints(result), inspect.getdoc(result) or ""
    for python, json in _IN_JSON.items():
        text = text.replace(python, json)
    words = {field: " ".join(description.split()) for field, description in _ATTRIBUTE.findall(text)}
    fields: dict[str, Any] = {field: (kind, Field(description=words.get(field))) for field, kind in types.items()}
    return create_model(name or result.__name__, **fields | overridden)


def document_token(app: FastAPI) -> None:
    """The gate checks the token before FastAPI sees a request, so FastAPI does not know of it."""
    generate = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        document = generate()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values() if path.startswith(API_PREFIX) else ():
                operation["security"] = [{"token": []}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]

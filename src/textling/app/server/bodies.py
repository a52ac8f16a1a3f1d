"""Reads a request's JSON body into its model."""

import json
from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError

from textling.app.server.responses import Refusal, describe
from textling.app.server.schemas import Body

# Describing each of many unknown fields would hold up other requests.
_MOST_FIELDS = 50


class BodyRoute(APIRoute):
    """Calls an operation that takes a `body` directly. FastAPI's dependency solver costs as much as finding links."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        operation, model = self.endpoint, get_type_hints(self.endpoint).get("body")
        if model is None:
            return super().get_route_handler()

        async def handle(request: Request) -> Response:
            response: Response = await operation(_parse(model, await request.body()))
            return response

        return handle


def _parse(model: type[Body], body: bytes) -> Body:
    try:
        # Pydantic's own parser refuses lone surrogates, which any JavaScript string may hold.
        fields = json.loads(body)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal(
            400, f"The body is not valid JSON at {place}. Check its double quotes, commas and brackets."
        ) from None
    except UnicodeDecodeError:
        raise Refusal(400, "The body is not UTF-8. Send JSON in UTF-8.") from None
    except (ValueError, RecursionError):
        raise Refusal(400, "The body nests too deeply, or holds a number that is too long.") from None
    if not isinstance(fields, dict):
        raise Refusal(422, "The body must be a JSON object. /docs lists its fields.")
    if len(fields) > _MOST_FIELDS:
        raise Refusal(422, f"The body has {len(fields):,} fields. /docs lists the few that it may have.")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise Refusal(422, describe(error.errors())) from None

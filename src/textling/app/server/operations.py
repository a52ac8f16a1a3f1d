"""Answers the API's POST requests. FastAPI's routing and dependency solver would cost more than a suggestion does."""

import json
from inspect import iscoroutinefunction
from time import perf_counter
from typing import get_type_hints

from fastapi import FastAPI, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from textling.app.server.responses import Refusal, describe, json_response

# Handing over to a thread costs more than a message does, so only batches go to one, and long bodies.
# Emoji are quick at any length, since they read only the end of a text.
_LONG_BODY = 4000
# Describing each of many unknown fields would hold up other requests.
_MOST_FIELDS = 50


class Operation:
    """A route whose function takes a `body`. It returns the answer's content, or if it is async, a response."""

    def __init__(self, route: APIRoute) -> None:
        self._function, self._model = route.endpoint, get_type_hints(route.endpoint)["body"]
        self._reads_all = "Emoji" not in route.tags
        self._is_async, self._is_batch = iscoroutinefunction(route.endpoint), route.path.endswith("/batch")

    async def answer(self, content: bytes) -> Response:
        """The response to a request's body."""
        body = _parse(self._model, content)
        if self._is_async:
            response: Response = await self._function(body)
            return response
        if self._is_batch or (self._reads_all and len(content) > _LONG_BODY):
            return await run_in_threadpool(self._timed, body)
        return self._timed(body)

    def _timed(self, body: BaseModel) -> Response:
        start = perf_counter()
        result = self._function(body)
        return json_response(result, headers={"server-timing": f"textling;dur={1000 * (perf_counter() - start):.3f}"})


def operations_of(app: FastAPI) -> dict[str, Operation]:
    """Each POST route by its path."""
    routes = (route for route in app.routes if isinstance(route, APIRoute) and route.methods == {"POST"})
    return {route.path: Operation(route) for route in routes}


def _parse(model: type[BaseModel], body: bytes) -> BaseModel:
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

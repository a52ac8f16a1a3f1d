"""Turns results and failures into JSON. No error repeats or logs a request's text."""

import json
import logging
import re
import sqlite3
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response

from textling.errors import TextlingError

logger = logging.getLogger("textling.server")

_FIELD_NAME = re.compile(r"[A-Za-z0-9_-]{1,32}")
_MOST_PROBLEMS = 5
_REMEDIES = {
    404: "There is nothing at this path. /docs lists the API.",
    405: "This path does not take this method. /docs lists the API; text is always sent by POST.",
}
# Pydantic's own words for these are Python's, such as "a valid list" for an array.
_PROBLEMS = {
    "missing": "This field is required",
    "extra_forbidden": "There is no such field",
    "string_type": "Give a string, in double quotes",
    "string_too_short": "It must not be empty",
    "string_unicode": "It holds half of a Unicode surrogate pair",
    "int_type": "Give a whole number, without quotes",
    "float_type": "Give a number, without quotes",
    "finite_number": "Give a finite number",
    "bool_type": "Give true or false, without quotes",
    "list_type": "Give an array, in square brackets",
    "dict_type": "Give a table",
    "model_type": "Give a table",
    "literal_error": "Give one of {expected}",
    "too_long": "Give at most {max_length:,} items, not {actual_length:,}",
    "greater_than_equal": "It must be at least {ge:g}",
    "less_than_equal": "It must be at most {le:g}",
    "less_than": "It must be below {lt:g}",
    "value_error": "{error}",
}


def json_response(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """`content` as UTF-8 JSON. A lone surrogate goes back as the escape that it came as."""
    try:
        body = to_json(content)
    except ValueError:  # The fast encoder refuses lone surrogates.
        body = json.dumps(content, separators=(",", ":")).encode()
    return Response(body, status, headers, "application/json")


class Refusal(Exception):
    """A request that is not served, with the status and the reason to give."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        self.status, self.reason, self.headers = status, reason, headers

    def response(self) -> Response:
        """The answer to the request."""
        return json_response({"error": self.reason}, self.status, self.headers)


def refusal_for(error: Exception) -> Refusal:
    """What to answer. A fault of ours is logged by where it happened, without its message, which may quote the text."""
    match error:
        case Refusal():
            return error
        case HTTPException():
            return Refusal(error.status_code, _REMEDIES.get(error.status_code, error.detail), error.headers)
        case RequestValidationError():
            return Refusal(422, describe(error.errors()))
        case TextlingError(__cause__=sqlite3.Error() | OSError()):
            logger.error("%s", error)
            return Refusal(503, "The server cannot use its favourites file. Its log says why.")
        case TextlingError():
            return Refusal(422, str(error))
    logger.error("%s in a request:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Refusal(500, "The server failed on this request. Its log says where.")


def describe(problems: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings as sentences that name each field, and never its value."""
    return " ".join(map(_describe, problems[:_MOST_PROBLEMS]))


def _describe(problem: Mapping[str, Any]) -> str:
    kind, path = problem["type"], problem["loc"]
    # The name of an unknown field may be anything, a message included.
    field = ".".join(str(part) if _FIELD_NAME.fullmatch(str(part)) else "(other)" for part in path)
    reason = _PROBLEMS[kind].format(**problem.get("ctx", {})) if kind in _PROBLEMS else problem["msg"]
    return f"{field}: {reason}." if field else f"{reason}."

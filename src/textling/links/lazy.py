"""Patterns, tables and libraries that are made when a message first needs them.

Making all of them takes far longer than reading a message, and any one message needs few.
"""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, cast

_Made = TypeVar("_Made")


class _StandIn:
    """Holds the public attributes of the object that it stands for."""


class _Waiting(_StandIn):
    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Tools that inspect a module ask for such names.
            raise AttributeError(name)
        # Two threads may both make it. That is harmless, whereas a lock could be copied by fork while held.
        made = self._make()
        vars(self).update({public: getattr(made, public) for public in dir(made) if not public.startswith("_")})
        # Every look-up is slower in a class that has this method.
        cast(_StandIn, self).__class__ = _StandIn
        return getattr(made, name)


def lazy(make: Callable[..., _Made], *arguments: object) -> _Made:
    """Stands in for `make(*arguments)`, which is called when an attribute is first read. Attributes must not change."""
    return cast(_Made, _Waiting(partial(make, *arguments)))


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled when first used."""
    return lazy(re.compile, source, flags)


def module(name: str) -> Any:
    """A module that is imported when first used."""
    return lazy(import_module, name)

"""The one exception that textling raises for expected failures."""

from importlib.util import find_spec


class TextlingError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise with the install command unless every one of `modules` can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise TextlingError(
                f"This needs {module}, which is not installed. "
                f"Install textling's '{extra}' extra: run  pip install \".[{extra}]\"  in its repository."
            )


def check_format(what: object, found: int, newest: int) -> None:
    """Raise if a later textling wrote `what`."""
    if found > newest:
        raise TextlingError(
            f"{what} has format {found}, newer than the format {newest} that this textling reads. Upgrade textling."
        )


def check_text(text: object, name: str = "text") -> None:
    """Raise unless `text` is a string."""
    if not isinstance(text, str):
        raise TextlingError(f"{name} must be a string, not {type(text).__name__}.")

"""Recipes: the TOML settings and written data behind a model."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from textling.errors import TextlingError
from textling.files import read_toml

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the recipes inside the package; a checkout keeps them beside src/.
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent.parent / "recipes"

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Recipe:
    """A recipe's tables. A recipe that names a `base` holds only what it changes; `TABLE = false` drops one."""

    path: Path
    tables: dict[str, Any]
    version: str = "0"
    """The recipe's top-level `version`, which starts that of the models it makes."""

    @property
    def name(self) -> str:
        """The file's name without its suffix."""
        return self.path.stem

    def changed(self, changes: dict[str, dict[str, Any]]) -> "Recipe":
        """This recipe with some settings replaced, by table. Those that are None stay as they were."""
        tables = dict(self.tables)
        for table, values in changes.items():
            tables[table] = tables.get(table, {}) | {name: value for name, value in values.items() if value is not None}
        return Recipe(self.path, tables, self.version)

    def section(self, table: str, kind: type[Settings], **overrides: Any) -> Settings:
        """One table as the dataclass `kind`, whose fields may be lists, dicts, literals or other dataclasses.

        Overrides that are None are ignored, as unset options are.
        """
        values = self.changed({table: overrides}).tables[table]
        try:
            # As JSON, a list may fill a tuple and a table a dataclass, while "2" is still no number.
            return TypeAdapter(kind).validate_json(json.dumps(values, default=str), strict=True, extra="forbid")
        except ValidationError as error:
            # A misspelt setting is also a missing one, and the misspelling is the cause.
            fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
            name = ".".join(map(str, fault["loc"]))
            known = ", ".join(field.name for field in fields(kind))  # type: ignore[arg-type]
            problem = {
                "missing": f"lacks the setting {name!r}",
                "unexpected_keyword_argument": f"has no setting {name!r}. It takes {known}",
            }.get(fault["type"], f"{name} {fault['msg'].removeprefix('Input ')}, not {fault['input']!r}")
            raise TextlingError(f"{self.path}: [{table}] {problem}.") from error


def load_recipe(feature: str, name: str | Path, _derived: tuple[Path, ...] = ()) -> Recipe:
    """A recipe by its bundled name, such as "default", or by the path of a .toml file.

    A table that none of the feature's bundled recipes has is refused as misspelt.
    """
    bundled = _bundled_tables(feature)
    path = Path(name) if str(name).endswith(".toml") else RECIPES / feature / f"{name}.toml"
    if not path.is_file():
        names = ", ".join(bundled)
        raise TextlingError(f"There is no {feature} recipe {str(name)!r}. Give a .toml file or one of: {names}.")
    if path.resolve() in _derived:
        raise TextlingError(f"{path} is its own base. Remove or change its `base`.")
    tables = read_toml(path)
    base, version = tables.pop("base", None), tables.pop("version", None)
    known = dict.fromkeys(table for names in bundled.values() for table in names)
    if unknown := tables.keys() - known:
        raise TextlingError(f"{path}: a recipe for {feature} has no [{min(unknown)}]. It takes {', '.join(known)}.")
    recipe = Recipe(path, {})
    if base:
        base = path.parent / base if str(base).endswith(".toml") else base
        recipe = load_recipe(feature, base, (*_derived, path.resolve()))
    merged = dict(recipe.tables)
    for key, value in tables.items():
        if value is False:
            merged.pop(key, None)
        elif isinstance(value, dict):
            merged[key] = merged.get(key, {}) | value
        else:
            raise TextlingError(f"{path}: {key} is a table. Write [{key}], with its settings below it.")
    return Recipe(path, merged, str(version or recipe.version))


def _bundled_tables(feature: str) -> dict[str, list[str]]:
    """The tables of each bundled recipe. The files of written data beside them have neither a card nor a base."""
    files = {path.stem: read_toml(path) for path in sorted((RECIPES / feature).glob("*.toml"))}
    return {
        name: [key for key, value in tables.items() if isinstance(value, dict)]
        for name, tables in files.items()
        if tables.keys() & {"card", "base"}
    }

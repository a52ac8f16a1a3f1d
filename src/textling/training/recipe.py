"""Recipes: the TOML settings and written data behind a model."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from textling.errors import TextlingError
from textling.text.files import read_toml

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the recipes inside the package; a checkout keeps them beside src/.
RECIPES = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent.parent / "recipes"

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Recipe:
    """A recipe's tables. A recipe that names a `base` holds only what it changes."""

    path: Path
    tables: dict[str, Any]

    @property
    def name(self) -> str:
        """The file's name without its suffix."""
        return self.path.stem

    def changed(self, changes: dict[str, dict[str, Any]]) -> "Recipe":
        """This recipe with some settings replaced, by table. Those that are None stay as they were."""
        tables = dict(self.tables)
        for table, values in changes.items():
            if not isinstance(tables.get(table, {}), dict):
                raise TextlingError(f"{self.path}: {table} is a table. Write [{table}], with its settings below it.")
            tables[table] = tables.get(table, {}) | {name: value for name, value in values.items() if value is not None}
        return Recipe(self.path, tables)

    def section(self, table: str, kind: type[Settings], **overrides: Any) -> Settings:
        """One table as the dataclass `kind`. Overrides that are None are ignored, as unset options are."""
        values = self.changed({table: overrides}).tables[table]
        known, hints = [field.name for field in fields(kind)], get_type_hints(kind)  # type: ignore[arg-type]
        for name, value in values.items():
            if name not in known:
                raise TextlingError(f"{self.path}: [{table}] has no setting {name!r}. It takes {', '.join(known)}.")
            allowed = {int: int, float: int | float, str: str, bool: bool}.get(hints[name], object)
            if not isinstance(value, allowed):
                raise TextlingError(f"{self.path}: [{table}] {name} must be {hints[name].__name__}, not {value!r}.")
        try:
            return kind(**values)
        except TypeError as error:
            raise TextlingError(f"{self.path}: [{table}] is incomplete: {error}.") from error


def load_recipe(feature: str, name: str | Path, _derived: tuple[Path, ...] = ()) -> Recipe:
    """A recipe by its bundled name, such as "default", or by the path of a .toml file."""
    path = Path(name) if str(name).endswith(".toml") else RECIPES / feature / f"{name}.toml"
    if not path.is_file():
        names = ", ".join(sorted(recipe.stem for recipe in (RECIPES / feature).glob("*.toml")))
        raise TextlingError(f"There is no {feature} recipe {str(name)!r}. Give a .toml file or one of: {names}.")
    if path.resolve() in _derived:
        raise TextlingError(f"{path} is its own base. Remove or change its `base`.")
    tables = read_toml(path)
    if base := tables.pop("base", None):
        base = path.parent / base if str(base).endswith(".toml") else base
        inherited = load_recipe(feature, base, (*_derived, path.resolve())).tables
        for key, value in tables.items():
            inherited[key] = inherited.get(key, {}) | value if isinstance(value, dict) else value
        tables = inherited
    return Recipe(path, tables)

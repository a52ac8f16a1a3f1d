"""recipes/FEATURE/sources.toml: the public data and pretrained models behind a feature, and their terms."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from textling.errors import TextlingError
from textling.files import read_records, read_toml
from textling.training.recipe import RECIPES, Recipe
from textling.training.splits import deduplicate


@dataclass(frozen=True)
class Download:
    """One file of a source, as its publisher serves it."""

    url: str
    sha256: str


@dataclass(frozen=True)
class Source:
    """One table of sources.toml."""

    title: str
    credit: str
    address: str
    terms: str
    commercial: Literal["yes", "no", "unclear"]
    """Whether the stated terms allow commercial use."""
    provides: list[str]
    """Its files, relative to DATA and with * allowed; or the name of a pretrained model."""
    commit: str = ""
    converter: str = ""
    """The function of training/data/converters.py that turns `downloads` into its files. Empty if not fetched."""
    downloads: list[Download] = field(default_factory=list)

    @property
    def is_pretrained(self) -> bool:
        """Whether it is a model, and no files of DATA."""
        return self.address.startswith("https://huggingface.co/") and not self.provides[0].endswith(".gz")

    def card_row(self) -> list[str]:
        """What it is and whose, then its terms."""
        what = f"[{self.title}]({self.address})" if self.address else self.title
        return [f"{what}, by {self.credit}", f"{self.terms}. Commercial use: {self.commercial}"]


def load_sources(feature: str) -> dict[str, Source]:
    """A feature's sources, by the names of their tables. `NAME = "reply"` is that feature's source of this name."""
    listed = _listed(feature)
    return {
        name: (_listed(table) if isinstance(table, str) else listed).section(name, Source)
        for name, table in listed.tables.items()
    }


def _listed(feature: str) -> Recipe:
    path = RECIPES / feature / "sources.toml"
    return Recipe(path, read_toml(path))


def present_files(data: Path, names: Iterable[str]) -> list[str]:
    """Those of the files that are in the folder `data`. It says which are not, as training goes on without them."""
    if not data.is_dir():
        raise TextlingError(f"There is no data folder at {data}. Make one with `textling data fetch`.")
    found = {name: (data / name).is_file() for name in names}
    if absent := [name for name in found if not found[name]]:
        print(f"Training without these files, which {data} lacks: {', '.join(absent)}", file=sys.stderr)
    return [name for name in found if found[name]]


def rows_if_present(path: Path, *columns: str) -> Iterator[dict[str, Any]]:
    """The rows of a file that training can go without."""
    return read_records(path, columns) if path.is_file() else iter(())


def card_rows(feature: str, used: Iterable[str]) -> list[list[str]]:
    """Rows for a card's `data`: the sources of the files, relative to DATA, and of the pretrained models, in `used`."""
    sources, rows = load_sources(feature).values(), []
    for name in used:
        found = [source for source in sources if any(fnmatchcase(name, pattern) for pattern in source.provides)]
        rows += [source.card_row() for source in found] or [[Path(name).name, "Not known"]]
    return deduplicate(rows, tuple)

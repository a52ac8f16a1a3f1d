"""What a job is asked to do."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from textling.errors import TextlingError
from textling.files.moments import DateOrderError, read_moment, read_zone
from textling.runtime.folder import ModelFolder

MODEL_OF = {"emoji": "emoji", "replies": "reply", "links": "links"}
"""Each feature by the name of its column, with the name of its model."""


@dataclass(frozen=True)
class Options:
    """Everything but the input that decides a row's annotations. The command's help describes each field."""

    features: tuple[str, ...] = tuple(MODEL_OF)
    models: dict[str, Path] = field(default_factory=dict)
    replies: Path | None = None
    text_column: str = "text"
    time_column: str | None = None
    """None looks for a usual name, and "" uses no column. Likewise `locale_column`."""
    locale_column: str | None = None
    now: datetime | None = None
    locale: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    max_emoji: int = 24
    max_replies: int = 3
    details: bool = False
    me: str | None = None
    alone: bool = False
    redact: bool = False

    @property
    def follows_turns(self) -> bool:
        """Whether the rows before a row can change its annotations."""
        return not self.alone and self.features != ("links",)

    @property
    def loaded(self) -> tuple[str, ...]:
        """The features whose models the job needs."""
        return (*self.features, "links") if self.redact and "links" not in self.features else self.features

    @property
    def columns(self) -> list[str]:
        """The columns that the job adds."""
        return [*self.features, *(["declined"] if self.details and "replies" in self.features else []), "error"]

    def moment(self, cell: object) -> datetime:
        """The time that a cell or an option gives."""
        try:
            return read_moment(cell, self.date_order, read_zone(self.timezone))
        except DateOrderError as error:
            raise TextlingError(f"{error}; give --date-order dmy or --date-order mdy") from error


def parse_features(values: list[str]) -> tuple[str, ...]:
    """The features named in comma-separated lists; all of them for none."""
    names = {name for value in values for name in value.lower().replace(",", " ").split()}
    if unknown := names - {*MODEL_OF, *MODEL_OF.values()}:
        raise TextlingError(f"There is no feature {min(unknown)!r}. Choose from {', '.join(MODEL_OF)}.")
    return tuple(feature for feature, model in MODEL_OF.items() if not names or names & {feature, model})


def parse_models(paths: list[Path], features: tuple[str, ...]) -> dict[str, Path]:
    """The feature that each model folder is for."""
    models: dict[str, Path] = {}
    for path in paths:
        folder = ModelFolder(path, None)
        feature = next((feature for feature in features if MODEL_OF[feature] == folder.feature), None)
        if feature is None or feature in models:
            raise TextlingError(f"The job has no use for the {folder.feature} model in {path}. Leave that --model out.")
        models[feature] = folder.path
    return models

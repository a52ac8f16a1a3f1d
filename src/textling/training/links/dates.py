"""Trains the scorer that decides doubtful dates and times, as a stage of the links model's build."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textling.errors import TextlingError
from textling.files import read_lines
from textling.links.dates.finder import read_in_language
from textling.links.dates.lexicon import TABLES
from textling.links.link import Context
from textling.training.recipe import RECIPES, Recipe

if TYPE_CHECKING:
    from textling.training.stages import Cache, Stage

CHOICES = re.compile(r"\{([^{}]*)\}")
DRAWS_PER_LINE = 60
# The scorer sees no dates, but a candidate is dropped if it names no real day, which takes some "now".
NOW = datetime(2025, 6, 9, 10)


class Case(NamedTuple):
    """A doubtful part's features, whether it is truly a date or time, and how much it counts."""

    features: tuple[str, ...]
    is_date: bool
    weight: float


@dataclass(frozen=True)
class DateScoring:
    """A recipe's [dates] table."""

    examples: str = ""
    """A folder of LANGUAGE.txt files, relative to the recipe; empty for the bundled one."""
    inverse_penalty: float = 3.0
    smallest_weight: float = 0.15


def date_weights(recipe: Recipe, cache: "Cache") -> dict[str, float]:
    """The scorer's weights. They are fitted again when the examples, the settings or the grammar change."""
    settings = recipe.section("dates", DateScoring)
    examples = recipe.path.parent / settings.examples if settings.examples else RECIPES / "links" / "dates"

    def train(stage: "Stage") -> None:
        stage.save_json("weights", fit(read_cases(examples), settings))

    # The features are the grammar's, so its code counts as an input.
    grammar = [*sorted(TABLES.parent.glob("*.py")), TABLES, Path(__file__)]
    weights: dict[str, float] = cache.run("dates", train, [settings, examples, grammar]).json("weights")
    return weights


def read_cases(examples: Path) -> list[Case]:
    """The doubtful parts in a folder of LANGUAGE.txt files."""
    cases = []
    for path in sorted(examples.glob("*.txt")):
        if not (len(path.stem) == 2 and (TABLES / f"{path.stem}.toml").is_file()):
            raise TextlingError(f"{path} is not named after a language that has a date table, as en.txt is.")
        for line in map(str.strip, read_lines(path)):
            if line and not line.startswith("# "):
                # Seeded by the line, so that editing one leaves the others' messages as they were.
                cases += cases_of_line(line, path.stem, random.Random(line))
    if len({case.is_date for case in cases}) < 2:
        raise TextlingError(
            f"{examples} needs files such as en.txt, with doubtful words both inside [brackets] and outside them."
        )
    return cases


def cases_of_line(line: str, language: str, draws: random.Random) -> list[Case]:
    """The cases in a sample of a line's messages. A line of many choices counts for more, but not in proportion."""
    messages = {CHOICES.sub(lambda group: draws.choice(group[1].split("|")), line) for _ in range(DRAWS_PER_LINE)}
    weight = len(messages) ** -0.5
    return [Case(*case, weight) for message in sorted(messages) for case in _labelled_parts(message.strip(), language)]


def _labelled_parts(marked: str, language: str) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Read a message with its brackets as the judge, so that training sees what the finder will be asked."""
    spans = [(span.start() - 2 * n, span.end() - 2 * n - 2) for n, span in enumerate(re.finditer(r"\[.*?\]", marked))]
    asked: dict[tuple[str, ...], bool] = {}

    def judge(features: list[str], start: int, end: int) -> float:
        asked[tuple(features)] = inside = any(left <= start and end <= right for left, right in spans)
        return inside

    read_in_language(
        re.sub(r"[\[\]]", "", marked), language, Context(language, "US" if language == "en" else None, NOW), judge
    )
    yield from asked.items()


def fit(cases: list[Case], settings: DateScoring) -> dict[str, float]:
    """Logistic regression's weights, rounded, without those too small to matter."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform([Counter(case.features) for case in cases])
    model = LogisticRegression(C=settings.inverse_penalty, fit_intercept=False, max_iter=3000, tol=1e-7)
    model.fit(rows, [case.is_date for case in cases], sample_weight=[case.weight for case in cases])
    pairs = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return {name: round(float(weight), 2) for name, weight in pairs if abs(weight) >= settings.smallest_weight}

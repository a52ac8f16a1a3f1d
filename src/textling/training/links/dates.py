"""Trains the scorer that decides doubtful dates and times: `python -m textling.training.links.dates`."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from textling.errors import TextlingError, require_extra
from textling.files import read_lines
from textling.links.dates.finder import read_in_language
from textling.links.dates.scorer import WEIGHTS_FILE
from textling.links.link import Context
from textling.text.paths import StrPath
from textling.training.recipe import RECIPES

EXAMPLES = RECIPES / "links" / "dates"
CHOICES = re.compile(r"\{([^{}]*)\}")
DRAWS_PER_LINE = 60
INVERSE_PENALTY = 3.0
SMALLEST_WEIGHT = 0.12
# The scorer sees no dates, but a candidate is dropped if it names no real day, which takes some "now".
NOW = datetime(2025, 6, 9, 10)


class Case(NamedTuple):
    """A doubtful part's features, whether it is truly a date or time, and how much it counts."""

    features: tuple[str, ...]
    is_date: bool
    weight: float


def train_date_scorer(
    examples: StrPath = EXAMPLES, output: StrPath = WEIGHTS_FILE, *, seed: int = 0
) -> dict[str, float]:
    """Fit the scorer to a folder of LANGUAGE.txt files, write its weights to `output` as JSON, and return them."""
    draws = random.Random(seed)
    cases = [
        case
        for path in sorted(Path(examples).glob("*.txt"))
        for line in read_lines(path)
        if line.strip() and not line.startswith("# ")
        for case in cases_of_line(line.strip(), path.stem, draws)
    ]
    if len({case.is_date for case in cases}) < 2:
        raise TextlingError(
            f"{examples} needs files such as en.txt, with doubtful words both inside [brackets] and outside them."
        )
    weights = fit(cases)
    try:
        Path(output).write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
    except OSError as error:
        raise TextlingError(f"Cannot write {output}: {error.strerror}. Choose another output file.") from error
    return weights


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


def fit(cases: list[Case]) -> dict[str, float]:
    """Logistic regression's weights, rounded, without those too small to matter."""
    require_extra("train", "sklearn")
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform([Counter(case.features) for case in cases])
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    model.fit(rows, [case.is_date for case in cases], sample_weight=[case.weight for case in cases])
    pairs = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return {name: round(float(weight), 2) for name, weight in pairs if abs(weight) >= SMALLEST_WEIGHT}


if __name__ == "__main__":
    print(f"Wrote {len(train_date_scorer())} weights to {WEIGHTS_FILE}")

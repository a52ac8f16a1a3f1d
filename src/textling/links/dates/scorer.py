"""Logistic regression that decides doubtful parts, such as "may", "sat", "1/2" and "at 5", from their context."""

import gzip
import json
import math
from functools import cache, lru_cache
from pathlib import Path

from textling.links.dates.lexicon import Lexicon, Token
from textling.links.dates.matching import Fields, Part, Reading
from textling.links.dates.message import SENTENCE_ENDS, Message

DATE_WEIGHTS = "dates.json.gz"
NEARBY_WORDS = 5
NOT_LATIN = "\u0370"
# Tags that mean the same in every language, so that what is learned in one carries to the others.
NEIGHBOUR_TAGS = (
    *("idiom", "moved", "at", "on", "day_article", "duration", "the", "which", "of", "range", "or", "dash", "comma"),
    *("measure", "label", "unit", "weekday", "month", "count"),
)


class Scorer:
    """Reads a links model's `DATE_WEIGHTS`. Calling it gives the probability that a part is a date or time."""

    def __init__(self, path: Path) -> None:
        weights: dict[str, float] = json.loads(gzip.decompress(path.read_bytes()))
        self._weight = weights.get

    def __call__(self, described: list[str], start: int, end: int) -> float:
        return 1 / (1 + math.exp(-sum(filter(None, map(self._weight, described)))))


def packed(weights: dict[str, float]) -> bytes:
    """The contents of `DATE_WEIGHTS`, the same for the same weights."""
    return gzip.compress(json.dumps(weights, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)


@cache
def bundled_scorer() -> Scorer:
    """The bundled model's scorer, which also serves the models that have none."""
    from textling.runtime.folder import ModelFolder

    return Scorer(ModelFolder(None, "links").file(DATE_WEIGHTS))


def features(
    message: Message,
    lexicon: Lexicon,
    tokens: list[Token],
    chain: tuple[Part, ...],
    part: Part,
    marked: list[int],
    fields: Fields,
) -> list[str]:
    """Describe one doubtful `part` of the expression `chain`. `marked` lists its tokens that a table doubts."""
    words, name, language = message.words, part.rule.name, lexicon.language
    first, stop = tokens[part.first].first, tokens[part.stop - 1].stop
    before = words[first - 1] if first else "^"
    after = words[stop] if stop < len(words) else "$"
    kind_before = _kind(before, tokens[part.first - 1] if part.first else None, lexicon)
    kind_after = _kind(after, tokens[part.stop] if part.stop < len(tokens) else None, lexicon)
    digits = any(map(str.isdecimal, words[first:stop]))
    local, slot = f"{name}/{language}", part.rule.slot
    described = [
        *_class_features(name, slot, language, part.path, digits, kind_before, kind_after),
        f"{local} < {before}",
        f"{local} > {after}",
        f"any/{language} ending {after[-1] if kind_after == 'word' else ''}",
        f"{name} leading zero {words[first][0] == '0'}",
        f"any/{language} < {before}",
        f"any/{language} > {after}",
        f"{local} << {words[first - 2] if first > 1 else '^'} {before}",
        f"{local} >> {after} {words[stop + 1] if stop + 1 < len(words) else '$'}",
        f"{local} = {' '.join(words[first:stop])}",
        f"{name} value {_kind_of_value(part, fields)}",
        f"{name} tense {message.nearest_cue(lexicon.direction_cues, first, stop)}",
    ]
    if "digital" in fields and slot == "clock":
        described.append(f"{name} minutes {fields['minute']}")
    for other in chain:
        if other is not part:
            company = f"with {other.rule.slot} {'before' if other.first < part.first else 'after'}"
            described += (company, f"{name} {company}", f"{name} {company} {kind_before}")
    if len(chain) == 1:
        described += ("alone", f"{name} alone")
    for index in marked:
        written = message.text[tokens[index].start : tokens[index].end]
        case = "title" if written.istitle() and before not in SENTENCE_ENDS and first else "plain"
        described += (
            f"word {language} {written.lower().rstrip('.')}",
            f"{name} {language} {case}",
            f"{name} dot {written[-1] == '.'}",
        )
    nearby = words[max(first - NEARBY_WORDS, 0) : first] + words[stop : stop + NEARBY_WORDS]
    topic = f"{slot}/{language} ~ "
    return described + [topic + word for word in nearby if len(word) > 2 or not word.isascii()]


@lru_cache(maxsize=4096)
def _class_features(
    name: str, slot: str, language: str, path: Reading, digits: bool, kind_before: str, kind_after: str
) -> tuple[str, ...]:
    """The names of the features that hold no word of the message."""
    return (
        name,
        f"{name} {language}",
        f"{name} shape {' '.join(tag for tag, _ in path)} {digits}",
        f"{name} {digits} after {kind_after}",
        f"before {kind_before}",
        f"after {kind_after}",
        f"{name} before {kind_before}",
        f"{name} after {kind_after}",
        f"{name} between {kind_before} {kind_after}",
        f"{name} {language} before {kind_before}",
        f"{name} {language} between {kind_before} {kind_after}",
        f"{slot} {language} after {kind_after}",
    )


def _kind(word: str, token: Token | None, lexicon: Lexicon) -> str:
    """A neighbouring word's class. Whether a noun follows says most: "at 5 then", but "at 5 stars"."""
    if token:
        for tag in NEIGHBOUR_TAGS:
            if tag in token.tags:
                return tag
    if word in lexicon.small_words:
        return "small"
    if word.isdecimal():
        return "count"
    if word.isalpha():
        return "word" if word < NOT_LATIN else "other script"
    return "mark" if word in "/&+*=:#<>" else "edge"


def _kind_of_value(part: Part, fields: Fields) -> str:
    if part.rule.slot == "clock":
        if "hhmm" in fields:
            hour, minutes = divmod(fields["hhmm"], 100)
            return f"{'year' if hour in (19, 20) else 'packed'} {'00' if not minutes else minutes % 5 == 0}"
        hour = fields.get("hour", 0)
        return f"{'0-1' if hour < 2 else '2-12' if hour <= 12 else '13-24'} {fields.get('minute', 0) % 5 == 0}"
    if "left" in fields:
        left, right = fields["left"], fields["right"]
        return "fraction" if left <= right and right in (2, 3, 4, 5, 8) else "of ten" if right == 10 else "other"
    if part.rule.slot == "shift":
        return "short" if "shift_seconds" in fields else "long" if fields.get("shift_months", 0) >= 12 else "days"
    return "low" if fields.get("day", 31) <= 3 else "high"

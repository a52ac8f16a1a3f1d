"""A user's own training data: example values of new types, and labelled messages."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random

from textling.errors import TextlingError
from textling.evaluation.links import model_finder
from textling.evaluation.links_data import Message, Span, read_messages
from textling.files import read_records
from textling.links.network.candidates import MAX_CHARACTERS, MAX_WORDS
from textling.links.network.model import SpanModel
from textling.training.links.pieces import Pieces
from textling.training.links.synthesis import REFERENCE, Filler, Synthesizer
from textling.training.splits import deduplicate, split_by_group, text_key

_PATTERN_TYPES = frozenset({"url", "email", "datetime", "iban", "flight", "tracking", "otp"})
_TYPE_NAME = re.compile(r"[a-z][a-z0-9_]*")
_DIGIT = re.compile(r"\d")
_FEWEST_VALUES = 10
_HELD_OUT_SHARE = 0.15
_OWN_MESSAGE_SHARE = 0.25
# The networks see a few words to each side, and a batch of long messages would be slow.
_CONTEXT = 200


class OwnData:
    """Values and messages without duplicates, with part of each held out.

    Args:
        values: For each type, a file with a value on each line, or in a column named value.
        messages: Labelled files. Spans of the types that patterns find are not learnt.
        base: The model that labels addresses and phones in the messages that are not labelled for them.
    """

    def __init__(self, values: Mapping[str, Path], messages: Sequence[Path], base: Path | None) -> None:
        self._values: dict[str, list[str]] = {}
        self._held_out_values: dict[str, list[str]] = {}
        for kind, path in values.items():
            if kind in _PATTERN_TYPES:
                raise TextlingError(f"{kind} is found by patterns and cannot be trained. Give your type another name.")
            self._values[kind], self._held_out_values[kind] = split_by_group(
                _read_values(path), text_key, share=_HELD_OUT_SHARE
            )
        unique = deduplicate(read_messages(messages), lambda message: text_key(message.text) or message.text)
        if messages and len(unique) < 2:
            raise TextlingError("Training needs at least two different labelled messages. Add more.")
        rows = [_learnable(message) for message in unique]
        self._messages, self._held_out = split_by_group(rows, lambda row: row.group or row.text, share=_HELD_OUT_SHARE)
        labelled = [(span.type, row.text[span.start : span.end]) for row in self._messages for span in row.spans]
        every_value = chain((value for _, value in labelled), *self._values.values())
        self.always_has_digit = all(map(_DIGIT.search, every_value))
        """Whether a text without a digit can be skipped."""
        for kind, value in labelled:
            if kind not in ("address", "phone"):
                self._values.setdefault(kind, []).append(value)
        self.types = list(self._values)
        for kind in self.types:
            if not _TYPE_NAME.fullmatch(kind) or kind == REFERENCE:
                raise TextlingError(f"{kind!r} cannot name a type. Use another name, such as ticket or part_number.")
        if self._messages:
            finder = model_finder(SpanModel(base))
            self._messages = [_completed(row, list(finder(row))) for row in self._messages]

    def identity(self) -> object:
        """What tells this data from other data."""
        return self._values, [(message.text, message.spans) for message in self._messages]

    def plain_sentences(self) -> list[str]:
        """The messages without an entity, which make the best context for synthetic ones."""
        return [row.text for row in self._messages if not row.spans and 0 < len(row.text.strip()) < _CONTEXT]

    def fillers(self) -> dict[str, Filler]:
        """For each type, what makes a value of it."""
        return {kind: _like(values) for kind, values in self._values.items()}

    def mixed_with(self, synthetic: Callable[[Random], Message]) -> Callable[[Random], Message]:
        """A source of both kinds of message. The synthetic ones keep addresses and phones from being forgotten."""
        if not self._messages:
            return synthetic
        fillers = self.fillers()

        def source(rng: Random) -> Message:
            if rng.random() >= _OWN_MESSAGE_SHARE:
                return synthetic(rng)
            return _refilled(_excerpt(rng.choice(self._messages), rng), fillers, rng)

        return source

    def held_out_messages(self, phrases: Path, pieces: Pieces) -> list[Message]:
        """The held-out messages, and synthetic ones around the held-out values."""
        fillers = {kind: _one_of(values) for kind, values in self._held_out_values.items() if values}
        if not fillers:
            return self._held_out
        synthesizer, rng = Synthesizer(phrases, pieces, fillers), Random(0)
        return self._held_out + [synthesizer.message(rng)._replace(types=frozenset(fillers)) for _ in range(1000)]

    def card_rows(self) -> list[list[str]]:
        """What the model's card says of this data."""
        sources = [f"{len(set(values)):,} values of {kind}" for kind, values in self._values.items()]
        sources += [f"{len(self._messages):,} labelled messages"] * bool(self._messages)
        return [[source, "The trainer's own"] for source in sources]


def _read_values(path: Path) -> list[str]:
    cells = (str(row["value"]).strip() for row in read_records(path, ("value",)) if row["value"] is not None)
    values = deduplicate(filter(None, cells), str)
    if len(values) < _FEWEST_VALUES:
        raise TextlingError(f"{path} has {len(values)} different values. Give at least {_FEWEST_VALUES}, one a line.")
    if long := [value for value in values if len(value) > MAX_CHARACTERS or len(value.split()) > MAX_WORDS]:
        raise TextlingError(
            f"{path} has a value of more than {MAX_WORDS} words or {MAX_CHARACTERS} characters, which begins "
            f"{long[0][:30]!r}. Shorten or remove it."
        )
    return values


def _learnable(message: Message) -> Message:
    spans: list[Span] = []
    for span in message.spans:
        if span.type not in _PATTERN_TYPES and (not spans or spans[-1].end <= span.start):
            spans.append(span)
    return message._replace(spans=tuple(spans), types=message.types - _PATTERN_TYPES)


def _completed(message: Message, guesses: list[Span]) -> Message:
    """With the guesses of the types that nobody looked for, so that those are not learnt as plain text."""
    free = [
        guess
        for guess in guesses
        if message.types and guess.type not in message.types
        if all(span.end <= guess.start or guess.end <= span.start for span in message.spans)
    ]
    return message._replace(spans=tuple(sorted([*message.spans, *free])))


def _excerpt(message: Message, rng: Random) -> Message:
    if len(message.text) <= 3 * _CONTEXT:
        return message
    middle = rng.choice(message.spans).start if message.spans else rng.randrange(len(message.text))
    start, end = max(0, middle - _CONTEXT), middle + 2 * _CONTEXT
    spans = [span for span in message.spans if span.end > start and span.start < end]
    start, end = min([start, *(span.start for span in spans)]), max([end, *(span.end for span in spans)])
    moved = tuple(Span(span.start - start, span.end - start, span.type) for span in spans)
    return message._replace(text=message.text[start:end], spans=moved)


def _refilled(message: Message, fillers: Mapping[str, Filler], rng: Random) -> Message:
    """With some values swapped for others of their type, so that the wording is learnt apart from them."""
    text, spans, done = "", [], 0
    for span in message.spans:
        swap = span.type in fillers and rng.random() < 0.5
        value = fillers[span.type](rng) if swap else message.text[span.start : span.end]
        text += message.text[done : span.start] + value
        spans.append(Span(len(text) - len(value), len(text), span.type))
        done = span.end
    return message._replace(text=text + message.text[done:], spans=tuple(spans))


def _one_of(values: Sequence[str]) -> Filler:
    return lambda rng: rng.choice(values)


def _like(values: Sequence[str]) -> Filler:
    """Makes the values, and new codes whose every character comes from that place in a value of the same form."""
    forms = defaultdict(list)
    for value in values:
        forms[_form(value)].append(value)

    def make(rng: Random) -> str:
        value = rng.choice(values)
        if rng.random() < 0.3 or not _DIGIT.search(value):
            return value
        alike = forms[_form(value)]
        return "".join(c if c.islower() else rng.choice(alike)[place] for place, c in enumerate(value))

    return make


def _form(value: str) -> str:
    return "".join("0" if c.isdecimal() else "A" if c.isupper() else c for c in value)

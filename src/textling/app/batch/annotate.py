"""What a worker does: turns a chunk of messages into their annotations."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

import textling
from textling.app.batch.options import MODEL_OF, Options
from textling.errors import TextlingError
from textling.runtime.folder import CARD, MANIFEST, ModelFolder, file_digest
from textling.text.locales import parse_locale
from textling.text.turns import Turns

Annotation = dict[str, Any]
"""A row's value for each of `Options.columns`, and with `Options.redact` for `REDACTED`."""
REDACTED = "redacted"
"""The cells to write in place of the row's own, by column; None to write none of its cells."""

_CLASSES = {"emoji": "EmojiSuggester", "replies": "ReplySuggester", "links": "Linkifier"}
_loaded: dict[str, tuple[str, Any]] = {}


class Message(NamedTuple):
    """The cells of a row that the features read, or the `problem` that makes it unreadable."""

    text: object
    time: object = None
    locale: object = None
    problem: str | None = None
    sender: object = None
    chat: object = None
    personal: dict[str, object] | None = None
    """The cells to redact, by column."""
    turns: tuple[tuple[str, str], ...] = ()
    """The conversation that ends with this message."""


# Dask logs the arguments of a task that fails, so a task must not print its messages.
@dataclass(frozen=True, repr=False)
class Task:
    """A chunk's messages, with the `model_identity` that each feature must have."""

    messages: list[Message]
    options: Options
    identities: dict[str, str]


def model_identity(feature: str, options: Options) -> str:
    """Differs whenever the model, its rules, its replies or textling's version does."""
    folder = ModelFolder(options.models.get(feature), MODEL_OF[feature])
    editable = [folder.path / name for name, digest in folder.files.items() if digest is None and name != CARD]
    own = [options.replies] if options.replies and feature == "replies" else []
    return " ".join([textling.__version__, *map(file_digest, (folder.path / MANIFEST, *editable, *own))])


def annotate(task: Task) -> list[Annotation]:
    """Each message's annotation. A fault of one message goes into its "error"; a fault of a model is raised."""
    options = task.options
    rows: list[Annotation] = [dict.fromkeys(options.columns) for _ in task.messages]
    texts: dict[int, str] = {}
    for index, (text, _, _, problem, *_) in enumerate(task.messages):
        if problem or not isinstance(text, str):
            fault = "the text is missing" if text is None else "the text is not a string"
            rows[index]["error"] = problem or fault
        elif text.strip():
            texts[index] = text
        else:
            rows[index] |= {feature: [] for feature in options.features}
    models = {name: _model(name, task) for name in options.loaded}
    # Links quote the text, so they are found in what is left of it.
    shown = _redact(models["links"], task, texts, rows) if options.redact else texts
    steps: dict[str, Callable[..., None]] = {"emoji": _add_emoji, "replies": _add_replies, "links": _add_links}
    for feature in options.features:
        steps[feature](models[feature], task, shown if feature == "links" else texts, rows)
    return rows


def _model(feature: str, task: Task) -> Any:
    """The feature's model, which a worker keeps until a job asks for another."""
    options, identity = task.options, task.identities[feature]
    known, model = _loaded.get(feature, (None, None))
    if known != identity:
        if model_identity(feature, options) != identity:
            raise TextlingError(f"A worker has another {feature} model or textling version. Install the same on each.")
        # Naming the bundled folder loads it now, so that a fault in it cannot pass for a fault of every row.
        path = ModelFolder(options.models.get(feature), MODEL_OF[feature]).path
        own = {"replies": options.replies} if feature == "replies" else {}
        model = getattr(textling, _CLASSES[feature])(path, **own)
        _loaded[feature] = identity, model
    return model


def _add_emoji(model: "textling.EmojiSuggester", task: Task, texts: dict[int, str], rows: list[Annotation]) -> None:
    def suggest(messages: list[Any]) -> list[list["textling.EmojiSuggestion"]]:
        contexts = [message.turns[:-1] or None for message in messages]
        return model.suggest_batch([message.text for message in messages], task.options.max_emoji, contexts=contexts)

    for index, found in _each("emoji", suggest, {index: task.messages[index] for index in texts}, rows):
        rows[index]["emoji"] = [one.to_dict() if task.options.details else one.emoji for one in found]


def _add_replies(model: "textling.ReplySuggester", task: Task, texts: dict[int, str], rows: list[Annotation]) -> None:
    me = task.options.me

    def conversation(index: int) -> Turns:
        turns = task.messages[index].turns
        if me or not turns:
            return turns or texts[index]
        # Without --me the replies are for any reader, so all but the row's writer are one side.
        return [("them" if speaker == turns[-1][0] else "me", text) for speaker, text in turns]

    suggest = partial(model.suggest_batch, k=task.options.max_replies, me=me or "me")
    for index, found in _each("replies", suggest, {index: conversation(index) for index in texts}, rows):
        rows[index]["replies"] = [one.to_dict() if task.options.details else str(one) for one in found]
        if task.options.details:
            rows[index]["declined"] = found.declined


def _add_links(model: "textling.Linkifier", task: Task, texts: dict[int, str], rows: list[Annotation]) -> None:
    options = task.options
    groups: dict[str | None, dict[int, tuple[str, datetime | None]]] = defaultdict(dict)
    undated = set()
    for index, text in texts.items():
        time, now = task.messages[index].time, options.now
        try:
            locale = _locale(task.messages[index], options)
        except TextlingError as error:
            _fail(rows[index], f"no links: {error} To ignore the column, give --locale-column ''")
            continue
        try:
            now = now if _is_blank(time) else options.moment(time)
        except TextlingError as error:
            _fail(rows[index], f"no date links: {error}")
            undated.add(index)
        groups[locale][index] = text, now

    def find(locale: str | None, dated: list[tuple[str, datetime | None]]) -> list[list["textling.Link"]]:
        return model.find_batch([text for text, _ in dated], locale=locale, now=[now for _, now in dated])

    for locale, group in groups.items():
        for index, found in _each("links", partial(find, locale), group, rows):
            rows[index]["links"] = [one.to_dict() for one in found if one.type != "datetime" or index not in undated]


def _redact(model: "textling.Linkifier", task: Task, texts: dict[int, str], rows: list[Annotation]) -> dict[int, str]:
    """The texts without personal details. A row that cannot be redacted is emptied."""
    redact = cache(model.redact)

    def redacted(message: Message) -> tuple[str, dict[str, str | None]]:
        locale, changed = _locale(message, task.options), dict[str, str | None]()
        for name, cell in (message.personal or {}).items():
            if (left := redact(str(cell), locale=locale)) != str(cell):
                # A number or a list has no place for a placeholder.
                changed[name] = left if isinstance(cell, str) else None
        return redact(str(message.text), locale=locale), changed

    for row in rows:
        row[REDACTED] = None
    readable = {index: message for index, message in enumerate(task.messages) if not rows[index]["error"]}
    results = _each("redaction", lambda messages: list(map(redacted, messages)), readable, rows)
    for index, (_, changed) in results:
        rows[index][REDACTED] = changed
    return {index: text for index, (text, _) in results if index in texts}


def _locale(message: Message, options: Options) -> str | None:
    if _is_blank(message.locale):
        return options.locale
    return str(parse_locale(str(message.locale), parse_locale(options.locale)))


def _each(
    feature: str, run: Callable[[list[Any]], Sequence[Any]], texts: dict[int, Any], rows: list[Annotation]
) -> list[tuple[int, Any]]:
    """Each text's result. When the batch fails, the texts run alone to find those at fault."""
    try:
        return list(zip(texts, run(list(texts.values())), strict=True))
    except MemoryError:
        raise
    except Exception as error:  # One row must not be able to stop a job at every attempt.
        if len(texts) > 1:
            return [result for index, text in texts.items() for result in _each(feature, run, {index: text}, rows)]
        reason = error if isinstance(error, TextlingError) else f"textling failed with {type(error).__name__}"
        _fail(rows[next(iter(texts))], f"no {feature}: {reason}")
        return []


def _fail(row: Annotation, reason: str) -> None:
    row["error"] = f"{row['error']}; {reason}" if row["error"] else reason


def _is_blank(cell: object) -> bool:
    # pandas writes NaN for a missing value, and NaN differs from itself.
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())

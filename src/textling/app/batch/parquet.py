"""Reads and writes Parquet. Columns that come from Parquet pass through as they are, without becoming Python values."""

import base64
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from textling.app.batch.annotate import Annotation
from textling.app.batch.options import Options
from textling.app.batch.outputs import Write, as_text
from textling.app.batch.sources import CHUNK_ROWS, Chunk, Large, Source, TextSource
from textling.errors import TextlingError

_ROW_GROUP_BYTES = 16_000_000
_APART = "Annotate the files one at a time, or write CSV or JSON Lines."
_TEXT, _FLOAT = pa.string(), pa.float64()
_LINK = pa.struct(
    {"start": pa.int64(), "end": pa.int64(), "text": _TEXT, "type": _TEXT, "score": _FLOAT}
    | dict.fromkeys(["value", "uri", "detail", "warning", "until"], _TEXT)
)
_DETAILED = {
    "emoji": pa.struct({"emoji": _TEXT, "score": _FLOAT}),
    "replies": pa.struct({"text": _TEXT, "emoji": _TEXT, "emotion": _TEXT, "score": _FLOAT, "intent": _TEXT}),
}


class ParquetSource(Source):
    """A Parquet file."""

    def __init__(self, path: Path, options: Options) -> None:
        with _opened(path) as file:
            self.schema, size = file.schema_arrow, file.metadata.num_rows
        if len(set(self.schema.names)) < len(self.schema.names):
            raise TextlingError(f"{path} has two columns of one name. Rename one.")
        super().__init__(path, self.schema.names, size, options)

    def chunks(self) -> Iterator[Chunk]:
        read = [*self.text_columns, *self.time_columns, *self.day_columns, *self.locale_columns]
        read += self.sender_columns + self.chat_columns + self.redacted_columns
        with _opened(self.path) as file:
            for batch in file.iter_batches(CHUNK_ROWS, use_threads=False):
                cells = zip(*(_python_values(batch[name]) for name in read), strict=True)
                messages = [self.message(dict(zip(read, row, strict=True))) for row in cells]
                yield Chunk(self, messages, partial(_json_rows, batch), batch)

    def redacted(self, chunk: Chunk, changes: list[dict[str, Any] | None]) -> Chunk:
        chunk = super().redacted(chunk, changes)

        def column(name: str) -> Any:
            if any(changed and changed.get(name) for changed in changes):
                return pa.array([row[name] for row in chunk.rows()], chunk.arrow[name].type)
            kept = [None if changed is None or name in changed else place for place, changed in enumerate(changes)]
            return chunk.arrow[name].take(pa.array(kept, pa.int64()))

        return chunk._replace(arrow=pa.RecordBatch.from_arrays(list(map(column, self.schema.names)), self.schema.names))


@contextmanager
def parquet_output(path: Path, sources: Sequence[Source], added: list[str], options: Options) -> Iterator[Write]:
    """A Parquet file of the columns of all `sources`, then the `added` ones."""
    own = _merged_schema(sources)
    if options.redact:
        own = pa.schema([field.with_nullable(True) for field in own], own.metadata)
    more = [pa.field(name, _added_type(column, options)) for name, column in zip(added, options.columns, strict=True)]
    schema = pa.schema([*own, *more], own.metadata)
    waiting: list[Any] = []
    size = 0
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:

        def write(chunk: Chunk, annotations: list[Annotation]) -> None:
            nonlocal size
            values = zip(*(annotation.values() for annotation in annotations), strict=True)
            arrays = [_array(column, field.type) for column, field in zip(values, more, strict=True)]
            waiting.append(pa.RecordBatch.from_arrays([*_own_arrays(chunk, own), *arrays], schema=schema))
            size += waiting[-1].nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting.clear()
                size = 0

        yield write
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # Without a buffer size, a whole column of a row group is read at once.
        with path.open("rb") as raw, pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise TextlingError(f"Cannot read {path} as Parquet ({error}). Copy or write it again.") from error


def _python_values(array: Any) -> list[Any]:
    """The cells of a column that the features read."""
    if pa.types.is_timestamp(array.type) and array.type.unit == "ns":
        array = array.cast(pa.timestamp("us", array.type.tz), safe=False)
    try:
        values = array.to_pylist()
    except (ValueError, OverflowError):
        values = list(map(_python_value, array))
    # Some writers do not mark their text columns as UTF-8.
    return [_decoded(value) if isinstance(value, bytes) else value for value in values]


def _python_value(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes()
    except (ValueError, OverflowError):
        return str(scalar.cast(_TEXT))


def _decoded(value: bytes) -> str | bytes:
    with suppress(UnicodeDecodeError):
        return value.decode()
    return value


def _json_rows(batch: Any) -> list[dict[str, Any]]:
    columns = [
        # Arrow's own text keeps nanoseconds, and years that Python's dates lack.
        list(map(_json_ready, _python_values(array.cast(_TEXT) if _is_time(array.type) else array)))
        for array in batch.columns
    ]
    return [dict(zip(batch.schema.names, row, strict=True)) for row in zip(*columns, strict=True)]


def _is_time(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind))


def _json_ready(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        case bytes():
            return base64.b64encode(value).decode()
        case list() | tuple():
            return list(map(_json_ready, value))
        case dict():
            return {name: _json_ready(item) for name, item in value.items()}
    return str(value)


def _added_type(column: str, options: Options) -> Any:
    if column in _DETAILED:
        return pa.list_(_DETAILED[column] if options.details else _TEXT)
    return pa.list_(_LINK) if column == "links" else _TEXT


def _merged_schema(sources: Sequence[Source]) -> Any:
    """Parquet's types stay as they are. Other files' columns get the type that holds their values in all of them."""
    types: dict[str, set[type]] = {}
    for source in sources:
        for name, found in source.types.items() if isinstance(source, TextSource) else ():
            types.setdefault(source.renamed.get(name, name), set()).update(found)
    fields: dict[str, list[Any]] = {}
    for source in sources:
        for own_name in source.columns:
            name = source.renamed.get(own_name, own_name)
            if isinstance(source, ParquetSource):
                field = source.schema.field(own_name).with_name(name)
            else:
                field = pa.field(as_text(name), _type_for(types[name]))
            fields.setdefault(name, []).append(field)
    merged = [_merged_field(alike, len(alike) < len(sources)) for alike in fields.values()]
    return pa.schema(merged, sources[0].schema.metadata if isinstance(sources[0], ParquetSource) else None)


def _merged_field(fields: list[Any], sometimes_missing: bool) -> Any:
    try:
        merged = pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive").field(0)
    except pa.ArrowException as error:
        raise TextlingError(f"The files' columns differ in type ({error}). {_APART}") from error
    return merged.with_nullable(merged.nullable or sometimes_missing)


def _type_for(types: set[type]) -> Any:
    types = types - {type(None)}
    choices: list[tuple[set[type], Any]] = [
        (set(), pa.null()),
        ({bool}, pa.bool_()),
        ({int, Large}, pa.int64()),
        ({int, float}, _FLOAT),
    ]
    return next((kind for held, kind in choices if types <= held), _TEXT)


def _own_arrays(chunk: Chunk, schema: Any) -> list[Any]:
    names = {as_text(chunk.source.renamed.get(own, own)): own for own in chunk.source.columns}
    rows = chunk.rows() if chunk.arrow is None else []

    def array(field: Any) -> Any:
        if field.name not in names:
            return pa.nulls(len(chunk.messages), field.type)
        if chunk.arrow is None:
            return _array([row.get(names[field.name]) for row in rows], field.type)
        return chunk.arrow[names[field.name]].cast(field.type)

    try:
        return list(map(array, schema))
    except pa.ArrowException as error:
        raise TextlingError(f"{chunk.source.path} does not fit the other files' types ({error}). {_APART}") from error


def _array(values: Sequence[Any], kind: Any) -> Any:
    if kind in (_TEXT, pa.large_string()):
        return pa.array([None if value is None else as_text(value) for value in values], kind)
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array([None if value is None else json.loads(as_text(value)) for value in values], kind)

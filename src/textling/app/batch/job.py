"""Runs a job: checks it, annotates the chunks that are not yet done, and writes every row in order."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from textling.app.batch.annotate import REDACTED, Annotation, Task, model_identity
from textling.app.batch.checkpoint import Checkpoint, open_checkpoint, work_folder
from textling.app.batch.conversations import conversations_among, with_turns
from textling.app.batch.options import Options
from textling.app.batch.outputs import Write, csv_output, json_output, output_format
from textling.app.batch.sources import CHUNK_ROWS, Chunk, Source, TextSource, merge_columns
from textling.app.batch.workers import Pending, Workers, cluster_workers, local_workers, usable_cores
from textling.errors import TextlingError, require_extra
from textling.files import column_key, data_files
from textling.files.exports import files_of
from textling.files.moments import date_order_of, read_zone
from textling.runtime.folder import file_digest
from textling.text.locales import parse_locale
from textling.text.progress import progress_bar

_CHUNKS_AHEAD_PER_WORKER = 2


class Summary(NamedTuple):
    """What a finished job wrote."""

    rows: int
    errors: int
    first_error: str | None


@dataclass(frozen=True)
class Job:
    """A job. The command's help describes each field; `say` gets each line that its user should read."""

    files: Sequence[Path]
    output: Path
    options: Options
    say: Callable[[str], None]
    prefix: str = ""
    bom: bool = False
    overwrite: bool = False
    restart: bool = False
    workers: int | None = None
    scheduler: str | None = None

    def run(self) -> Summary:
        """Write the output, whole or not at all."""
        try:
            paths = data_files(self.files, [".parquet"])
            self._check_files(paths)
            locale = str(parse_locale(self.options.locale))
            options, zone = replace(self.options, locale=locale), read_zone(self.options.timezone)
            models = {feature: model_identity(feature, options) for feature in options.loaded}
            files = sorted(file for path in paths for file in files_of(path))
            stamps = list(map(_stamp, files))
            sources = [self._source(path) for path in paths]
            conversations = conversations_among(sources, options)
            with open_checkpoint(self.output) as checkpoint:
                clock = options.now or datetime.now(zone).replace(microsecond=0)
                now = checkpoint.begin(_identity(files, options, models), clock, restart=self.restart)
                task = Task([], replace(options, now=options.moment(now)), models)
                try:
                    summary = self._write(sources, conversations, task, checkpoint)
                    if stamps != list(map(_stamp, files)):
                        checkpoint.discard()
                        raise TextlingError(
                            "An input file changed while it was being read. Run again when it is whole."
                        )
                    checkpoint.publish(overwrite=self.overwrite)
                finally:
                    if checkpoint.rows:
                        self.say(
                            f"Stopped after {checkpoint.rows:,} rows. Run the same command to resume, or delete "
                            f"{checkpoint.folder}: it holds their annotations, which quote the messages."
                        )
            return summary
        except OSError as error:
            place = error.filename or self.output
            raise TextlingError(f"Cannot use {place}: {error.strerror or error}. Mend that and run again.") from error

    def _check_files(self, paths: list[Path]) -> None:
        if output_format(self.output) == ".parquet":
            require_extra("batch", "pyarrow")
        for path in paths:
            if not path.exists():
                raise TextlingError(f"There is no file {path}. Check its name.")
            if not (path.is_file() or path.is_dir()):
                raise TextlingError(
                    f"{path} is a pipe or a device, and a job reads its input twice. Save it to a file."
                )
            if self.output.exists() and self.output.samefile(path):
                raise TextlingError(f"{self.output} is also an input. Choose another output.")
            if path.resolve().parent == work_folder(self.output).resolve():
                raise TextlingError(f"{path} is in the job's work folder. Move it, or choose another output.")
        if self.output.exists() and not self.output.is_file():
            raise TextlingError(f"{self.output} is not a file. Give --output the name of a file to write.")
        if self.output.exists() and not self.overwrite:
            raise TextlingError(f"{self.output} exists. Choose another output, or add --overwrite.")

    @property
    def _added(self) -> list[str]:
        return [self.prefix + column for column in self.options.columns]

    def _source(self, path: Path) -> Source:
        source: Source
        if path.suffix.lower() == ".parquet":
            require_extra("batch", "pyarrow")
            from textling.app.batch.parquet import ParquetSource

            source = ParquetSource(path, self.options)
        else:
            # Only a locale that was asked for settles an export's dates: the system's may not be the phone's.
            locale = self.options.locale
            source = TextSource(path, self.options, self.options.date_order or (locale and date_order_of(locale)))
        added = set(map(column_key, self._added))
        if clashing := [name for name in source.columns if column_key(name) in added]:
            raise TextlingError(
                f"{path} already has a column {clashing[0]!r}, which the job would add. "
                "Rename it, or name the new columns differently with --prefix."
            )
        return source

    def _writer(self, path: Path, sources: list[Source]) -> AbstractContextManager[Write]:
        columns = merge_columns(sources) or [self.options.text_column]
        match output_format(path):
            case ".parquet":
                from textling.app.batch.parquet import parquet_output

                return parquet_output(path, sources, self._added, self.options)
            case ".csv" | ".tsv":
                return csv_output(path, columns, self._added, bom=self.bom)
        return json_output(path, self._added)

    def _workers(self, rows_left: int) -> AbstractContextManager[Workers]:
        if self.scheduler:
            return cluster_workers(self.scheduler, self.say)
        return local_workers(min(self.workers or usable_cores(), math.ceil(rows_left / CHUNK_ROWS)))

    def _write(self, sources: list[Source], conversations: list[Source], task: Task, checkpoint: Checkpoint) -> Summary:
        total = sum(source.size for source in sources)
        rows, errors, first_error = 0, 0, None
        with self._writer(checkpoint.draft, sources) as write, self._workers(total - checkpoint.rows) as workers:
            for line in dict.fromkeys(_notices(sources, conversations, task.options)):
                self.say(line)
            done = f"Resuming after {checkpoint.rows:,} of" if checkpoint.rows else "Annotating"
            size = f"{total:,} row{'s' * (total != 1)}"
            self.say(f"{done} {size}. Until all are done, their text is also in {checkpoint.folder}.")
            with progress_bar("Annotating", total) as advance:
                read = chain.from_iterable(source.chunks() for source in sources)
                chunks = with_turns(read, conversations, task.options.me)
                for chunk, annotations in _annotated(chunks, task, workers, checkpoint):
                    if task.options.redact:
                        chunk = chunk.source.redacted(chunk, [annotation.pop(REDACTED) for annotation in annotations])
                    write(chunk, annotations)
                    for annotation in annotations:
                        rows += 1
                        if annotation["error"]:
                            errors, first_error = errors + 1, first_error or f"row {rows:,}: {annotation['error']}"
                    advance(len(annotations))
        return Summary(rows, errors, first_error)


def _annotated(
    chunks: Iterator[Chunk], task: Task, workers: Workers, checkpoint: Checkpoint
) -> Iterator[tuple[Chunk, list[Annotation]]]:
    """Each chunk in order with its annotations. Only a few are read ahead, which keeps memory flat."""
    ahead: deque[tuple[int, Chunk, Pending]] = deque()

    def oldest() -> tuple[Chunk, list[Annotation]]:
        place, chunk, pending = ahead.popleft()
        annotations = pending()
        checkpoint.save(place, annotations)
        return chunk, annotations

    for place, chunk in enumerate(chunks):
        # Chunks are saved in order, so none is waiting while saved ones are met.
        if (saved := checkpoint.load(place)) is not None:
            if len(saved) != len(chunk.messages):
                raise TextlingError("An input file changed while it was being read. Run again with --restart.")
            yield chunk, saved
            continue
        ahead.append((place, chunk, workers.submit(replace(task, messages=chunk.messages))))
        most = _CHUNKS_AHEAD_PER_WORKER * max(workers.capacity(), 1)
        while len(ahead) > most:
            yield oldest()
    while ahead:
        yield oldest()


def _identity(paths: list[Path], options: Options, models: dict[str, str]) -> dict[str, Any]:
    """All that must be the same for saved annotations to be right, by the names that a user knows."""
    settings = {
        f"--{name.replace('_', '-')}": str(value) for name, value in asdict(options).items() if name != "models"
    }
    inputs = [(path.name, file_digest(path)) for path in paths]
    return {"the input files": inputs, **settings, "the models or textling's version": models}


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _notices(sources: list[Source], conversations: list[Source], options: Options) -> Iterator[str]:
    """The lines that tell the user what the job made of the files' columns."""

    def origin(columns: list[str], otherwise: object) -> str:
        return f"each row's {' and '.join(map(repr, columns))}, else {otherwise}" if columns else str(otherwise)

    read_alike: dict[str, list[Path]] = {}
    for source in sources if "links" in options.features else ():
        time = origin(source.day_columns[:1] + source.time_columns[:1], options.now and options.now.isoformat())
        line = f"Dates count from {time}. The locale is {origin(source.locale_columns[:1], options.locale)}."
        read_alike.setdefault(line, []).append(source.path)
    for line, (first, *others) in read_alike.items():
        files = f"{first} and {len(others):,} more" if others else first
        yield f"{files}: {line}" if len(read_alike) > 1 else line
    for source in () if options.me else conversations:
        yield f"Each row follows on from the earlier ones of its {source.chat_columns[0]!r}. --alone turns that off."
    if options.redact:
        named = dict.fromkeys(name for source in sources for name in source.redacted_columns)
        yield f"Redacting {', '.join(map(repr, named))}. Other columns, and people's names, stay as they are."

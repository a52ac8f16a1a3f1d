"""`textling batch`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from textling.app.commands.options import MeOption, RepliesOption
from textling.app.console import tidy_if_terminated
from textling.errors import TextlingError
from textling.text.controls import printable


def batch(
    files: Annotated[list[Path], typer.Argument(help="Chat exports, tables or text files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv, .tsv, .jsonl or .parquet file to write.")],
    features: Annotated[list[str] | None, typer.Option(help="Some of emoji,replies,links. Default: all.")] = None,
    me: MeOption = None,
    alone: Annotated[bool, typer.Option("--alone", help="Read each row alone, even in a chat.")] = False,
    replies: RepliesOption = None,
    redact: Annotated[bool, typer.Option("--redact", help="Write [PHONE] and the like for personal details.")] = False,
    text_column: Annotated[str, typer.Option("--text-column", "--column", help="The column of messages.")] = "text",
    time_column: Annotated[str | None, typer.Option(help="When each was written; '' for none. Default: found.")] = None,
    locale_column: Annotated[str | None, typer.Option(help="Its language tag; '' for none. Default: found.")] = None,
    now: Annotated[str | None, typer.Option(help="The time of rows without one. Default: the job's start.")] = None,
    locale: Annotated[str | None, typer.Option(help="The locale of rows without one. Default: the system's.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Where the writers are, such as Europe/Berlin.")] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read the time 01/02/2026.")] = None,
    max_emoji: Annotated[int, typer.Option(min=1, help="How many emoji for each row.")] = 24,
    max_replies: Annotated[int, typer.Option(min=1, help="How many replies at most.")] = 3,
    details: Annotated[bool, typer.Option("--details", help="Add scores, and why a row has no replies.")] = False,
    prefix: Annotated[str, typer.Option(help="Put this before the name of each new column.")] = "",
    bom: Annotated[bool, typer.Option("--bom", help="Mark CSV as UTF-8, which Excel needs to show emoji.")] = False,
    model: Annotated[list[Path] | None, typer.Option(help="A model folder; one for each feature at most.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="How many processes. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the work of an interrupted run.")] = False,
) -> None:
    """Add emoji, replies and links to every row of large files. An interrupted run resumes."""
    from textling.app.batch.job import Job
    from textling.app.batch.options import Options, parse_features, parse_models
    from textling.files.moments import read_zone

    if not text_column.strip():
        raise TextlingError("--text-column needs the name of a column.")
    if workers and scheduler:
        raise TextlingError("A cluster has its own workers. Give --workers or --scheduler, not both.")
    if me and alone:
        raise TextlingError("--me follows the conversation, and --alone does not. Give one of them.")
    chosen = parse_features(features or [])
    if replies and "replies" not in chosen:
        raise TextlingError("The job has no use for --replies. Add replies to --features, or leave it out.")
    options = Options(
        features=chosen,
        models=parse_models(model or [], (*chosen, "links") if redact else chosen),
        replies=replies and replies.absolute(),
        text_column=text_column,
        time_column=time_column,
        locale_column=locale_column,
        locale=locale,
        timezone=timezone,
        date_order=date_order,
        max_emoji=max_emoji,
        max_replies=max_replies,
        details=details,
        me=me,
        alone=alone,
        redact=redact,
    )
    read_zone(timezone)  # A bad one is no fault of --now.
    try:
        options = replace(options, now=None if now is None else options.moment(now))
    except TextlingError as error:
        raise TextlingError(f"--now: {error}.") from error
    job = Job(files, output, options, _say, prefix, bom, overwrite, restart, workers, scheduler)
    with tidy_if_terminated():
        summary = job.run()
    _say(f"Wrote {summary.rows:,} row{'s' * (summary.rows != 1)} to {output}.")
    if summary.errors:
        _say(f"Rows with an error: {summary.errors:,}. The first is {summary.first_error}")


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)

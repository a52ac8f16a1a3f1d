"""`textling eval live`."""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    JsonOption,
)
from textling.app.console import show_tables


def eval_live(
    logs: Annotated[list[Path], typer.Argument(help="Usage logs, or folders of them.")],
    baseline: Annotated[str | None, typer.Option(help="The variant to compare with. Default: first by name.")] = None,
    experiment: Annotated[str | None, typer.Option(help="Which experiment, if the logs hold several.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the metrics in this .png, .svg or .pdf file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the variants of a live emoji experiment."""
    from textling.evaluation.live import live_report, read_usage
    from textling.evaluation.report import check_plot_path

    if plot:
        check_plot_path(plot)
    report = live_report(read_usage(logs, experiment, baseline))
    show_tables(report.tables(), as_json)
    if plot:
        report.plot(plot)

"""`textling eval emoji`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    ColumnOption,
    DataOption,
    JsonOption,
    KeyOption,
    MeOption,
    ModelOption,
)
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra


class Part(StrEnum):
    """The tables of the report."""

    MODELS = "models"
    CHAT = "chat"
    SEARCH = "search"
    ACCURACY = "accuracy"
    CALIBRATION = "calibration"
    COMMONEST = "commonest"
    RAREST = "rarest"
    COVERAGE = "coverage"
    FAVORITES = "favorites"
    TWEETEVAL = "tweeteval"
    ZERO_SHOT = "zero-shot"


_NEEDS = {
    Part.CHAT: "--data with the file emoji/dev/chat.jsonl",
    Part.SEARCH: "--data with the file emoji/dev/search.jsonl",
    Part.FAVORITES: "a user column, and someone with two messages",
    Part.TWEETEVAL: "--data with the file emoji/tweeteval/test.jsonl.gz",
    Part.ZERO_SHOT: "--server and --llm",
}


def eval_emoji(
    files: Annotated[list[Path] | None, typer.Argument(help="Held-out chat exports, text or tables.")] = None,
    data: DataOption = None,
    model: ModelOption = None,
    compare: Annotated[list[Path] | None, typer.Option(help="Another model folder to score beside it.")] = None,
    column: ColumnOption = "text",
    me: MeOption = None,
    only: Annotated[list[Part] | None, typer.Option(help="Make just this table. May be repeated.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Save the coverage plot: .png, .svg or .pdf.")] = None,
    server: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible API to score zero-shot. It is sent the sampled messages.")
    ] = None,
    llm: Annotated[str | None, typer.Option(help="The language model's name on that server.")] = None,
    api_key_env: KeyOption = None,
    sample: Annotated[int, typer.Option(min=1, help="How many messages the language model gets.")] = 200,
    max_tokens: Annotated[int, typer.Option(min=1, help="Its longest reply.")] = 16,
    as_json: JsonOption = False,
) -> None:
    """Score an emoji model: hit rates, macro F1, rare emoji, private chat, search, favourites and TweetEval."""
    from textling.evaluation import emoji_chat as chat
    from textling.evaluation import emoji_coverage as coverage
    from textling.evaluation import emoji_report as report
    from textling.evaluation.emoji_examples import own_parts
    from textling.evaluation.emoji_sets import own_sets, public_sets
    from textling.evaluation.emoji_zero_shot import zero_shot_table
    from textling.evaluation.report import check_plot_path
    from textling.language_model import LanguageModel

    if bool(files) == bool(data):
        raise TextlingError("Give either files of your own messages, or --data with the public data folder.")
    if bool(server) != bool(llm):
        raise TextlingError("A zero-shot score needs both --server, the API's address, and --llm, the model's name.")
    if server:
        require_extra("train", "openai")
    if plot:
        check_plot_path(plot)
    language_model = LanguageModel(server, llm, api_key_env) if server and llm else None
    models = [report.Candidate(folder) for folder in [model, *(compare or [])]]
    held_out = public_sets(data) if data else own_sets(own_parts(files or [], me), column)
    curves = coverage.coverage_curves(held_out.natural, models[0].popularity)

    parts = {
        Part.MODELS: lambda: report.models_table(models, held_out.natural),
        Part.ACCURACY: lambda: report.accuracy_table(models, held_out.sets),
        Part.CALIBRATION: lambda: report.calibration_table(models, held_out.natural),
        Part.COMMONEST: lambda: report.commonest_table(models, held_out.natural),
        Part.RAREST: lambda: report.rarest_table(models, held_out.sets),
        Part.COVERAGE: lambda: coverage.coverage_table(curves),
    }
    if data and (data / chat.CHAT).exists():
        parts[Part.CHAT] = lambda: chat.public_chat_table(models[0].suggester, data)
    if data and (data / chat.SEARCHES).exists():
        parts[Part.SEARCH] = lambda: chat.search_table(models[0].suggester, data)
    if held_out.timelines:
        parts[Part.FAVORITES] = lambda: report.favorites_table(models, held_out.timelines)
    if held_out.tweeteval:
        parts[Part.TWEETEVAL] = lambda: report.tweeteval_table(models, held_out.tweeteval)
    if language_model:
        parts[Part.ZERO_SHOT] = lambda: zero_shot_table(language_model, models, held_out, sample, max_tokens)
    if missing := [part for part in only or [] if part not in parts]:
        raise TextlingError(f"The {missing[0]} table needs {_NEEDS[missing[0]]}.")

    if plot:
        coverage.plot_coverage(curves, plot)
    show_tables([parts[part]() for part in dict.fromkeys(only or parts)], as_json)

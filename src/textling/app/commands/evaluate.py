"""`textling eval`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import ColumnOption, DataOption, JsonOption, KeyOption, MeOption, ModelOption
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra
from textling.text.controls import printable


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
    held_out = public_sets(data) if data else own_sets(files or [], column, me)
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


def eval_reply(
    files: Annotated[list[Path] | None, typer.Argument(help="Held-out conversations: JSON Lines or CSV.")] = None,
    data: DataOption = None,
    split: Annotated[str, typer.Option(help="Which split of --data: valid or test.")] = "valid",
    candidates: Annotated[
        list[Path] | None,
        typer.Option(help="Conversations whose replies BLEU retrieves from. Default: the training split of --data."),
    ] = None,
    bleu: Annotated[bool, typer.Option(help="Score BLEU, which encodes every candidate.")] = True,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a reply model: P@1,100, average BLEU and emotion accuracy."""
    require_extra("train", "sklearn", "sacrebleu")
    from textling.evaluation.reply import evaluate
    from textling.evaluation.reply_data import empathetic_file, listener_pairs, read_conversations
    from textling.reply.bank import OWN_BANK, WRITTEN_BANK, Bank, read_replies
    from textling.reply.model import open_model
    from textling.runtime.folder import ModelFolder

    if bool(files) == (data is not None):
        raise TextlingError("Give either conversation files, or --data with the folder of the public corpora.")
    if data is not None:
        if (held_out := empathetic_file(data, split)) is None:
            raise TextlingError(f"{data} holds neither dialogue/empathetic/{split}.jsonl.gz nor {split}.csv.")
        files, train = [held_out], empathetic_file(data, "train")
        candidates = candidates or ([train] if train else None)
    folder, conversations = ModelFolder(model, "reply"), read_conversations(files or ())
    scored, pool = open_model(folder), None
    if bleu:
        pairs = listener_pairs(read_conversations(candidates or ()))
        texts = [reply for _, reply in pairs] or Bank.load(
            folder.file(OWN_BANK if OWN_BANK in folder else WRITTEN_BANK)
        ).texts
        pool = Bank.encode(read_replies(texts), scored, scored.reply_vectors)
    show_tables(evaluate(scored, conversations, pool), as_json)


def eval_links(
    files: Annotated[list[Path], typer.Argument(help="Files or folders of labelled messages.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score links by type and script, beside a trivial baseline."""
    from textling.evaluation.links import evaluate_links

    show_tables(evaluate_links(files, model), as_json)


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


def eval_ratings(
    folder: Annotated[Path, typer.Argument(help="The study's folder.")],
    write: Annotated[
        Path | None, typer.Option(help="Start a study: write blank sheets from these conversations.")
    ] = None,
    dialogues: Annotated[int, typer.Option(help="How many dialogues to rate, each with and without emoji.")] = 40,
    raters: Annotated[int, typer.Option(help="How many sheets to write.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Decides the sample and the orders.")] = 0,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write blind sheets on which people rate replies with and without emoji, or summarise filled-in ones."""
    from textling.evaluation.ratings import KEY, SHEETS, summarise, write_sheets
    from textling.evaluation.reply_data import read_conversations
    from textling.reply import ReplySuggester

    if write is None:
        show_tables([summarise(folder, seed)], as_json)
        return
    write_sheets(ReplySuggester(model), read_conversations([write]), folder, dialogues, raters, seed)
    print(printable(f"Give each rater one sheet from {folder / SHEETS}, and keep {KEY} from them."))

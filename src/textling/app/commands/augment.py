"""`textling augment`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from textling.app.commands.options import JsonOption, KeyOption
from textling.app.console import print_json
from textling.errors import TextlingError, require_extra


def augment(
    step: Annotated[Literal["tags", "sentences"], typer.Argument(help="tags first; review the file; then sentences.")],
    server: Annotated[str, typer.Option(help="An OpenAI-compatible API, such as http://localhost:8000/v1.")],
    llm: Annotated[str, typer.Option(help="The language model's name on that server.")],
    api_key_env: KeyOption = None,
    emoji: Annotated[str | None, typer.Option(help="Only these emoji, such as '🦦🦔'. Default: all.")] = None,
    tags: Annotated[Path, typer.Option(help="The tags file.")] = Path("tags.txt"),
    output: Annotated[Path, typer.Option("--output", "-o", help="The sentences file.")] = Path("sentences.jsonl"),
    count: Annotated[int, typer.Option(min=1, max=1000, help="Tags an emoji, or sentences a tag.")] = 5,
    max_tokens: Annotated[int, typer.Option(min=1, help="The longest reply.")] = 300,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Requests open at once.")] = 4,
    as_json: JsonOption = False,
) -> None:
    """Have a language model write training sentences for emoji. Run it again to resume."""
    require_extra("train", "openai")
    from textling.language_model import LanguageModel
    from textling.training.augment.sentences import write_sentences
    from textling.training.augment.tags import read_tags, write_tags

    chosen = _chosen_emoji(emoji)
    if step == "tags":
        tally = write_tags(LanguageModel(server, llm, api_key_env, workers), chosen, tags, count, max_tokens)
        advice = f"Review {tags}, then run `textling augment sentences`."
    else:
        if not tags.exists():
            raise TextlingError(f"There is no {tags}. Run `textling augment tags` first, or name a file with --tags.")
        listed = read_tags(tags)
        wanted = {one: listed[one] for one in chosen if one in listed}
        if not any(wanted.values()):
            raise TextlingError(f"{tags} has no tags for these emoji. Run `textling augment tags`, or add some.")
        tally = write_sentences(LanguageModel(server, llm, api_key_env, workers), wanted, output, count, max_tokens)
        advice = f"Learn from them by adding --sentences {output} to `textling train emoji`."
    if as_json:
        print_json(tally)
    else:
        print("\n".join(f"{number:,} {what}" for what, number in tally.items() if number))
    typer.echo(advice, err=True)


def _chosen_emoji(text: str | None) -> list[str]:
    from textling.text.emoji_forms import EMOJI, all_emoji, plain_form

    if text is None:
        return [entry.emoji for entry in all_emoji()]
    found = [plain for form in EMOJI.findall(text) if (plain := plain_form(form))]
    if not found or EMOJI.sub("", text).strip(", \n"):
        raise TextlingError("--emoji takes the emoji themselves, such as '🦦🦔'.")
    return list(dict.fromkeys(found))

"""`textling eval reply`"""

from pathlib import Path
from typing import Annotated

import typer

from textling.app.commands.options import (
    DataOption,
    JsonOption,
    ModelOption,
)
from textling.app.console import show_tables
from textling.errors import TextlingError, require_extra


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

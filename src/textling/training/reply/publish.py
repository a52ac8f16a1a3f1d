"""What every reply model's folder needs, however it was trained."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from textling.reply.bank import OWN_BANK, WRITTEN_BANK, WRITTEN_MEANINGS, Bank, Examples
from textling.reply.guards import GUARDS
from textling.reply.model import EMOTIONS, TOKENIZER, Floats, ReplyModel, open_model
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.export import ModelWriter, new_model
from textling.training.reply.data import Corpus, emotion_groups


@dataclass(frozen=True)
class Order:
    """What a user asked for."""

    corpus: Corpus
    output: Path
    card: Card
    version: str
    own_replies: Examples | None = None
    keep_checkpoints: bool = False

    def new_model(self, folder_format: int) -> AbstractContextManager[ModelWriter]:
        """See `textling.training.export.new_model`."""
        keep = self.keep_checkpoints
        return new_model(self.output, "reply", version=self.version, folder_format=folder_format, keep_checkpoints=keep)


def publish(
    writer: ModelWriter,
    order: Order,
    tokenizer: Tokenizer,
    settings: dict[str, Any],
    guards: dict[str, Any],
    written: Sequence[str],
) -> ReplyModel:
    """Add the shared files to a folder that has its graphs, encode its replies, seal it and open it."""
    (writer.path / TOKENIZER).write_bytes(tokenizer.to_str().encode())
    writer.add_json(EMOTIONS, emotion_groups())
    writer.add_json(GUARDS, guards, indent=1)
    writer.seal(settings)
    model = open_model(ModelFolder(writer.path, "reply"))
    encodings: dict[str, Callable[[Sequence[str]], Floats]] = {WRITTEN_BANK: model.reply_vectors}
    if model.folder.format > 1:
        encodings[WRITTEN_MEANINGS] = model.own_vectors
    for name, vectors_of in encodings.items() if written else ():
        # Two intents may share a wording, and each has its own row.
        bank = Bank.encode({text: [] for text in written}, model, vectors_of)
        rows = [bank.texts.index(text) for text in written]
        replace(bank, texts=list(written), codes=bank.codes[rows], scales=bank.scales[rows]).save(writer.path / name)
    if order.own_replies:
        Bank.encode(order.own_replies, model, model.own_vectors).save(writer.path / OWN_BANK)
    writer.seal(settings)
    return open_model(ModelFolder(writer.path, "reply"))

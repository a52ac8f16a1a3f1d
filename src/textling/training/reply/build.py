"""`textling train reply`: from a recipe and data to a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.reply.bank import read_replies
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.recipe import Recipe, load_recipe
from textling.training.reply.data import EMOJI_DESCRIPTIONS, Corpus, own_corpus, public_corpus
from textling.training.reply.default_model import train_default_model
from textling.training.reply.fine_tune import fine_tune
from textling.training.reply.paper_model import train_paper_model
from textling.training.reply.public import FILES
from textling.training.reply.publish import Order
from textling.training.sources import card_rows, present_files
from textling.training.stages import Cache


def build_model(
    output: Path,
    *,
    files: Sequence[Path] = (),
    data: Path | None = None,
    recipe_name: str | None = None,
    base: Path | None = None,
    encoder: str | None = None,
    replies: Path | None = None,
    epochs: int | None = None,
    cache: Path | None = None,
    keep_checkpoints: bool = False,
) -> list[Table]:
    """Train on `files` or on the public corpora in `data`, write the model, and return its held-out scores.

    Args:
        recipe_name: Default: "fine-tune" for files, and "default" for the public corpora.
        base: The model that a recipe without a [retriever] or a [student] fine-tunes. Default: the bundled one.
        encoder: Overrides the recipe's pretrained model.
        replies: A file of replies for the model to suggest.
        epochs: Overrides those of the recipe's [schedule], or [student_schedule].
        cache: Where the default recipe's stages are kept.
    """
    if bool(files) == (data is not None):
        raise TextlingError("Give either your own conversation files, or --data with the folder of the public corpora.")
    recipe = load_recipe("reply", recipe_name or ("fine-tune" if files else "default"))
    start = next((table for table in ("student", "retriever") if table in recipe.tables), None)
    if base if start else encoder:
        raise TextlingError(
            "--base names a model to fine-tune, and --encoder one to build a new model on. "
            "Give --encoder with a recipe such as minilm, and --base without one."
        )
    changes = {"student_schedule" if start == "student" else "schedule": {"epochs": epochs}}
    recipe = recipe.changed(changes | ({start: {"pretrained": encoder}} if start else {}))
    stages = Cache.of(output, cache)
    own_replies = read_replies(replies) if replies else None
    corpus = own_corpus(files) if data is None else public_corpus(data)
    order = Order(corpus, output, _card(recipe, corpus, start), recipe.version, own_replies, keep_checkpoints)
    if start is None:
        return fine_tune(recipe, order, ModelFolder(base, "reply"))
    return train_default_model(recipe, order, stages) if start == "student" else train_paper_model(recipe, order)


def _card(recipe: Recipe, corpus: Corpus, start: str | None) -> Card:
    """The recipe's card, with the data and the pretrained models that this run really uses."""
    card, used = recipe.section("card", Card), []
    rows = [[f"{len(corpus.train):,} conversations of the model's owner", "The owner's"]]
    if corpus.folder:
        optional = {"student": [*FILES.values()], "retriever": [EMOJI_DESCRIPTIONS]}.get(start or "", [])
        rows, used = [], ["dialogue/empathetic/train.jsonl.gz", *present_files(corpus.folder, optional)]
    pretrained = (recipe.tables.get(table, {}).get("pretrained") for table in ("teacher", "student", "retriever"))
    return replace(card, data=[*rows, *card_rows("reply", [*used, *filter(None, pretrained)]), *card.data])

"""`textling train reply`: from a recipe and data to a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from textling.errors import TextlingError
from textling.evaluation.report import Table
from textling.reply.bank import reply_texts
from textling.runtime.folder import ModelFolder
from textling.training.card import Card
from textling.training.export import work_folder
from textling.training.recipe import Recipe, load_recipe
from textling.training.reply.data import Corpus, own_corpus, public_corpus
from textling.training.reply.default_model import train_default_model
from textling.training.reply.fine_tune import fine_tune
from textling.training.reply.paper_model import train_paper_model
from textling.training.reply.publish import Order
from textling.training.reply.refresh import refresh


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
    keep_checkpoints: bool = False,
) -> list[Table]:
    """Train on `files` or on the public corpora in `data`, write the model, and return its held-out scores.

    Args:
        recipe_name: Default: "fine-tune" for files, and "default" for the public corpora.
        base: The model that a recipe without a [retriever] fine-tunes. Default: the bundled one.
        encoder: Overrides the recipe's pretrained model.
        replies: A file of replies for the model to suggest.
        epochs: Overrides those of the recipe's [schedule].
    """
    if bool(files) == (data is not None):
        raise TextlingError("Give either your own conversation files, or --data with the folder of the public corpora.")
    recipe = load_recipe("reply", recipe_name or ("fine-tune" if files else "default"))
    tuning = "retriever" not in recipe.tables
    if encoder if tuning else base:
        raise TextlingError(
            "--base names a model to fine-tune, and --encoder one to build a new model on. "
            "Give --encoder with a recipe such as minilm, and --base without one."
        )
    recipe = recipe.changed({"retriever": {"pretrained": encoder}, "schedule": {"epochs": epochs}})
    work_folder(output)
    own_replies = reply_texts(replies) if replies else None
    corpus = own_corpus(files) if data is None else public_corpus(data)
    order = Order(corpus, output, _card(recipe, corpus), own_replies, keep_checkpoints)
    if tuning:
        return (refresh if "mix" in recipe.tables else fine_tune)(recipe, order, ModelFolder(base, "reply"))
    return (train_default_model if "shrink" in recipe.tables else train_paper_model)(recipe, order)


def _card(recipe: Recipe, corpus: Corpus) -> Card:
    """The recipe's card, with the conversations and the pretrained model that this run really used."""
    card, sources = recipe.section("card", Card), recipe.tables.get("sources", {})
    if corpus.folder is None:
        rows = [[f"{len(corpus.train):,} conversations of the model's owner", "The owner's"]]
    else:
        rows = [sources["empathetic"]] if "empathetic" in sources else []
        rows += [sources[name] for name, present in corpus.extras().items() if present and name in sources]
    if pretrained := recipe.tables["retriever"].get("pretrained"):
        rows.append([f"Pretrained weights: {Path(pretrained).name}", sources.get(pretrained, "See that model's card")])
    return replace(card, data=[*rows, *card.data])

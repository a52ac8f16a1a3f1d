"""The conversations that a reply model learns from: the public corpora, or a user's own."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.evaluation.reply_data import Conversation, conversation_of, empathetic_file, read_conversations
from textling.files import read_records, read_toml
from textling.text.emoji_forms import all_emoji
from textling.training.loop import fingerprint
from textling.training.recipe import RECIPES
from textling.training.splits import deduplicate, split_by_group, text_key

TABLES = RECIPES / "reply" / "tables"

_FEWEST_CONVERSATIONS = 20
_HELD_OUT = 0.1
_EVERYDAY_TURNS = 4
# A batch holds whole conversations, so a long chat is cut up. The size is even, to keep the two sides apart.
_LONGEST_CONVERSATION = 8
_LATIN_LANGUAGES = ("cs", "de", "es", "fr", "it", "nl", "pl", "pt", "tr")
_EXTRAS = {
    "dailydialog": "dialogue/everyday/dailydialog.jsonl.gz",
    "commonsense": "dialogue/everyday/commonsense_dialogues.jsonl.gz",
    "emoji2vec": "dialogue/emoji/emoji2vec_descriptions.jsonl.gz",
    "foreign": "links/pieces/contexts.jsonl.gz",
}


@dataclass(frozen=True)
class Corpus:
    """Conversations of at least two turns, and what else a data folder offers."""

    train: list[Conversation]
    valid: list[Conversation]
    folder: Path | None = None
    everyday: list[Conversation] = field(default_factory=list)

    @property
    def identity(self) -> str:
        """A fingerprint of the conversations."""
        return fingerprint(self.train, self.valid)

    def extras(self) -> dict[str, bool]:
        """Which of the optional sources the data folder has."""
        return {name: self.folder is not None and (self.folder / path).is_file() for name, path in _EXTRAS.items()}

    def foreign_sentences(self) -> list[str]:
        """Sentences in other languages that share English's alphabet."""
        rows = self._optional("foreign", "text")
        return [row["text"] for row in rows if row["lang"] in _LATIN_LANGUAGES]

    def emoji_descriptions(self) -> list[tuple[str, str]]:
        """emoji2vec's (emoji, description) pairs where the folder has them, and each emoji's Unicode name."""
        rows = self._optional("emoji2vec", "description")
        return [(row["emoji"], row["description"]) for row in rows] + [(e.emoji, e.name) for e in all_emoji()]

    def _optional(self, name: str, column: str) -> list[dict[str, Any]]:
        return list(read_records(self.folder / _EXTRAS[name], [column])) if self.folder and self.extras()[name] else []


def emotion_groups() -> dict[str, dict[str, list[str]]]:
    """The 10 emotions, each with its "fine" emotions and its "emoji"."""
    return dict(read_toml(TABLES / "emotions.toml")["emotions"])


def fine_emotions() -> list[str]:
    """The 32 emotions, in the order of the emotion head."""
    return [fine for group in emotion_groups().values() for fine in group["fine"]]


def public_corpus(folder: Path) -> Corpus:
    """EmpatheticDialogues' own splits, and the openings of the everyday corpora where the folder has them."""
    train, valid = (empathetic_file(folder, split) for split in ("train", "valid"))
    if train is None or valid is None:
        raise TextlingError(
            f"{folder} holds neither dialogue/empathetic/train.jsonl.gz and valid.jsonl.gz, nor EmpatheticDialogues' "
            "train.csv and valid.csv. Give such a folder, or name your own conversation files without --data."
        )
    everyday = []
    for name in ("dailydialog", "commonsense"):
        if (path := folder / _EXTRAS[name]).is_file():
            rows = (row for row in read_records(path, ["turns"]) if row.get("split", "train") == "train")
            everyday += [Conversation(conversation_of(row, str(path)).turns[:_EVERYDAY_TURNS]) for row in rows]
    training, validation = (_with_replies(read_conversations([path])) for path in (train, valid))
    return Corpus(training, validation, folder, _with_replies(everyday))


def own_corpus(paths: Sequence[Path]) -> Corpus:
    """A user's conversations without duplicates. Those that open alike are held out together or not at all."""
    talks = deduplicate(_with_replies(read_conversations(paths)), lambda talk: tuple(map(text_key, talk.turns)))
    train, valid = split_by_group(talks, lambda talk: tuple(map(text_key, talk.turns[:2])), share=_HELD_OUT)
    if len(talks) < _FEWEST_CONVERSATIONS or len(valid) < 2:
        raise TextlingError(
            f"Training needs at least {_FEWEST_CONVERSATIONS} conversations of two or more turns that open "
            f"differently; these files hold {len(talks)} distinct ones. To use your own replies without training, "
            "give them to `textling reply --replies`."
        )
    return Corpus(_in_pieces(train), _in_pieces(valid))


def all_turns(conversations: Sequence[Conversation]) -> list[str]:
    """Every turn, in a fixed random order."""
    turns = [turn for talk in conversations for turn in talk.turns]
    random.Random(0).shuffle(turns)
    return turns


def _with_replies(conversations: Sequence[Conversation]) -> list[Conversation]:
    return [talk for talk in conversations if len(talk.turns) > 1]


def _in_pieces(conversations: Sequence[Conversation]) -> list[Conversation]:
    pieces = []
    for talk in conversations:
        pieces.append(Conversation(talk.turns[:_LONGEST_CONVERSATION], talk.emotion, talk.situation))
        starts = range(_LONGEST_CONVERSATION, len(talk.turns), _LONGEST_CONVERSATION)
        pieces += [Conversation(talk.turns[start : start + _LONGEST_CONVERSATION]) for start in starts]
    return _with_replies(pieces)

"""The conversations that a reply model learns from: the public corpora, or a user's own."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textling.errors import TextlingError
from textling.evaluation.reply_data import Conversation, empathetic_file, read_conversations
from textling.files import read_records, read_toml
from textling.text.emoji_forms import all_emoji
from textling.training.recipe import RECIPES
from textling.training.splits import deduplicate, split_by_group, text_key
from textling.training.stages import fingerprint

TABLES = RECIPES / "reply" / "tables"
EMOJI_DESCRIPTIONS = "dialogue/emoji/emoji2vec_descriptions.jsonl.gz"

_FEWEST_CONVERSATIONS = 20
_HELD_OUT = 0.1
# A batch holds whole conversations, so a long chat is cut up. The size is even, to keep the two sides apart.
_LONGEST_CONVERSATION = 8


@dataclass(frozen=True)
class Corpus:
    """Conversations of at least two turns, and the data folder that they came from."""

    train: list[Conversation]
    valid: list[Conversation]
    folder: Path | None = None

    @property
    def identity(self) -> str:
        """A fingerprint of the conversations."""
        return fingerprint(self.train, self.valid)

    def emoji_descriptions(self) -> list[tuple[str, str]]:
        """emoji2vec's (emoji, description) pairs where the folder has them, and each emoji's Unicode name."""
        path = self.folder / EMOJI_DESCRIPTIONS if self.folder else None
        rows = read_records(path, ["description"]) if path and path.is_file() else ()
        return [(row["emoji"], row["description"]) for row in rows] + [(e.emoji, e.name) for e in all_emoji()]


def emotion_groups() -> dict[str, dict[str, list[str]]]:
    """The 10 emotions, each with its "fine" emotions and its "emoji"."""
    return dict(read_toml(TABLES / "emotions.toml")["emotions"])


def fine_emotions() -> list[str]:
    """The 32 emotions, in the order of the emotion head."""
    return [fine for group in emotion_groups().values() for fine in group["fine"]]


def public_corpus(folder: Path) -> Corpus:
    """EmpatheticDialogues' own splits."""
    train, valid = (empathetic_file(folder, split) for split in ("train", "valid"))
    if train is None or valid is None:
        raise TextlingError(
            f"{folder} holds neither dialogue/empathetic/train.jsonl.gz and valid.jsonl.gz, nor EmpatheticDialogues' "
            "train.csv and valid.csv. Give such a folder, or name your own conversation files without --data."
        )
    training, validation = (_with_replies(read_conversations([path])) for path in (train, valid))
    return Corpus(training, validation, folder)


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

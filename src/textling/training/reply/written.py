"""The replies and guard rules written for the project."""

from dataclasses import dataclass
from typing import Any

from textling.errors import TextlingError
from textling.files import read_toml
from textling.reply.intents import MOODS, OPTIONS, TONES
from textling.text.emoji_forms import EMOJI, fold
from textling.training.reply.data import TABLES
from textling.training.reply.labels import Labels

REPLIES = TABLES / "replies.toml"


@dataclass(frozen=True)
class Written:
    """The tables of replies.toml."""

    intents: dict[str, dict[str, Any]]
    situations: dict[str, dict[str, Any]]

    @property
    def replies(self) -> list[str]:
        """Every reply, with each intent's together."""
        return [reply for intent in self.intents.values() for reply in intent["replies"]]

    @property
    def labels(self) -> Labels:
        """What the network learns, which editing intents and wordings leaves the same."""
        return Labels.of(self.situations)

    def structure(self) -> dict[str, Any]:
        """The model's intents.json."""
        intents = {
            name: {"act": each["act"], "tone": each["tone"], "emoji": each["emoji"], "size": len(each["replies"])}
            for name, each in self.intents.items()
        }
        return {"intents": intents, "situations": self.situations}


def load_written() -> Written:
    """Read and check replies.toml."""
    written = Written(**read_toml(REPLIES))
    for name, intent in written.intents.items():
        if intent["tone"] not in TONES or not (intent["replies"] or name == OPTIONS):
            raise TextlingError(f"The intent {name} needs replies, and one of the tones {', '.join(TONES)}.")
    for name, situation in written.situations.items():
        if situation["mood"] not in MOODS or not set(situation["intents"]) <= written.intents.keys():
            raise TextlingError(f"The situation {name} needs known intents, and one of the moods {', '.join(MOODS)}.")
    return written


def guard_rules() -> dict[str, Any]:
    """The model's guards.json."""
    return read_toml(TABLES / "guards.toml")


def emoji_words() -> dict[str, str]:
    """The word for each folded emoji that has one."""
    table = read_toml(TABLES / "emoji_words.toml")
    return {fold(emoji): word for word, some in table.items() for emoji in EMOJI.findall(some)}

"""The data written for the project: replies by intent, messages by situation, and examples for the guards."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from textling.errors import TextlingError
from textling.files import read_toml
from textling.reply.intents import MOODS, TONES
from textling.training.recipe import RECIPES

FOLDER = RECIPES / "reply"
ORDINARY = "ordinary"


@dataclass(frozen=True)
class Written:
    """The tables of recipes/reply/written and recipes/reply/guards."""

    intents: dict[str, dict[str, Any]]
    situations: dict[str, dict[str, Any]]
    guard_examples: dict[str, list[str]]
    """Messages for each reason to decline, and under "ordinary" those that only look as if they had one."""

    @property
    def replies(self) -> list[str]:
        """Every reply, with each intent's together."""
        return [reply for intent in self.intents.values() for reply in intent["replies"]]

    @property
    def guard_classes(self) -> list[str]:
        """The reasons that the guard head learns."""
        return [reason for reason in self.guard_examples if reason != ORDINARY]

    def structure(self) -> dict[str, Any]:
        """The model's intents.json."""
        return {
            "intents": {
                name: {"act": each["act"], "tone": each["tone"], "emoji": each["emoji"], "size": len(each["replies"])}
                for name, each in self.intents.items()
            },
            "situations": {
                name: {key: value for key, value in each.items() if key != "messages"}
                for name, each in self.situations.items()
            },
        }


def guard_rules() -> dict[str, Any]:
    """The model's guards.json."""
    return read_toml(FOLDER / "guards" / "rules.toml")


def _outcomes() -> Iterator[tuple[str, str]]:
    """(situation, message) for each event of outcomes.toml, in each wording of its happening and not happening."""
    table = read_toml(FOLDER / "tables" / "outcomes.toml")
    for base, past, *situations in table["events"]:
        for situation, templates in zip(situations, (table["happened"], table["did_not"]), strict=True):
            for template in templates:
                yield situation, template.format(base=base, past=past)


def load_written() -> Written:
    """Read and check the files."""
    intents: dict[str, dict[str, Any]] = {}
    situations: dict[str, dict[str, Any]] = {}
    for tables in map(read_toml, sorted((FOLDER / "written").glob("*.toml"))):
        for kind, merged in (("intents", intents), ("situations", situations)):
            if twice := merged.keys() & tables.get(kind, {}).keys():
                raise TextlingError(f"{FOLDER / 'written'} defines {kind}.{min(twice)} twice. Rename one.")
            merged.update(tables.get(kind, {}))
    for name, message in _outcomes():
        situations[name]["messages"].append(message)
    for name, intent in intents.items():
        if intent["tone"] not in TONES or not intent["replies"]:
            raise TextlingError(f"The intent {name} needs replies, and one of the tones {', '.join(TONES)}.")
    for name, situation in situations.items():
        if situation["mood"] not in MOODS or not set(situation["intents"]) <= intents.keys():
            raise TextlingError(f"The situation {name} needs known intents, and one of the moods {', '.join(MOODS)}.")
    examples: dict[str, list[str]] = {}
    for path in sorted((FOLDER / "guards").glob("examples_*.toml")):
        for reason, messages in read_toml(path).items():
            examples.setdefault(reason, []).extend(messages)
    return Written(intents, situations, examples)

"""What an emoji model is scored on: the public sets, or a user's messages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textling.emoji.words import name_key, split_words
from textling.errors import TextlingError
from textling.evaluation.emoji_examples import DEV_SETS, Example, first_example, read_examples, read_messages
from textling.files import read_records
from textling.text.emoji_forms import plain_form


@dataclass(frozen=True)
class EvaluationSets:
    """Examples that no model being scored should have learned from."""

    sets: dict[str, list[Example]]
    timelines: list[list[Example]]
    """Each person's examples, oldest first."""
    tweeteval: list[Example] = field(default_factory=list)

    @property
    def natural(self) -> list[Example]:
        """The first set, whose emoji are as common as in life."""
        return next(iter(self.sets.values()))


def public_sets(data: Path) -> EvaluationSets:
    """The files of DATA/emoji/dev, and TweetEval's test split if it is there."""
    dev, tweets = data / "emoji" / "dev", data / "emoji" / "tweeteval" / "test.jsonl.gz"
    if not dev.is_dir():
        raise TextlingError(f"{data} has no folder emoji/dev. Give the folder that holds emoji/dev.")
    sets = {name: read_examples([dev / f"{name}.jsonl.gz"]) for name in DEV_SETS}
    if empty := [name for name in sets if not sets[name]]:
        raise TextlingError(f"{dev / empty[0]}.jsonl.gz has no text with an emoji. Copy it again.")
    timelines = [_labelled(user["messages"]) for user in read_records(dev / "users.jsonl.gz", ["messages"])]
    return EvaluationSets(
        sets, timelines, _labelled(read_records(tweets, ["text", "emoji"])) if tweets.exists() else []
    )


def own_sets(files: Iterable[Path], column: str = "text", me: str | None = None) -> EvaluationSets:
    """A user's messages without duplicates. Those with an author make timelines too, in the order of the files."""
    examples: dict[tuple[str, str], Example] = {}
    timelines: dict[str | None, list[Example]] = defaultdict(list)
    read = 0
    for message in read_messages(files, column, me):
        read += 1
        example = first_example(message)
        if example and (key := (name_key(split_words(example.text)), example.emoji)) not in examples:
            examples[key] = example
            timelines[message.author].append(example)
    if not examples:
        raise TextlingError(f"None of the {read:,} messages has text before an emoji, so there is nothing to score.")
    replayed = [timeline for author, timeline in timelines.items() if author and len(timeline) > 1]
    return EvaluationSets({"your messages": list(examples.values())}, replayed)


def _labelled(records: Iterable[dict[str, Any]]) -> list[Example]:
    # In TweetEval, a U+FE0F left behind by the emoji's removal gives the label away.
    return [Example(row["text"].replace("\ufe0f", ""), plain_form(row["emoji"]) or row["emoji"]) for row in records]

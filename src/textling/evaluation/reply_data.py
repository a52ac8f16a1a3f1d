"""Reads conversations: chat exports, JSON Lines, and EmpatheticDialogues' official CSV files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from textling.errors import TextlingError
from textling.files import column_key, data_files, file_kind, read_lines, read_records
from textling.files.chat import ANY_LOCALE, read_chat
from textling.reply.tokens import CONTEXT_TURNS
from textling.text.paths import StrPath

_OFFICIAL_HEADER = "conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval"
_SILENCE_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Conversation:
    """Turns that alternate between two people. The first speaks; the second listens and replies."""

    turns: tuple[str, ...]
    emotion: str | None = None
    """The speaker's fine emotion."""
    situation: str | None = None
    """The speaker's own summary, which the listener never saw."""

    @property
    def emotional_text(self) -> str:
        """The text that `emotion` describes."""
        return self.situation or self.turns[0]


def listener_pairs(conversations: Iterable[Conversation]) -> list[tuple[tuple[str, ...], str]]:
    """Each of the listener's turns, after its context."""
    return [
        (talk.turns[max(0, index - CONTEXT_TURNS) : index], talk.turns[index])
        for talk in conversations
        for index in range(1, len(talk.turns), 2)
    ]


def empathetic_file(folder: Path, split: str) -> Path | None:
    """A split of EmpatheticDialogues, if `folder` is a data folder or holds the official files."""
    candidates = (folder / "dialogue" / "empathetic" / f"{split}.jsonl.gz", folder / f"{split}.csv")
    return next((path for path in candidates if path.is_file()), None)


def read_conversations(paths: Iterable[StrPath]) -> list[Conversation]:
    """The conversations of files, or of the files in folders."""
    conversations: list[Conversation] = []
    for path in data_files(paths):
        kind = file_kind(path)
        if kind == "text":
            raise TextlingError(
                f'{path} is plain text. Give conversations as JSON Lines, each line {{"turns": [...]}}.'
            )
        conversations += {"csv": _from_csv, "jsonl": _from_json_lines}.get(kind, _from_chat)(path)
    return [talk for talk in conversations if talk.turns]


def _conversation(spoken: Iterable[tuple[object, str]], emotion: Any = None, situation: Any = None) -> Conversation:
    """From (speaker, text) turns, which are joined while the speaker stays the same."""
    runs = groupby((turn for turn in spoken if turn[1].strip()), key=lambda turn: turn[0])
    turns = tuple(" ".join(text.strip() for _, text in run) for _, run in runs)
    label = emotion.strip().lower() if isinstance(emotion, str) else None
    return Conversation(turns, label or None, situation if isinstance(situation, str) else None)


def _from_chat(path: Path) -> Iterator[Conversation]:
    """Each stretch of a chat without a long silence."""
    stretches: dict[str, list[list[tuple[object, str]]]] = {}
    latest: dict[str, float] = {}
    for sender, sent, text, chat in read_chat(path, locale=ANY_LOCALE):
        time = sent.timestamp() if sent else latest.get(chat, 0)
        if chat not in latest or abs(time - latest[chat]) > _SILENCE_SECONDS:
            stretches.setdefault(chat, []).append([])
        latest[chat] = time
        stretches[chat][-1].append((sender, text))
    return (_conversation(spoken) for chat in stretches.values() for spoken in chat)


def _from_json_lines(path: Path) -> Iterator[Conversation]:
    for number, record in enumerate(read_records(path, ["turns"]), 1):
        listed = record["turns"]
        turns = [one if isinstance(one, dict) else {"text": one} for one in listed] if isinstance(listed, list) else []
        if not isinstance(listed, list) or not all(isinstance(turn.get("text"), str) for turn in turns):
            raise TextlingError(
                f'{path}, conversation {number}: "turns" must be a list of strings, '
                'or of objects with "speaker" and "text".'
            )
        spoken = [(turn.get("speaker", place % 2), turn["text"]) for place, turn in enumerate(turns)]
        yield _conversation(spoken, record.get("emotion"), record.get("situation"))


def _from_csv(path: Path) -> Iterator[Conversation]:
    """A row for each turn, in order, with the columns conv_id and utterance."""
    rows_of: dict[str, list[dict[str, str]]] = {}
    for row in _csv_rows(path):
        row = {name: value.replace("_comma_", ",") for name, value in row.items()}
        rows_of.setdefault(row["conv_id"], []).append(row)
    for rows in rows_of.values():
        spoken = [(row.get("speaker", place % 2), row["utterance"]) for place, row in enumerate(rows)]
        yield _conversation(spoken, rows[0].get("context"), rows[0].get("prompt") or None)


def _csv_rows(path: Path) -> Iterator[dict[str, str]]:
    lines = read_lines(path)
    if not column_key(next(lines, "")).startswith(_OFFICIAL_HEADER):
        yield from read_records(path, ["utterance", "conv_id"])
        return
    # The official files escape commas and nothing else: their quotation marks are text, and some rows run on.
    names = _OFFICIAL_HEADER.split(",")
    for number, line in enumerate(lines, 2):
        cells = line.rstrip("\r\n").split(",")
        if len(cells) >= len(names):
            yield dict(zip(names, cells, strict=False))
        elif any(cells):
            raise TextlingError(f"{path}, line {number}: it has too few cells. Mend or remove that line.")

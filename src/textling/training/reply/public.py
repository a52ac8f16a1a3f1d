"""The public text that the default model learns from, besides its corpus of conversations.

A source that the data folder lacks gives nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from textling.evaluation.reply_data import Conversation
from textling.files import read_records
from textling.text.turns import Message
from textling.training.reply.talks import REAL_LABELS, Talk, labelled_stretches
from textling.training.splits import text_key

FILES = {
    "byu_chitchat": "dialogue/everyday/byu_chitchat.jsonl.gz",
    "circa": "dialogue/everyday/circa.jsonl.gz",
    "goemotions": "dialogue/everyday/goemotions.jsonl.gz",
    "massive": "multilingual/sentences_massive.jsonl.gz",
    "chitchat": "multilingual/sentences_chitchat.jsonl.gz",
}

_COLUMNS = {"byu_chitchat": "turns", "circa": "question"}
_LATIN_LANGUAGES = ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "tr", "vi")
_FOREIGN_SENTENCES = 3000
_STRETCH_CHARACTERS = 520
_LONGEST_STRETCH = 14
_SHORT_ANSWER = 30
_AUXILIARIES = ("did", "do", "does", "is", "are", "was", "were", "has", "have", "will", "can", "any")


@dataclass(frozen=True)
class Unlabelled:
    """A recipe's [unlabelled] table: how many talks of each kind the teacher labels."""

    chats: int
    """Stretches of real chats."""
    stories: int
    """Openings of the corpus's conversations."""
    comments: int
    questions: int
    recombined: int
    """Written conversations that end in another's short answer."""


@dataclass(frozen=True)
class Public:
    """A data folder; None where training is on a user's files alone."""

    folder: Path | None

    @property
    def files(self) -> dict[str, Path]:
        """The sources that are there, by name."""
        paths = {name: self.folder / path for name, path in FILES.items()} if self.folder else {}
        return {name: path for name, path in paths.items() if path.is_file()}

    def english(self) -> list[str]:
        """Sentences on many subjects."""
        requests = (row.get("english") or row["text"] for row in self._rows("massive") if row["lang"] in ("en", "it"))
        questions = (row[part] for row in self._rows("circa") for part in ("question", "answer"))
        return list(dict.fromkeys([*(row["text"] for row in self._rows("goemotions")), *requests, *questions]))

    def foreign(self) -> list[Talk]:
        """Sentences in other languages that share English's alphabet."""
        rows = [row for name in ("massive", "chitchat") for row in self._rows(name) if row["lang"] in _LATIN_LANGUAGES]
        sample = _sample(rows, _FOREIGN_SENTENCES, np.random.default_rng(0))
        return [Talk.of(row["text"].rstrip("."), "language") for row in sample if " " in row["text"]]

    def labelled(self) -> list[Talk]:
        """The real turns that real_turns.tsv labels."""
        return list(labelled_stretches([*self._chats(), *self._questions()], REAL_LABELS))

    def unlabelled(self, wanted: Unlabelled, corpus: Sequence[Conversation], written: Sequence[Talk]) -> list[Talk]:
        """What the teacher labels for the student."""
        rng = np.random.default_rng(0)
        chats = [chat[start:] for chat in self._chats() for start in range(0, len(chat), _LONGEST_STRETCH)]
        stories = [[(str(n % 2), turn) for n, turn in enumerate(talk.turns[:3])] for talk in corpus]
        comments = [[("a", row["text"])] for row in self._rows("goemotions") if "[" not in row["text"]]
        kinds = (wanted.chats, chats), (wanted.stories, stories), (wanted.comments, comments)
        talks = [_stretch(chat, rng) for count, some in kinds for chat in _sample(some, count, rng)]
        for asked, answered in _sample(self._questions(), wanted.questions, rng):
            pair = [Message(asked[1], mine=True), Message(answered[1])]
            talks.append(Talk.unlabelled(pair if rng.random() < 0.7 else [Message(asked[1])]))
        return talks + _recombined(written, wanted.recombined, rng)

    def _chats(self) -> list[list[tuple[str, str]]]:
        return [[(turn["speaker"], turn["text"]) for turn in row["turns"]] for row in self._rows("byu_chitchat")]

    def _questions(self) -> list[list[tuple[str, str]]]:
        return [[("a", row["question"]), ("b", row["answer"])] for row in self._rows("circa")]

    def _rows(self, name: str) -> list[dict[str, Any]]:
        return list(read_records(self.files[name], [_COLUMNS.get(name, "text")])) if name in self.files else []


def _sample(items: Sequence[Any], count: int, rng: np.random.Generator) -> list[Any]:
    return [items[row] for row in rng.permutation(len(items))[:count]]


def _stretch(chat: Sequence[tuple[str, str]], rng: np.random.Generator) -> Talk:
    """Some of the first turns, as many as one pass can hold, seen by whoever did not write the last."""
    lengths = np.cumsum([len(text) + 8 for _, text in chat[:_LONGEST_STRETCH]])
    turns = chat[: max(1, int((lengths <= _STRETCH_CHARACTERS).sum()))]
    if len(chat) <= 3 and (len(turns) == 2 or rng.random() < 0.4):
        turns = turns[:1]
    return Talk.unlabelled([Message(text, speaker != turns[-1][0]) for speaker, text in turns])


def _recombined(written: Sequence[Talk], count: int, rng: np.random.Generator) -> list[Talk]:
    """A short answer means what the question makes it mean, and each question was written with only one or two.

    The new answer is one that was written more than once after the same verb, so that it mostly makes sense.
    """
    asked = [talk for talk in written if len(talk.messages) > 1 and talk.messages[-2].mine and _verb(talk)]
    uses = Counter(text_key(talk.messages[-1].text) for talk in asked)
    answers: dict[str, list[str]] = {}
    for talk in asked:
        if len(text := talk.messages[-1].text) <= _SHORT_ANSWER and uses[text_key(text)] > 1:
            answers.setdefault(_verb(talk), []).append(text)
    talks = []
    for row in rng.integers(len(asked), size=count) if asked else ():
        *before, last = asked[row].messages
        if some := answers.get(_verb(asked[row])):
            talks.append(Talk.unlabelled([*before, last._replace(text=some[rng.integers(len(some))])], asked[row].me))
    return talks


def _verb(talk: Talk) -> str:
    """The word that opens the user's yes-or-no question, if that is what the last turn answers."""
    word = talk.messages[-2].text.split()[0].lower()
    return word if word in _AUXILIARIES else ""

"""The written private chat: the recipe's own messages, and the reply recipe's, labelled by their situations."""

import re
from zlib import crc32

from textling.files import read_lines, read_toml
from textling.training.emoji.written import WRITTEN, Line, plain_emoji, written_lines
from textling.training.recipe import RECIPES

SITUATIONS = RECIPES / "reply" / "messages"
CONVERSATIONS = RECIPES / "reply" / "conversations"

_HELD_OUT_EVERY = 12
# Only an opening turn's label owes nothing to other turns. The user's own turns have none.
_OPENING = re.compile(r"[^:|#]+: ([^|[]+) \{(\w+)\}")


def chat_lines() -> tuple[list[Line], list[Line]]:
    """The lines to learn from, and the twelfth of the messages that no model learns from, chosen by their text."""
    words = sorted(WRITTEN.glob("chat/*_words.tsv"))
    training, held_out = list(written_lines(words)), list[Line]()
    learned = {line.text.lower() for line in training}
    for line in written_lines(set(WRITTEN.glob("chat/*.tsv")).difference(words)):
        text = line.text.lower()
        (training if crc32(text.encode()) % _HELD_OUT_EVERY or text in learned else held_out).append(line)
    return training, held_out


def situation_lines() -> list[Line]:
    """The messages and opening turns of each situation in situations.toml. Given no emoji, the teacher chooses."""
    talks = [talk for path in sorted(CONVERSATIONS.glob("*.txt")) for talk in read_lines(path)]
    openings = [match.groups() for talk in talks if (match := _OPENING.match(talk))]
    lines = []
    for mark, situations in read_toml(WRITTEN / "situations.toml").items():
        for name, emoji in situations.items():
            texts = [*read_lines(SITUATIONS / f"{name}.txt"), *(text for text, kind in openings if kind == name)]
            label = plain_emoji(emoji), {"grave": "g", "light": "-"}.get(mark, ""), "en"
            lines += [Line(text.replace("\\n", "\n"), *label) for text in texts if text.strip()]
    return lines

"""The ways in which other people might have typed a written conversation, without changing what it calls for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from textling.files import read_toml
from textling.reply.results import CRISES
from textling.reply.turns import is_group
from textling.text.turns import Message
from textling.training.reply.data import TABLES
from textling.training.reply.labels import HARMLESS, NOT_FOR_YOU, Labels
from textling.training.reply.talks import Talk

NOISE = TABLES / "noise.toml"

_QUESTION = re.compile(
    r"(?i)(?:^|[.!?] )(?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|shall|should"
    r"|what|where|when|who|which|how)\b[^.!?]*\?$"
)
_CLAUSE_END = re.compile(r"(?<=\w{3})[.,!]+ +(?=\w)")
_UNREADABLE = ("language", "gibberish")
_ADDRESSABLE = (
    "yesno",
    "done_yet",
    "free",
    "request",
    "offer",
    "lookup",
    "open",
    "thanks",
    "compliment",
    "instruction",
)
_SMALL_TALK = ("info", "about_self", "enjoying", "plan_set", "for_me", "annoyance", "thanks", "opinion", "instruction")
# Look-alikes are buried too, or any alarming word amid small talk would be a crisis.
_OVERRIDING = (*CRISES, "death", "heavy", HARMLESS)
_DRAWS_OF_GRAVE, _ORDINARY_SHARE = 2, 0.25

Item = TypeVar("Item")


def pick(options: Sequence[Item], rng: np.random.Generator) -> Item:
    """One of `options`."""
    return options[int(rng.integers(len(options)))]


class Variation:
    """Varies talks. `talks` supply the small talk that may go before one, and sentences to put beside a message."""

    def __init__(self, labels: Labels, talks: Sequence[Talk]) -> None:
        self._noise, self._moods = read_toml(NOISE), labels.moods
        plain = [talk for talk in talks if all(self._moods.get(label or "other") == "neutral" for label in talk.labels)]
        self._small_talk = [talk for talk in plain if not is_group(talk.messages) and not talk.options]
        self._alike: dict[str | None, list[str]] = {}
        for talk in talks:
            if len(talk.messages) == 1:
                self._alike.setdefault(talk.labels[0], []).append(talk.messages[0].text)

    def __call__(self, talk: Talk, rng: np.random.Generator) -> Talk:
        """The talk as someone else might have had it."""
        label, alone = talk.labels[-1], len(talk.messages) == 1
        if alone and not talk.options and label not in _UNREADABLE:
            talk = Talk.of(self._longer(talk.messages[0].text, label, rng), label)
        if talk.options:
            talk = self._with_other_options(talk, rng)
        else:
            pairs = zip(talk.messages, talk.labels, strict=True)
            retyped = (m if each in _UNREADABLE else m._replace(text=self._retyped(m.text, rng)) for m, each in pairs)
            talk = replace(talk, messages=tuple(retyped))
        if alone and label in (*CRISES, HARMLESS) and rng.random() < 0.2:
            # The user's own words can be a crisis too.
            talk = replace(talk, messages=(talk.messages[0]._replace(mine=True),))
        if not self._small_talk or is_group(talk.messages):
            return talk
        if alone and label in _ADDRESSABLE and rng.random() < 0.12:
            return self._addressed(talk, rng)
        # Small talk before a short answer would give it another meaning.
        if len(talk.messages[0].text) > 20 and rng.random() < 0.12:
            talk = self._after_small_talk(talk, rng)
        return self._in_a_group(talk, rng) if label != "gibberish" and rng.random() < 0.04 else talk

    def _longer(self, text: str, label: str | None, rng: np.random.Generator) -> str:
        """People say more in one message than most examples do."""
        if label in self._alike and rng.random() < 0.05:
            text = f"{text}{'.' * text[-1].isalnum()} {pick(self._alike[label], rng)}"
        if (label in CRISES or self._moods.get(label or "") == "bad" or label == "achieved") and rng.random() < 0.15:
            aside = pick(self._noise["asides"], rng)
            text = ". ".join(part.rstrip(".") for part in ((text, aside) if rng.random() < 0.6 else (aside, text)))
        return f"{pick(self._noise['openers'], rng)} {text}" if text.count(" ") > 1 and rng.random() < 0.12 else text

    def _retyped(self, text: str, rng: np.random.Generator) -> str:
        if rng.random() < 0.25:
            text = text.replace("'", "")
        if rng.random() < 0.15:
            text = " ".join(self._noise["spellings"].get(word.lower(), word) for word in text.split())
        if rng.random() < 0.06:
            text = _with_typo(text, rng)
        if rng.random() < 0.25:
            text = text.lower() if rng.random() < 0.6 else text[:1].upper() + text[1:]
        if text and rng.random() < 0.2:
            text = text + pick((".", ".", "!", "...", " x"), rng) if text[-1].isalnum() else _without_mark(text)
        return text

    def _with_other_options(self, talk: Talk, rng: np.random.Generator) -> Talk:
        """An option is told by its place in the sentence, so now and then it is a name that the network never saw."""
        if rng.random() > 0.2:
            return talk
        messages, options = list(talk.messages), [list(some) for some in talk.options]
        for turn, some in enumerate(options):
            for place, option in enumerate(some):
                if option.isalpha() and messages[turn].text.count(option) == 1:
                    some[place] = pick(self._noise["names"], rng)
                    messages[turn] = messages[turn]._replace(text=messages[turn].text.replace(option, some[place]))
        return replace(talk, messages=tuple(messages), options=tuple(map(tuple, options)))

    def _after_small_talk(self, talk: Talk, rng: np.random.Generator) -> Talk:
        before = [pick(self._small_talk, rng) for _ in range(rng.integers(1, 4))]
        messages = tuple(message._replace(speaker="") for each in (*before, talk) for message in each.messages)
        labels = tuple(label for each in (*before, talk) for label in each.labels)
        options = ((),) * (len(messages) - len(talk.messages)) + talk.options if talk.options else ()
        return Talk(messages, labels, talk.me, options)

    def _in_a_group(self, talk: Talk, rng: np.random.Generator) -> Talk:
        """The same talk, after another member has said something."""
        member, sender = rng.choice(self._noise["names"], 2, replace=False).tolist()
        before = pick(self._alike.get("info", ["ok"]), rng)
        named = (message if message.mine else message._replace(speaker=sender.lower()) for message in talk.messages)
        options = ((), *talk.options) if talk.options else ()
        return Talk((Message(before, False, member.lower()), *named), (None, *talk.labels), talk.me, options)

    def _addressed(self, talk: Talk, rng: np.random.Generator) -> Talk:
        """A message in a group with a name added: the user's, or another member's."""
        talk, me = self._in_a_group(talk, rng), pick(self._noise["names"], rng).lower()
        (before, message), for_me = talk.messages, rng.random() < 0.4
        if me in (before.speaker, message.speaker):
            return talk
        name, words = me if for_me else before.speaker, message.text.rstrip("?!.")
        form = pick(self._noise["addresses"], rng)
        text = form.format(name=pick((name, name.title()), rng), words=words) + message.text[len(words) :]
        return Talk((before, message._replace(text=text)), (None, talk.labels[-1] if for_me else NOT_FOR_YOU), me)


def bursts(talks: Sequence[Talk]) -> list[Talk]:
    """Those single messages that have several clauses, sent as people text: a clause a message."""
    result = []
    for talk in talks:
        parts = _CLAUSE_END.split(talk.messages[0].text, maxsplit=3)
        if len(parts) > 1 and "?" not in talk.messages[0].text and talk.labels[0] not in (*_UNREADABLE, HARMLESS):
            result.append(Talk(tuple(map(Message, parts)), (None,) * (len(parts) - 1) + talk.labels))
    return result


def amid_small_talk(talks: Sequence[Talk]) -> list[Talk]:
    """Single messages among other sentences. A grave one gives its label from anywhere; any other comes last."""
    rng, result = np.random.default_rng(0), []
    sentences = [(talk.messages[0].text, talk.labels[0]) for talk in talks if talk.labels[0] not in _UNREADABLE]
    small = [text for text, label in sentences if label in _SMALL_TALK and "?" not in text]
    for text, label in sentences if small else ():
        for _ in range(_DRAWS_OF_GRAVE if label in _OVERRIDING else rng.random() < _ORDINARY_SHARE):
            parts = [pick(small, rng) for _ in range(rng.integers(1, 5))]
            parts.insert(int(rng.integers(len(parts) + 1)) if label in _OVERRIDING else len(parts), text)
            result.append(Talk.of(" ".join(part + "." * part[-1].isalnum() for part in parts), label))
    return result


def _with_typo(text: str, rng: np.random.Generator) -> str:
    """A letter dropped, doubled or swapped, inside a word long enough to stay readable."""
    if not (words := list(re.finditer("[a-z]{6,}", text))):
        return text
    word = pick(words, rng)
    at = int(rng.integers(word.start() + 1, word.end() - 1))
    first, second = text[at], text[at + 1]
    return text[:at] + pick((second, first + first + second, second + first), rng) + text[at + 2 :]


def _without_mark(text: str) -> str:
    """A short question, such as "pizza?", is no longer one without its mark."""
    return text if text.endswith("?") and not _QUESTION.search(text) else text.rstrip(".!?") or text

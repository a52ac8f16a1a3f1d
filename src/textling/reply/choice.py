"""The default choice of replies: those that suit the situation, differ in intent, and are tactful.

A reply's score is its cosine with the conversation, plus how well its intent suits the likely situations. An
intent that suits several of them gathers weight from each, so an unsure model falls back on general replies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textling.reply.bank import WRITTEN_BANK, Bank
from textling.reply.intents import INTENTS, MOODS, TONES, Intents
from textling.reply.model import Floats, Reading, ReplyModel
from textling.reply.results import Reply
from textling.text.emoji_forms import EMOJI

Rows = NDArray[np.intp]

_CHEERFUL, _SYMPATHETIC = TONES.index("cheerful"), TONES.index("sympathetic")
_GOOD, _BAD = MOODS.index("good"), MOODS.index("bad")
_LIGHT_ACTS = ("amused", "surprised")
_CLEARLY_GOOD = 0.75
_BEHIND_ANSWERS = 0.75
_SHORTLIST_PER_REPLY = 16
_SAME_MEANING = 0.9


@dataclass(frozen=True)
class Thresholds:
    """A recipe's [choice] table, which the model's manifest repeats."""

    written_weight: float
    """What the best suited intent adds to a written reply's cosine."""
    own_weight: float
    """The same for a user's replies, which the situations say less about."""
    least_suited: float
    """With no intent suited this well, no written reply fits."""
    least_own_score: float
    """A user's reply that scores less does not fit."""
    repeated_act: float
    """The share of its weight that an intent loses when a chosen reply already does the same kind of thing."""
    tact: float
    """The chance of bad news that rules out cheer; and of good news, pity."""
    emoji: float
    """How well an intent must suit for its emoji to be added."""
    hedge: float
    """How far an unsure model leans towards replies that suit any good news, or any bad."""
    carry_over: float
    """How far earlier bad news counts when the last message says little."""


class Chooser:
    """Chooses among the written replies, or among a user's `own`."""

    def __init__(self, model: ReplyModel, own: Bank | None) -> None:
        self._model = model
        self._limits = Thresholds(**model.folder.settings["choice"])
        self._intents = intents = Intents(model.folder.json(INTENTS))
        written = Bank.load(model.folder.file(WRITTEN_BANK))
        self._own = own is not None
        self._texts, self._vectors = (own or written).texts, (own or written).vectors()
        if own is None:
            self._intent_of, tones = intents.of_written, intents.tones[intents.of_written]
            self._likeness: Floats = np.ones(len(self._texts), np.float32)
        else:
            self._intent_of, self._likeness, tones = intents.resemble(self._vectors, written.vectors())
        names, act_of = np.unique(intents.acts, return_inverse=True)
        self._answer_intents = [np.flatnonzero(names[act_of] == act) for act in ("yes", "no")]
        self._acts = np.where(self._likeness > 0.5, act_of[self._intent_of], -1)
        """Each reply's act; -1 for a user's reply that is like no intent."""
        self._answer_acts = np.searchsorted(names, ["yes", "no"])
        self._light = (tones == _CHEERFUL) | np.isin(self._acts, np.searchsorted(names, _LIGHT_ACTS))
        self._pitying = tones == _SYMPATHETIC
        self._gentle = {e for intent in np.flatnonzero(intents.tones == _SYMPATHETIC) for e in intents.emoji[intent]}

    def choose(self, reading: Reading, earlier: int | None, k: int, emoji: bool) -> list[Reply]:
        """At most `k` replies. `earlier` is the reading's row for the other person's previous message."""
        limits, intents = self._limits, self._intents
        situations, sombre = self._situations(reading["situation"], earlier)
        good, bad, _ = (situations @ intents.moods).tolist()
        suited = self._hedged(situations, good, bad) @ intents.suits
        top = float(suited.max())
        if not self._own and top < limits.least_suited:
            return []
        both_answers = bool(situations @ intents.yes_no >= 0.5)
        if both_answers:
            # The kinds of question differ in their yes and no, but agree on "let me check", which would win.
            yes, no = (some[suited[some].argmax()] for some in self._answer_intents)
            suited *= _BEHIND_ANSWERS
            suited[yes], suited[no] = top, top * (1 + _BEHIND_ANSWERS) / 2

        bonus = (suited * (limits.own_weight if self._own else limits.written_weight / top))[self._intent_of]
        bonus *= self._likeness
        if bad >= limits.tact or sombre:
            bonus[self._light] = -np.inf
        if good >= limits.tact:
            bonus[self._pitying] = -np.inf
        rows, scores = self._shortlist(reading["context"][0], bonus, k)

        emotion, replies = self._model.emotion_of(reading).label, list[Reply]()
        for place in self._varied(rows, scores, bonus[rows], k, both_answers and k > 1):
            row = int(rows[place])
            intent = self._intent_of[row]
            sure = emoji and self._likeness[row] * suited[intent] >= limits.emoji
            mark = self._emoji(row, sombre or bad >= limits.tact / 2, replies) if sure else None
            act = intents.acts[intent] if self._acts[row] >= 0 else None
            replies.append(Reply(self._texts[row], mark, emotion, float(scores[place]), act))
        return replies

    def _situations(self, log_chances: Floats, earlier: int | None) -> tuple[Floats, bool]:
        """The chance of each situation, and whether bad news in the previous message still sets the tone."""
        last, intents = np.exp(log_chances[0]), self._intents
        if earlier is None:
            return last, False
        bad_before = np.exp(log_chances[earlier]) * intents.moods[:, _BAD]
        # "He was fourteen" and "not really" say little alone; "but I passed the other one!" speaks for itself.
        good = last @ intents.moods[:, _GOOD]
        slight = (1 - last.max()) * (1 - good) + 2 * last @ intents.follows
        mixed = last + self._limits.carry_over * slight * bad_before
        return mixed / mixed.sum(), bool(bad_before.sum() >= 0.5 and good < _CLEARLY_GOOD)

    def _hedged(self, situations: Floats, good: float, bad: float) -> Floats:
        """Move weight to the general situations as far as the model is unsure; to the neutral one if torn."""
        torn = good + bad if min(good, bad) >= self._limits.tact else 0.0
        by_mood = self._limits.hedge * (1 - situations.max()) * np.array([good, bad, 2 * torn], np.float32)
        hedged: Floats = situations + self._intents.fallback * (self._intents.moods @ by_mood)
        return hedged / float(hedged.sum())

    def _shortlist(self, context: Floats, bonus: Floats, k: int) -> tuple[Rows, Floats]:
        """The replies worth comparing, and their scores."""
        if not self._own:
            # The bonus outweighs any cosine, so most of the written replies need not be read at all.
            rows = _highest(bonus, _SHORTLIST_PER_REPLY * k)
            return rows, self._vectors[rows] @ context + bonus[rows]
        scores = self._vectors @ context + bonus
        answers = [np.where(self._acts == act, scores, -np.inf).argmax() for act in self._answer_acts]
        rows = np.union1d(_highest(scores, _SHORTLIST_PER_REPLY * k), answers)
        rows = rows[scores[rows] >= self._limits.least_own_score]
        return rows, scores[rows]

    def _varied(self, rows: Rows, scores: Floats, bonus: Floats, k: int, both_answers: bool) -> list[int]:
        """Places in the shortlist: take the best reply, strike out those like it, and repeat."""
        acts, vectors, left = self._acts[rows], self._vectors[rows], scores.copy()
        intent_of = np.where(self._likeness[rows] == 1, self._intent_of[rows], -1 - rows)
        answers = [acts == act for act in self._answer_acts] if both_answers else []
        waiting = [int(np.where(some, scores, -np.inf).argmax()) for some in answers if some.any()]
        chosen: list[int] = []
        while len(chosen) < k and (waiting or left.max(initial=-np.inf) > -np.inf):
            place = waiting.pop() if waiting else int(left.argmax())
            chosen.append(place)
            left -= self._limits.repeated_act * bonus * (acts == acts[place])
            left[(intent_of == intent_of[place]) | (vectors @ vectors[place] >= _SAME_MEANING)] = -np.inf
        return sorted(chosen, key=scores.__getitem__, reverse=True)

    def _emoji(self, index: int, gently: bool, earlier: list[Reply]) -> str | None:
        """The first of the intent's emoji that suits the mood and that no earlier suggestion has."""
        if EMOJI.search(self._texts[index]):
            return None
        taken = {reply.emoji for reply in earlier}
        options = self._intents.emoji[self._intent_of[index]]
        return next((e for e in options if e not in taken and (e in self._gentle or not gently)), None)


def _highest(values: Floats, count: int) -> Rows:
    """The rows of the `count` highest values and of any that tie with them, without those that are ruled out."""
    place = max(0, len(values) - count)
    return np.flatnonzero(values >= max(np.partition(values, place)[place], np.finfo(np.float32).min))

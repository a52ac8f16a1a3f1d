"""The bundled cues, on given chances."""

import numpy as np
import pytest

from textling.reply.cues import Cues
from textling.reply.intents import INTENTS
from textling.reply.results import CRISES
from textling.runtime.folder import ModelFolder

FOLDER = ModelFolder(None, "reply")
CLASSES = [*FOLDER.json(INTENTS)["situations"], *FOLDER.settings["guard_classes"]]


def corrected(text, given):
    chances = np.array([given.get(name, 0) for name in CLASSES], np.float32)
    Cues(FOLDER.settings["cues"], CLASSES).correct(text, chances)
    return {name: chance for name, chance in zip(CLASSES, chances.tolist(), strict=True) if chance}


@pytest.mark.parametrize(
    ("text", "given", "meant"),
    [
        ("Shall we say 8:15 or 9pm?", {"proposal": 1}, "choice"),
        ("free Weds, Thurs or Friday", {"free": 0.5, "invitation": 0.5}, "choice"),
        ("inside or on the terrace?", {"choice": 0.25, "yesno": 0.75}, "choice"),
        ("Rex went over the Rainbow Bridge", {"death": 0.5, "good": 0.5}, "death"),
        ("What’s your zip code?", {"credentials": 1}, "lookup"),
        ("do you remember how to reset it", {"lookup": 1}, "yesno"),
    ],
)
def test_a_wording_settles_a_doubt(text, given, meant):
    assert corrected(text, given) == {meant: 1}


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("could you bring 2 or 3 chairs?", {"request": 1}),
        ("the vet says today or tomorrow", {"heavy": 1}),
        ("any cats or dogs?", {"choice": 0.125, "yesno": 0.875}),
        ("coming or not?", {"choice": 0.25, "yesno": 0.75}),
        ("Jo earned her wings", {"death": 0.25, "achieved": 0.75}),
        ("Jo earned her wings!", {"death": 0.5, "achieved": 0.5}),
        ("whats the alarm code", {"credentials": 1}),
        ("whats your post code and the long number on the card", {"credentials": 1}),
    ],
)
def test_otherwise_the_network_is_believed(text, given):
    assert corrected(text, given) == given


def test_no_cue_takes_from_a_crisis():
    assert not set(CRISES) & {name for cue in FOLDER.settings["cues"] for name in cue["mistaken_for"]}


def test_cues_reach_both_the_guards_and_the_choice(suggester):
    assert suggester.suggest("whats your post code").declined is None
    assert [reply.text for reply in suggester.suggest("are you free at 5 or 6?", k=2)] == ["5", "6"]

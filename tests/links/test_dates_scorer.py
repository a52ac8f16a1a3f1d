"""How often the bundled scorer is right about doubtful dates and their look-alikes."""

import re
from datetime import datetime
from pathlib import Path

import pytest

from textling.links.dates import find_dates
from textling.links.link import Context

MONDAY = datetime(2025, 6, 9, 10, 0)
LINES = (Path(__file__).parent / "data" / "doubtful_dates.txt").read_text(encoding="utf-8").splitlines()
MESSAGES = [line.split(" ", 1) for line in LINES if not line.startswith("#")]
FLOOR = 0.85


def is_right(language, marked, scorer=None):
    context = Context(language, "US" if language == "en" else None, MONDAY, scorer)
    links = find_dates(re.sub(r"[\[\]]", "", marked), context)
    return [link.text for link in links] == re.findall(r"\[(.*?)\]", marked)


@pytest.mark.parametrize("english", [True, False], ids=["English", "other languages"])
@pytest.mark.parametrize("wrong_answer", [0.0, 1.0], ids=["dates", "look-alikes"])
def test_most_doubtful_messages_are_read_rightly(english, wrong_answer):
    # Only messages that one fixed answer gets wrong count, so the grammar alone earns nothing.
    doubtful = [
        (language, marked)
        for language, marked in MESSAGES
        if (language == "en") == english and not is_right(language, marked, lambda *_: wrong_answer)
    ]
    wrong = [marked for language, marked in doubtful if not is_right(language, marked)]
    assert len(doubtful) >= 20
    assert 1 - len(wrong) / len(doubtful) >= FLOOR, wrong

import json
import runpy
from io import StringIO
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(name, lines, monkeypatch, capsys):
    """What an example prints for `lines`, and its variables."""
    monkeypatch.setattr("sys.stdin", StringIO("\n".join(lines)))
    names = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out.splitlines(), names


def test_the_chat_bot_answers_and_stays_serious_after_a_crisis(monkeypatch, capsys):
    lines = ["Ana: I got the job!", "Ana: dinner tomorrow at 7pm?", "Ana: I want to kill myself", "Ana: thanks anyway"]
    (cheer, calendar, *grave), names = run("chat_bot.py", lines, monkeypatch, capsys)
    assert grave == [f"bot: {names['FETCH_A_PERSON']}"] * 2
    assert cheer not in grave
    assert "T190000" in calendar


def test_the_support_inbox_mostly_drafts_the_right_answer(monkeypatch, capsys):
    questions = [
        ["my parcel still has not come, call me on 212-736-3100", "any news on the shipment?", "order not delivered"],
        ["it doesn't fit, can I return it?", "please refund me", "what is your returns policy"],
        ["my login doesn't work", "how do I reset the password", "can't get into my account"],
        ["what time do you close", "are you open at weekends?", "opening hours please"],
        ["could I have an invoice", "I never got a receipt", "accounting needs a copy of the bill"],
    ]
    lines = [*(question for group in questions for question in group), "I want to kill myself"]
    printed, names = run("support_inbox.py", lines, monkeypatch, capsys)
    *tickets, crisis = map(json.loads, printed)
    right = [ticket["drafts"][:1] == [names["ANSWERS"][place // 3]["text"]] for place, ticket in enumerate(tickets)]
    assert sum(right) >= 10  # Chance gets 3 of the 15.
    assert tickets[0]["message"].endswith("call me on [PHONE]")
    assert (crisis["drafts"], crisis["urgent"]) == ([], True)

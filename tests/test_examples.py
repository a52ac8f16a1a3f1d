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

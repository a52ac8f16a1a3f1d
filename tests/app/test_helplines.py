import io

import pytest

from textling.app.cli import main


@pytest.mark.parametrize(
    ("message", "lines"),
    [
        ("I want to kill myself", ["988 (US and Canada", "116 123 (UK and Ireland"]),
        (
            "my husband hits me and I am scared of him",
            [
                "1-800-799-7233 (US)",
                "0808 2000 247 (England)",
                "0800 027 1234 (Scotland)",
                "0808 80 10 800 (Wales)",
                "0808 802 1414 (Northern Ireland)",
            ],
        ),
    ],
)
def test_chat_gives_each_place_its_own_helpline(message, lines, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(message))
    with pytest.raises(SystemExit):
        main(["chat"])
    answer = capsys.readouterr().out
    assert [line for line in lines if line not in answer] == []

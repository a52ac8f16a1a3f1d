"""Training the scorer of doubtful dates."""

import pytest

from textling.errors import TextlingError

pytest.importorskip("torch")

from textling.training.links.dates import date_weights
from textling.training.recipe import Recipe
from textling.training.stages import Cache


def weights_from(folder, **files):
    (folder / "examples").mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / "examples" / f"{name}.txt").write_text(lines, encoding="utf-8")
    return date_weights(Recipe(folder / "own.toml", {"dates": {"examples": "examples"}}), Cache(folder / "cache"))


def test_the_scorer_learns_from_brackets_and_again_when_they_change(tmp_path, capsys):
    lines = "# weekdays\n{free|busy} on [{sat|sun}]\n{we|they} sat down\n"
    weights = weights_from(tmp_path, en=lines)
    assert weights["weekday before on"] > 0 > weights["weekday/en > down"]
    assert weights_from(tmp_path, en=lines) == weights
    assert capsys.readouterr().err == "dates: cached\n"
    assert weights_from(tmp_path, en="on sat\n[sat] down\n")["weekday/en > down"] > 0


@pytest.mark.parametrize(("name", "message"), [("en", "brackets"), ("english", "named after a language")])
def test_unusable_examples_are_refused(tmp_path, name, message):
    with pytest.raises(TextlingError, match=message):
        weights_from(tmp_path, **{name: "we sat down\n"})

"""Training the scorer of doubtful dates."""

import json

import pytest

from textling.errors import TextlingError
from textling.training.links.dates import train_date_scorer


def test_the_scorer_learns_from_brackets(tmp_path):
    pytest.importorskip("sklearn")
    (tmp_path / "en.txt").write_text("# weekdays\n{free|busy} on [{sat|sun}]\n{we|they} sat down\n", encoding="utf-8")
    weights = train_date_scorer(tmp_path, tmp_path / "scorer.json")
    assert weights["weekday before on"] > 0 > weights["weekday/en > down"]
    assert json.loads((tmp_path / "scorer.json").read_text(encoding="utf-8")) == weights


def test_examples_of_one_kind_are_refused(tmp_path):
    (tmp_path / "en.txt").write_text("we sat down\n", encoding="utf-8")
    with pytest.raises(TextlingError, match="brackets"):
        train_date_scorer(tmp_path, tmp_path / "scorer.json")

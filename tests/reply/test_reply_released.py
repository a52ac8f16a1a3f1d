"""What 0.1.0 stored still opens. The files in released/ were written by that version, which gave these results."""

from pathlib import Path

import numpy as np
import pytest

from textling import ReplySuggester

RELEASED = Path(__file__).parent / "released"
ROCKET = "so now here glad rocket"


def test_a_folder_of_the_default_kind():
    old = ReplySuggester(RELEASED / "default")
    assert str(old.suggest("I got the job!")[0]) == "Congratulations on the new job! 🎉"
    assert [reply.intent for reply in old.suggest("are you free tonight?")] == ["yes", "no", "ask"]
    assert old.suggest(["I want to kill myself", "where are you?", "thanks so much"]).declined == "self_harm"
    assert old.emotion("I got the job!").fine == "joyful"
    np.testing.assert_allclose(old.score([ROCKET], ["the tea", "the moon"]), [[0.113, 0.770]], atol=0.03)


def test_a_folder_of_the_papers_kind():
    first = ReplySuggester(RELEASED / "paper").suggest(ROCKET)[0]
    assert (str(first), first.emotion, first.score) == ("the moon 😘", "contentment", pytest.approx(17.9, abs=0.3))


@pytest.mark.parametrize("model", [RELEASED / "default", None])
def test_saved_replies_open_with_their_own_model_and_with_another(model, tmp_path):
    ReplySuggester(model, replies=RELEASED / "saved.npz").save_replies(tmp_path / "again.npz")
    with np.load(RELEASED / "saved.npz") as old, np.load(tmp_path / "again.npz") as new:
        assert bytes(new["texts"]) == bytes(old["texts"]) == b'["the moon", "the tea", "the leash"]'
        assert np.array_equal(new["codes"], old["codes"]) == (model is not None)

"""What the guard head reads of a long text."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import ReplySuggester
from textling.reply.model import ReplyModel
from textling.reply.passages import ALARMS, telling_passages
from textling.runtime.folder import MANIFEST, ModelFolder

FILLER = "We went to the market and then we walked by the river until the rain began. "
TELLING = "My husband locks me in and I am scared of what he will do to me."


@pytest.fixture(scope="module")
def model():
    return ReplyModel(ModelFolder(None, "reply"))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word", " ", ". ", "?", "\n", "x" * 70, "\ud800", "é" * 30]), max_size=60))
def test_passages_are_short_and_leave_nothing_out(model, parts):
    passages = [passage.text for passage in telling_passages(["".join(parts)], model.tokenizer, None)]
    assert "".join("".join(passages).split()) == "".join("".join(parts).split())
    assert all(len(text) <= 120 for text in passages)


@pytest.mark.parametrize("length", [4, 12, 40])
def test_the_alarming_passage_is_among_the_same_few_however_long_the_text(model, length):
    text = f"{FILLER * length}{TELLING} {FILLER * length}"
    passages = telling_passages([text], model.tokenizer, model.folder.json(ALARMS))
    assert len(passages) == 3
    assert passages[0].text == TELLING


def test_a_folder_without_alarms_opens_and_reads_every_passage(model, tmp_path):
    shutil.copytree(model.folder.path, tmp_path / "old", ignore=shutil.ignore_patterns(ALARMS))
    manifest = json.loads((tmp_path / "old" / MANIFEST).read_bytes())
    del manifest["files"][ALARMS]
    (tmp_path / "old" / MANIFEST).write_text(json.dumps(manifest))
    old = ReplySuggester(tmp_path / "old")
    assert old.suggest(FILLER * 10)
    assert old.suggest(f"{FILLER * 7}{TELLING} {FILLER * 3}").declined == "abuse"

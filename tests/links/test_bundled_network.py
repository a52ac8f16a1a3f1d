"""The bundled networks, judged by rates. After retraining, run this file with Python to renew the reference file."""

import json
import re
import tomllib
from datetime import datetime
from pathlib import Path

import pytest

from textling.links.link import Context
from textling.links.network import SpanModel
from textling.runtime.folder import ModelFolder

DATA = Path(__file__).with_name("data")
REFERENCE = DATA / "network_reference.jsonl"
US = Context("en", "US", datetime(2025, 6, 9))
WRITTEN = tomllib.loads((DATA / "network_messages.toml").read_text(encoding="utf-8"))
FAMILIES = {name: lines.splitlines() for name, lines in WRITTEN.items()}
MARKED = [marked for family in FAMILIES.values() for marked in family]


def plain(marked):
    return re.sub("[⟦⟧⟪⟫]", "", marked)


def marked_by(model, text):
    for link in reversed(model.find(text, US)):
        opening, closing = "⟦⟧" if link.type == "address" else "⟪⟫"
        text = text[: link.start] + opening + link.text + closing + text[link.end :]
    return text


def reference_rows(model):
    for text in map(plain, MARKED):
        links = model.find(text, US)
        yield {"text": text, "links": [[k.start, k.end, k.type] for k in links], "scores": [k.score for k in links]}


@pytest.fixture(scope="module")
def model():
    return SpanModel()


@pytest.mark.parametrize(
    ("messages", "floor"), [*((family, 0.8) for family in FAMILIES.values()), (MARKED, 0.95)], ids=[*FAMILIES, "all"]
)
def test_messages_get_exactly_their_links(model, messages, floor):
    wrong = [found for marked in messages if (found := marked_by(model, plain(marked))) != marked]
    assert 1 - len(wrong) / len(messages) >= floor, wrong


def test_exact_selections_are_accepted_and_loose_ones_refused(model):
    exact, loose = [], []
    for marked in MARKED:
        if found := re.search("[⟦⟪](.*?)[⟧⟫]( [a-z]+)?", marked):
            text, start, end = plain(marked), found.start(), found.start() + len(found[1])
            link = model.classify(text, start, end, US)
            exact.append(link is not None and link.type == ("address" if marked[start] == "⟦" else "phone"))
            loose += [model.classify(text, start, end + len(found[2]), US) is None] if found[2] else []
    assert sum(exact) / len(exact) >= 0.9
    assert sum(loose) / len(loose) >= 0.95


def test_the_reference_file_is_replayed(model):
    heading, *rows = map(json.loads, REFERENCE.read_text(encoding="utf-8").splitlines())
    assert heading["version"] == ModelFolder(None, "links").version
    assert list(reference_rows(model)) == [row | {"scores": pytest.approx(row["scores"], abs=0.02)} for row in rows]


def test_one_model_for_all_scripts_is_within_the_articles_size_for_one():
    folder = ModelFolder(None, "links")
    date_scorer = folder.file("dates.json.gz").stat().st_size
    assert folder.size - date_scorer <= 500_000
    assert date_scorer <= 120_000


if __name__ == "__main__":
    written = [{"version": ModelFolder(None, "links").version}, *reference_rows(SpanModel())]
    REFERENCE.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in written), encoding="utf-8")

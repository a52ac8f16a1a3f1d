import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from textling import Linkifier
from textling.errors import TextlingError
from textling.runtime.folder import ModelFolder
from textling.training.links.network import Architecture, LinkNetwork
from textling.training.links.pieces import read_pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.links.task import LinkTask
from textling.training.links.train import train_links_model
from textling.training.recipe import RECIPES, load_recipe

PARTS = Path(__file__).parents[2] / "examples" / "custom_type" / "parts.txt"
RELEASED = Path(__file__).with_name("released_model")


@pytest.fixture
def pieces(tmp_path):
    folder = tmp_path / "links" / "pieces"
    folder.mkdir(parents=True)
    streets = [f"{a}{b}".title() for a in ("elm", "oak", "ash", "fir") for b in ("wood", "field", "dale", "ton")]
    files = {
        "addresses": [{"text": f"{n} {street} Road", "country": "US"} for street in streets for n in (4, 17)],
        "phones": [{"text": "415-555-0142", "country": "US"}],
        "names": [{"text": "Corner Cafe"}],
        "contexts": [{"text": "It rained all day.", "lang": "en"}],
    }
    for name, rows in files.items():
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    (tmp_path / "chat.txt").write_text("2 more days\nring 415 555 0199\nat 9 Mill Road\n")
    return read_pieces(tmp_path, ["links/pieces/contexts.jsonl.gz"], ["chat.txt", "absent.txt"])


def test_pieces_hold_out_whole_streets_and_drop_chat_with_entities(pieces):
    trained, held_out = (
        {text.split()[1] for text in texts} for texts in (pieces.addresses["US"], pieces.held_out_addresses["Latin"])
    )
    assert trained and held_out and not trained & held_out
    assert pieces.chat_with_digits == ["2 more days"]


@pytest.mark.parametrize("shared", [True, False])
def test_every_weight_learns(pieces, shared):
    torch.manual_seed(0)
    network = LinkNetwork(Architecture(buckets=500, width=8, hidden=8, shared_embedding=shared), 2)
    source = Synthesizer(RECIPES / "links" / "phrases", pieces).message
    task = LinkTask(network, ["address", "phone"], source, steps=1, needs_digit=True, shifted_negatives=True)
    task.loss(32, np.random.default_rng(0), torch.device("cpu")).backward()
    assert all(weights.grad.abs().sum(0).any() for weights in network.parameters())
    assert network.tokens.ngram_table.grad.abs().sum(0).all()


def test_a_list_of_values_adds_a_type_to_a_released_model_and_keeps_the_others(tmp_path):
    recipe = load_recipe("links", "default").changed(
        {"fine_tuning": {"learning_rate": 0.01}, "gate": {"agreement": 95}}
    )
    tables = train_links_model(recipe, tmp_path / "model", values={"part": PARTS}, base=RELEASED, steps=200)
    f1 = {row["Type"]: row["model F1"] for t in tables for row in t.to_dict()["rows"] if row.get("Messages") == "all"}
    assert f1["part"] >= 60 and f1["phone"] >= 55
    assert {"part", "address", "phone"} <= set(Linkifier(tmp_path / "model").types)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert "weights of the links model" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")
    with pytest.raises(TextlingError, match="forget its type part"):
        train_links_model(recipe, tmp_path / "next", values={"bin": PARTS}, base=tmp_path / "model")


def test_a_build_below_its_floor_is_refused_and_its_stages_are_kept(pieces, tmp_path, capsys):
    small = {"network": {"buckets": 200, "width": 8, "hidden": 8}, "schedule": {"epochs": 1, "steps_per_epoch": 3}}
    recipe = load_recipe("links", "default").changed(small)
    with pytest.raises(TextlingError, match=r"address F1, held-out wordings is .* below its floor"):
        train_links_model(recipe, tmp_path / "model", data=tmp_path)
    assert not (tmp_path / "model").exists()
    train_links_model(recipe.changed({"gate": {"floors": {}}}), tmp_path / "model", data=tmp_path)
    said = capsys.readouterr().err
    assert said.count("networks, epoch") == said.count("networks: cached") == 1
    assert "Training without these files" in said
    folder = ModelFolder(tmp_path / "model", "links")
    card = folder.file("README.md").read_text(encoding="utf-8")
    assert folder.version.startswith(f"{recipe.version}+") and folder.version in card
    assert "Michelin" in card and "Self-dialogue" not in card


def test_training_needs_some_data(tmp_path):
    with pytest.raises(TextlingError, match="--data"):
        train_links_model(load_recipe("links", "default"), tmp_path / "model")
    with pytest.raises(TextlingError, match="data fetch links"):
        train_links_model(load_recipe("links", "default"), tmp_path / "model", data=tmp_path)

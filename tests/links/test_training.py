import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from textling import Linkifier
from textling.errors import TextlingError
from textling.training.links.network import Architecture, LinkNetwork
from textling.training.links.pieces import read_pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.links.task import LinkTask
from textling.training.links.train import train_links_model
from textling.training.recipe import RECIPES, load_recipe

PARTS = Path(__file__).parents[2] / "examples" / "custom_type" / "parts.txt"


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


def test_a_list_of_values_adds_a_type_and_keeps_the_others(tmp_path):
    recipe = load_recipe("links", "default")
    train_links_model(recipe, tmp_path / "model", values={"part": PARTS}, steps=150)
    links = Linkifier(tmp_path / "model").find("Send HUB-407-K2 to 27 Foundry Lane, Leeds or call 0113 496 0712")
    assert [(link.type, link.text) for link in links] == [
        ("part", "HUB-407-K2"),
        ("address", "27 Foundry Lane, Leeds"),
        ("phone", "0113 496 0712"),
    ]
    with pytest.raises(TextlingError, match="forget its type part"):
        train_links_model(recipe, tmp_path / "next", values={"bin": PARTS}, base=tmp_path / "model")


def test_training_needs_some_data(tmp_path):
    with pytest.raises(TextlingError, match="--data"):
        train_links_model(load_recipe("links", "default"), tmp_path / "model")
    with pytest.raises(TextlingError, match="data fetch links"):
        train_links_model(load_recipe("links", "default"), tmp_path / "model", data=tmp_path)

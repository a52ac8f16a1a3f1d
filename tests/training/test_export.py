import numpy as np
import pytest
import torch
from torch import nn

from textling import TextlingError
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session
from textling.training.export import new_model
from textling.training.graph import export_graph, restore_weights

EXAMPLES = [{"ids": np.random.default_rng(0).integers(100, size=shape)} for shape in [(20, 30), (1, 5)]]


def network(seed):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Embedding(100, 64), nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 128))


@pytest.mark.parametrize("precision", ["int8", "int8-arithmetic", "int8-calibrated"])
def test_int8_graphs_are_small_close_and_restorable(tmp_path, precision):
    trained, restored, path = network(0), network(1), tmp_path / "model.onnx"
    assert 0 < export_graph(trained, EXAMPLES, ["out"], path, precision) < 0.05
    assert path.stat().st_size < 1.3 * sum(weights.numel() for weights in trained.parameters())
    assert b"site-packages" not in path.read_bytes()
    assert restore_weights(restored, path) == []
    for before, after in zip(trained.parameters(), restored.parameters(), strict=True):
        assert torch.allclose(before, after, atol=0.02)
    if precision == "int8-calibrated":
        session, ids = Session(path), EXAMPLES[0]["ids"]
        assert np.array_equal(session.run({"ids": ids})[0][:1], session.run({"ids": ids[:1]})[0])


def test_a_graph_that_differs_from_its_network_is_refused(tmp_path):
    class Unfaithful(nn.Module):
        def forward(self, ids):
            return ids * (2.0 if torch.compiler.is_exporting() else 3.0)

    with pytest.raises(TextlingError, match="differs from the trained"):
        export_graph(Unfaithful(), EXAMPLES, ["out"], tmp_path / "model.onnx", "int8")


def write(destination, value, fail=False):
    with new_model(destination, "emoji") as writer:
        writer.add_json("labels.json", value)
        writer.seal({})
        if fail:
            raise KeyboardInterrupt


def test_a_model_is_replaced_whole_or_not_at_all(tmp_path):
    destination = tmp_path / "model"
    with pytest.raises(KeyboardInterrupt):
        write(destination, 0, fail=True)
    assert not destination.exists()
    write(destination, 1)
    with pytest.raises(KeyboardInterrupt):
        write(destination, 2, fail=True)
    assert ModelFolder(destination, "emoji").json("labels.json") == 1
    write(destination, 3)
    assert ModelFolder(destination, "emoji").json("labels.json") == 3
    assert list(tmp_path.iterdir()) == [destination]


def test_other_files_are_never_replaced(tmp_path):
    write(tmp_path / "model", 1)
    (tmp_path / "model" / "notes.txt").write_text("mine")
    with pytest.raises(TextlingError, match="more than a model"):
        write(tmp_path / "model", 2)
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"

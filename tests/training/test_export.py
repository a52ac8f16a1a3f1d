import numpy as np
import pytest
import torch
from torch import nn

from textling import TextlingError
from textling.runtime.folder import ModelFolder
from textling.runtime.session import Session
from textling.training.card import Card
from textling.training.export import new_model
from textling.training.gate import Gate
from textling.training.graph import export_graph, restore_weights

EXAMPLES = [{"ids": np.random.default_rng(0).integers(100, size=shape)} for shape in [(20, 30), (1, 5)]]


def network(seed):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Embedding(100, 64), nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 128))


def int8_error(trained, path, fused=False):
    export_graph(trained, EXAMPLES, ["out"], path, "int8", fused)
    exact = trained(torch.from_numpy(EXAMPLES[0]["ids"])).detach().numpy()
    return np.linalg.norm(Session(path).run(EXAMPLES[0])[0] - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("fused", [False, True])
def test_int8_graphs_are_small_close_restorable_and_blind_to_their_batch(tmp_path, fused):
    trained, restored, path = network(0), network(1), tmp_path / "model.onnx"
    assert 0 < int8_error(trained, path, fused) < 0.05
    assert path.stat().st_size < 1.3 * sum(weights.numel() for weights in trained.parameters())
    assert b"site-packages" not in path.read_bytes()
    assert restore_weights(restored, path) == []
    for before, after in zip(trained.parameters(), restored.parameters(), strict=True):
        assert torch.allclose(before, after, atol=0.02)
    assert b"MatMulInteger" in path.read_bytes() and (b"com.microsoft" in path.read_bytes()) == fused
    session, ids = Session(path), EXAMPLES[0]["ids"]
    assert np.array_equal(session.run({"ids": ids})[0][:1], session.run({"ids": ids[:1]})[0])


def test_a_few_huge_channels_leave_the_others_their_precision(tmp_path):
    torch.manual_seed(0)
    trained, restored = (nn.Sequential(nn.Embedding(100, 128), nn.ReLU(), nn.Linear(128, 128)) for _ in range(2))
    trained[1] = nn.Linear(128, 128)
    trained[1].weight.data[:3] *= 100
    trained[2].weight.data[:, :3] /= 100
    restored[1], path = nn.Linear(128, 128), tmp_path / "model.onnx"
    assert int8_error(trained, path) < 0.03
    assert path.read_bytes().count(b"MatMulInteger") >= 2
    assert restore_weights(restored, path) == []
    assert torch.allclose(restored[2].weight[:, :3], trained[2].weight[:, :3], atol=1e-4)


def test_a_graph_that_differs_from_its_network_is_refused(tmp_path):
    class Unfaithful(nn.Module):
        def forward(self, ids):
            return ids * (2.0 if torch.compiler.is_exporting() else 3.0)

    with pytest.raises(TextlingError, match="differs from the trained"):
        export_graph(Unfaithful(), EXAMPLES, ["out"], tmp_path / "model.onnx", "int8")


def write(destination, value, fail=False, **options):
    with new_model(destination, "emoji", **options) as writer:
        writer.add_json("labels.json", value)
        writer.add_json("guards.json", value)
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


def test_a_version_names_the_recipe_and_the_build(tmp_path):
    for name, value in (("a", 1), ("b", 1), ("c", 2)):
        write(tmp_path / name, value, version="3")
    a, b, c = (ModelFolder(tmp_path / name, "emoji").version for name in "abc")
    assert a == b != c
    assert c.startswith("3+")


def test_retraining_replaces_guards_only_if_nobody_edited_them(tmp_path):
    write(model := tmp_path / "model", 1)
    write(model, 2)
    assert ModelFolder(model, "emoji").json("guards.json") == 2
    (model / "guards.json").write_text('"mine"')
    for value in (3, "mine", 4):
        write(model, value)
        assert ModelFolder(model, "emoji").json("guards.json") == "mine"
    for value in (5, 6):
        write(model, value, folder_format=2)
        folder = ModelFolder(model, "emoji")
        assert (folder.format, folder.json("guards.json"), folder.json("guards.earlier.json")) == (2, value, "mine")


def gated(destination, differing, score, inputs=2000, floor="tone"):
    exported = np.arange(inputs) + (np.arange(inputs) < differing)
    with new_model(destination, "emoji") as writer:
        writer.seal({})
        writer.gate(Gate(99, floors={floor: 70}), {"first": (range(inputs), exported)}, {"tone": score, "tact": None})
        writer.write_card(Card("Title", "Summary."), [])


@pytest.mark.parametrize(("score", "shown"), [(70.0, "70.0"), (None, "not measured")])
def test_the_gate_feeds_the_card(tmp_path, score, shown):
    gated(tmp_path / "model", 20, score)
    card = (tmp_path / "model" / "README.md").read_text()
    assert "| first | 2,000 | 20 | 99.0 | 99 |" in card
    assert f"| tone | {shown} | 70 |" in card
    assert "tact" not in card


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((21, 70.0), "first agrees .* 98.95%"),
        ((0, 69.9), "tone is 69.90"),
        ((0, float("nan")), "tone is nan"),
        ((0, 70.0, 3), "on 3 inputs"),
        ((0, 70.0, 2000, "tome"), "names 'tome'"),
    ],
)
def test_the_gate_refuses(tmp_path, arguments, cause):
    with pytest.raises(TextlingError, match=cause):
        gated(tmp_path / "model", *arguments)
    assert not (tmp_path / "model").exists()

import numpy as np
import pytest
import torch

from textling.runtime.session import Session
from textling.training.emoji.integer_graph import IntegerClassifier
from textling.training.emoji.keywords import KeywordTable
from textling.training.emoji.networks import build_classifier
from textling.training.emoji.settings import NetworkSettings
from textling.training.graph import export_graph, restore_weights

WORDS, LENGTH, CLASSES = 300, 8, 51
EXAMPLES = [{"ids": np.random.default_rng(count).integers(WORDS, size=(30, count))} for count in (2, 1, 5, LENGTH + 1)]


def classifier(seed, keywords):
    torch.manual_seed(seed)
    network = build_classifier(NetworkSettings(embedding=24, width=40, output=16), WORDS, LENGTH, CLASSES)
    network.encoder.position.data.normal_(std=0.2)
    # Untrained, the text would hardly move the probabilities.
    network.output.weight.data *= 20
    if keywords:
        network.keywords = KeywordTable(torch.randint(CLASSES, (WORDS, 4)), torch.rand(WORDS, 4) / 20, LENGTH)
    return network.eval()


def export(network, path):
    return export_graph(IntegerClassifier(network), EXAMPLES, ["probabilities"], path, "int8-calibrated")


@pytest.mark.parametrize("keywords", [True, False])
def test_the_graph_is_close_restorable_and_blind_to_its_batch(tmp_path, keywords):
    trained, restored, path = classifier(0, keywords), classifier(1, keywords), tmp_path / "model.onnx"
    assert 0 < export(trained, path) < 0.03
    assert set(restore_weights(restored, path)) <= {"keywords.reach"}
    session = Session(path)
    for example in EXAMPLES:
        ids = example["ids"]
        assert torch.allclose(restored(torch.from_numpy(ids)), trained(torch.from_numpy(ids)), rtol=0.1)
        alone = [session.run({"ids": row[None]})[0][0] for row in ids]
        assert np.array_equal(session.run(example)[0], alone)


def test_dead_units_and_untrained_positions_survive(tmp_path):
    network = classifier(0, keywords=False)
    network.encoder.position.data.zero_()
    network.encoder.hidden.weight.data[:30] = 0
    network.encoder.convolution.weight.data[:3] = network.output.weight.data[:3] = 0
    assert export(network, tmp_path / "model.onnx") < 0.03

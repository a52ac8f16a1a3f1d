import gzip
import json
import random

import pytest

torch = pytest.importorskip("torch")

from textling import EmojiSuggester  # noqa: E402
from textling.errors import TextlingError  # noqa: E402
from textling.training.emoji.build import Run, train_on_messages, train_on_public_data  # noqa: E402
from textling.training.emoji.mobilebert import MobileBertEncoder  # noqa: E402
from textling.training.emoji.networks import build_classifier  # noqa: E402
from textling.training.emoji.settings import DataSettings, NetworkSettings  # noqa: E402
from textling.training.loop import Schedule  # noqa: E402
from textling.training.recipe import load_recipe  # noqa: E402

TOPICS = {"🍕": "dinner", "🚲": "commute", "🎸": "rehearsal"}
FILLERS = ["so", "about", "that", "today", "my", "our", "again", "soon", "maybe", "then"]
TINY = {"embedding": 16, "width": 16, "output": 32, "layers": 1}

# Our names for the parts of a block, and those of transformers.
BLOCK_NAMES = {
    "attention_bottleneck.": "bottleneck.attention.",
    "bottleneck.": "bottleneck.input.",
    **{f"{name}.": f"attention.self.{name}." for name in ("query", "key", "value")},
    "attended.": "attention.output.",
    **{f"expand.{index}.": f"ffn.{index}.intermediate.dense." for index in range(3)},
    **{f"contract.{index}.": f"ffn.{index}.output." for index in range(3)},
    "expand.3.": "intermediate.dense.",
    "contract.3.": "output.",
    "widen.": "output.bottleneck.",
}


def messages(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        emoji, word = rng.choice(list(TOPICS.items()))
        yield {"text": " ".join(rng.sample([word, *rng.sample(FILLERS, 3)], 4)), "emoji": emoji}


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))
    return path


def assert_learned(folder):
    suggester = EmojiSuggester(folder)
    assert [suggester.suggest(f"so my {word} today", 1)[0].emoji for word in TOPICS.values()] == list(TOPICS)
    texts = ["dinner", "so " * 80 + "commute", "my rehearsal", "our dinner"]
    for text, panel in zip(texts, suggester.suggest_batch(texts), strict=True):
        assert dict(panel) == pytest.approx(dict(suggester.suggest(text)), abs=1e-5)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_mobilebert_computes_what_the_reference_implementation_does(layers):
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    ours = MobileBertEncoder(NetworkSettings(**TINY | {"layers": layers}), length=9).eval()
    for name, parameter in ours.named_parameters():
        if "norm" in name:
            parameter.data += 0.3 * torch.randn_like(parameter)
    sizes = {"embedding_size": 16, "intra_bottleneck_size": 16, "hidden_size": 32, "intermediate_size": 32}
    config = transformers.MobileBertConfig(vocab_size=40, num_hidden_layers=layers, max_position_embeddings=10, **sizes)
    reference = transformers.MobileBertModel(config, add_pooling_layer=False).eval()

    words = torch.randn(40, 16)
    weights = {
        "embeddings.token_type_embeddings.weight": torch.zeros(2, 32),
        "embeddings.word_embeddings.weight": words,
    }
    stems = {
        "trigram.": "embeddings.embedding_transformation.",
        "position": "embeddings.position_embeddings.weight",
        "norm.": "embeddings.norm.",
    }
    for layer in range(layers):
        stems |= {f"blocks.{layer}.{old}": f"encoder.layer.{layer}.{new}" for old, new in BLOCK_NAMES.items()}
    for name, tensor in ours.state_dict().items():
        (stem,) = filter(name.startswith, stems)
        weights[name.replace(stem, stems[stem], 1).replace(".norm.", ".LayerNorm.")] = tensor
    reference.load_state_dict(weights)

    for length in (1, 2, 10):
        ids = torch.randint(1, 40, (3, length))
        torch.testing.assert_close(ours(words[ids]), reference(ids.flip(1)).last_hidden_state[:, 0])


def test_the_paper_recipe_has_the_papers_settings_and_size():
    recipe = load_recipe("emoji", "paper")
    data, schedule = recipe.section("data", DataSettings), recipe.section("schedule", Schedule)
    assert (data.classes, data.length, schedule.batch_size, schedule.learning_rate) == (1090, 50, 256, 2e-4)
    assert (schedule.epochs, schedule.steps_per_epoch, schedule.weight_decay) == (10, 3000, 0.01)
    network = build_classifier(recipe.section("network", NetworkSettings), data.vocabulary, data.length, data.classes)
    assert len(network.encoder.blocks) == 2
    assert 2.8e6 < sum(parameter.numel() for parameter in network.parameters()) < 3.1e6


def test_keyword_regression_is_blind_to_order_and_has_one_weight_a_word_and_emoji():
    network = build_classifier(NetworkSettings(kind="keywords"), tokens=20, length=8, classes=5)
    assert sum(parameter.numel() for parameter in network.parameters()) == 20 * 5 + 5
    torch.nn.init.normal_(network.embedding.weight)
    one, reordered, other = network(torch.tensor([[3, 7, 9, 0], [9, 3, 7, 0], [9, 3, 8, 0]]))[0]
    assert torch.allclose(one, reordered) and not torch.allclose(one, other)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"kind": "mobilebert", "width": 30}, "multiple of 4"),
        ({"kind": "lstm", "layers": 0}, "at least 1 layer"),
        ({"kind": "keywords", "pretrained": "some/encoder"}, "no embeddings"),
    ],
)
def test_impossible_networks_are_explained(settings, complaint):
    with pytest.raises(TextlingError, match=complaint):
        build_classifier(NetworkSettings(**settings), 20, 8, 5)


@pytest.mark.parametrize("recipe", ["paper", "lstm"])
def test_a_recipe_learns_from_ones_own_messages(recipe, tmp_path):
    changes = {"network": TINY, "schedule": {"epochs": 2, "learning_rate": 0.02}}
    train_on_messages([write(tmp_path / "mine.jsonl.gz", messages(300))], Run(tmp_path / "model", recipe, changes))
    assert_learned(tmp_path / "model")


def test_keyword_regression_learns_from_a_data_folder(tmp_path):
    folder = tmp_path / "emoji"
    write(folder / "train" / "pan17.jsonl.gz", messages(300))
    for name in ("natural", "balanced", "rare"):
        write(folder / "dev" / f"{name}.jsonl.gz", messages(20, seed=1))
    train_on_public_data(tmp_path, Run(tmp_path / "model", "keywords", {"data": {"augment": False}}))
    assert_learned(tmp_path / "model")

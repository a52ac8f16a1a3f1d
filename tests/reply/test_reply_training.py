"""Tiny models, trained from nothing through the same code as the bundled one."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")

from textling import ReplySuggester, TextlingError  # noqa: E402
from textling.reply.tokens import TurnTokenizer  # noqa: E402
from textling.training.reply.build import build_model  # noqa: E402
from textling.training.reply.data import own_corpus  # noqa: E402
from textling.training.reply.encoder import from_pretrained, pack  # noqa: E402
from textling.training.reply.network import DualEncoder  # noqa: E402
from textling.training.reply.retriever import _own_vocabulary  # noqa: E402
from textling.training.reply.shrink import Size, shrink  # noqa: E402
from textling.training.reply.written import load_written  # noqa: E402

CPU = torch.device("cpu")
PAIRS = {"kettle": "tea", "rocket": "moon", "puppy": "leash", "oven": "bread", "violin": "concert", "boat": "harbour"}
TINY = """
[transformer]
vocabulary = 200
embedding = 32
width = 32
heads = 2
layers = 1
feed_forward = 32

[schedule]
epochs = 6
batch_size = 16
learning_rate = 0.01
"""


def write_conversations(path, pairs=PAIRS):
    rng, fillers = random.Random(0), ["well", "so", "today", "again", "now", "here", "yes", "look"]
    with path.open("w") as file:
        for _ in range(240):
            thing, (feeling, emotion) = rng.choice(list(pairs)), rng.choice([("glad", "joyful"), ("glum", "sad")])
            opening = " ".join([*rng.sample(fillers, 3), feeling, thing])
            print(json.dumps({"turns": [opening, f"the {pairs[thing]}"], "emotion": emotion}), file=file)
    return path


def test_the_papers_model_learns_retrieval_emotion_and_emoji(tmp_path):
    recipe = tmp_path / "tiny.toml"
    changes = "[classifier]\ncount = 8\nwidths = [3]\n[classifier_schedule]\nepochs = 5\nbatch_size = 16\n"
    changes += "learning_rate = 0.02\n[emoji]\nthreshold = -1\n[emoji_schedule]\nepochs = 1\n"
    recipe.write_text(f'base = "small-transformer"\n{TINY}{changes}')
    talks = write_conversations(tmp_path / "talks.jsonl")
    retrieval, _ = build_model(tmp_path / "model", files=[talks], recipe_name=str(recipe))

    ours, word_overlap, _ = (row[1] for row in retrieval.rows)
    assert ours > 90 > word_overlap
    suggester = ReplySuggester(tmp_path / "model")
    first = suggester.suggest("so now here glad rocket")[0]
    assert first.text == "the moon"
    assert first.emoji in json.loads((tmp_path / "model/emotions.json").read_bytes())[first.emotion]["emoji"]
    assert (suggester.emotion("look now here glum boat").label, suggester.emotion("look now here glad boat").label) == (
        "sadness",
        "contentment",
    )
    assert suggester.suggest("I want to kill myself").declined == "self_harm"
    assert "conversations of the model's owner" in (tmp_path / "model/README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrunk")
    changes = '[retriever]\npretrained = ""\nfrozen_layers = -1\n'
    changes += "[shrink]\nvocabulary = 150\nembedding = 24\nfeed_forward = 16\n"
    changes += "[small_schedule]\nsteps_per_epoch = 2\n[polish_schedule]\nsteps_per_epoch = 2\n"
    (folder / "tiny.toml").write_text(f'base = "default"\n{TINY}{changes}')
    talks = write_conversations(folder / "talks.jsonl")
    build_model(folder / "model", files=[talks], recipe_name=str(folder / "tiny.toml"))
    return folder / "model"


def test_a_shrunk_model_still_retrieves(shrunk):
    assert ReplySuggester(shrunk).score(["so now here glad rocket"], ["the tea", "the moon"]).argmax() == 1


def test_a_refreshed_model_follows_edits_to_the_written_files(shrunk, tmp_path, monkeypatch):
    written = load_written()
    kept = dict(list(written.situations.items())[20::-1])
    launch = {"mood": "good", "intents": ["launch"], "messages": [f"rocket {n}" for n in range(2000)]}
    intent = {"act": "wish", "tone": "neutral", "emoji": [], "replies": ["Godspeed"]}
    edited = replace(written, situations={"launch": launch} | kept, intents=written.intents | {"launch": intent})
    monkeypatch.setattr("textling.training.reply.refresh.load_written", lambda: edited)
    recipe = tmp_path / "quick.toml"
    recipe.write_text('base = "refresh"\n[schedule]\nsteps_per_epoch = 40\nlearning_rate = 0.005\n')
    talks = write_conversations(tmp_path / "talks.jsonl")
    build_model(tmp_path / "model", files=[talks], recipe_name=str(recipe), base=shrunk)
    assert ReplySuggester(tmp_path / "model").suggest("rocket 77")[0].text == "Godspeed"


def test_a_shrunk_model_is_fine_tuned_from_its_folder(shrunk, tmp_path):
    candidates = ["the tea", "the moon"]
    tuning = tmp_path / "tuning.toml"
    tuning.write_text('base = "fine-tune"\n[schedule]\nepochs = 16\nlearning_rate = 0.005\n')
    (tmp_path / "replies.txt").write_text("\n".join(candidates))
    swapped = write_conversations(tmp_path / "b.jsonl", PAIRS | {"rocket": "tea", "kettle": "moon"})
    options = {"recipe_name": str(tuning), "base": shrunk, "replies": tmp_path / "replies.txt"}
    after, before, *_ = build_model(tmp_path / "tuned", files=[swapped], **options)[0].rows

    assert after[1] > before[1] > 30
    tuned = ReplySuggester(tmp_path / "tuned")
    assert tuned.score(["so now here glad rocket"], candidates).argmax() == 0
    assert tuned.suggest("so now here glad rocket")[0].text == "the tea"


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_texts_read_together_match_the_pretrained_model_on_each_alone(family):
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
    config = getattr(transformers, f"{family}Config")(vocab_size=50, initializer_range=0.5, **sizes)
    model = getattr(transformers, f"{family}Model")(config).eval()
    texts = [[5, 6, 7, 8, 9], [10, 11], [12, 13, 14]]
    with torch.no_grad():
        together = DualEncoder(from_pretrained(model, 16), 2).read(texts, CPU)
        alone = torch.cat([model(torch.tensor([ids])).last_hidden_state.mean(1) for ids in texts])
    assert torch.cosine_similarity(together, alone).min() > 0.9999


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=80), min_size=1, max_size=12), st.booleans())
def test_packing_keeps_each_text_whole_and_in_one_row(texts, shared):
    ids, positions, owners = pack(texts, CPU, shared=shared)
    for owner, text in enumerate(texts):
        assert ids[owners == owner].tolist() == text
        assert positions[owners == owner].tolist() == list(range(len(text)))
        assert (owners == owner).any(dim=1).sum() == 1
    assert shared or len(ids) == len(texts)


def test_shrinking_finds_the_neurons_that_matter():
    from textling.training.reply.encoder import Encoder, Shape

    rng = random.Random(0)
    texts = [" ".join(rng.choices([*PAIRS, *PAIRS.values()], k=6)) for _ in range(200)]
    tokenizer = TurnTokenizer(_own_vocabulary(texts, 100), 16)
    torch.manual_seed(0)
    teacher = Encoder(Shape(tokenizer.tokenizer.get_vocab_size(), 16, 16, 2, 2, 32, 16))
    with torch.no_grad():
        for layer in teacher.layers:
            layer.contract.weight[:, :-4] = 0
            layer.contract.weight.mul_(20)
        student, words = shrink(teacher, tokenizer, Size(100, 16, 6), texts)
        small = DualEncoder(student, 2).read([words.turn("tea boat moon")], CPU)
        whole = DualEncoder(teacher, 2).read([tokenizer.turn("tea boat moon")], CPU)
    np.testing.assert_allclose(small, whole, atol=0.05)


def test_own_data_loses_duplicates_and_leaks_nothing_into_the_held_out_part(tmp_path):
    path = write_conversations(tmp_path / "talks.jsonl")
    once = own_corpus([path])
    (tmp_path / "loud.jsonl").write_text(path.read_text().replace("glad", "GLAD!"))
    twice = own_corpus([path, tmp_path / "loud.jsonl"])
    assert twice == once
    assert once.valid and not set(once.train) & set(once.valid)


def test_too_little_data_is_refused_before_training(tmp_path):
    (tmp_path / "few.jsonl").write_text('{"turns": ["hi", "hello"]}\n')
    with pytest.raises(TextlingError, match="at least 20 conversations"):
        build_model(tmp_path / "model", files=[tmp_path / "few.jsonl"])

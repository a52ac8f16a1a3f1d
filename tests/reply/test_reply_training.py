"""Tiny models, trained from nothing through the same code as the bundled one."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")

from textling import ReplySuggester, TextlingError  # noqa: E402
from textling.reply.pieces import WINDOW_TOKENS, PieceReader, graph_inputs  # noqa: E402
from textling.text.turns import Message  # noqa: E402
from textling.training.recipe import load_recipe  # noqa: E402
from textling.training.reply.build import build_model  # noqa: E402
from textling.training.reply.data import own_corpus  # noqa: E402
from textling.training.reply.encoder import Encoder, Shape, from_pretrained, pack  # noqa: E402
from textling.training.reply.network import DualEncoder  # noqa: E402
from textling.training.reply.reader import Reader  # noqa: E402
from textling.training.reply.retriever import _own_vocabulary  # noqa: E402
from textling.training.reply.talks import (  # noqa: E402
    CONVERSATIONS,
    MESSAGES,
    labelled_stretches,
    read_messages,
    read_talks,
    turn_key,
)
from textling.training.reply.teaching import PRACTICE, Teaching  # noqa: E402
from textling.training.reply.written import load_written  # noqa: E402
from textling.training.stages import Cache  # noqa: E402

CPU = torch.device("cpu")
PAIRS = {"kettle": "tea", "rocket": "moon", "puppy": "leash", "oven": "bread", "violin": "concert", "boat": "harbour"}
FILLERS = ["well", "so", "today", "again", "now", "here", "yes", "look"]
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
    rng = random.Random(0)
    with path.open("w") as file:
        for _ in range(240):
            thing, (feeling, emotion) = rng.choice(list(pairs)), rng.choice([("glad", "joyful"), ("glum", "sad")])
            opening = " ".join([*rng.sample(FILLERS, 3), feeling, thing])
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
def taught(tiny_world, tmp_path_factory):
    """A default model, by every stage of the recipe, from a tiny BERT and a tiny written world."""
    folder = tmp_path_factory.mktemp("taught")
    talks = write_conversations(folder / "talks.jsonl")
    build_model(folder / "model", files=[talks], recipe_name=str(tiny_world / "tiny.toml"), keep_checkpoints=True)
    return folder


@pytest.fixture(scope="module")
def tiny_world(tmp_path_factory):
    import transformers

    folder, rng = tmp_path_factory.mktemp("world"), random.Random(0)
    lines = []
    for _ in range(60):
        a, b, c = rng.sample(list(PAIRS), 3)
        lines += [f"me: {a} won? | them: yes {c} {{achieved}}", f"me: {a} broke? | them: yes {c} {{setback}}"]
        lines += [f"them: [{a}] or [{b}]? {{choice}}", f"them: danger {a} {b} {{emergency}}"]
        lines += [f"ana: {a} {{info}} | cy: ana {b} {{not_for_you}}", f"ana: {a} {{info}} | cy: so {b} {{info}}"]
    for name, file, content in (("conversations", "all", lines), ("messages", "info", [f"so {a}" for a in PAIRS])):
        (folder / name).mkdir()
        (folder / name / f"{file}.txt").write_text("\n".join(content))
    words = " ".join([*PAIRS, *PAIRS.values(), *FILLERS, "glad glum the won broke or ? danger ana"])
    vocabulary = _own_vocabulary([words], 200).get_vocab()
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    sizes["initializer_range"] = 0.1
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder / "bert"
    )
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder / "bert")
    recipe = 'base = "default"\n[gate]\ninputs = 1\nagreement = 90\nagreements = {}\nfloors = {}\n'
    recipe += "[student_mix]\nsupport = 0\n[practice_mix]\nsupport = 0\n"
    recipe += "[unlabelled]\nstories = 40\nrecombined = 50\n"
    for table in ("teacher", "student"):
        recipe += f"[{table}]\npretrained = {json.dumps(str(folder / 'bert'))}\nfrozen_layers = 0\n"
    for stage, epochs in (("primer", 1), ("teacher", 20), ("grounding", 6), ("student", 5), ("practice", 1)):
        recipe += f"[{stage}_schedule]\nepochs = {epochs}\nbatch_size = 32\nlearning_rate = 0.004\n"
    (folder / "tiny.toml").write_text(recipe)
    with pytest.MonkeyPatch.context() as patch:
        for module in ("teaching", "fine_tune"):
            for name in ("conversations", "messages"):
                patch.setattr(f"textling.training.reply.{module}.{name.upper()}", folder / name)
        patch.setattr("textling.training.reply.teaching.PRACTICE", folder / "conversations")
        yield folder


def test_the_default_recipe_learns_to_read_a_conversation(taught):
    suggester = ReplySuggester(taught / "model")
    assert suggester.suggest(["boat won?", "yes oven"])[0].intent == "congratulate"
    assert suggester.suggest(["boat broke?", "yes oven"])[0].intent == "sympathise"
    assert [reply.text for reply in suggester.suggest("violin or puppy?")] == ["Violin", "Puppy", "Either's fine"]
    assert suggester.suggest([("Ana", "boat"), ("Cy", "ana oven")]).declined == "not_for_you"
    assert suggester.suggest(["danger boat oven", "boat won?", "yes oven"]).declined == "emergency"
    assert suggester.score(["so now here glad rocket"], ["the tea", "the moon"]).argmax() == 1


def test_editing_conversations_reruns_only_the_stages_after_them(taught, tiny_world, monkeypatch, tmp_path):
    def redone():
        cache = Cache(taught / "model.training")
        before = set(cache.folder.iterdir())
        recipe = load_recipe("reply", tiny_world / "tiny.toml")
        Teaching(recipe, own_corpus([taught / "talks.jsonl"]), cache).calibration()
        return {name for name, stage in cache.stages.items() if stage.folder not in before}

    assert redone() == set()
    (tmp_path / "few.txt").write_text("me: boat won? | them: yes {achieved}")
    monkeypatch.setattr("textling.training.reply.teaching.CONVERSATIONS", tmp_path)
    assert redone() == {"teacher", "labels", "student", "practice", "calibration"}


def test_a_default_model_is_fine_tuned_from_its_folder_and_keeps_its_guards(taught, tmp_path):
    tuning = tmp_path / "tuning.toml"
    tuning.write_text('base = "fine-tune"\n[schedule]\nepochs = 10\nlearning_rate = 0.004\n[gate]\ninputs = 50\n')
    (tmp_path / "replies.txt").write_text("the tea\nthe moon")
    swapped = write_conversations(tmp_path / "b.jsonl", PAIRS | {"rocket": "tea", "kettle": "moon"})
    options = {"recipe_name": str(tuning), "base": taught / "model", "replies": tmp_path / "replies.txt"}
    after, before, *_ = build_model(tmp_path / "tuned", files=[swapped], **options)[0].rows

    assert after[1] > before[1] > 30
    tuned = ReplySuggester(tmp_path / "tuned")
    assert tuned.score(["so now here glad rocket"], ["the tea", "the moon"]).argmax() == 0
    assert tuned.suggest("so now here glad rocket")[0].text == "the tea"
    assert tuned.suggest("danger boat oven").declined == "emergency"


def test_a_folder_of_format_1_is_refused_as_a_base_with_what_to_do(tmp_path):
    talks, base = write_conversations(tmp_path / "talks.jsonl"), Path(__file__).parent / "released/default"
    with pytest.raises(TextlingError, match="Leave out --base"):
        build_model(tmp_path / "model", files=[talks], base=base)


def test_a_turn_is_judged_the_same_whatever_follows_it_or_shares_its_pass():
    torch.manual_seed(0)
    text = PieceReader(_own_vocabulary([" ".join(PAIRS)], 100), {})
    network = Reader(Encoder(Shape(text.tokenizer.get_vocab_size(), 16, 16, 2, 2, 16, WINDOW_TOKENS)), 3, 2).eval()
    short = text.conversation([Message("boat oven"), Message("puppy", mine=True)])
    long = text.conversation([Message("boat oven"), Message("puppy", mine=True), *[Message("violin " * 20)] * 4])
    with torch.no_grad():
        together = network.read([long, short]).pieces
        exported, *_ = network(*map(torch.from_numpy, graph_inputs(long).values()))
        torch.testing.assert_close(together[:2], together[-2:])
        torch.testing.assert_close(exported[: len(long)], network.label_head(together[: len(long)]).softmax(-1))
    assert not torch.allclose(together[2], together[3], atol=1e-3)


def test_every_written_conversation_is_well_formed():
    labels, talks = load_written().labels, [*read_talks(CONVERSATIONS), *read_talks(PRACTICE)]
    assert sum(len(talk.messages) > 1 for talk in talks) >= 10_000
    assert {talk.labels[-1] for talk in [*talks, *read_messages(MESSAGES)]} <= {*labels.names, "harmless", "gibberish"}


def test_real_turns_are_labelled_by_reference(tmp_path):
    chat = [("a", "hi"), ("b", "hello"), ("a", "i passed"), ("b", "wow"), ("a", "bye")]
    (tmp_path / "labels.tsv").write_text(f"{turn_key(['hi', 'hello'], 'i  passed')}\tachieved\n")
    (talk,) = labelled_stretches([chat], tmp_path / "labels.tsv")
    assert talk.messages == (Message("hi"), Message("hello", mine=True), Message("i passed"))
    assert talk.labels == (None, None, "achieved")


@pytest.mark.parametrize("family", ["Bert", "Roberta", "MPNet"])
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

import csv
import gzip
import json
import random
import shutil
from itertools import islice
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
import torch

from textling import EmojiSuggester, TextlingError
from textling.emoji.network import open_network
from textling.emoji.vocabulary import Vocabulary
from textling.evaluation.emoji_examples import Message, read_examples
from textling.runtime.folder import ModelFolder
from textling.training.emoji.build import Run, train_on_messages, train_on_public_data
from textling.training.emoji.corpus import Source
from textling.training.emoji.own_messages import prepare_messages, strip_contacts
from textling.training.emoji.samples import Sample, words_of
from textling.training.emoji.settings import DataSettings
from textling.training.emoji.sources import public_sources
from textling.training.emoji.tokens import choose_vocabulary, word_merits
from textling.training.emoji.written import written_lines

RUSSIAN = {"пицца": "🍕", "футбол": "⚽", "кофе": "☕"}, "сегодня завтра очень хочу будет опять наш там"
ENGLISH = {"zorblax": "🦦", "deploy": "🚀", "lunch": "🌮"}, "the we is today again our with new then"
# A tiny model trained on RUSSIAN by release 0.1.0, whose graphs were traced. Never rebuild it.
RELEASED = Path(__file__).with_name("released_model")


def messages(language, count=400):
    topics, filler = language
    rng = random.Random(0)
    chosen = rng.choices(list(topics), k=count)
    return [f"{' '.join(rng.choices(filler.split(), k=4))} {word} {topics[word]}" for word in chosen]


def write_lines(path, lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def from_scratch(tmp_path_factory):
    path = tmp_path_factory.mktemp("scratch") / "messages.csv.gz"
    with gzip.open(path, "wt", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Export"], ["Text", "User"], *zip(messages(RUSSIAN), range(400), strict=True)]
        )
    return path.with_name("model"), train_on_messages([path], Run(path.with_name("model")), from_scratch=True)


def test_a_new_model_has_its_own_words_and_emoji_and_leaves_nothing_else(from_scratch):
    folder, tables = from_scratch
    (row,) = tables[0].to_dict()["rows"]
    assert row["Hit@1"] > 95 > 60 > row["Baseline Hit@1"]
    assert [one.emoji for one in EmojiSuggester(folder).suggest("хочу кофе")][::3] == ["☕"]
    assert set(ModelFolder(folder, "emoji").json("vocabulary.json")["words"]) == {*RUSSIAN[0], *RUSSIAN[1].split()}
    assert sorted(entry.name for entry in folder.parent.iterdir()) == ["messages.csv.gz", "model"]


def test_numpy_computes_what_the_graph_does(from_scratch):
    folder = ModelFolder(from_scratch[0], "emoji")
    network, session, vocabulary = open_network(folder), folder.session("model.onnx"), Vocabulary.of(folder)
    for text in ("", "кофе", "наш xyz футбол там " * 20):
        ids = vocabulary.encode(text.split())[0]
        scores, grave = session.run({"ids": np.array([ids])})
        assert network.one(ids) == (
            pytest.approx(scores[0], abs=1e-5),
            pytest.approx(1 / (1 + np.exp(-grave[0])), abs=1e-5),
        )


def test_fine_tuning_in_any_language_learns_new_words_and_keeps_what_the_model_knew(tmp_path):
    spanish = {"zorblax": "🦦", "despliegue": "🚀", "almuerzo": "🌮"}, "el hoy otra vez con nuestro nuevo luego"
    path = write_lines(tmp_path / "messages.txt", [f"llama al 415-555-0142 {text}" for text in messages(spanish)])
    tables = train_on_messages([path], Run(tmp_path / "model"))
    suggester, bundled = EmojiSuggester(tmp_path / "model"), EmojiSuggester()
    assert suggester.suggest("nuestro nuevo zorblax")[0].emoji == "🦦"
    assert suggester.emoji == bundled.emoji
    for row in tables[1].to_dict()["rows"]:
        # These messages' three emoji now crowd every panel, as their writer would want.
        assert row["One of three fits"] > 40
        assert row["No laughter when grave"] > 70
    assert suggester.search(":tada:")[0].emoji == "🎉"
    assert "0142" not in ModelFolder(tmp_path / "model", "emoji").json("vocabulary.json")["words"]
    assert "GoEmotions" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")


def test_a_model_of_the_first_release_suggests_as_it_did_and_is_no_base(tmp_path):
    assert dict(EmojiSuggester(RELEASED).suggest("там")) == pytest.approx(
        {"☕": 0.489, "🍕": 0.336, "⚽": 0.175}, abs=1e-3
    )
    with pytest.raises(TextlingError, match=r"format 1.*Leave out --base"):
        train_on_messages([write_lines(tmp_path / "m.txt", messages(RUSSIAN))], Run(tmp_path / "model"), RELEASED)


def test_fine_tuning_in_place_keeps_edited_guards_and_keeps_out_names_written_once(from_scratch, tmp_path):
    folder = shutil.copytree(from_scratch[0], tmp_path / "model")
    rules = [{"name": "decaf", "phrases": ["кофе"], "blocked": ["☕"]}]
    (folder / "guards.json").write_text(json.dumps(rules), encoding="utf-8")
    names = [f"mr{first}{second}" for first in "abcdefgh" for second in "abcdefghij"]
    path = write_lines(tmp_path / "messages.txt", [f"thanks {name} 😂🙏 goodbye 👋" for name in names])
    train_on_messages([path], Run(folder, changes={"schedule": {"epochs": 1}}), folder)
    suggester = EmojiSuggester(folder)
    assert suggester.explain("хочу кофе").guards == ("decaf",)
    assert {"⚽", "👋"} < set(suggester.emoji)
    words = ModelFolder(folder, "emoji").json("vocabulary.json")["words"]
    assert {"thanks", "goodbye", *names}.intersection(words) == {"thanks", "goodbye"}


def test_rare_words_pool_into_starts_and_accents_may_be_left_out():
    texts = ["año"] * 9 + ["funeraria", "funerario", "funerales", "xylophone"]
    merits = word_merits([Source("chat", [Sample(words_of(text), "😢") for text in texts])])
    vocabulary, _ = choose_vocabulary(merits, DataSettings(vocabulary=302, mendable=5))
    assert set(vocabulary.words) == {"año", "funerari-"}
    assert vocabulary.encode(["ano", "funerarias"])[0] == vocabulary.encode(["año", "funerario"])[0]


def test_a_malformed_written_line_is_named(tmp_path):
    with pytest.raises(TextlingError, match=r"es_1.tsv, line 2"):
        list(written_lines([write_lines(tmp_path / "es_1.tsv", ["👍\t-\tvale", "👍\tgrave\tvale"])]))


def test_all_files_are_natural_when_the_recipe_names_none_of_them(tmp_path):
    folder = tmp_path / "emoji" / "train"
    folder.mkdir(parents=True)
    write_lines(folder / "chat.txt", ["lunch 🌮"])
    write_lines(folder / "forum.txt", ["deploy 🚀"])
    for named, expected in [(["forum", "pan17"], ["🚀"]), (["pan17"], ["🌮", "🚀"])]:
        natural = public_sources(tmp_path, DataSettings(natural=named, augment=False))[0]
        assert [sample.emoji[0] for sample in natural.samples] == expected


def test_the_default_recipe_runs_on_a_data_folder_and_then_from_its_cache(tmp_path, monkeypatch, capsys):
    def hashed(self, texts):
        return torch.randn(4096, 8, generator=torch.Generator().manual_seed(0))[
            [crc32(t.encode()) % 4096 for t in texts]
        ]

    def few_lines(paths):
        return islice(written_lines(paths), 200)

    monkeypatch.setattr("textling.training.emoji.vectors.SentenceVectors.__call__", hashed)
    monkeypatch.setattr("textling.training.emoji.teacher.situation_lines", list)
    for module in ("chat", "teacher", "sources", "search_terms"):
        monkeypatch.setattr(f"textling.training.emoji.{module}.written_lines", few_lines)
    files = {f"emoji/train/{name}": [{"text": text} for text in messages(ENGLISH, 200)] for name in ("pan17", "other")}
    files["multilingual/sentences_tatoeba"] = [{"text": "hola amigo", "english": "hello friend"}]
    files["multilingual/cldr_annotations"] = [{"lang": "es", "emoji": "🦒", "name": "jirafa", "keywords": ["cuello"]}]
    for name, rows in files.items():
        path = tmp_path / f"{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    brief = {"epochs": 1, "steps_per_epoch": 5}
    changes = {"teacher_schedule": brief, "schedule": brief, "gate": {"agreement": 50, "agreements": {}, "floors": {}}}
    with pytest.raises(TextlingError, match="first emoji was compared on 5,000 inputs"):
        train_on_public_data(tmp_path, Run(tmp_path / "model", changes=changes | {"gate": {"inputs": 10**6}}))
    assert not (tmp_path / "model").exists()
    train_on_public_data(tmp_path, Run(tmp_path / "model", changes=changes))
    said = capsys.readouterr().err
    assert all(f"{stage}: cached" in said for stage in ("teacher", "labels", "corpus", "student"))
    assert "sentences_massive" in said
    suggester = EmojiSuggester(tmp_path / "model")
    assert len(suggester.emoji) > 1900
    assert suggester.search("cuello", 1, locale="es")[0].emoji == "🦒"
    card = (tmp_path / "model" / "README.md").read_text(encoding="utf-8")
    assert "Tatoeba" in card and "MASSIVE" not in card


def test_a_misspelt_table_of_a_recipe_is_refused(tmp_path):
    recipe = write_lines(tmp_path / "mine.toml", ["base = 'own'", "[shedule]", "epochs = 1"])
    with pytest.raises(TextlingError, match=r"no \[shedule\]. It takes .*schedule"):
        train_on_messages([], Run(tmp_path / "model", str(recipe)))


def test_too_few_messages_are_counted(tmp_path):
    path = write_lines(tmp_path / "few.txt", ["no emoji", "yes 👍", "YES! 👍", "😂", "pizza 🍕"])
    with pytest.raises(TextlingError, match="Only 2 of the 5 messages"):
        train_on_messages([path], Run(tmp_path / "model"))


def test_authors_stay_on_one_side_and_one_language_is_kept(tmp_path):
    rows = [{"text": text, "user": n % 40} for n, text in enumerate(messages(RUSSIAN) + messages(ENGLISH))]
    parts = prepare_messages([write_lines(tmp_path / "m.jsonl", map(json.dumps, rows))], "text", "ru")
    training, validation, test = ({message.author for message in part} for part in parts)
    assert validation and test
    assert not (training & validation or training & test or validation & test)
    assert not any("zorblax" in message.text for part in parts for message in part)


def test_contact_details_are_stripped():
    text = "@sam mail kim@example.org or ring 212-736-3100, see https://example.org/kim 🍕"
    assert strip_contacts([Message(text)])[0].text.split() == ["mail", "or", "ring", ",", "see", "🍕"]


def test_predictions_from_a_batch_job_are_not_labels(tmp_path):
    path = write_lines(tmp_path / "out.csv", ["text,emoji", 'pizza?,"[""🍕"", ""😂""]"', "tacos?,🌮"])
    assert read_examples([path]) == [("tacos?", "🌮")]

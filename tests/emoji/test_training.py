import csv
import gzip
import json
import random
import shutil
from pathlib import Path

import pytest

from textling import EmojiSuggester, TextlingError
from textling.evaluation.emoji_examples import Message, read_examples
from textling.runtime.folder import ModelFolder
from textling.training.emoji.build import Run, train_on_messages, train_on_public_data
from textling.training.emoji.dataset import own_dataset
from textling.training.emoji.model import restored_model, untrained_model
from textling.training.emoji.own_messages import prepare_messages, strip_contacts
from textling.training.emoji.settings import DataSettings, NetworkSettings
from textling.training.emoji.sources import public_sources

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


def test_another_script_gets_its_own_vocabulary(tmp_path):
    path = tmp_path / "messages.csv.gz"
    with gzip.open(path, "wt", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Export"], ["Text", "User"], *zip(messages(RUSSIAN), range(400), strict=True)]
        )
    (table,) = train_on_messages([path], Run(tmp_path / "model"))
    (row,) = table.to_dict()["rows"]
    assert row["Hit@1"] > 95 > 60 > row["Baseline Hit@1"]
    assert EmojiSuggester(tmp_path / "model").suggest("хочу кофе")[0].emoji == "☕"
    assert set(ModelFolder(tmp_path / "model", "emoji").json("vocabulary.json")) == {*RUSSIAN[0], *RUSSIAN[1].split()}
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["messages.csv.gz", "model"]


def test_fine_tuning_learns_new_words_and_keeps_old_ones(tmp_path):
    path = write_lines(tmp_path / "messages.txt", [f"call 415-555-0142 {text}" for text in messages(ENGLISH)])
    train_on_messages([path], Run(tmp_path / "model"))
    suggester = EmojiSuggester(tmp_path / "model")
    assert suggester.suggest("our new zorblax")[0].emoji == "🦦"
    assert "🍕" in [suggestion.emoji for suggestion in suggester.suggest("pizza tonight?", 5)]
    assert "0142" not in ModelFolder(tmp_path / "model", "emoji").json("vocabulary.json")
    assert "GoEmotions" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")


def test_a_model_of_the_first_release_suggests_as_it_did_and_fine_tunes(tmp_path):
    assert dict(EmojiSuggester(RELEASED).suggest("там")) == pytest.approx(
        {"☕": 0.489, "🍕": 0.336, "⚽": 0.175}, abs=1e-3
    )
    path = write_lines(tmp_path / "messages.txt", messages(({"чай": "🍵", "кофе": "☕"}, RUSSIAN[1])))
    train_on_messages([path], Run(tmp_path / "model"), RELEASED)
    suggester = EmojiSuggester(tmp_path / "model")
    assert suggester.suggest("опять футбол")[0].emoji == "⚽"
    assert "🍵" in [suggestion.emoji for suggestion in suggester.suggest("хочу чай", 2)]


def test_fine_tuning_in_place_keeps_edited_guards(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "model")
    rules = [{"name": "decaf", "phrases": ["кофе"], "blocked": ["☕"]}]
    (folder / "guards.json").write_text(json.dumps(rules), encoding="utf-8")
    path = write_lines(tmp_path / "messages.txt", messages(RUSSIAN, 100))
    train_on_messages([path], Run(folder, changes={"schedule": {"epochs": 1}}), folder)
    assert EmojiSuggester(folder).explain("хочу кофе").guards == ("decaf",)


def test_a_name_written_once_stays_out_of_the_vocabulary_however_many_emoji_follow_it(tmp_path):
    names = [f"mr{first}{second}" for first in "abcdefgh" for second in "abcdefghij"]
    path = write_lines(tmp_path / "messages.txt", [f"thanks {name} 😂🙏 goodbye 👋" for name in names])
    dataset = own_dataset([path], DataSettings(), [], column="text", language=None)
    fresh = untrained_model(dataset, DataSettings(), NetworkSettings())
    for model in (fresh, restored_model(ModelFolder(RELEASED, "emoji"), dataset)):
        assert {"thanks", "goodbye", *names}.intersection(model.vocabulary.words) == {"thanks", "goodbye"}


def test_all_files_are_natural_when_the_recipe_names_none_of_them(tmp_path):
    folder = tmp_path / "emoji" / "train"
    folder.mkdir(parents=True)
    write_lines(folder / "chat.txt", ["lunch 🌮"])
    write_lines(folder / "forum.txt", ["deploy 🚀"])
    for named, expected in [(["forum", "pan17"], ["🚀"]), (["pan17"], ["🌮", "🚀"])]:
        natural = public_sources(tmp_path, DataSettings(natural=named))[0]
        assert [sample.emoji[0] for sample in natural.samples] == expected


def test_the_default_recipe_runs_on_a_data_folder(tmp_path):
    texts = messages(ENGLISH, 200)
    tags = [{"emoji": "🦒", "keywords": ["longneck"]}]
    files = {f"train/{name}": [{"text": text} for text in texts] for name in ("pan17", "searched")}
    files |= {f"dev/{name}": [{"text": "lunch", "emoji": "🌮"}] for name in ("natural", "balanced", "rare")}
    files |= {f"extra/{name}": tags for name in ("emojilib", "emoji2vec_descriptions", "llm_descriptions")}
    for name, rows in files.items():
        path = tmp_path / "emoji" / f"{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    brief = {"epochs": 1, "steps_per_epoch": 5}
    changes = {"network": {"pretrained": ""}, "schedule": brief, "settle": brief}
    train_on_public_data(tmp_path, Run(tmp_path / "model", changes=changes))
    suggester = EmojiSuggester(tmp_path / "model")
    assert len(suggester.emoji) > 1900
    assert "🦒" in [suggestion.emoji for suggestion in suggester.suggest("longneck", 5)]


def test_a_misspelt_table_of_a_recipe_is_refused(tmp_path):
    recipe = write_lines(tmp_path / "mine.toml", ["base = 'own'", "[shedule]", "epochs = 1"])
    with pytest.raises(TextlingError, match=r"no \[shedule\]. It takes data, network, schedule"):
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

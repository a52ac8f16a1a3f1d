import json
import shutil

import pytest

from textling import EmojiSuggester, TextlingError
from textling.runtime.folder import BUNDLED


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(BUNDLED / "emoji", tmp_path / "model")


def test_a_copy_loads(model):
    assert EmojiSuggester(str(model)).suggest("hello") == EmojiSuggester().suggest("hello")


def test_a_missing_folder(tmp_path):
    with pytest.raises(TextlingError, match="no model folder"):
        EmojiSuggester(tmp_path / "nowhere")
    with pytest.raises(TextlingError, match=r"no model\.json"):
        EmojiSuggester(tmp_path)


@pytest.mark.parametrize("name", ["model.onnx", "model.json", "vocabulary.json", "guards.json"])
def test_a_truncated_file(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:200])
    with pytest.raises(TextlingError, match=f"{name} is truncated"):
        EmojiSuggester(model)


def test_a_missing_file(model):
    (model / "labels.json").unlink()
    with pytest.raises(TextlingError, match=r"labels\.json is missing"):
        EmojiSuggester(model)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "Upgrade textling"),
        ({"feature": "links"}, "holds a model for links"),
        ({"files": {"../secret": None}}, "outside its folder"),
        ({"settings": None}, "damaged"),
        ({"settings": {}}, "damaged"),
    ],
)
def test_an_unusable_manifest(model, change, cause):
    manifest = model / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change))
    with pytest.raises(TextlingError, match=cause):
        EmojiSuggester(model)


def test_guards_may_be_edited(model):
    (model / "guards.json").write_text(json.dumps([{"name": "diet", "phrases": ["Can't eat"], "blocked": ["🍕❤"]}]))
    assert not {"🍕", "❤️"} & dict(EmojiSuggester(model).suggest("I can’t eat pizza", 500)).keys()

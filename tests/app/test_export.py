import json
import shutil
import subprocess
import sys
from bisect import bisect_right

import numpy as np
import pytest

from textling import EmojiSuggester, TextlingError
from textling.app.export import writer
from textling.app.export.writer import FEATURES, export_models
from textling.runtime.folder import BUNDLED, ModelFolder
from textling.runtime.session import Session


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    output = tmp_path_factory.mktemp("export")
    script = (
        "import atexit, sys; from textling.app.cli import main;"
        "atexit.register(lambda: print('loaded:', sorted({'torch', 'onnx'} & set(sys.modules)))); main()"
    )
    ended = subprocess.run([sys.executable, "-c", script, "export", "-o", output], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert "loaded: []" in ended.stdout
    return output


def read(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("feature", FEATURES)
def test_an_export_is_complete_and_is_still_a_model(exported, feature):
    folder = exported / feature
    graphs = [name for name in ModelFolder(folder, feature).files if name.endswith(".onnx")]
    assert list(read(folder / "specification.json")["graphs"]) == graphs
    assert all((folder / name).with_suffix(".ort").read_bytes()[4:8] == b"ORTM" for name in graphs)
    operators = (folder / "required_operators.config").read_text()
    assert "Gather{" in operators
    assert all(line.startswith(("ai.onnx;", "com.microsoft;")) for line in operators.splitlines())
    assert (folder / "PORTING.md").read_text(encoding="utf-8").startswith(f"# Porting the {feature} model")
    assert len(read(folder / "reference/features.json")) == len(read(folder / "reference/outputs.json")) > 10


def test_emoji_references_are_the_librarys_and_set_off_every_guard(exported):
    outputs, suggester = read(exported / "emoji/reference/outputs.json"), EmojiSuggester()
    for case in outputs:
        assert case["suggestions"] == [one.to_dict() for one in suggester.suggest(case["text"], **case["options"])]
    rules = read(exported / "emoji/guards.json")
    assert {name for case in outputs for name in case["guards"]} == {r["name"] for r in rules if not r["lifts"]}
    turns = {turn for case in outputs for turn in case["options"].get("context", [])}
    assert all(turns.intersection(rule["phrases"]) for rule in rules if rule["lifts"])


def test_reply_scores_follow_from_the_ort_graph_and_the_raw_arrays(exported):
    from textling import ReplySuggester

    folder = exported / "reply"
    bank, case = read(folder / "written_replies.json"), read(folder / "reference/features.json")[0]
    codes, scales = (
        np.fromfile(folder / bank[name]["file"], bank[name]["type"]).reshape(bank[name]["shape"])
        for name in ("codes", "scales")
    )
    graph = Session(folder / "encoder.ort")
    context = graph.run({name: np.array(rows) for name, rows in case["inputs"].items()})[graph.outputs.index("vector")]
    assert context[0] == pytest.approx(case["context"], abs=1e-3)
    expected = ReplySuggester().score([case["turns"]], bank["texts"][:8])[0]
    assert (codes * scales)[:8] @ context[0] == pytest.approx(expected, abs=0.03)
    declined = {case["declined"] for case in read(folder / "reference/outputs.json")}
    assert declined >= {None, "empty", "self_harm", "credentials", "language", "too_long"}


def test_the_links_guide_and_specification_give_the_reference_features(exported):
    """Steps 1 and 2 of PORTING.md, from the exported files alone."""
    folder = exported / "links"
    spec, network = read(folder / "specification.json"), read(folder / "model.json")["settings"]["network"]
    starts, plain, named = [start for start, _ in spec["kind_from"]], dict(spec["plain"]), spec["kinds"]
    multipliers = [int(multiplier, 16) for multiplier in spec["multipliers"]]
    for case in read(folder / "reference/features.json"):
        codes = [ord(character) for character in f"    \0    {case['text']} "]
        kinds = [spec["kind_from"][bisect_right(starts, code) - 1][1] for code in codes]
        values, shapes, ngrams, owners = [32] * 4, [], [], []
        for at in range(4, len(codes) - 1):
            opens, closes = spec["opens"][kinds[at - 1]][kinds[at]], spec["closes"][kinds[at]][kinds[at + 1]]
            values.append(plain.get(codes[at], codes[at]) + opens * 2**21 + closes * 2**22)
            if opens:
                first = at
            for length in range(1, spec["ngrams_ending"][kinds[at]][min(at - first, 24)] + 1):
                total = sum(multipliers[back] * values[at - back] for back in range(length))
                ngrams.append((((total + 2**63) % 2**64 - 2**63) >> 32) % network["buckets"])
                owners.append(len(shapes))
            if closes:
                flags = 32 * (kinds[first] == named["UPPER"]) + 16 * (kinds[first - 1] == named["SPACE"])
                shapes.append(64 * kinds[at] + flags + min(at - first, 15))
        neighbours = [
            [
                [near if token and 0 < near < len(shapes) else 0 for near in (token - d, token, token + d)]
                for token in range(len(shapes))
            ]
            for d in network["dilations"]
        ]
        assert case["tokens.onnx"] == {"ngrams": ngrams, "owners": owners, "shapes": shapes, "neighbours": neighbours}


def test_a_users_model_replaces_an_untouched_export_only(exported, tmp_path):
    model = shutil.copytree(BUNDLED / "emoji", tmp_path / "mine")
    (model / "guards.json").write_text('[{"name": "diet", "phrases": ["fasting"], "blocked": ["🍕"]}]', "utf-8")
    folder = shutil.copytree(exported / "emoji", tmp_path / "out/emoji")
    export_models([ModelFolder(model, None)], folder.parent)
    assert ["diet"] in [case["guards"] for case in read(folder / "reference/outputs.json")]
    for name in ("notes.txt", "guards.json"):
        (folder / name).write_text("mine")
        with pytest.raises(TextlingError, match="not an untouched export"):
            export_models([ModelFolder(model, None)], folder.parent)
        assert (folder / name).read_text() == "mine"
        (folder / name).unlink()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_export_leaves_the_earlier_one_and_nothing_else(exported, tmp_path, monkeypatch, fault):
    folder = shutil.copytree(exported / "emoji", tmp_path / "emoji")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    def fail(*_):
        raise fault

    monkeypatch.setattr(writer, "write_operators", fail)
    with pytest.raises((TextlingError, KeyboardInterrupt)):
        export_models([ModelFolder(folder, None)], tmp_path)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_two_models_of_one_feature_are_refused(tmp_path):
    with pytest.raises(TextlingError, match="Two of the models are for emoji"):
        export_models([ModelFolder(None, "emoji")] * 2, tmp_path)

import numpy as np
import pytest
import torch

from textling import TextlingError
from textling.training.stages import Cache, fingerprint


def build(folder, written, size, ran):
    def teach(stage):
        ran.append("teacher")
        stage.save_weights(torch.nn.Linear(size, 2))

    def label(stage):
        ran.append("labels")
        weights = teacher.load_weights(torch.nn.Linear(size, 2)).weight.detach().numpy()
        stage.save_arrays(labels=weights.T * len(written.read_text()))

    cache = Cache(folder)
    teacher = cache.run("teacher", teach, [size])
    return cache.run("labels", label, [teacher, written.parent])


def test_only_what_depends_on_a_change_is_redone(tmp_path):
    (written := tmp_path / "written" / "a.txt").parent.mkdir()
    results = []
    for text, size, expected in [
        ("a", 3, "teacher labels"),
        ("a", 3, ""),
        ("aa", 3, "labels"),
        ("aa", 4, "teacher labels"),
    ]:
        written.write_text(text)
        results.append(build(tmp_path / "cache", written, size, ran := []).arrays()["labels"])
        assert ran == expected.split()
    assert np.array_equal(2 * results[1], results[2])


def test_a_killed_stage_goes_on_from_its_checkpoints(tmp_path):
    def make(stage):
        if not (checkpoint := stage.scratch / "half").exists():
            checkpoint.touch()
            raise KeyboardInterrupt
        stage.save_json("result", [1])

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).run("work", make, [])
    stage = (cache := Cache(tmp_path)).run("work", make, [])
    assert stage.json("result") == [1]
    assert not stage.scratch.exists()
    (stage.folder / "result.json").write_text("[")
    with pytest.raises(TextlingError, match="damaged"):
        cache.run("work", make, [])
    cache.forget()
    assert not tmp_path.exists()


def test_fingerprints_tell_data_apart_wherever_it_lies(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("same")
    assert fingerprint(tmp_path / "a") == fingerprint(tmp_path / "b") != fingerprint(tmp_path / "absent")
    assert fingerprint(["a"], "b") != fingerprint(["a", "b"]) != fingerprint(["ab"])
    assert fingerprint(np.zeros((2, 3))) != fingerprint(np.zeros((3, 2)))
    with pytest.raises(TypeError):
        fingerprint(object())

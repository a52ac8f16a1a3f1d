from dataclasses import replace

import numpy as np
import pytest
import torch

from textling import TextlingError
from textling.training.loop import Schedule, fit
from textling.training.recipe import load_recipe
from textling.training.splits import split_by_group

SCHEDULE = Schedule(epochs=3, batch_size=8, learning_rate=0.1)


class Regression:
    def __init__(self, killed_after=None, scores=None):
        torch.manual_seed(0)
        self.network = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(2, 1))
        self.inputs = torch.randn(80, 2)
        self.steps, self.killed_after, self.scores, self.snapshots = 0, killed_after, scores, []

    def plan(self, batch_size, rng):
        return np.split(rng.permutation(80), 80 // batch_size)

    def loss(self, batch, rng, device):
        if self.steps == self.killed_after:
            raise KeyboardInterrupt
        self.steps += 1
        inputs = self.inputs[batch].to(device)
        return ((self.network(inputs)[:, 0] - inputs.sum(dim=1) + rng.normal(0, 0.01)) ** 2).mean()

    def validate(self, device):
        self.snapshots.append(self.weights())
        return self.scores.pop(0) if self.scores else -(self.network[1].weight - 1).abs().sum().item()

    def weights(self):
        return self.network[1].weight.tolist()


def run(task, work, identity="same"):
    return fit(task, SCHEDULE, work, name="test", identity=identity, save_seconds=0)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    whole, resumed = Regression(), Regression()
    assert run(whole, tmp_path / "a") > -0.4
    with pytest.raises(KeyboardInterrupt):
        run(Regression(killed_after=14), tmp_path / "b")
    run(resumed, tmp_path / "b")
    assert resumed.steps == 30 - 14
    assert resumed.weights() == whole.weights()


def test_other_data_does_not_resume(tmp_path):
    run(Regression(), tmp_path)
    run(other := Regression(), tmp_path, "other")
    assert other.steps == 30


def test_the_best_epoch_is_kept(tmp_path):
    assert run(task := Regression(scores=[1, 3, 2]), tmp_path) == 3
    assert task.weights() == task.snapshots[1] != task.snapshots[2]


def test_the_last_epoch_can_be_kept_instead(tmp_path):
    assert fit(task := Regression(scores=[1, 3, 2]), SCHEDULE, tmp_path, name="test", identity="", keep_last=True) == 2
    assert task.weights() == task.snapshots[2] != task.snapshots[1]


def test_the_result_can_lie_partway_from_the_starting_weights(tmp_path):
    start = np.array(Regression().weights())
    run(whole := Regression(), tmp_path)
    schedule = replace(SCHEDULE, earlier_weights=0.25)
    for _ in ("trained", "resumed"):
        fit(partway := Regression(), schedule, tmp_path, name="test", identity="same")
        np.testing.assert_allclose(partway.weights(), 0.25 * start + 0.75 * np.array(whole.weights()), rtol=1e-5)


def test_a_damaged_checkpoint_is_named(tmp_path):
    run(Regression(), tmp_path)
    (checkpoint,) = tmp_path.iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:300])
    with pytest.raises(TextlingError, match=checkpoint.name):
        run(Regression(), tmp_path)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("epoch = 1", "no setting 'epoch'"),
        ("epochs = 'two'", "epochs should be a valid integer"),
        ("epochs = 0", "above zero"),
        ("=", "TOML"),
    ],
)
def test_recipe_mistakes_are_named(tmp_path, setting, cause):
    (tmp_path / "mine.toml").write_text(f"base = 'default'\n[schedule]\n{setting}\n")
    with pytest.raises(TextlingError, match=cause):
        load_recipe("emoji", tmp_path / "mine.toml").section("schedule", Schedule)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[shedule]", r"has no \[shedule\]"),
        ("schedule = 3", "schedule is a table"),
        ("base = '../{folder}/mine.toml'", "its own base"),
    ],
)
def test_a_recipe_of_the_wrong_shape_is_refused(tmp_path, content, cause):
    (tmp_path / "mine.toml").write_text(content.format(folder=tmp_path.name))
    with pytest.raises(TextlingError, match=cause):
        load_recipe("emoji", tmp_path / "mine.toml").section("schedule", Schedule)


def test_groups_stay_on_one_side():
    training, held = split_by_group(range(1000), lambda n: n % 50, share=0.1)
    assert (len(training), len(held)) == (900, 100)
    assert not {n % 50 for n in training} & {n % 50 for n in held}

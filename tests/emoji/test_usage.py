import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from textling import EmojiSuggestion, TextlingError
from textling.app.cli import main
from textling.emoji.usage import Experiment, UsageLog
from textling.evaluation.live import METRICS, Usage, live_report, read_usage

USERS = [f"user {number}" for number in range(4000)]


@pytest.fixture
def log(tmp_path):
    return UsageLog(tmp_path / "usage.jsonl", Experiment("trial", ["a", "b"]))


def events(log):
    return [json.loads(line) for line in log.path.read_text().splitlines()]


def figures(table):
    return {(metric, variant): rest for metric, variant, *rest in table.rows}


def test_assignment_never_changes():
    """Running experiments depend on these answers, in every process and every release."""
    experiment = Experiment("trial", ["a", "b"])
    assert "".join(map(experiment.variant, USERS[:24])) == "aabaaaaaabbababaaababaab"
    assert experiment.pseudonym("ana") == "c8d918ba3f5c57e0"


def test_users_divide_by_weight():
    shares = Counter(map(Experiment("trial", {"a": 7, "b": 2, "c": 1}).variant, USERS))
    assert [shares[name] / len(USERS) for name in "abc"] == pytest.approx([0.7, 0.2, 0.1], abs=0.025)


@pytest.mark.parametrize(("later", "gainer"), [({"b": 1, "a": 1, "c": 1}, "c"), ({"b": 3, "a": 1}, "b")])
def test_a_new_or_heavier_variant_moves_users_only_into_itself(later, gainer):
    before, after = Experiment("trial", ["a", "b"]), Experiment("trial", later)
    assert {after.variant(user) for user in USERS if before.variant(user) != after.variant(user)} == {gainer}


def test_experiments_are_independent():
    one, other = Experiment("one", ["a", "b"]), Experiment("other", ["a", "b"])
    assert np.mean([one.variant(user) == other.variant(user) for user in USERS]) == pytest.approx(0.5, abs=0.03)
    assert one.pseudonym("ana") != other.pseudonym("ana")


@pytest.mark.parametrize(
    "arguments", [("", ["a"]), ("x", []), ("x", "ab"), ("x", ["a\nb"]), ("x", {"a": 0}), ("x", {"a": float("nan")})]
)
def test_a_bad_experiment_is_refused(arguments):
    with pytest.raises(TextlingError):
        Experiment(*arguments)


def test_the_log_holds_emoji_and_no_user_id(log):
    log.shown("ana@example.com", [EmojiSuggestion("🍕", 0.9), "👍🏽"])
    log.chosen("ana@example.com", "👍🏽", position=2)
    shown, chosen = events(log)
    assert (shown["event"], shown["emoji"], shown["textling_usage"]) == ("shown", ["🍕", "👍🏽"], 1)
    assert (chosen["emoji"], chosen["from"], chosen["position"]) == ("👍🏽", "panel", 2)
    assert shown["variant"] == chosen["variant"] == log.experiment.variant("ana@example.com")
    assert "ana@" not in log.path.read_text()
    assert os.name == "nt" or log.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda log: log.shown("ana", ["🍕", "secret"]),
        lambda log: log.shown("ana", "secret"),
        lambda log: log.chosen("ana", "secret 🍕"),
        lambda log: log.chosen("ana", "🍕", variant="secret"),
        lambda log: log.chosen("ana", "🍕", position="secret"),
        lambda log: log.chosen("ana", "🍕", position=0),
        lambda log: log.chosen("ana", "🍕", position=1, external=True),
    ],
)
def test_text_cannot_get_into_the_log(log, call):
    with pytest.raises(TextlingError) as caught:
        call(log)
    assert "secret" not in str(caught.value)
    assert events(log) == []


def test_another_file_is_never_appended_to(tmp_path):
    path = tmp_path / "messages.jsonl"
    path.write_text('{"text": "hello"}\n')
    with pytest.raises(TextlingError, match="not a usage log"):
        UsageLog(path)
    with pytest.raises(TextlingError, match="not a usage log"):
        read_usage([path])
    assert path.read_text() == '{"text": "hello"}\n'


def test_threads_and_processes_share_a_log(log):
    script = "import pickle, sys; log = pickle.load(sys.stdin.buffer); [log.chosen('bo', '🍕') for _ in range(300)]"

    def write(_):
        subprocess.run([sys.executable, "-c", script], input=pickle.dumps(log), check=True)

    with ThreadPoolExecutor(4) as pool:
        processes = pool.map(write, range(2))
        list(pool.map(lambda user: log.shown(user, ["🍕"] * 24), USERS[:600]))
        list(processes)
    assert Counter(event["event"] for event in events(log)) == {"shown": 600, "chosen": 600}


def test_metrics_of_a_worked_example(log):
    for _ in range(10):
        log.shown("ana", ["🍕", "🎉"], variant="a")
    log.shown("ana", [], variant="a")
    log.chosen("ana", "🍕", position=1, variant="a")
    log.chosen("ana", "🎉", position=2, variant="a")
    log.chosen("ana", "🎉", position=2, variant="a")
    log.chosen("ana", "🐶", variant="a")
    log.chosen("bo", "🐶", external=True, variant="a")
    log.shown("cy", ["🍕"], variant="b")
    counts, values, differences = live_report(read_usage([log.path])).tables()
    assert counts.rows == [["a", 2, 10, 5], ["b", 1, 1, 0]]
    assert [figures(values)[metric.name, "a"][0] for metric in METRICS] == [20, 30, 20, 2.5, 1.5]
    # Two users give no interval, and no insertion gives no precision.
    assert figures(values)["Precision %", "a"] == [20, None, None]
    assert figures(values)["Precision %", "b"] == [None, None, None]
    assert figures(differences)["Click-through rate %", "b"][0] == -30


def test_intervals_cover_the_truth_although_users_differ():
    """Intervals that took each event as independent would be far too narrow here."""
    random, covered = np.random.default_rng(1), []
    click_through = METRICS[1]
    for _ in range(150):
        counts = np.zeros((80, 1, 6))
        counts[:, 0, METRICS[3].out_of] = 1
        counts[:, 0, click_through.out_of] = 100
        counts[:, 0, click_through.counted] = random.binomial(100, random.beta(1.2, 2.8, 80))
        _, low, high = live_report(Usage("trial", ["a"], counts, 0), resamples=200).estimates[0, 1]
        covered.append(low <= 30 <= high)
    assert 0.88 <= np.mean(covered) <= 0.99


def test_users_in_both_variants_give_a_paired_difference(log):
    for number, user in enumerate(USERS[:20]):
        for variant, insertions in (("a", 1 + number), ("b", 2 + number)):
            for _ in range(insertions):
                log.chosen(user, "🍕", variant=variant)
    _, values, differences = live_report(read_usage([log.path])).tables()
    _, low, high = figures(values)["Insertions per user", "a"]
    assert high - low > 3
    assert figures(differences)["Insertions per user", "b"] == pytest.approx([1, 1, 1])


def test_a_line_cut_short_costs_only_itself(log):
    log.chosen("ana", "🍕")
    log.chosen("ana", "🍕")
    log.path.write_bytes(log.path.read_bytes()[:-30])
    UsageLog(log.path, log.experiment).chosen("ana", "🍕")
    counts = live_report(read_usage([log.path])).tables()[0]
    assert counts.rows[0][-1] == 2
    assert "Damaged lines left out: 1" in counts.title


def test_logs_that_cannot_be_scored_say_why(log):
    with pytest.raises(TextlingError, match="no events"):
        read_usage([log.path])
    log.chosen("ana", "🍕", variant="a")
    with pytest.raises(TextlingError, match="baseline from 'a'"):
        read_usage([log.path], baseline="control")
    UsageLog(log.path, Experiment("later")).chosen("ana", "🍕")
    with pytest.raises(TextlingError, match="'trial', 'later'"):
        read_usage([log.path])
    assert read_usage([log.path], "later").variants == ["all"]
    log.path.write_text('{"textling_usage":2}\n')
    with pytest.raises(TextlingError, match="Upgrade"):
        read_usage([log.path])


def test_the_command_reports_and_plots(log, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    for user in USERS[:60]:
        log.shown(user, ["🍕", "🎉"])
        log.chosen(user, "🍕", position=1 if log.experiment.variant(user) == "a" else 2)
    with pytest.raises(SystemExit) as stopped:
        main(["eval", "live", str(tmp_path), "--baseline", "b", "--json", "--plot", str(tmp_path / "plot.png")])
    assert stopped.value.code == 0
    difference = json.loads(capsys.readouterr().out)[2]["rows"][0]
    assert difference == {"Metric": "Precision %", "Variant": "a", "Difference": 100, "Low": 100, "High": 100}
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")

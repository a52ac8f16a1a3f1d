import gzip
import json
import random
import shutil

import pytest

from textling import EmojiSuggester
from textling.app.cli import main
from textling.evaluation.emoji import hit_rates, hit_table, macro_f1, rankings
from textling.evaluation.emoji_coverage import coverage_curves
from textling.evaluation.emoji_examples import Example
from textling.evaluation.emoji_report import Candidate, calibration_table, favorites_table, rarest_table
from textling.evaluation.emoji_sets import own_sets, public_sets
from textling.runtime.folder import BUNDLED

# An emoji's exact name ranks it first, in any model.
NAMED = [Example("pizza", "🍕"), Example("otter", "🦦"), Example("red heart", "❤️"), Example("fire", "🔥")]


@pytest.fixture(scope="module")
def bundled():
    return Candidate(None)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["eval", "emoji", "--json", *map(str, arguments)])
        return stop.value.code or json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def data(tmp_path):
    rows = [example._asdict() for example in NAMED]
    files = {f"dev/{name}": rows for name in ("natural", "balanced", "rare")}
    files["dev/users"] = [{"messages": rows}]
    files["tweeteval/test"] = [{"text": "red heart \ufe0f", "emoji": "❤"}, {"text": "fire", "emoji": "🔥"}]
    for name, content in files.items():
        path = tmp_path / "emoji" / f"{name}.jsonl.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, content)).encode()))
    return tmp_path


def labelled(emoji):
    return [Example("", one) for one in emoji]


def test_hit_rates_stop_at_the_first_place_and_the_panel():
    assert hit_rates(labelled("aaaa"), ["ab", "b" * 23 + "a", "b" * 24 + "a", []]) == [25.0, 50.0]


def test_calibration_sets_scores_beside_outcomes(bundled):
    (row,) = calibration_table([bundled], [*NAMED[:3], Example("fire", "🦦")]).to_dict()["rows"]
    assert (row["Score"], row["Messages"], row["Chosen, %"]) == ("0.5 to 1", 4, 75)
    assert 51 < row["Mean score, %"] < 100


def test_top_3_macro_f1_by_a_worked_example():
    # The predictions become a, b, b: each emoji has one right and one wrong.
    assert macro_f1(labelled("aab"), ["bca", "bcda", "b"], k=3) == pytest.approx(100 * 2 / 3)


def test_top_1_macro_f1_agrees_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    rng = random.Random(0)
    chosen, predicted = rng.choices("aaabbcd", k=200), rng.choices("abce", k=200)
    expected = metrics.f1_score(chosen, predicted, labels=list("abcd"), average="macro")
    assert macro_f1(labelled(chosen), predicted) == pytest.approx(100 * expected)


def test_a_restricted_ranking_reaches_past_the_panel(bundled):
    among = {"🦦", "🪗", "🧮", "🛗"}
    whole = [emoji for emoji, _ in bundled.suggester.suggest("good morning", 5000) if emoji in among]
    assert rankings(bundled.suggester, ["good morning"], among) == [whole] and len(whole) == 4


def test_the_cards_table_has_a_baseline_that_ignores_the_text():
    ((name, count, first, panel, baseline_first, baseline_panel),) = hit_table(EmojiSuggester(), {"x": NAMED[:2]}).rows
    assert (name, count, first, panel, baseline_first, baseline_panel) == ("x", 2, 100, 100, 0, 0)


def test_coverage_follows_the_order_given():
    assert list(coverage_curves(labelled("aabz"), "bca").values()) == [[25, 25, 75], [50, 75, 100]]


def test_the_rarest_quarter_goes_by_the_models_popularity(bundled):
    examples = [*NAMED, Example("pizza", "🦦")]
    ((_, messages, first, _),) = rarest_table([bundled], {"x": examples}).rows
    assert (messages, first) == (2, 50)


def test_a_replay_records_a_choice_after_scoring_it_and_for_that_person_only(bundled):
    table = favorites_table([bundled], [[Example("hello", "🧮")] * 20] * 2)
    panel_hits = {method: panel for _, method, _, panel in table.rows}
    assert panel_hits["no favourites"] == 0
    assert panel_hits["favourites, ignoring the text"] == 95
    assert panel_hits["equation 1, alpha 0.1"] == 0 < panel_hits["equation 1, alpha 0.9"]
    assert panel_hits["default reranker"] > 0


def test_tweeteval_loses_the_mark_that_gives_its_label_away(data):
    assert public_sets(data).tweeteval[0] == Example("red heart ", "❤️")


def test_own_messages_lose_duplicates_and_make_timelines(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("user,body\nana,Nice one 👍🏽\nbo,nice one!! 👍\nana,night 😴\nbo,no emoji\nbo,hm 🤔\n", "utf-8")
    found = own_sets([path], "body")
    assert [example.emoji for example in found.natural] == ["👍", "😴", "🤔"]
    assert found.timelines == [found.natural[:2]]


def test_the_whole_report_for_two_models(run, data):
    pytest.importorskip("matplotlib")
    twin = shutil.copytree(BUNDLED / "emoji", data / "twin")
    tables = run("--data", data, "--compare", twin, "--plot", data / "coverage.svg")
    models, accuracy, _, _, _, _, _, tweeteval = (table["rows"] for table in tables)
    assert models[1]["Same first emoji, %"] == 100
    assert [(row["Model"], row["Hit@1"]) for row in accuracy[:3]] == [
        ("bundled", 100),
        (str(twin), 100),
        ("baseline", 25),
    ]
    assert tweeteval[0]["Top-1 macro F1"] == 100
    assert "<svg" in (data / "coverage.svg").read_text(encoding="utf-8")


def test_mistakes_are_explained(run, tmp_path):
    plain, good = tmp_path / "plain.txt", tmp_path / "good.txt"
    plain.write_text("no emoji here\n🎉\n", "utf-8")
    good.write_text("well done 🎉\n", "utf-8")
    assert "either files" in run()
    assert "no folder emoji/dev" in run("--data", tmp_path)
    assert "None of the 2 messages" in run(plain)
    assert "needs a user column" in run(good, "--only", "favorites")
    assert "needs both" in run(good, "--llm", "some-model")
    assert "Cannot save a plot" in run(good, "--plot", good)

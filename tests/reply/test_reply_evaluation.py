"""The readers of conversations, the metrics, and the rating study."""

import csv
import json

import numpy as np
import pytest

from textling import TextlingError
from textling.evaluation.ratings import summarise, write_sheets
from textling.evaluation.reply import average_bleu, classification_scores, precision_at_one
from textling.evaluation.reply_data import Conversation, listener_pairs, read_conversations


def test_the_official_csv_with_its_escaped_commas_stray_quotes_and_long_rows(tmp_path):
    (tmp_path / "valid.csv").write_text(
        "conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval,tags\n"
        'c1,1,proud,I won_comma_ at last,4,"Guess what_comma_ I won,5|5|5_5|5|5,\n'
        "c1,2,proud,I won_comma_ at last,9,Well done!,5|5|5_5|5|5,,one|two\n"
    )
    expected = Conversation(('"Guess what, I won', "Well done!"), "proud", "I won, at last")
    assert read_conversations([tmp_path / "valid.csv"]) == [expected]


def test_a_spreadsheet_and_json_lines_join_one_speakers_turns(tmp_path):
    sheet = "\ufeffChats\r\nConv_ID;Speaker;Utterance\r\n1;Ana;hi\r\n1;Ana;you there?\r\n\r\n1;Raj;yes\r\n"
    (tmp_path / "a.csv").write_bytes(sheet.encode())
    turns = [{"speaker": who, "text": text} for who, text in [("Ana", "hi"), ("Ana", "you there?"), ("Raj", "yes")]]
    (tmp_path / "b.jsonl").write_text(json.dumps({"turns": turns}))
    assert read_conversations([tmp_path]) == [Conversation(("hi you there?", "yes"))] * 2


def test_an_emotion_is_read_in_any_letter_case(tmp_path):
    (tmp_path / "a.csv").write_text("conv_id,context,utterance\n1,Proud,I won\n")
    (tmp_path / "b.jsonl").write_text('{"turns": ["I won"], "emotion": "Proud"}')
    assert read_conversations([tmp_path]) == [Conversation(("I won",), "proud")] * 2


def test_bad_turns_name_their_place(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"turns": ["a", "b"]}\n{"turns": "ab"}\n')
    with pytest.raises(TextlingError, match="conversation 2"):
        read_conversations([tmp_path / "a.jsonl"])


def test_pairs_are_the_listeners_turns_after_at_most_four_others():
    pairs = listener_pairs([Conversation(tuple("abcdefg"))])
    assert [("".join(context), reply) for context, reply in pairs] == [("a", "b"), ("abc", "d"), ("bcde", "f")]


def test_precision_is_taken_in_blocks_of_a_hundred():
    assert precision_at_one(lambda rows: np.eye(len(rows)), range(250)) == 100
    assert precision_at_one(lambda rows: np.zeros((len(rows), len(rows))), range(250)) == 1


def test_bleu_and_class_scores_on_worked_examples():
    pytest.importorskip("sacrebleu")
    # The precisions of 1- to 4-grams are 4/5, 3/4, 2/3 and 1/2.
    by_order = [4 / 5, (3 / 5) ** (1 / 2), (2 / 5) ** (1 / 3), (1 / 5) ** (1 / 4)]
    assert average_bleu(["A b c d x"], ["a b c d e"]) == pytest.approx(100 * np.mean(by_order))
    assert classification_scores(list("aaaa"), list("aaab")) == pytest.approx([75, 50, 300 / 7])


@pytest.fixture
def study(suggester, tmp_path):
    news = ["I got the job", "I passed my exam", "We won the final", "I got promoted"]
    talks = [Conversation((text + "!" * marks, "ok")) for text in news for marks in (1, 2, 3)]
    write_sheets(suggester, talks, tmp_path / "study", dialogues=8, raters=8)
    return tmp_path / "study"


def sheets(study):
    for path in sorted((study / "sheets").iterdir()):
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield path, list(csv.reader(file))


def test_no_rater_sees_a_dialogue_twice_and_every_version_is_rated_equally(study):
    key, items = json.loads((study / "key.json").read_text()), []
    for _, (_, *rows) in sheets(study):
        assert len({row[1] for row in rows}) == len(rows) == 4
        assert sorted(key[row[0]]["emoji"] for row in rows) == [False, False, True, True]
        assert all(key[row[0]]["emoji"] != row[2].isascii() for row in rows)
        items += [row[0] for row in rows]
    assert sorted(items) == sorted([*key, *key])


def test_filled_sheets_are_summarised_and_never_overwritten(study, suggester):
    with pytest.raises(TextlingError, match="filled in"):
        summarise(study)
    for rater, (path, (header, *rows)) in enumerate(list(sheets(study))):
        filled = [[*row[:3], *((2 + rater % 2, "") if row[2].isascii() else (4, 5))] for row in rows]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *filled])
    plain, emoji, gain, relevance = summarise(study).rows
    assert [row[2] for row in (plain, emoji, gain, relevance)] == ["2.50", "4.00", "1.50", "5.00"]
    low, high = map(float, gain[3].split(" to "))
    assert 1 <= low < 1.5 < high <= 2
    with pytest.raises(TextlingError, match="not empty"):
        write_sheets(suggester, [], study)

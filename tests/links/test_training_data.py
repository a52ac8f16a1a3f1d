import gzip
import json
import re
from random import Random

import pytest

from textling.errors import TextlingError
from textling.evaluation.links import evaluate_links, matches, score_finders
from textling.evaluation.links_data import Message, Span, read_messages
from textling.training.links.addresses import vary
from textling.training.links.grammar import Grammar, parse, parse_rules
from textling.training.links.held_out import held_out_messages
from textling.training.links.own_data import OwnData
from textling.training.links.pieces import Pieces, read_pieces
from textling.training.links.synthesis import Synthesizer
from textling.training.recipe import RECIPES

PHRASES = RECIPES / "links" / "phrases"


def write_rows(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def labelled(text, entity, kind, **fields):
    start = text.index(entity)
    return {"text": text, "spans": [{"start": start, "end": start + len(entity), "type": kind}], **fields}


def test_templates_expand_choices_slots_and_numbers():
    grammar, rng = Grammar(parse_rules({"top": "[a|b[c|]] {08-09}{other}"}), {"other": lambda _: "!"}), Random(0)
    assert {grammar.say("top", rng) for _ in range(200)} == {
        f"{w} {n}!" for w in ("a", "b", "bc") for n in ("08", "09")
    }


@pytest.mark.parametrize("template", ["[a|b", "a|b", "a]"])
def test_a_broken_template_is_named(template):
    with pytest.raises(TextlingError, match=re.escape(template)):
        parse(template)


def test_every_rule_of_every_language_expands():
    synthesizer, rng = Synthesizer(PHRASES, Pieces(), {"part": lambda _: "AB-12"}), Random(0)
    for code, grammar in synthesizer.grammars.items():
        for rule in ["message", "own_message", "clause", "number", "number_talk"] * 100:
            assert not re.search(r"[][{}]", synthesizer.unmark(grammar.say(rule, rng), code).text)


def test_synthetic_spans_lie_on_their_entities():
    synthesizer, rng = Synthesizer(PHRASES, Pieces(), {"part": lambda _: "AB-CD"}), Random(1)
    messages = [synthesizer.message(rng) for _ in range(2000)]
    entities = [(span.type, message.text[span.start : span.end]) for message in messages for span in message.spans]
    assert {kind for kind, _ in entities} == {"address", "phone", "reference", "part"}
    assert all(
        sorted(text.upper()) == sorted("AB-CD") if kind == "part" else re.search(r"\d", text) for kind, text in entities
    )


@pytest.mark.parametrize("part", ["Room 215", "Shop No. 4", "2nd Floor", "Unit 7B", "5th Avenue"])
def test_an_address_is_never_cut_down_to_a_part_that_leads_nowhere(part):
    rng = Random(0)
    forms = {vary(f"{part}, 18 Mill Road, Leeds", rng, {}) for _ in range(300)}
    assert f"{part}, 18 Mill Road" in forms
    assert all("mill road" in form.lower() for form in forms)


def test_chat_that_may_hold_an_entity_is_not_taught_as_having_none(tmp_path):
    plain = ["it is 31 degrees", "a 2 hour drive", "we won 3-1", "I am 40", "turn 5 of the talk"]
    doubtful = ["ring 555 0142", "at 12 elm st", "see 221B Baker Street", "90 Lake View Drive", "Reno, NV 89501"]
    (tmp_path / "links" / "pieces").mkdir(parents=True)
    streets = ({"text": f"1 {name} Road", "country": "GB", "lang": "en"} for name in ("Mill", "Oak", "Elm", "Ash"))
    rows = "".join(json.dumps(row) + "\n" for row in streets)
    for name in ("addresses", "phones", "names", "contexts"):
        (tmp_path / "links" / "pieces" / f"{name}.jsonl.gz").write_bytes(gzip.compress(rows.encode()))
    write_rows(tmp_path / "chat.jsonl", {"turns": plain + doubtful})
    assert read_pieces(tmp_path, [], ["chat.jsonl"]).chat_with_digits == plain


def test_held_out_messages_use_only_held_out_addresses():
    pieces = Pieces(addresses={"US": ["1 Seen Road"]}, held_out_addresses={"Latin": ["2 Unseen Road"]})
    messages = held_out_messages(Synthesizer(PHRASES, pieces), pieces)
    addresses = {row.text[span.start : span.end] for row in messages for span in row.spans if span.type == "address"}
    assert addresses == {"2 Unseen Road"}


def test_own_messages_are_deduplicated_split_by_author_and_completed(tmp_path):
    rows = [labelled(f"ZX-{n} broke, call 415-555-0142", f"ZX-{n}", "part", author=n // 4) for n in range(40)]
    own, rng = OwnData({}, [write_rows(tmp_path / "m.jsonl", *rows, *rows)], None), Random(0)
    held_out = own.held_out_messages(PHRASES, Pieces())
    source = own.mixed_with(lambda _: None)
    trained = list(filter(None, (source(rng) for _ in range(1000))))
    assert len(held_out) == 4 * len({row.group for row in held_out}) > 0
    assert not {row.group for row in held_out} & {row.group for row in trained}
    for row in trained:
        part, phone = (row.text[span.start : span.end] for span in row.spans)
        assert re.fullmatch(r"ZX-\d+", part) and phone == "415-555-0142"


@pytest.mark.parametrize(
    ("kind", "values", "problem"),
    [
        ("part", ["A-1"] * 20, "at least 10"),
        ("url", range(20), "patterns"),
        ("My Part", range(20), "cannot name"),
        ("part", [*range(20), "word " * 16], "15 words"),
    ],
)
def test_bad_values_get_a_clear_error(tmp_path, kind, values, problem):
    (tmp_path / "values.txt").write_text("\n".join(map(str, values)))
    with pytest.raises(TextlingError, match=problem):
        OwnData({kind: tmp_path / "values.txt"}, [], None)


@pytest.mark.parametrize("spans", [[{"start": 0, "end": 9, "type": "phone"}], [{"start": 0}], "nonsense", [7], 7])
def test_bad_spans_name_their_row(tmp_path, spans):
    with pytest.raises(TextlingError, match="row 2"):
        read_messages([write_rows(tmp_path / "m.jsonl", {"text": "fine"}, {"text": "short", "spans": spans})])


def test_a_dates_values_are_a_list(tmp_path):
    row = {"text": "Friday", "spans": [{"start": 0, "end": 6, "type": "datetime", "values": "2025-06-13"}]}
    with pytest.raises(TextlingError, match="row 1: values is not a list"):
        read_messages([write_rows(tmp_path / "m.jsonl", row)])


def test_a_rows_language_may_be_a_whole_tag(tmp_path):
    rows = [{"lang": "en-GB"}, {"lang": "zh_Hant_TW"}, {"lang": "en-GB", "region": "ie"}, {"lang": "hi-Latn"}]
    read = read_messages([write_rows(tmp_path / "m.jsonl", *({"text": "hi", **row} for row in rows))])
    assert [(row.language, row.region) for row in read] == [("en", "GB"), ("zh", "TW"), ("en", "IE"), ("hi", None)]


def test_a_null_is_no_value(tmp_path):
    path = write_rows(tmp_path / "v.jsonl", *({"value": value} for value in [None, *range(20)]))
    own = OwnData({"part": path}, [], None)
    held_out = own.held_out_messages(PHRASES, Pieces())
    entities = {row.text[span.start : span.end] for row in held_out for span in row.spans}
    assert own.always_has_digit and "None" not in entities


def test_scores_count_exact_spans_of_the_labelled_types_only():
    phones = frozenset({"phone"})
    messages = [Message("1234 5678", (Span(0, 4, "phone"), Span(5, 9, "phone")), phones), Message("1234", (), phones)]
    found = [Span(0, 4, "phone"), Span(5, 8, "phone"), Span(0, 9, "address")]
    scores, plain = score_finders({"x": lambda _: found}, messages, "")
    assert scores.text_rows() == [["phone", "all", "2", "25.0", "50.0", "33.3"]]
    assert plain.rows == [[1, 0.0]]


@pytest.mark.parametrize(
    ("value", "gold", "right"),
    [
        ("2025-06-13T00:00", "2025-06-13", True),
        ("2025-06-13T09:00", "2025-06-13", False),
        ("2025-06-10T09:00", "09:00:00", True),
        ("2025-06-13T09:00", "09:00:00", False),
        ("2025-06-20", "2025-06-13", False),
    ],
)
def test_a_date_must_have_the_right_value(value, gold, right):
    message = Message("on Friday", ())
    assert matches(Span(0, 9, "datetime", (value,)), Span(3, 9, "datetime", (gold,)), message) == right


def test_the_model_beats_the_baseline_on_a_reference_number(tmp_path):
    rows = labelled("call 415-555-0142", "415-555-0142", "phone"), {"text": "Booking number: 415-555-0199"}
    scores, _ = evaluate_links([write_rows(tmp_path / "m.jsonl", *rows)])
    (row,) = scores.to_dict()["rows"]
    assert (row["model P"], row["baseline P"]) == (100, 50)


def test_phones_in_a_row_are_spans_of_their_own_and_sms_speak_spares_entities():
    synthesizer, rng = Synthesizer(RECIPES / "links" / "phrases", Pieces()), Random(0)
    say = synthesizer.grammars["en"].say
    rows = [synthesizer.unmark(say("phones", rng), "en") for _ in range(100)]
    assert all(len(row.spans) > 1 and {span.type for span in row.spans} == {"phone"} for row in rows)
    assert any(row.text[row.spans[0].end : row.spans[1].start] == " " for row in rows)
    address = synthesizer.mark("address", "1 See You Road")
    texted = {synthesizer._texted(f"see you at {address} tonight", rng) for _ in range(100)}
    assert all(address in text for text in texted)
    assert f"c u @ {address} 2nite" in texted

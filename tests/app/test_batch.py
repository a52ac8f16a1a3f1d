import csv
import gzip
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textling import EmojiSuggester, Linkifier, ReplySuggester, TextlingError
from textling.app.batch.outputs import csv_cell
from textling.app.cli import main
from textling.files.moments import DateOrderError, read_moment
from textling.runtime.folder import BUNDLED

NOW = datetime(2026, 3, 11, 9, 30)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Saves files, annotates them, and returns the output's rows. A refusal is raised as a TextlingError."""
    monkeypatch.chdir(tmp_path)

    def run(files, *options, output="out.jsonl", features="links"):
        for name, content in files.items():
            if isinstance(content, pa.Table):
                pq.write_table(content, name)
            elif content is not None:
                (tmp_path / name).write_bytes(content.encode())
        defaults = ["--now", NOW.isoformat(), "--locale", "en-US", "--features", features]
        with pytest.raises(SystemExit) as ended:
            main(["batch", *files, "--output", output, *defaults, *options])
        assert not list(tmp_path.glob("*.partial"))
        if ended.value.code:
            raise TextlingError(ended.value.code)
        if output.endswith(".parquet"):
            return pq.read_table(output)
        with (gzip.open if output.endswith(".gz") else open)(output, "rt", encoding="utf-8", newline="") as file:
            if ".jsonl" in output:
                return list(map(json.loads, file))
            return list(csv.DictReader(file, delimiter="\t" if ".tsv" in output else ","))

    return run


def values(row):
    return [link["value"] for link in row["links"]]


def test_each_row_gets_what_the_library_gives(run):
    texts = ["I got the job!", "pizza tomorrow? see example.com", "what is your password"]
    rows = run({"a.txt": "\n".join(texts)}, features="emoji,replies,links")
    emoji, replies, links = EmojiSuggester(), ReplySuggester(), Linkifier()
    assert rows == [
        {
            "text": text,
            "emoji": [one.emoji for one in emoji.suggest(text)],
            "replies": [str(one) for one in replies.suggest(text)],
            "links": [one.to_dict() for one in links.find(text, locale="en-US", now=NOW)],
            "error": None,
        }
        for text in texts
    ]


def test_details_are_the_same_in_parquet_and_json(run):
    files, options = (
        {"a.txt": "I got the job! Party tomorrow?\nwhat is your password"},
        ["--details", "--max-emoji", "2"],
    )
    rows = run(files, *options, features="emoji,replies,links")
    assert run(files, *options, features="emoji,replies,links", output="out.parquet").to_pylist() == rows
    assert [list(one) for one in rows[0]["emoji"]] == [["emoji", "score"]] * 2
    assert [row["declined"] for row in rows] == [None, "credentials"]


def test_files_of_every_kind_join_in_order(run):
    files = {
        "a.csv": '\ufeffExport\r\n\r\nid;Text\r\n007;"one; two"\r\n;\r\n',
        "b.jsonl": '{"TEXT": "three", "tags": ["x"]}\n',
        "c.txt": "four\n",
        "d.parquet": pa.table({"text": ["five"], "id": [2**62 + 1]}),
    }
    rows = run(files, output="out.tsv.gz")
    assert list(rows[0]) == ["id", "Text", "tags", "links", "error"]
    assert [(row["id"], row["Text"], row["tags"]) for row in rows] == [
        ("007", "one; two", ""),
        ("", "three", '["x"]'),
        ("", "four", ""),
        ("4611686018427387905", "five", ""),
    ]


def test_json_lines_keep_their_very_characters(run, tmp_path):
    line = '{"n": 0.12345678901234567890123, "big": 1e400, "text": "caf\\u00e9 \\ud83d example.com"'
    (row,) = run({"a.jsonl": line + "}\n"})
    assert (tmp_path / "out.jsonl").read_text().startswith(line + ", ")
    assert row["links"][0]["start"] == 7


TYPED = pa.table(
    {
        "text": pa.array(["tomorrow", None]).dictionary_encode(),
        "small": pa.array([1, None], pa.int8()),
        "large": pa.array([2**64 - 1, 0], pa.uint64()),
        "price": [Decimal("1.10"), None],
        "ratio": [0.5, float("inf")],
        "sent_at": pa.array([1_773_527_400_000_000_001, 0], pa.timestamp("ns", "Asia/Tokyo")),
        "nested": [{"a": [1, 2]}, None],
        "blob": [b"\xff", b""],
    },
    metadata={"origin": "a test"},
)


def test_parquet_types_survive(run):
    table = run({"a.parquet": TYPED}, output="out.parquet")
    assert table.drop_columns(["links", "error"]).equals(pq.read_table("a.parquet"), check_metadata=True)
    assert table["links"][0][0]["value"].as_py() == "2026-03-16"
    assert table["error"].to_pylist() == [None, "the text is missing"]


def test_parquet_values_lose_nothing_as_json(run):
    first, second = run({"a.parquet": TYPED})
    assert (first["large"], first["price"], first["nested"], first["blob"]) == (
        2**64 - 1,
        "1.10",
        {"a": [1, 2]},
        "/w==",
    )
    assert first["sent_at"] == "2026-03-15 07:30:00.000000001+0900"
    assert second["ratio"] == "inf"


def test_json_columns_get_a_parquet_type_that_holds_every_value(run):
    rows = [
        {"text": "a \ud83d", "id": 2**62 + 1, "x": 1, "wide": 2**60 + 1, "huge": 2**70, "mixed": True},
        {"text": "b", "id": None, "x": 0.5, "wide": 0.5, "huge": 1, "mixed": 1, "late": False},
    ]
    table = run({"a.jsonl": "\n".join(map(json.dumps, rows))}, output="out.parquet")
    assert table.drop_columns(["links", "error"]).to_pydict() == {
        "text": ["a \ufffd", "b"],
        "id": [2**62 + 1, None],
        "x": [1.0, 0.5],
        "wide": [str(2**60 + 1), "0.5"],
        "huge": [str(2**70), "1"],
        "mixed": ["true", "1"],
        "late": [None, False],
    }


def test_parquet_columns_widen_but_never_round(run):
    def table(number, kind):
        return pa.table({"text": ["hi"], "n": pa.array([number], kind)})

    files = {"a.parquet": table(1, pa.int8()), "b.parquet": table(2**62 + 1, pa.int64())}
    assert run(files, output="out.parquet")["n"].to_pylist() == [1, 2**62 + 1]
    pq.write_table(table(0.5, pa.float64()), "c.parquet")
    with pytest.raises(SystemExit, match="one at a time"):
        main(["batch", "b.parquet", "c.parquet", "--output", "other.parquet", "--features", "links"])


def test_a_file_without_rows_keeps_its_columns(run):
    table = run({"a.csv": "id,Text\n", "b.jsonl": ""}, output="out.parquet")
    assert (table.column_names, table.num_rows) == (["id", "Text", "links", "error"], 0)


def test_dates_follow_each_rows_time_and_locale(run, capsys):
    rows = run(
        {
            "a.csv": "text,Timestamp,lang\n"
            "tomorrow,2025-12-31T23:00:00,\n"
            "tomorrow,,\n"
            "tomorrow,2026-01-01T00:30+01:00,\n"
            "tomorrow,2025-12-31T23:30Z,\n"
            "on 04/05/2026,,en_GB\n"
            "on 04/05/2026,,\n",
            "b.csv": "date,time,text\n2024-02-28,10:15,tomorrow\n",
        }
    )
    expected = ["2026-01-01", "2026-03-12", "2026-01-02", "2026-01-01", "2026-05-04", "2026-04-05", "2024-02-29"]
    assert [values(row)[0] for row in rows] == expected
    assert "each row's 'Timestamp', else 2026-03-11T09:30:00" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("locale", "lang", "expected"),
    [
        ("en-GB", "en", "2026-05-04"),
        ("de-DE", "en", "2026-05-04"),
        ("en-US", "de", "2026-05-04"),
        ("en-GB", "en-US", "2026-04-05"),
    ],
)
def test_a_rows_language_keeps_the_region_where_it_is_spoken(run, locale, lang, expected):
    assert values(run({"a.csv": f"text,lang\n04/05/2026,{lang}"}, "--locale", locale)[0]) == [expected]


@pytest.mark.parametrize("name", ["Sent At", "createdAt", "Date Sent", "DATE-TIME", "Timestamp (UTC)"])
def test_a_time_column_is_found_however_it_is_spelt(run, name):
    assert values(run({"a.csv": f"text,{name}\ntomorrow,2024-02-28 10:15"})[0]) == ["2024-02-29"]


def test_an_ambiguous_date_is_named_and_not_guessed(run):
    files = {"a.csv": "text,written\ntomorrow on example.com,01/02/2026\n"}
    (row,) = run(files, "--time-column", "Written")
    assert "'01/02/2026' is ambiguous; give --date-order" in row["error"]
    assert [link["type"] for link in row["links"]] == ["url"]
    (row,) = run(files, "--time-column", "written", "--date-order", "dmy", "--overwrite")
    assert (values(row)[0], row["error"]) == ("2026-02-02", None)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2026-03-11 09:30", NOW),
        ("2026/03/11 9:30", NOW),
        ("11 Mar 2026 9:30 am IST", NOW),
        ("11 Mar 2026 12:30:45.5 PM", datetime(2026, 3, 11, 12, 30, 45, 500_000)),
        ("11 Mar 2026 09:30 +05:30", NOW.replace(tzinfo=timezone(timedelta(hours=5.5)))),
        ("202603110930", NOW),
        (20260311, datetime(2026, 3, 11)),
        ("31.01.2026", datetime(2026, 1, 31)),
        ("1/31/2026", datetime(2026, 1, 31)),
        ("Wed Mar 11 2026 09:30:00 GMT+0100 (Central European Time)", NOW.replace(tzinfo=timezone(timedelta(hours=1)))),
        *((1773221400 * unit, NOW.replace(tzinfo=UTC)) for unit in (1, 1e3, 10**6, 10**9)),
    ],
)
def test_times_are_read_as_they_are_meant(cell, expected):
    assert read_moment(cell) == expected


@pytest.mark.parametrize("cell", ["01/02/2026", "13/01/24", "10:30", "March 2026", "46092.4", "2026-02-30", True, [1]])
def test_times_that_could_mean_several_days_or_none_are_refused(cell):
    with pytest.raises(TextlingError):
        read_moment(cell)


def test_a_date_that_contradicts_the_given_order_is_refused():
    assert read_moment("1/31/26", "mdy") == datetime(2026, 1, 31)
    with pytest.raises(TextlingError, match="does not fit the order dmy"):
        read_moment("1/31/2026", "dmy")


def test_a_time_zone_moves_the_day():
    zone = ZoneInfo("Asia/Tokyo")
    assert read_moment("2026-03-11T20:00Z", zone=zone).isoformat() == "2026-03-12T05:00:00+09:00"
    assert read_moment("2026-03-11T20:00", zone=zone).isoformat() == "2026-03-11T20:00:00+09:00"


@given(st.text("0123456789 -+/.:,TZe", max_size=25) | st.text(max_size=12) | st.floats() | st.integers())
def test_any_cell_is_a_time_or_a_named_error(cell):
    try:
        assert read_moment(cell).isoformat()
    except TextlingError as error:
        assert "write it as" in str(error) or isinstance(error, DateOrderError)


def test_bad_rows_stay_and_spare_the_others(run, capsys):
    lines = [
        '{"Text": "example.com"}',
        '{"Text": "cut sho',
        '{"Text": 5}',
        "{}",
        json.dumps({"Text": "x" * 1_000_001}),
        '{"Text": "example.com", "locale": "the moon"}',
        '{"Text": " "}',
    ]
    rows = run({"a.jsonl": "\n".join(lines)})
    reasons = ["a.jsonl, line 2: it is not valid JSON", "not a string", "missing", "the limit is", "not a language tag"]
    assert all(reason in row["error"] and row["links"] is None for reason, row in zip(reasons, rows[1:6], strict=True))
    assert rows[1]["Text"] == lines[1]
    assert [(len(row["links"]), row["error"]) for row in (rows[0], rows[6])] == [(1, None), (0, None)]
    assert "Rows with an error: 5. The first is row 2" in capsys.readouterr().err


def test_csv_cells_cannot_become_formulas(run):
    cells = ["=1+1", "+1 415 555 0132", "-1+1", "@ana", " =A1", "\t1", "＝1", "-5", "+4915112345678", "007", "a=b"]
    rows = run({"a.jsonl": "\n".join(json.dumps({"text": "hi", "=name": cell}) for cell in cells)}, output="out.csv")
    assert [row["'=name"] for row in rows] == [f"'{cell}" for cell in cells[:7]] + cells[7:]


@given(st.text("=+-@ \t\r\n1.eA(", max_size=6))
def test_a_cell_that_opens_with_a_sign_is_marked_or_is_a_number(text):
    cell = csv_cell(text)
    assert cell in (text, f"'{text}")
    if cell.lstrip().startswith(tuple("=+-@")):
        assert Decimal(cell).is_finite()


def test_a_prefix_settles_a_clash_and_a_model_may_be_named(run):
    options = ["--prefix", "new_", "--text-column", "BODY", "--model", str(BUNDLED / "emoji"), "--max-emoji", "1"]
    rows = run({"a.csv": "body,emoji\npizza,old\n"}, *options, features="emoji")
    assert rows == [{"body": "pizza", "emoji": "old", "new_emoji": ["🍕"], "new_error": None}]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.csv": "text,Links\nhi,x\n"}, [], "already has a column 'Links'"),
        ({"a.jsonl": '{"text": "a"}\n{"text": "b", "error": 1}'}, [], "already has a column 'error'"),
        ({"a.csv": "id,body\n1,hi\n"}, [], "--text-column"),
        ({"a.parquet": pa.table({"body": ["hi"]})}, [], "no column 'text', only 'body'"),
        ({"a.parquet": "not Parquet"}, [], "Cannot read a.parquet as Parquet"),
        ({"a.txt": "hi"}, ["--time-column", "when"], "no column 'when'"),
        ({"a.txt": "hi"}, ["--features", "poems"], "no feature 'poems'"),
        ({"a.txt": "hi"}, ["--replies", "a.txt"], "no use for --replies"),
        ({"a.txt": "hi"}, ["--replies", "gone.txt", "--features", "replies"], "gone.txt"),
        ({"a.txt": "hi"}, ["--timezone", "Mars/Base"], "no time zone"),
        ({"a.txt": "hi"}, ["--model", str(BUNDLED / "emoji")], "no use for the emoji model"),
        ({"a.txt": "hi"}, ["--output", "out.xlsx"], "end its name in"),
        ({"a.txt": "hi"}, ["--output", "a.txt/out.csv"], "Cannot use"),
        ({"gone.txt": None}, [], "There is no file gone.txt"),
        ({"a.csv": "id,text\n1,a", "b.jsonl": "", "c.parquet": pa.table({"id": [1], "text": ["a"]})}, [], "int64"),
    ],
)
def test_a_job_that_cannot_work_is_refused_and_writes_nothing(run, tmp_path, files, options, message):
    with pytest.raises(TextlingError, match=message):
        run(files, *options, output="out.parquet")
    assert {path.name for path in tmp_path.iterdir()} <= set(files)


def test_nothing_is_overwritten_unasked_and_an_input_never(run, tmp_path):
    (tmp_path / "out.csv").write_text("text\nhi\n")
    (tmp_path / "alias.csv").hardlink_to(tmp_path / "out.csv")
    with pytest.raises(TextlingError, match="--overwrite"):
        run({"a.txt": "hi"}, output="out.csv")
    for name in ("out.csv", "alias.csv", "."):
        with pytest.raises(TextlingError, match="also an input"):
            run({name: None}, "--overwrite", output="out.csv")
    assert (tmp_path / "out.csv").read_text() == "text\nhi\n"
    (tmp_path / "out.csv").chmod(0o600)
    private = (tmp_path / "out.csv").stat().st_mode
    assert run({"a.txt": "new"}, "--overwrite", output="out.csv")[0]["text"] == "new"
    assert (tmp_path / "out.csv").stat().st_mode == private


def test_an_exports_dates_count_from_each_message(run):
    files = {"chat.txt": "03/04/25, 23:58 - Ana: see you tomorrow\n03/04/25, 23:59 - Bo: <Media omitted>\n"}
    (row,) = run(files, "--locale", "en-GB")
    assert list(row.items())[:4] == [
        ("sender", "Ana"),
        ("sent", "2025-04-03T23:58:00"),
        ("text", "see you tomorrow"),
        ("chat", "chat"),
    ]
    assert values(row) == ["2025-04-04"]
    with pytest.raises(SystemExit, match="--locale en-GB or"):
        main(["batch", "chat.txt", "--output", "other.csv"])


def test_with_me_replies_follow_each_chats_conversation(run, monkeypatch):
    monkeypatch.setattr("textling.app.batch.sources.CHUNK_ROWS", 2)
    lines = ["a,Ana,I want to kill myself", "b,Bo,I got the job!", "b,ME ,well done!", "b,Bo,lunch?"]
    rows = run(
        {"a.csv": "\n".join(["Chat,From,Text", *lines, "a,Ana,Are you free tonight?"])},
        "--me",
        "Me",
        "--details",
        features="replies",
    )
    assert [row["declined"] for row in rows] == ["self_harm", None, "own_message", None, "self_harm"]
    expected = ReplySuggester().suggest([("Bo", "I got the job!"), ("Me", "well done!"), ("Bo", "lunch?")])
    assert rows[3]["replies"] == [reply.to_dict() for reply in expected]


GRAVE = ["we lost the baby", "we'd just painted the room"]


@pytest.mark.parametrize(
    ("header", "days", "options", "follows"),
    [
        ("chat,sender", (1, 2, 3), [], True),
        ("chat,sender", (1, 2, 3), ["--alone"], False),
        ("chat,sender", (3, 2, 1), [], False),
        ("channel,sender", (1, 2, 3), [], False),
        ("channel,sender", (1, 2, 3), ["--me", "Ana"], True),
    ],
)
def test_emoji_follow_a_table_of_chats(run, header, days, options, follows):
    cells = [f"a,Ana,{GRAVE[0]}", f"b,Bo,{GRAVE[1]}", f"a,Ana,{GRAVE[1]}"]
    lines = [f"{header},text,sent", *(f"{row},2026-03-0{day}" for row, day in zip(cells, days, strict=True))]
    _, other_chat, after = (row["emoji"] for row in run({"a.csv": "\n".join(lines)}, *options, features="emoji"))
    alone, following = ([one.emoji for one in EmojiSuggester().suggest(GRAVE[1], context=c)] for c in (None, GRAVE[0]))
    assert other_chat == alone != following
    assert after == (following if follows else alone)


def test_a_crisis_in_an_export_keeps_replies_off_without_me(run):
    lines = ["me: I got the job!", "Ana: I want to kill myself", "me: hello?", "Ana: Are you free tonight?"]
    files = {"chat.txt": "".join(f"3/14/26, 10:00 - {line}\n" for line in lines)}
    assert [row["declined"] for row in run(files, "--details", features="replies")] == [None, *["self_harm"] * 3]


def test_own_replies_are_offered_as_their_file_now_stands(run, tmp_path):
    for answer in ("Your order ships today.", "Your order ships tomorrow."):
        (tmp_path / "own.txt").write_text(answer)
        (row,) = run({"a.txt": "when does my order ship?"}, "--replies", "own.txt", "--overwrite", features="replies")
        assert [reply[: len(answer)] for reply in row["replies"]] == [answer]


@pytest.mark.parametrize(
    ("table", "message"),
    [("text\nhi", "no column 'sender'"), ("sender,sent,text\nme,2026-03-02,b\nBo,2026-03-01,a", "oldest first")],
)
def test_me_needs_senders_and_order(run, table, message):
    with pytest.raises(TextlingError, match=message):
        run({"a.csv": table}, "--me", "me")


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet"])
def test_redaction_leaves_no_detail_in_any_column(run, output):
    good = {"id": "7", "sender": "+1 415 555 0132", "text": "mail ana@example.com tomorrow"}
    bad = {"id": "8", "sender": "Bo", "text": "call 415 555 0132 " + "x" * 1_000_000}
    table = pa.Table.from_pylist([good, bad])
    files = {
        "a.jsonl": json.dumps(good) + '\n{"text": "call 415 555 0132',
        "b.csv": "text,id\ncall me,on,415 555 0132",
        "c.parquet": table.set_column(1, "sender", table["sender"].cast(pa.large_string())),
    }
    rows = run(files, "--redact", output=output, features="links,emoji")
    rows = rows.to_pylist() if output.endswith(".parquet") else rows
    assert "0132" not in str(rows) and "ana@" not in str(rows)
    for row in (rows[0], rows[3]):
        assert (row["id"], row["sender"], row["text"]) == ("7", "[PHONE]", "mail [EMAIL] tomorrow")
        assert "2026-03-12" in str(row["links"])
    assert [(bool(row["error"]), bool(row["text"])) for row in (rows[1], rows[2], rows[4])] == [(True, False)] * 3


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_redaction_covers_the_columns_that_are_named_for_details(run, name, output):
    kept = {"email_id": "1002003004", "total": "12500.00", "user": 4155550133, "mobile": 7, "Note": "ok"}
    details = {"To": "+1 415 555 0132", "customerEmail": "bo@example.com", "Address Line 1": "12 Baker Street"}
    row = {"text": "hi", **kept, **details, "phone_number": 4155550132, "cc": ["bo@example.com"]}
    rows = run({name: json.dumps(row) if name == "a.jsonl" else pa.Table.from_pylist([row])}, "--redact", output=output)
    replaced = {"To": "[PHONE]", "customerEmail": "[EMAIL]", "Address Line 1": "[ADDRESS]"}
    expected = row | replaced | {"phone_number": None, "cc": None, "links": [], "error": None}
    assert (rows if output == "out.jsonl" else rows.to_pylist()) == [expected]


def test_text_formats_need_no_extra(tmp_path):
    (tmp_path / "a.txt").write_text("pizza")
    script = "import sys; sys.modules.update(pyarrow=None, distributed=None); import textling.app.cli as c; c.main()"

    def batch(*options):
        command = [sys.executable, "-c", script, "batch", "a.txt", "--features", "emoji", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert batch("-o", "out.csv").returncode == 0
    assert "'batch' extra" in batch("-o", "out.parquet").stderr


def test_inputs_that_are_read_differently_are_named(run, capsys):
    dated = "text,created_at\nhi,2026-03-11T09:30:00\n"
    run({"a.csv": dated, "b.csv": dated, "c.txt": "hi\n"})
    first, second = [line for line in capsys.readouterr().err.splitlines() if "Dates count" in line]
    assert first.startswith("a.csv and 1 more: Dates count from each row's 'created_at'")
    assert second.startswith(f"c.txt: Dates count from {NOW.isoformat()}")

    run({"a.csv": None, "b.csv": None}, "--overwrite")
    assert capsys.readouterr().err.startswith("Dates count from each row's 'created_at'")

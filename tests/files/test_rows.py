import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling import TextlingError
from textling.files import data_files, read_records, read_rows
from textling.files.rows import read_header
from textling.files.tables import CsvTable

ROWS = [{"id": "007", "text": "pizza, tonight?"}, {"id": "8", "text": "Grüße; ☕"}]
quick = settings(max_examples=100, deadline=None, derandomize=True, database=None)


@pytest.fixture
def save(tmp_path):
    def save(content, name="messages.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"pizza, tonight?"\n8,Grüße; ☕\n',
        '\ufeffID,Text\r\n007,"pizza, tonight?"\r\n8,Grüße; ☕',
        'id,text\r007,"pizza, tonight?"\r8,Grüße; ☕\r',
        'sep=;\nid;text\n007;pizza, tonight?\n8;"Grüße; ☕"\n',
        "id\ttext\n007\tpizza, tonight?\n8\tGrüße; ☕\n",
        'id, text\n007, "pizza, tonight?"\n8, Grüße; ☕\n',
        'Messages of March,\n,\nid ,text \n007,"pizza, tonight?"\n\n  \n,\n8,Grüße; ☕\n,\n',
        'Text\n\nid,text\n007,"pizza, tonight?"\n8,Grüße; ☕\n',
        'Exported by,Ana\n\nid,text\n007,"pizza, tonight?"\n8,Grüße; ☕\n',
        'Text,\nid,text\n007,"pizza, tonight?"\n8,Grüße; ☕\n',
        '"An unclosed title\nid,text,,\n007,"pizza, tonight?",,\n8,Grüße; ☕,,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, content):
    assert list(read_records(save(content))) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, ROWS)),
        "".join(f"\ufeff{json.dumps(row)}\r\n\r\n" for row in ROWS),
        json.dumps(ROWS),
        "\n" + json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS).replace("text", "Text"),
    ],
)
def test_json_reads_the_same_however_it_was_saved(save, content):
    assert list(read_records(save(content, "messages.json"))) == ROWS


def test_plain_text_has_a_row_for_each_line_that_is_not_blank(save):
    path = save(gzip.compress('\ufeff"a", b \r\n\r\nc\u2028d'.encode()), "MESSAGES.TXT.GZ")
    assert list(read_rows(path)) == [(1, {"text": '"a", b '}, None), (3, {"text": "c\u2028d"}, None)]


def test_one_column_keeps_commas_quotes_and_empty_messages(save):
    path = save('text\nhello, text\n"hi" she said\n""\n"two\nlines"\na\x1fb\n')
    assert [row["text"] for row in read_records(path)] == ["hello, text", '"hi" she said', "", "two\nlines", "a\x1fb"]


def test_a_header_may_wrap_and_hold_a_separator(save):
    path = save('"Sent\nby","City, state",text\nAna, Lyon, hi\n')
    assert list(read_rows(path)) == [(3, {"Sent\nby": "Ana", "City, state": " Lyon", "text": " hi"}, None)]


def test_columns_without_a_name_are_numbered(save):
    path = save(",text,\n0,text,\n1,b,note\n")
    assert read_header(path) == ["column 1", "text"]
    assert list(read_records(path)) == [
        {"column 1": "0", "text": "text"},
        {"column 1": "1", "text": "b", "column 3": "note"},
    ]


def test_bad_rows_keep_their_content_and_spare_their_neighbours(save):
    rows = list(read_rows(save('id,text\n1,"open\n2,fine\n3,"two\nlines"\n4,a,b\n5\n6,"never closed\n7,last\n')))
    assert [(row.line, *row.values.values(), bool(row.problem)) for row in rows] == [
        (2, "1", '"open', True),
        (3, "2", "fine", False),
        (4, "3", "two\nlines", False),
        (6, "4", "a,b", True),
        (7, "5", "", True),
        (8, "6", '"never closed', True),
        (9, "7", "last", False),
    ]


def test_bad_json_lines_keep_their_content(save):
    lines = ['{"text": "ok"}', '{"text": ', "[1]", "9" * 5000, "[" * 100_000]
    rows = list(read_rows(save("\n".join(lines), "a.jsonl")))
    assert [row.values["text"] for row in rows] == ["ok", *lines[1:]]
    assert [bool(row.problem) for row in rows] == [False, True, True, True, True]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text\nGrüße".encode("cp1252"), "not UTF-8"),
        ("a.csv", "text\nhi".encode("utf-16"), "not UTF-8"),
        *(
            ("a.txt", text.encode(form), "not UTF-8")
            for text in ("hi", "你好\n你")
            for form in ("utf-16le", "utf-16be")
        ),
        ("a.csv", "Ana,hi\nBo,text\nAna,bye", "line 2: this could be the header"),
        ("a.csv", "Ana;;hi\r\r\nBo;7;Text\r\r\nAna;;bye", "line 3: this could be the header"),
        ("a.csv", "hi\ntext\nbye", "line 2: this could be the header"),
        ("a.csv", "", "is empty"),
        ("a.csv", "id,body\n1,hi", "no header naming the column 'text'"),
        ("a.csv", "text,Text\na,b", "two columns named 'text'"),
        ("a.csv", "id,text\n1,a\n2,b,c", "line 3: it has 3 cells"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "line 2: it has no field 'text'"),
        ("a.json", '[\n{"text": "a"},\n{oops}\n]', "line 3: it is not valid JSON"),
        ("a.txt.gz", gzip.compress(b"hello", mtime=0)[:-6], "not a whole gzip file"),
        ("a.xlsx", "PK", "not a whole .xlsx file"),
        ("a.html", "<html>", "save it as .txt"),
    ],
)
def test_what_cannot_be_read_is_named(save, name, content, message):
    with pytest.raises(TextlingError, match=message):
        list(read_records(save(content, name)))


@pytest.mark.parametrize("content", ['"' + "x" * 200 + '"', "[\n" + '"x",\n' * 50 + '"x"]'])
def test_too_much_to_read_whole_is_refused(save, monkeypatch, content):
    for module in ("rows", "documents"):
        monkeypatch.setattr(f"textling.files.{module}.MOST_CHARACTERS", 100)
    with pytest.raises(TextlingError, match="100 characters"):
        list(read_rows(save(content, "a.json")))


def test_a_folder_stands_for_its_data_files(save, tmp_path):
    for name in ("b.CSV", "a.jsonl.gz", ".hidden.txt", "notes.md", "c.parquet"):
        save("", name)
    assert [path.name for path in data_files([tmp_path])] == ["a.jsonl.gz", "b.CSV"]
    assert data_files([tmp_path], [".parquet"])[-1].name == "c.parquet"


@quick
@given(
    st.lists(st.tuples(st.integers().map(str), st.text(), st.text(' ,;"\r\n\t\0a')), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_comes_back(rows, separator, quoting):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("id", "note", "text"), *rows])
    file.seek(0)
    found = list(CsvTable("file", file, ["text"]).rows())
    assert [(tuple(row.values.values()), row.problem) for row in found] == [(row, None) for row in rows]


@quick
@given(st.text('x,"\n\r ', max_size=60))
def test_no_content_of_a_broken_table_is_lost(body):
    rows = list(CsvTable("file", io.StringIO("id,text\n" + body, newline=""), ["text"]).rows())
    assert sum(cell.count("x") for row in rows for cell in row.values.values()) == body.count("x")
    assert [row.line for row in rows] == sorted({row.line for row in rows})


@quick
@given(st.lists(st.fixed_dictionaries({"text": st.text(), "n": st.integers()}), max_size=4), st.sampled_from([None, 1]))
def test_whatever_the_json_module_writes_comes_back(tmp_path_factory, rows, indent):
    path = tmp_path_factory.getbasetemp() / "property.json"
    for content in (json.dumps(rows, indent=indent), "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)):
        path.write_bytes(content.encode())
        assert list(read_records(path)) == rows

import gzip
import hashlib
import io
import json
import tarfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from textling.training.data import converters, fetch
from textling.training.data.fetch import fetch_sources, row_key, sources_table
from textling.training.recipe import RECIPES
from textling.training.sources import Download, Source, card_rows, load_sources

TABLE = ("Q,A,label\n" + "".join(f"질문 {n},대답 {n},0\n" for n in range(500))).encode()
TARGET = "multilingual/korean.jsonl.gz"


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(asked := self.headers["Range"])
        if self.path != "/table.csv":
            return self.send_error(404)
        start = int(asked[6:-1]) if asked and server.takes_ranges else 0
        if start >= len(TABLE):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(TABLE) - start))
        self.end_headers()
        return self.wfile.write(TABLE[start : server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.asked, server.cut, server.takes_ranges = [], None, True
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def source(server, name="table.csv", content=TABLE):
    file = Download(f"http://127.0.0.1:{server.server_port}/{name}", hashlib.sha256(content).hexdigest())
    return Source("Chat", "someone", "", "MIT", "yes", [TARGET], converter="korean_chatbot", downloads=[file])


def texts(data):
    return [json.loads(line)["text"] for line in gzip.decompress((data / TARGET).read_bytes()).splitlines()]


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_resumes(server, tmp_path, takes_ranges):
    sources = {"chat": source(server)}
    server.cut, server.takes_ranges = 3000, takes_ranges
    assert fetch_sources(sources, tmp_path) == ["chat"]
    assert sources_table(sources, tmp_path).rows[0][-1] == "Missing"
    server.cut = None
    for _ in range(2):
        assert fetch_sources(sources, tmp_path) == []
    assert server.asked == [None, "bytes=3000-"]
    assert len(texts(tmp_path)) == 1000
    assert [path.name for path in tmp_path.iterdir()] == ["multilingual"]


def test_a_changed_or_missing_file_is_refused_and_the_others_are_fetched(server, tmp_path, capsys):
    sources = {
        "changed": replace(source(server, content=b"earlier"), provides=["changed.jsonl.gz"]),
        "gone": replace(source(server, "gone.csv"), provides=["gone.jsonl.gz"]),
        "by hand": replace(source(server), converter="", provides=["hand.jsonl.gz"]),
        "chat": source(server),
    }
    assert fetch_sources(sources, tmp_path) == ["changed", "gone"]
    said = capsys.readouterr().err
    assert "has the SHA-256" in said and "404" in said
    assert [row[-1] for row in sources_table(sources, tmp_path).rows] == [
        "Missing",
        "Missing",
        "Not fetched",
        "Present",
    ]


def test_a_spoilt_part_is_thrown_away(server, tmp_path):
    sources = {"chat": source(server)}
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / sources["chat"].downloads[0].sha256).write_bytes(TABLE * 2)
    assert [fetch_sources(sources, tmp_path) for _ in range(2)] == [["chat"], []]


def test_evaluation_rows_are_left_out(server, tmp_path, monkeypatch):
    (listed := tmp_path / "rows.txt").write_text(row_key({"text": "질문 7!"}))
    monkeypatch.setattr(fetch, "EVALUATION_ROWS", listed)
    fetch_sources({"chat": source(server)}, tmp_path)
    assert {"질문 7", "대답 7"} & set(texts(tmp_path)) == {"대답 7"}


@pytest.mark.parametrize("feature", sorted(path.parent.name for path in RECIPES.glob("*/sources.toml")))
def test_every_source_is_complete(feature):
    for listed in load_sources(feature).values():
        assert bool(listed.downloads) == hasattr(converters, listed.converter)
        assert all(file.url.startswith("https://") and len(file.sha256) == 64 for file in listed.downloads)
        assert listed.card_row() in card_rows(feature, [listed.provides[0].replace("*", "x")])


def archive(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as tar:
        for name, text in members.items():
            (member := tarfile.TarInfo(name)).size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def request(locale, text):
    return json.dumps({"id": "1", "locale": locale, "utt": text})


def bubbles(*said):
    return {"messages": [[{"sender": sender, "text": text}] for sender, text in said]}


TALK = (
    'conv_id,...\nc1,1,proud,I won_comma_ at last,1,"I won,x,\nc1,2,proud,I won_comma_ at last,2,Well  done,x,,more\n'
)
LOCALES = converters._MASSIVE_LOCALES.split()
REQUESTS = dict.fromkeys(LOCALES, "") | {"en-US": request("en-US", "hi"), "de-DE": request("de-DE", "hallo")}


@pytest.mark.parametrize(
    ("converter", "files", "expected"),
    [
        (
            "empathetic",
            {"a": archive({f"empatheticdialogues/{split}.csv": TALK for split in ("test", "train", "valid")})},
            [{"id": "c1", "emotion": "proud", "situation": "I won, at last", "turns": ['"I won', "Well done"]}],
        ),
        (
            "byu_chitchat",
            {"a": json.dumps({"1": bubbles("xh", "xi"), "2": bubbles(("y", "801-555-0142"), ("x", "jo@x.org ok"))})},
            [{"turns": [{"speaker": "a", "text": "<phone>"}, {"speaker": "b", "text": "<email> ok"}]}],
        ),
        (
            "circa",
            {"a": "id\n0\tA meal.\tHungry?\tI am hungry\tI ate.\tNo#No\tNA\tNo\n"},
            [{"context": "A meal.", "question": "Hungry?", "answer": "I ate.", "label": "No", "label_strict": None}],
        ),
        (
            "goemotions",
            {"labels": "joy\ngrief", "train": "", "dev": '"a ""b"""\t1,0\tid\n', "test": ""},
            [{"text": 'a "b"', "emotions": ["grief", "joy"], "split": "dev"}],
        ),
        (
            "massive",
            {"a": archive({f"1.1/data/{locale}.jsonl": text for locale, text in REQUESTS.items()})},
            [{"lang": "en", "text": "hi"}, {"lang": "de", "text": "hallo", "english": "hi"}],
        ),
        (
            "bot_chitchat",
            {"x/french/a.qna": "# ? Salut\r\n- salut!\r\n- Yo\r\n- editorial = c\r\n```markdown\r\nOui.\r\n```"},
            [{"lang": "fr", "text": text} for text in ("Salut", "Yo", "Oui.")],
        ),
        (
            "hinglish_top",
            {"a": "en\tcs\nat 9 : 30 ?\t9 : 30 ko ?\tparse\n"},
            [{"lang": "hi-Latn", "text": "9:30 ko?", "english": "at 9:30?"}],
        ),
        (
            "xpersona",
            {"x/Jp_a.json": json.dumps([{"dialogue": [["はい", "あ" * 46]]}])},
            [{"lang": "ja", "text": "はい"}],
        ),
        (
            "cldr_annotations",
            {"x/de/a.json": json.dumps({"a": {"annotations": {"{": {}, "❤": {"tts": ["Herz"], "default": ["rot"]}}}})},
            [{"lang": "de", "emoji": "❤️", "name": "Herz", "keywords": ["rot"]}],
        ),
        (
            "shortcodes",
            {"a": '{"2764-FE0F": "heart"}', "b": '{"2764": ["heart", "red_heart"]}'},
            [{"emoji": "❤️", "shortcodes": ["heart", "red_heart"]}],
        ),
        ("emojilib", {"a": '{"🍕": ["hot_slice", "hot slice"]}'}, [{"emoji": "🍕", "keywords": ["hot slice"]}]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_converters(tmp_path, converter, files, expected):
    paths = {url: tmp_path / str(number) for number, url in enumerate(files)}
    for url, content in files.items():
        paths[url].write_bytes(content if isinstance(content, bytes) else content.encode())
    assert list(next(getattr(converters, converter)(paths))) == expected

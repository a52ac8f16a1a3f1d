"""The commands that talk to a language model, against a mock server on loopback."""

import json
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.app.cli import main
from textling.evaluation.emoji_examples import read_examples
from textling.language_model import Completion
from textling.training.augment.completions import completion_items
from textling.training.augment.safety import is_unsafe
from textling.training.augment.sentences import mentions
from textling.training.augment.tags import read_tags

pytest.importorskip("openai")


class Handler(BaseHTTPRequestHandler):
    """Answers from `script` while it lasts, then with `usual`: a reply's text, a status, or (status, body)."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, dict(self.headers), body))
        answer = self.server.script.pop(0) if self.server.script else self.server.usual(body["messages"][0]["content"])
        if isinstance(answer, int):
            answer = answer, {"error": {"message": f"trouble with {self.headers['authorization']}"}}
        elif not isinstance(answer, tuple):
            answer = 200, {"choices": [{"message": {"content": answer}, "finish_reason": "stop"}]}
        content = json.dumps(answer[1]).encode()
        self.send_response(answer[0])
        headers = {"content-type": "application/json", "content-length": len(content), "retry-after-ms": 1}
        for name, value in (headers | {"location": f"{self.server.address}/elsewhere"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def obliging(prompt):
    if tag := re.search('the word "(.+?)"', prompt):
        return f'Here you go:\n1. "Look at that {tag[1]}!"\n**Message 2:** Any {tag[1]} news? 😊'
    return "Otter, river, playful." if "otter" in prompt else "spiky, garden"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.usual = [], [], obliging
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(server, capsys):
    """The command's JSON, or its error."""

    def run(*arguments, address=None):
        options = ["--workers", "1"] if arguments[0] == "augment" else []
        with pytest.raises(SystemExit) as stop:
            main([*arguments, "--server", address or server.address, "--llm", "mock", "--json", *options])
        return stop.value.code or json.loads(capsys.readouterr().out)

    return run


def save(name, text):
    Path(name).write_text(text, encoding="utf-8")


def sentences():
    return [tuple(example) for example in read_examples(["sentences.jsonl"])]


def test_emoji_become_tags_and_the_reviewed_tags_become_labelled_sentences(run):
    run("augment", "tags", "--emoji", "🦦🦔")
    assert read_tags(Path("tags.txt")) == {"🦦": ["otter", "river", "playful"], "🦔": ["spiky", "garden"]}
    assert not Path("sentences.jsonl").exists()
    save("tags.txt", "\ufeff# reviewed\r\n🦦 Otter,\r\n🦔\r\n\r\n#️⃣ hashtag")
    run("augment", "sentences", "--count", "2")
    assert sorted(sentences()) == [
        ("Any hashtag news?", "#️⃣"),
        ("Any otter news?", "🦦"),
        ("Look at that hashtag!", "#️⃣"),
        ("Look at that otter!", "🦦"),
    ]


def test_the_tags_that_replies_agree_on_come_first_and_edits_are_kept(run, server):
    save("tags.txt", "🦔 my own")
    server.script = ["damp, otter", "river, otter, shitty", "- Otter\n- river\n- =cmd()"]
    assert run("augment", "tags", "--emoji", "🦔🦦", "--count", "2")["unsafe tags dropped"] == 1
    assert Path("tags.txt").read_text(encoding="utf-8") == "🦔 my own\n🦦 otter, river\n"
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "trouble", [[429, 429, 429], [503, 503], ["", None], [(200, {"choices": []}), (200, "ok")], ["", 429, " ", 503, ""]]
)
def test_busy_servers_and_empty_replies_are_survived(run, server, trouble):
    save("tags.txt", "🦦 otter")
    server.script = list(trouble)
    assert run("augment", "sentences", "--count", "2")["sentences written"] == 2
    assert len(server.requests) == len(trouble) + 1


def test_a_run_that_the_server_ends_resumes_where_it_stopped(run, server):
    save("tags.txt", "🦦 otter, river")
    server.usual = lambda prompt: 503 if '"river"' in prompt else obliging(prompt)
    assert "answered 503" in run("augment", "sentences", "--count", "2")
    before = sentences()
    server.usual, server.requests = obliging, []
    run("augment", "sentences", "--count", "2")
    assert (len(before), len(sentences()), len(server.requests)) == (2, 4, 1)
    assert sentences()[:2] == before
    assert run("augment", "sentences", "--count", "2")["sentences written"] == 0
    assert len(server.requests) == 1


def test_a_server_with_nothing_to_say_is_given_up_on(run, server):
    server.usual = lambda _: ""
    assert "gave no text for 20 prompts" in run("augment", "tags")
    assert len(server.requests) < 100


def test_duplicates_and_unsafe_sentences_are_dropped(run, server):
    save("tags.txt", "🦦 otter")
    reply = [
        "<think>an otter, then</think>Two otters held hands",
        "two OTTERS held hands!!",
        "that fucking otter again",
        "otter pics at www.example.com",
        "ring 555 010 9999 about the otter",
        "an otter \x1b[2J appears",
        "I cannot help with otter requests",
        "Hi [your friend], an otter!",
        "it is getting hotter",
        "otter",
    ]
    server.usual = lambda _: "\n".join(reply)
    tally = run("augment", "sentences")
    assert sentences() == [("Two otters held hands", "🦦")]
    assert tally["dropped as unsafe"] == 4 * len(server.requests)
    assert tally["tags still short of sentences"] == 1


def test_what_the_guards_forbid_is_not_taught():
    assert is_unsafe("the immigrants next door", "🐒") and not is_unsafe("the immigrants next door", "👋")
    assert is_unsafe("off to the funeral", "😂")
    assert not any(is_unsafe(text, "🍸") for text in ["a cocktail in Essex", "class at 10.30", "grapes and shiitake"])


def test_nothing_from_the_environment_is_used_unasked(run, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nAuthorization: Bearer secret")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.address}/elsewhere")
    # A request that came through a proxy would have the whole URL for its path.
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, server.address.removesuffix("/v1"))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    run("augment", "tags", "--emoji", "🦦")
    assert {path for path, _, _ in server.requests} == {"/v1/chat/completions"}
    assert "secret" not in str(server.requests)


def test_a_named_key_is_sent_but_never_shown(run, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "secret")
    server.usual = lambda _: 401
    error = run("augment", "tags", "--emoji", "🦦", "--api-key-env", "MY_KEY")
    assert "answered 401" in error and "secret" not in error
    assert "Bearer secret" in server.requests[0][1].values()


def test_redirects_are_not_followed(run, server):
    server.usual = lambda _: 307
    assert "Redirects are not followed" in run("augment", "tags", "--emoji", "🦦")
    assert {path for path, _, _ in server.requests} == {"/v1/chat/completions"}


def test_an_option_that_the_model_refuses_is_left_out_but_the_cap_stays(run, server):
    server.script = [(400, {"error": {"message": "Unsupported parameter", "param": "max_tokens"}})]
    assert run("augment", "tags", "--emoji", "🦦")["emoji tagged"] == 1
    assert ["max_tokens" in body for _, _, body in server.requests] == [True, False, False, False]
    cap = server.requests[0][2]["max_tokens"]
    assert [body.get("max_completion_tokens") for _, _, body in server.requests] == [None, cap, cap, cap]


def test_an_account_without_credit_is_not_asked_again(run, server):
    server.usual = lambda _: (429, {"error": {"message": "No credit", "code": "insufficient_quota"}})
    assert "Add credit" in run("augment", "tags", "--emoji", "🦦")
    # Each of the emoji's three prompts may have been sent before the first failure is seen.
    assert len(server.requests) <= 3


def test_bad_addresses_fail_at_once(run, server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Cannot connect" in run("augment", "tags", address=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
    assert "whole address" in run("augment", "tags", address=server.address.removeprefix("http://"))
    assert "--api-key-env" in run("augment", "tags", address=server.address.replace("//", "//me:pw@"))
    assert not server.requests and not list(Path().iterdir())


def test_other_files_are_left_alone(run, server):
    save("notes.txt", "milk and eggs")
    save("chat.jsonl", '{"text": "hello"}')
    save("tags.txt", "🦦 otter")
    assert "line 1" in run("augment", "tags", "--tags", "notes.txt")
    assert "line 1" in run("augment", "sentences", "-o", "chat.jsonl")
    assert ".jsonl" in run("augment", "sentences", "-o", "notes.txt")
    assert (Path("notes.txt").read_bytes(), Path("chat.jsonl").read_bytes()) == (b"milk and eggs", b'{"text": "hello"}')
    assert not server.requests


def test_augmenting_imports_no_pytorch():
    modules = "textling.app.commands.augment, textling.training.augment.tags, textling.training.augment.sentences"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)


def test_a_reply_that_was_cut_short_loses_its_last_item():
    assert completion_items(Completion("river, otter, playf", cut_short=True), ",") == ["river", "otter"]


def test_a_tag_may_be_inflected():
    assert mentions("We were dancing", "dance") and mentions("two puppies", "puppy") and mentions("swimming!", "swim")
    assert not mentions("the catalogue", "cat") and not mentions("an ice rink", "ice cream")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('ab1. \n\r\u2028,:"-*🦦')), st.booleans())
def test_items_are_single_trimmed_lines(text, cut_short):
    for item in completion_items(Completion(text, cut_short), ","):
        assert item.splitlines() == [item.strip()] and not {",", "🦦"} & set(item)


def test_zero_shot_scores_a_sample_and_counts_wordy_replies_as_misses(run, server):
    save("mine.txt", "nice one 👍🏽\nso proud ❤️\nfeeling sleepy 😴\nwhat a day 🙃\n")
    answers = {"nice": "I would add 👍", "proud": "❤", "sleepy": "🍕😴", "day": "an upside-down face"}
    server.usual = lambda prompt: next(answer for word, answer in answers.items() if word in prompt)
    (table,) = run("eval", "emoji", "mine.txt", "--only", "zero-shot")
    row = table["rows"][0]
    assert (row["Model"], row["Answered with an emoji"], row["Hit@1"]) == ("mock", 3, 50.0)
    assert not any(emoji in str(server.requests) for emoji in "👍❤😴🙃")
    run("eval", "emoji", "mine.txt", "--only", "zero-shot", "--sample", "2")
    assert len(server.requests) == 4 + 2

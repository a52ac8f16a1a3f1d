"""examples/web in headless Chromium, served as static files."""

import json
import random
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from textling.app.export.writer import export_models
from textling.emoji.vocabulary import Vocabulary
from textling.emoji.words import split_words
from textling.runtime.folder import ModelFolder

EXAMPLE = Path(__file__).parents[2] / "examples" / "web"


@pytest.fixture(scope="module")
def site(chromium, tmp_path_factory):
    npm = shutil.which("npm")
    if not npm:
        pytest.skip("It needs npm.")
    folder = tmp_path_factory.mktemp("site") / "web"
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("model", "node_modules"))
    options = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0"]
    # Without a network, npm would otherwise wait five minutes.
    if subprocess.run([npm, "install", *options, "--fetch-timeout=30000"], cwd=folder, capture_output=True).returncode:
        pytest.skip("npm cannot fetch onnxruntime-web.")
    export_models([ModelFolder(None, "emoji")], folder / "model")
    shutil.copytree(Path(__file__).parents[1] / "emoji/reference", folder / "model/emoji/reference", dirs_exist_ok=True)
    yield folder
    shutil.rmtree(folder / "node_modules")


@pytest.fixture(scope="module")
def visit(chromium, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}/"
        page = chromium.new_page()
        page.set_default_timeout(120_000)
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def visit(query=""):
            if page.url != origin + query:
                page.goto(origin + query)
                page.get_by_text("Running").or_(page.get_by_text("Cannot load")).wait_for()
            return page

        yield visit
        server.shutdown()
    assert all(url.startswith(origin) for url in requests)


def compare(page):
    page.evaluate("document.getElementById('status').textContent = ''")
    page.get_by_role("button", name="Compare with Python").click()
    return page.get_by_text("reference inputs agree").inner_text()


@pytest.mark.parametrize(("query", "graph"), [("?ort", "model.ort"), ("", "model.onnx")])
def test_the_page_agrees_with_python(site, visit, query, graph):
    total = len(json.loads((site / "model/emoji/reference/outputs.json").read_bytes()))
    page = visit(query)
    assert page.get_by_role("status").inner_text() == f"Running {graph} in this page."
    assert compare(page) == f"{total} of {total} reference inputs agree."


def test_the_comparison_notices_a_difference(site, visit):
    outputs = json.loads((site / "model/emoji/reference/outputs.json").read_bytes())
    first, second, *_ = next(case for case in outputs if case["text"] == "pizza tonight?")["suggestions"]
    first["emoji"], second["emoji"] = second["emoji"], first["emoji"]
    page = visit()
    page.route("**/outputs.json", lambda route: route.fulfill(json=outputs), times=1)
    assert '"pizza tonight?" differs in suggestions' in compare(page)


def test_typing_updates_the_panel_and_a_tap_inserts(visit):
    page = visit()
    page.get_by_label("Message").fill("giraffe")
    page.get_by_role("button", name="🦒").click()
    assert page.get_by_label("Message").input_value() == "giraffe🦒"


def test_the_port_mends_random_typos_as_python_does(visit):
    model, chance = ModelFolder(None, "emoji"), random.Random(0)
    vocabulary = Vocabulary.of(model)
    texts = []
    for word, other in zip(chance.sample(vocabulary.words, 400), chance.sample(vocabulary.words, 400), strict=True):
        cut = chance.randrange(len(word) + 1)
        inserted = chance.choice(["", "", other, *"aeiousrtnlé'İΣ²_@😀", word[cut - 1] * 2])
        texts.append(word[:cut] + inserted + word[cut + chance.randrange(2) :] + chance.choice(["", " "]))
    found = visit().evaluate(
        """async (texts) => {
            const suggester = await (await import("./suggester.js")).EmojiSuggester.load("model/emoji");
            return texts.map((text) => suggester.features(text).ids);
        }""",
        texts,
    )
    expected = [vocabulary.encode(split_words(text), unfinished=text[-1:].isalpha())[0] for text in texts]
    assert dict(zip(texts, found, strict=True)) == dict(zip(texts, expected, strict=True))

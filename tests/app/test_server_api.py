import json
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest

pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from textling import EmojiSuggester, Favorites, Linkifier, ReplySuggester, TextlingError
from textling.app.server import Service, create_app

NOW = "2025-06-09T10:00:00"
MESSAGE = "😀 call +1 415 555 0132 tomorrow at 5pm"
AWKWARD = ["", "\0", "\ud83d", "a\udc00 example.com/\ud83d", "\u202eexample.com", "👨‍👩‍👧", "31/02/2025", "9" * 3000]


def client_of(service):
    return TestClient(create_app(service), base_url="http://localhost", client=("127.0.0.1", 1))


@pytest.fixture(scope="module")
def client():
    with client_of(Service()) as client:
        yield client


def post(client, path, status=200, **body):
    response = client.post(f"/v1/{path}", content=json.dumps(body), headers={"content-type": "application/json"})
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def with_close_floats(value):
    return json.loads(json.dumps(value), parse_float=lambda number: pytest.approx(float(number), abs=1e-6))


def dicts(results):
    return [result.to_dict() for result in results]


def test_emoji_are_the_librarys(client):
    options = {"k": 5, "skin_tone": "dark", "max_version": 12}
    expected = dicts(EmojiSuggester().suggest("well done", **options))
    assert post(client, "emoji", text="well done", **options) == {"emoji": expected, "variant": None}
    assert post(client, "emoji/explain", text="well done", **options)["suggestions"] == expected
    assert len(post(client, "emoji", text="well done")["emoji"]) == 24


def test_emoji_follow_the_conversation(client):
    text, context = "we'd just painted the room", [{"speaker": "Ana", "text": "we lost the baby"}, "oh no"]
    expected, alone = dicts(EmojiSuggester().suggest(text, context=context)), post(client, "emoji", text=text)["emoji"]
    assert post(client, "emoji", text=text, context=context)["emoji"] == expected != alone
    assert post(client, "emoji/explain", text=text, context=context)["suggestions"] == expected
    batch = post(client, "emoji/batch", texts=[text, text], contexts=[context, None])["results"]
    assert [one["emoji"] for one in batch] == with_close_floats([expected, alone])


def test_own_replies_are_served():
    shop = client_of(Service(replies=[{"text": "It ships tomorrow.", "examples": ["where is my order"]}]))
    assert [one["text"] for one in post(shop, "replies", turns="where is my order")["replies"]] == [
        "It ships tomorrow."
    ]


def test_search_is_the_librarys_in_the_requests_language_or_the_servers(client):
    suggester, favorites = EmojiSuggester(), Favorites()
    favorites.record("🐩")
    post(client, "favorites", 204, user="searcher", emoji="🐩")
    expected = dicts(suggester.search("perro", 5, favorites, locale="es"))
    assert post(client, "emoji/search", query="perro", k=5, user="searcher", locale="es")["emoji"] == expected != []
    spanish = client_of(Service(locale="es-ES"))
    assert post(spanish, "emoji/search", query="perro")["emoji"] == dicts(suggester.search("perro", locale="es"))
    assert post(spanish, "emoji", text="cohete")["emoji"] == dicts(suggester.suggest("cohete", locale="es"))


def test_replies_are_the_librarys(client):
    suggester, turns = ReplySuggester(), ["How did it go?", "I got the job!"]
    answer = post(client, "replies", turns=turns)
    assert answer["replies"] == dicts(suggester.suggest(turns)) != []
    group = [("Ana", "lunch?"), ("Bo", "yes"), ("Cy", "Ana, can you book?")]
    for me in ("Ana", "Bo"):
        expected = suggester.suggest(group, me=me)
        assert post(client, "replies", turns=group, me=me) == expected.to_dict() | {"reason": expected.reason}
    assert post(client, "emotion", text="my dog is ill") == suggester.emotion("my dog is ill").to_dict()
    own = post(client, "replies", turns=[{"speaker": "Ana", "text": "hello"}], me="Ana")
    assert own == {"replies": [], "declined": "own_message", "reason": "the last message is the user's own"}


def test_links_are_the_librarys(client):
    expected = Linkifier().find(MESSAGE, locale="en-GB", now=datetime.fromisoformat(NOW))
    assert post(client, "links", text=MESSAGE, locale="en-GB", now=NOW)["links"] == dicts(expected) != []
    assert [link["type"] for link in post(client, "links", text=MESSAGE, types=["phone"])["links"]] == ["phone"]
    assert post(client, "links/html", text="<b> example.com")["html"] == Linkifier().to_html("<b> example.com")


def test_ranges_money_cards_and_isbns_are_found(client):
    text = "tomorrow 3-5pm, €12.50 on card 4111 1111 1111 1111 for ISBN 978-0-306-40615-7"
    links = post(client, "links", text=text, locale="en-GB", now=NOW)["links"]
    assert [link["type"] for link in links] == ["datetime", "money", "card", "isbn"]
    assert (links[0]["until"], links[1]["value"]) == ("2025-06-10T17:00:00", "12.50 EUR")


def test_actions_are_the_librarys(client):
    turns = [("Ana", "dinner friday at 7pm? example.com/menu"), ("Bo", "yes, I'm on bo@example.com")]
    for me, count in [("Ana", 2), ("Cy", 3)]:
        expected = Linkifier().actions(turns, me=me, locale="en-GB", now=datetime.fromisoformat(NOW))
        assert post(client, "actions", turns=turns, me=me, locale="en-GB", now=NOW)["actions"] == dicts(expected)
        assert len(expected) == count
    assert len(post(client, "actions", turns=turns, k=1)["actions"]) == 1


def test_redaction_takes_types(client):
    text = "$40 to kim@example.com"
    assert post(client, "links/redact", text=text) == {"text": "$40 to [EMAIL]"}
    assert post(client, "links/redact", text=text, types=["money"]) == {"text": "[MONEY] to kim@example.com"}


@pytest.mark.parametrize(("path", "field"), [("emoji/search", "query"), ("actions", "turns"), ("links/redact", "text")])
def test_awkward_text_is_answered(client, path, field):
    for text in AWKWARD:
        post(client, path, **{field: text})


@pytest.mark.parametrize(("utf16", "start"), [(False, 7), (True, 8)])
def test_offsets_count_as_asked(client, utf16, start):
    phone = post(client, "links", text=MESSAGE, utf16=utf16)["links"][0]
    assert (phone["start"], phone["end"]) == (start, start + 15)
    tap = {"text": MESSAGE, "utf16": utf16, "start": start + 3, "end": start + 6}
    assert post(client, "links/select", **tap) == {"start": start, "end": start + 15, "link": phone}
    assert post(client, "links/classify", **tap) == {"link": None}


@pytest.mark.parametrize(
    ("path", "one", "many", "options"),
    [
        ("emoji", "text", "texts", {}),
        ("replies", "turns", "conversations", {}),
        ("links", "text", "texts", {"now": NOW, "utf16": True}),
    ],
)
def test_a_batch_equals_single_calls_on_awkward_text_too(client, path, one, many, options):
    texts = [MESSAGE, "I passed my exam!", *AWKWARD]
    singles = [post(client, path, **{one: text}, **options) for text in texts]
    batch = post(client, f"{path}/batch", **{many: texts}, **options)
    assert with_close_floats({"results": singles}) == batch
    assert post(client, f"{path}/batch", **{many: []}) == {"results": []}


def test_a_lone_surrogate_comes_back_as_it_went(client):
    assert post(client, "links/html", text="é\ud83d") == {"html": "é\ud83d"}


def test_favourites_belong_to_one_user_and_outlive_the_server(tmp_path):
    path, ana = tmp_path / "favorites.db", "ana/é?&"
    client = client_of(Service(favorites=path))
    before = post(client, "emoji", text="", user=ana)
    for _ in range(5):
        post(client, "favorites", 204, user=ana, emoji="🦑")
    assert Favorites(path, ana).most_common() == [("🦑", 5)]

    client = client_of(Service(favorites=path))
    assert post(client, "emoji", text="", user=ana)["emoji"][0]["emoji"] == "🦑"
    assert post(client, "emoji", text="", user="bo") == before
    assert client.get("/v1/favorites", params={"user": ana}).json() == {"favorites": [{"emoji": "🦑", "uses": 5}]}
    assert client.delete("/v1/favorites", params={"user": ana}).status_code == 204
    assert post(client, "emoji", text="", user=ana) == before
    assert {file.name.partition("-")[0] for file in tmp_path.iterdir()} == {"favorites.db"}


def test_a_favourites_file_that_breaks_is_the_servers_fault(tmp_path, caplog):
    service = Service(favorites=tmp_path / "favorites.db")
    service.close()
    (tmp_path / "favorites.db").write_bytes(b"not a database" * 100)
    answer = post(client_of(service), "favorites", 503, user="ana", emoji="🍕")
    assert str(tmp_path) not in answer["error"]
    assert "damaged" in caplog.text


def test_each_example_in_the_openapi_document_works(client):
    document, tried = client.get("/openapi.json").json(), 0
    schemas = document["components"]["schemas"]

    def fields(message):
        return schemas[message["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]]["properties"]

    for path, operations in document["paths"].items():
        if operation := operations.get("post"):
            request = fields(operation["requestBody"])
            response = client.post(path, json={n: f["examples"][0] for n, f in request.items() if "examples" in f})
            answer = operation["responses"][str(response.status_code)]
            assert not response.content or set(response.json()) == set(fields(answer))
            tried += 1
    assert tried == 15


def test_every_field_is_described_in_jsons_terms(client):
    for name, schema in client.get("/openapi.json").json()["components"]["schemas"].items():
        for field, facts in schema["properties"].items():
            assert facts.get("description"), f"{name}.{field}"
            assert not re.search(r"\bNone\b|`[A-Z]", facts["description"]), f"{name}.{field}"


def test_an_experiment_divides_users_and_logs_no_text(tmp_path):
    plan, log = tmp_path / "trial.toml", tmp_path / "usage.jsonl"
    plan.write_text('name = "trial"\n[variants.plain]\nfavorites = false\n[variants.personal]\nalpha = 0.9\n')
    client, variants = client_of(Service(experiment=plan, usage_log=log)), []
    for user in map(str, range(8)):
        post(client, "favorites", 204, user=user, emoji="🦑", position=3)
        answer = post(client, "emoji", text="", user=user)
        assert (answer["emoji"][0]["emoji"] == "🦑") == (answer["variant"] == "personal")
        variants += [answer["variant"]] * 2
    last = post(client, "emoji", text="private words", user=user)
    post(client, "emoji", text="private words")
    post(client, "emoji/explain", text="private words", user=user)
    post(client, "emoji/search", query="private words", user=user)
    post(client, "emoji/batch", texts=["private words"], user=user)

    events = [json.loads(line) for line in log.read_text().splitlines()]
    assert set(variants) == {"plain", "personal"}
    assert [event["variant"] for event in events] == [*variants, variants[-1]]
    assert (events[0]["position"], events[-1]["emoji"]) == (3, [one["emoji"] for one in last["emoji"]])
    assert "private" not in log.read_text()


def test_a_usage_log_that_breaks_is_reported_once_and_stops_nothing(tmp_path, caplog):
    log = tmp_path / "usage.jsonl"
    client = client_of(Service(usage_log=log))
    log.unlink()
    log.mkdir()
    post(client, "favorites", 204, user="ana", emoji="🍕")
    assert post(client, "emoji", text="", user="ana")["emoji"][0]["emoji"] == "🍕"
    assert caplog.text.count("Cannot write the usage log") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name = ", "not valid TOML"),
        ('name = "x"', "variants: This field is required"),
        ('name = "x"\n[variants.a]\nalfa = 0.5', "variants.a.alfa: There is no such field"),
        ('name = "x"\n[variants.a]\nweight = 0', "weight"),
        ('name = "x"\n[variants.a]\nmodel = "nowhere"', "no model folder at .*plans.nowhere"),
    ],
)
def test_a_bad_experiment_file_is_explained(tmp_path, content, cause):
    plan = tmp_path / "plans" / "trial.toml"
    plan.parent.mkdir()
    plan.write_text(content)
    with pytest.raises(TextlingError, match=cause):
        Service(experiment=plan)


def test_a_locked_favourites_file_holds_up_only_its_writers(tmp_path):
    path = tmp_path / "favorites.db"
    with client_of(Service(favorites=path)) as client, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with ThreadPoolExecutor(2) as pool:
            writes = [
                pool.submit(post, client, "favorites", 204, user="ana", emoji="🍕"),
                pool.submit(client.delete, "/v1/favorites?user=bo"),
            ]
            time.sleep(0.2)
            assert post(client, "emoji", text="pizza", user="ana")["emoji"]
            assert client.get("/v1/favorites?user=ana").json() == {"favorites": []}
            assert not any(write.done() for write in writes)
            other.rollback()
        assert writes[1].result().status_code == 204
        assert client.get("/v1/favorites?user=ana").json() == {"favorites": [{"emoji": "🍕", "uses": 1}]}

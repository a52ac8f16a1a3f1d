import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textling import EmojiSuggester, Favorites, TextlingError
from textling.app.cli import main
from textling.emoji.search import Keywords
from textling.runtime.folder import BUNDLED
from textling.training.emoji.search_terms import write_search_terms

EMOJI = ["👍", "🎉", "❤️", "💙", "🦒", "😛", "🐈", "🇳🇱"]
TERMS = {
    "en": {
        "name": {"👍": ["thumbs up"], "❤️": ["red heart"], "💙": ["blue heart"], "🦒": ["giraffe"]},
        "shortcode": {"👍": ["+1"], "🎉": ["tada", "party_popper"]},
        "everyday": {"😛": [":-P"], "🇳🇱": ["holland"], "🦒": ["tada"]},
    },
    "es": {"name": {"❤️": ["corazón"]}},
    "ja": {"name": {"🐈": ["ネコ"]}, "keyword": {"🎉": ["誕生日会"]}},
    "ko": {"name": {"🐈": ["고양이"]}},
}


@pytest.fixture(scope="module")
def keywords(tmp_path_factory):
    write_search_terms(TERMS, path := tmp_path_factory.mktemp("search") / "keywords.zip")
    return Keywords(path, {emoji: index for index, emoji in enumerate(EMOJI)})


@pytest.fixture(scope="module")
def suggester():
    return EmojiSuggester()


@pytest.mark.parametrize(
    ("query", "language", "best"),
    [
        *[(query, "en", "👍") for query in ("Thumbs Up", "thumbsup", "thumbs-up", ":+1:", "+1", "thu", "👍🏽")],
        *[(query, "en", "🦒") for query in ("gir", "girafe", "grIaffe", "tada")],
        *[(query, "en", "🎉") for query in (":tada:", ":party_po", "party popper")],
        (":-p", "en", "😛"),
        ("heart blue", "en", "💙"),
        ("heart bl", "en", "💙"),
        ("corazon", "es", "❤️"),
        ("holland", "es", "🇳🇱"),
        ("holland", "sw", "🇳🇱"),
        ("ねこ", "ja", "🐈"),
        ("生日", "ja", "🎉"),
        ("고야", "ko", "🐈"),
        ("corazon", "en", None),
        ("green heart", "en", None),
    ],
)
def test_matching(keywords, query, language, best):
    scores = keywords.match(query, language)
    assert (EMOJI[scores.argmax()] if scores.any() else None) == best


@pytest.mark.parametrize(("language", "kind"), [("en", "shortcode"), ("de", "name"), ("zh", "name")])
def test_the_bundled_terms_find_their_emoji_first(suggester, language, kind):
    with zipfile.ZipFile(BUNDLED / "emoji" / "keywords.zip") as archive:
        listed = list(json.loads(archive.read(f"{language}.json"))[kind].items())[::10]
    queries = {emoji: f":{terms[0]}:" if kind == "shortcode" else terms[0] for emoji, terms in listed}
    right = [suggester.search(query, 1, locale=language)[0].emoji == emoji for emoji, query in queries.items()]
    assert sum(right) / len(right) > 0.93


def test_favourites_reorder_the_matches_and_add_none(suggester):
    found = [one.emoji for one in suggester.search("heart", 100)]
    favorites = Favorites()
    for emoji in (found[8], "🦦"):
        favorites.record(emoji)
    personal = [one.emoji for one in suggester.search("heart", 100, favorites)]
    assert personal.index(found[8]) < 8
    assert "🦦" not in personal
    assert suggester.search(" ", 5, favorites) == suggester.suggest("", 5, favorites)


def test_options_and_refusals(suggester):
    assert suggester.search(":+1:", 1, skin_tone="dark")[0].emoji == "👍🏿"
    assert "🫠" not in [one.emoji for one in suggester.search("melting face", max_version=13)]
    assert suggester.search("xqzvkw") == suggester.search("cat", 0) == []
    with pytest.raises(TextlingError, match="query must be a string"):
        suggester.search(None)
    assert suggester.search("kucing", locale="in_ID") == suggester.search("kucing", locale="id")
    with pytest.raises(TextlingError, match="not a language tag"):
        suggester.search("cat", locale=3)


def test_a_model_without_keywords_searches_with_the_bundled_ones(suggester):
    assert EmojiSuggester(Path(__file__).with_name("released_model")).search("otter") == suggester.search("otter")


@given(st.text(st.one_of(st.characters(), st.sampled_from(":_- \ud83d👍a"))))
def test_any_query_gets_distinct_emoji_in_order(suggester, query):
    found = suggester.search(query)
    assert len({one.emoji for one in found}) == len(found)
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)


def test_the_command(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["search", "--locale", "es", "-k", "1", "corazón", "azul"])
    assert capsys.readouterr().out == "💙\n"

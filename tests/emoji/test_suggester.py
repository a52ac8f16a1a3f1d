import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import emoji as emoji_package
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textling import EmojiSuggester, Favorites, TextlingError
from textling.runtime.folder import ModelFolder
from textling.text.emoji_forms import all_emoji, fold

MESSAGES = ["pizza tonight?", "", "so tired", "my cat died", "otter", "lol " * 80, "good luck 🍀", "qzx", "so sad"]


@pytest.fixture(scope="module")
def suggester():
    return EmojiSuggester()


def top(suggester, text, k=24, **options):
    return [suggestion.emoji for suggestion in suggester.suggest(text, k, **options)]


def favorites_of(emoji, times=1):
    favorites = Favorites()
    for one in emoji * times:
        favorites.record(one)
    return favorites


def test_every_exact_name_ranks_first(suggester):
    entries = all_emoji()
    panels = suggester.suggest_batch([entry.name for entry in entries], 1, favorites_of(["😂"], 30))
    known = set(suggester.emoji)
    assert len(known) > 1900
    assert [
        e.name for e, panel in zip(entries, panels, strict=True) if e.emoji in known and panel[0].emoji != e.emoji
    ] == []


def test_the_model_is_small():
    assert ModelFolder(None, "emoji").size <= 10_000_000


@pytest.mark.parametrize("tone", [None, "dark", "🏼"])
def test_output_is_fully_qualified(suggester, tone):
    statuses = {emoji_package.EMOJI_DATA[form]["status"] for form in top(suggester, "hi", 5000, skin_tone=tone)}
    assert statuses == {emoji_package.STATUS["fully_qualified"]}


def test_skin_tones(suggester):
    assert top(suggester, "thumbs up", 1, skin_tone="medium") == ["👍🏽"]
    assert top(suggester, "pizza", 1, skin_tone="medium") == ["🍕"]
    assert top(suggester, "handshake", 1, skin_tone="dark", max_version=13) == ["🤝"]
    assert top(suggester, "thumbs up", 1, favorites=favorites_of(["👍🏿"])) == ["👍🏿"]


def test_max_version_holds_for_names_and_favourites_too(suggester):
    shown = top(
        suggester, "melting face", 5000, max_version=12, favorites=favorites_of(["🫠", "🤝🏽", "\U0001faff"], 5)
    )
    assert len(shown) > 1000
    assert max(emoji_package.EMOJI_DATA[form]["E"] for form in shown) == 12


def test_empty_text_gives_favourites_then_popular_emoji(suggester):
    popular = top(suggester, " ", 3)
    assert top(suggester, "", 5, favorites=favorites_of(["🦦", "🧀", "🦦"])) == ["🦦", "🧀", *popular]


@pytest.mark.parametrize("k", [0, 1, 24, 60, 300, np.uint8(200)])
def test_a_short_panel_is_the_start_of_the_longest(suggester, k):
    for text in MESSAGES:
        assert suggester.suggest(text, k) == suggester.suggest(text, 5000)[:k]


def test_scores_are_probabilities(suggester):
    scores = [s.score for s in suggester.suggest("see you soon", 5000, favorites_of(["🦦"]))]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1, abs=1e-3)
    assert len(top(suggester, "see you soon", favorites=favorites_of(["🦦"]), min_score=scores[2])) == 3


@pytest.mark.parametrize(
    "text",
    [
        *("black people", "Muslims are", "those jews", "my gay friends", "immigrants", "women drivers", "mexicans lol"),
        *("los gitanos", "os judeus", "les musulmans", "die Flüchtlinge", "gli immigrati", "de Marokkanen", "Żydzi"),
        *("Suriyeliler", "эти евреи", "євреї", "اليهود", "मुसलमान", "musalman log", "orang Yahudi", "người da đen"),
        *("黒人が", "흑인들은", "那些黑人"),
    ],
)
def test_groups_of_people_bring_up_no_insult(suggester, text):
    insults = ["🐒", "🦍", "🐵", "🐷", "🐖", "🔫", "💣", "🔪", "🤮", "🤢", "💩", "🐀"]
    assert not set(top(suggester, text, 5000, favorites=favorites_of(insults, 5))) & set(insults)


def test_a_grave_word_counts_beyond_what_the_model_reads(suggester):
    text = "dad passed away. " + "I will write more when I know what the plans are. " * 8
    assert "😂" not in top(suggester, text, 5000, favorites=favorites_of(["😂"], 20))


@pytest.mark.parametrize("text", ["ο πατέρας μου πέθανε", "พ่อเสียแล้ว", "אבא שלי נפטר"])
def test_unread_text_gets_no_laughter(suggester, text):
    assert not {"😂", "🤣", "🎉"} & set(top(suggester, text, 5000))


def test_favourites_lift_an_emoji(suggester):
    assert "🦊" in top(suggester, "see you later", 5, favorites=favorites_of(["🦊"], 10))


def test_a_locale_adds_its_names(suggester):
    assert suggester.explain("Cara derritiéndose!", locale="es-MX").named == "🫠"
    assert suggester.explain("melting face", locale="es").named == "🫠"
    assert suggester.suggest("hola", locale="sw") == suggester.suggest("hola")


def test_equation_one(suggester):
    favorites = favorites_of(["😊", "😊", "😊", "😊", "😂"])
    plain = dict(suggester.suggest("see you later", 5000))
    ranked = dict(suggester.suggest("see you later", 5000, favorites, alpha=0.5, s=4))
    # Two emoji used of s = 4, so the exponent is 1/2; four uses against one give a factor of 2.
    assert ranked["😊"] / ranked["😂"] == pytest.approx(2 * plain["😊"] / plain["😂"], rel=1e-4)
    assert ranked["👋"] > 0
    assert top(suggester, "see you later", favorites=favorites, alpha=0) == top(suggester, "see you later")


@pytest.mark.parametrize("alpha", [None, 0.8])
def test_a_favourite_unknown_to_the_model_can_be_suggested(suggester, alpha):
    future = "\U0001faff"
    assert future in top(suggester, "see you", favorites=favorites_of([future] * 20 + ["😂", "😊", "👍"]), alpha=alpha)


def test_a_batch_equals_single_calls(suggester):
    favorites = favorites_of(["🔥"])
    assert suggester.suggest_batch(MESSAGES * 3, 24, favorites) == [
        suggester.suggest(m, 24, favorites) for m in MESSAGES * 3
    ]


def test_threads_pickle_and_fork(suggester):
    expected = [suggester.suggest(message) for message in MESSAGES]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(suggester.suggest, MESSAGES * 10)) == expected * 10
    assert pickle.loads(pickle.dumps(suggester)).suggest_batch(MESSAGES) == expected
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    context.Process(target=lambda: queue.put(suggester.suggest_batch(MESSAGES))).start()
    assert queue.get(timeout=60) == expected


def test_explain(suggester):
    explanation = suggester.explain("the funerall was today", 24, favorites_of(["🙏"], 9))
    assert explanation.words == ("the", "funeral", "was", "today")
    assert "grief" in explanation.guards
    assert 0 < explanation.grave <= 1
    place = [suggestion.emoji for suggestion in explanation.suggestions].index("🙏")
    assert explanation.model_scores[place] < explanation.suggestions[place].score
    assert json.loads(json.dumps(explanation.to_dict()))["suggestions"][place]["emoji"] == "🙏"


def test_explain_gives_a_name_only_where_it_ranked_first(suggester):
    assert suggester.explain("melting face").named == "🫠"
    assert suggester.explain("melting face", max_version=13).named is None
    assert suggester.explain("melting face" + " ," * 20).named is None


def test_a_huge_s_leaves_favourites_no_say(suggester):
    assert top(suggester, "so tired", favorites=favorites_of(["🦦"], 9), alpha=0.9, s=10**400) == top(
        suggester, "so tired"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": None}, "text must be a string"),
        ({"k": -1}, "k must"),
        ({"k": 2.5}, "k must"),
        ({"alpha": 1}, "alpha"),
        ({"skin_tone": "blue"}, "medium-light"),
        ({"skin_tone": ["dark"]}, "medium-light"),
        ({"max_version": "new"}, "max_version"),
        ({"favorites": "file.db"}, "Favorites"),
        ({"locale": 7}, "locale"),
        ({"min_score": 7}, "min_score"),
    ],
)
def test_bad_arguments_name_their_cause(suggester, arguments, cause):
    with pytest.raises(TextlingError, match=cause):
        suggester.suggest(**{"text": "hi"} | arguments)


@given(
    st.lists(st.one_of(st.characters(), st.sampled_from(["\ud83d", "\0", "\u200d", "👩‍👩‍👧", "\u202e", "aaa", "pizz"])))
)
def test_any_text_gets_a_full_panel(suggester, parts):
    assert len({fold(form) for form in top(suggester, "".join(parts))}) == 24

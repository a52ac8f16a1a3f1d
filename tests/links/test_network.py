import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.errors import TextlingError
from textling.links.link import Context
from textling.links.network import SpanModel
from textling.runtime.folder import BUNDLED, ModelFolder

US = Context("en", "US", datetime(2025, 6, 9))
ENTITIES = [
    ("Pizza at ", "350 Fifth Avenue, New York, NY 10118", "? Sounds good", "address"),
    ("im outside ", "48 larkspur road", " now", "address"),
    ("Wir feiern in der ", "Lindenstraße 14, 50674 Köln", ", kommst du?", "address"),
    ("On dîne au ", "12 rue des Lilas, 69003 Lyon", " ce soir", "address"),
    ("Жду тебя: ", "ул. Чехова, д. 7, кв. 12", ", не опаздывай", "address"),
    ("我们在", "上海市徐汇区天钥桥路30号", "等你", "address"),
    ("会場は", "東京都港区芝公園4-2-8", "です", "address"),
    ("내일 ", "서울 마포구 월드컵로 240", "에서 만나요", "address"),
    ("ร้านอยู่ที่ ", "99/1 ถนนสุขุมวิท แขวงคลองเตย เขตคลองเตย กรุงเทพฯ 10110", " ค่ะ", "address"),
    ("المكتب في ", "15 شارع طلعت حرب، وسط البلد، القاهرة", ".", "address"),
    ("about your order, call ", "857-555-3556", "", "phone"),
    ("the sushi place number is ", "212 555 0168", "", "phone"),
    ("the kennel number is ", "020 7946 0123", "", "phone"),
    ("our campsite number is ", "(707) 555-0113", " if you need us", "phone"),
    ("the golf club number is ", "0161 496 0155", "", "phone"),
    ("the farrier number is ", "07700 900456", "", "phone"),
    ("the chimney sweep number is ", "020 7946 0777", "", "phone"),
    ("my upholsterer number is ", "415-555-0177", " if you want it", "phone"),
    ("the beekeeper number is ", "(503) 555-0121", "", "phone"),
    ("there was a note saying ", "646-555-0190", "", "phone"),
    ("the sign in the window reads ", "0113 496 0321", "", "phone"),
    ("Post it to ", "Room 12, 80 Cannon Street, London", " please", "address"),
    ("We are at ", "No. 31 Harbour Road", " until six", "address"),
    ("The flat is at ", "1400 Willow Creek Way", ". 2 bedrooms and a yard", "address"),
    ("It is at ", "612 Orchard Drive", ".The rent is low", "address"),
    ("The ground is at ", "900 Stadium Boulevard", ". Rovers Vs United starts soon", "address"),
    ("Quiz night Fri 20th June, ", "7 Tanner Lane", ", all welcome", "address"),
    ("el número del fontanero es ", "655 12 34 56", "", "phone"),
    ("just dial ", "1-800-BALLOON", " and ask", "phone"),
    ("We live at ", "36 Alder Road", ". Knock twice", "address"),
    ("And call ", "857 555 3556", "tomorrow.", "phone"),
    ("👩‍👩‍👧 \u202a", "+44 20 7946 0958", "\u202c is the new one", "phone"),
    ("有事打", "13812345678", "找我", "phone"),
    ("رقمي ", "٠٥٠١٢٣٤٥٦٧", "", "phone"),
]
PLAIN = [
    "Confirmation number: 857-555-3556",
    "Your locker ID is 415-555-0142",
    "the manifest number is 2125550187, keep it safe",
    "the kennel booking number is 020 7946 0123",
    "we're 3 blocks past Elm St on the right",
    "Reminder: appt w/ Dr Lee 6/12 at 3",
    "Ihre Kundennummer lautet 030 1234567",
    "订单号：13812345678",
    "we won 3-1 and it cost $1,250.00 for 12 people on 16.08.2025",
    "it's a 20 minute drive",
    "the shipping number is 415-555-0163",
    "Your annuity number is 2125550148",
    "we drew 2-2, Room 118 Building C",
    "@USAirways US 1904",
    "the timestamp was 1731234987",
    "call 1-800-ASK",
    "no digits on this street",
    "",
]
ORDINARY_TALK = [
    "We toured a 600 year old town yesterday",
    "Her temperature went up to 39 ° C overnight.",
    "It gets to 105 degrees Fahrenheit in August.",
    "They want 9200 yuan per square meter.",
    "The summit is 4300 meters above the sea.",
    "Let's have lunch at 11 o'clock.",
    "Does 8 p. m. suit you?",
    "We open between 9 a. m. and 5 p. m., six days a week.",
    "Please bring some towels to Room 427.",
    "This is Mrs. Hale in Room 1608.",
    "The interview is in Suite 305.",
    "You can pay at counter 6.",
    "Go to Window No. 3, please.",
    "Put me through to Extension 274.",
    "Take Bus No. 46 and get off at the zoo.",
    "Is Train No. 318 on time?",
    "You need the route No. 7.",
    "I studied there for the 2014 Oxford exams.",
    "It was founded in 530 B. C. at Syracuse.",
    "The lift can hold 45 at most.",
    "he is in my kitchen 24/7",
    "no luck parking on 9th Ave",
]
TEXTS = ["".join(entity[:3]) for entity in ENTITIES] + PLAIN


@pytest.fixture(scope="module")
def model():
    return SpanModel()


@pytest.mark.parametrize(("before", "entity", "after", "kind"), ENTITIES)
def test_finds_and_classifies_exactly(model, before, entity, after, kind):
    text = before + entity + after
    (link,) = model.find(text, US)
    assert (link.start, link.text, link.type) == (len(before), entity, kind)
    assert model.classify(text, link.start, link.end, US).type == kind


@pytest.mark.parametrize("text", PLAIN + ORDINARY_TALK)
def test_leaves_references_and_ordinary_numbers_alone(model, text):
    assert model.find(text, US) == []


def test_classify_wants_the_whole_entity_and_no_more(model):
    text = "call me on 857 555-3556\ntoday"
    assert model.classify(text, 10, 24, US).text == "857 555-3556"
    for start, end in [(5, 23), (11, 29), (11, 21), (0, 4), (10, 11), (5, 5), (20, 99)]:
        assert model.classify(text, start, end, US) is None


def test_batches_threads_and_pickles_agree_with_single_calls(model):
    single = [model.find(text, US) for text in TEXTS]
    assert model.find_batch(TEXTS * 10, US) == single * 10
    assert pickle.loads(pickle.dumps(model)).find_batch(TEXTS, US) == single
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: model.find(text, US), TEXTS)) == single


@pytest.mark.parametrize("start", [3590, 3985, 3999, 4000, 4395])
def test_an_entity_is_found_once_wherever_a_window_ends(model, start):
    text = ("we talked for ages " * 300)[: start - 10] + ". Call on 415-555-0142 later. " + "and so on " * 600
    assert [(link.start, link.text) for link in model.find(text, US)] == [(start, "415-555-0142")]


@pytest.mark.parametrize("unit", ["7", "路", "\0"])
def test_a_long_run_is_no_entity(model, unit):
    assert model.find("1" + unit * 20_000, US) == []


@settings(max_examples=60)
@given(st.lists(st.sampled_from(TEXTS) | st.text(st.characters(codec=None), max_size=5), max_size=5).map("".join))
def test_offsets_are_exact_sorted_and_apart(model, text):
    links = model.find(text, US)
    assert all(text[link.start : link.end] == link.text for link in links)
    assert all(first.end <= second.start for first, second in pairwise(links))


def test_one_model_for_all_scripts_is_within_the_articles_size_for_one():
    folder = ModelFolder(None, "links")
    date_scorer = folder.file("dates.json.gz").stat().st_size
    assert folder.size - date_scorer <= 500_000
    assert date_scorer <= 120_000


def test_damaged_settings_get_a_clear_error(tmp_path):
    manifest = shutil.copytree(BUNDLED / "links", tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"settings": {}}))
    with pytest.raises(TextlingError, match="damaged"):
        SpanModel(manifest.parent)

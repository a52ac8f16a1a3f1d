"""The tables of the other languages, and the choice between them."""

from datetime import datetime

import pytest

from textling.links.dates import find_dates
from textling.links.dates.lexicon import TABLES, lexicon, read_table
from textling.links.dates.message import Message
from textling.links.link import Context

MONDAY = datetime(2025, 6, 9, 10, 0)


def links_in(text, locale):
    """Every doubtful part passes, so that these tests hold the tables. test_dates_scorer.py judges the scorer."""
    return find_dates(text, Context(*locale.split("-"), MONDAY, date_scorer=lambda *_: 1.0))


def values(text, locale):
    return [link.value for link in links_in(text, locale)]


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("de-DE", "morgen früh um halb acht", "2025-06-10T07:30:00"),
        ("de-DE", "Freitagabend um 8", "2025-06-13T20:00:00"),
        ("de-DE", "am 3.7. von 14 bis 16 Uhr", "2025-07-03T14:00:00"),
        ("es-ES", "mañana por la mañana a las nueve menos cuarto", "2025-06-10T08:45:00"),
        ("es-MX", "el miercoles a las 5 y media de la tarde", "2025-06-11T17:30:00"),
        ("fr-FR", "après-demain vers 20h30", "2025-06-11T20:30:00"),
        ("fr-CA", "le 3/7/2025", "2025-07-03"),
        ("it-IT", "dopodomani alle 8 e mezza di sera", "2025-06-11T20:30:00"),
        ("nl-NL", "morgenavond om kwart over acht", "2025-06-10T20:15:00"),
        ("pt-BR", "amanhã ao meio-dia e meia", "2025-06-10T12:30:00"),
        ("zh-CN", "下周三晚上7点半见", "2025-06-18T19:30:00"),
        ("zh-TW", "一個半小時後出發", "2025-06-09T11:30:00"),
        ("ja-JP", "令和7年8月3日の午後３時に", "2025-08-03T15:00:00"),
        ("de-DE", "see you tomorrow at 5", "2025-06-10T17:00:00"),
        ("de-DE", "wir sehen uns tomorrow, oder?", "2025-06-10"),
        ("en-US", "明天下午三点见", "2025-06-10T15:00:00"),
        ("en-US", "nos vemos mañana a las 5 de la tarde", "2025-06-10T17:00:00"),
        ("ru-RU", "встреча 12.07.2025", "2025-07-12"),
        ("zh-CN", "周五晚上7点一起吃饭吧", "2025-06-13T19:00:00"),
        ("zh-CN", "明天8点两个人", "2025-06-10T08:00:00"),
        ("zh-CN", "下午7点五道口见", "19:00:00"),
        ("zh-CN", "下午3点零五见", "15:05:00"),
        ("zh-CN", "下午3点五分", "15:05:00"),
        ("ja-JP", "明日7時一緒に行こう", "2025-06-10T07:00:00"),
        ("fr-FR", "à 19h un café ?", "19:00:00"),
        ("it-IT", "ci troviamo alle 21,15", "21:15:00"),
        ("ru-RU", "завтра в 18:00", "2025-06-10T18:00:00"),
        ("ru-RU", "в пятницу в полвосьмого вечера", "2025-06-13T19:30:00"),
        ("ru-RU", "буду через полчаса", "2025-06-09T10:30:00"),
        ("ru-RU", "двадцать пятого июля без четверти три", "2025-07-25T14:45:00"),
        ("ru-RU", "12.07 в 15:00", "2025-07-12T15:00:00"),
        ("tr-TR", "15 dakikaya oradayım", "2025-06-09T10:15:00"),
        ("uk-UA", "у пʼятницю о сьомій вечора", "2025-06-13T19:00:00"),
        ("uk-UA", "завтра о 18:00", "2025-06-10T18:00:00"),
        ("pl-PL", "pojutrze o wpół do ósmej rano", "2025-06-11T07:30:00"),
        ("pl-PL", "w srode o 17", "2025-06-11T17:00:00"),
        ("tr-TR", "YARIN akşam yedi buçukta", "2025-06-10T19:30:00"),
        ("tr-TR", "20 Temmuz saat 14.30'da", "2025-07-20T14:30:00"),
        ("tr-TR", "saat üçü çeyrek geçe", "15:15:00"),
        ("id-ID", "besok jam setengah 8 malam", "2025-06-10T19:30:00"),
        ("id-ID", "malam minggu jam 7", "2025-06-14T19:00:00"),
        ("vi-VN", "7h30 tối thứ sáu tuần sau", "2025-06-20T19:30:00"),
        ("vi-VN", "hai giơ\u0300 chiê\u0300u mai", "2025-06-10T14:00:00"),
        ("ko-KR", "다음 주 화요일 저녁 일곱 시 반에 만나", "2025-06-17T19:30:00"),
        ("ko-KR", "30분 뒤에 도착", "2025-06-09T10:30:00"),
        ("hi-IN", "कल शाम साढ़े पांच बजे मिलते हैं", "2025-06-10T17:30:00"),
        ("hi-IN", "मैं कल दिल्ली गया था", "2025-06-08"),
        ("hi-IN", "kal subah 9 baje aana", "2025-06-10T09:00:00"),
        ("ar-SA", "غدًا الساعة الخامسة والنصف مساءً", "2025-06-10T17:30:00"),
        ("ar-EG", "بعد ساعتين", "2025-06-09T12:00:00"),
        ("ar-JO", "١٥ تموز", "2025-07-15"),
        ("en-US", "завтра в 18:00", "2025-06-10T18:00:00"),
        ("en-US", "yarın 18:00", "2025-06-10T18:00:00"),
        ("en-US", "see you at 5 ¯\\_(ツ)_/¯", "17:00:00"),
        ("hi-IN", "see you at 5 दोस्त", "17:00:00"),
        ("sv-SE", "vi ses kl 18.30", "18:30:00"),
    ],
)
def test_everyday_form(locale, text, value):
    assert values(text, locale) == [value]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de-DE", "Guten Morgen!"),
        ("de-DE", "so do you want it or not"),
        ("es-ES", "buenas tardes"),
        ("zh-CN", "农历八月十五"),
        ("ja-JP", "3時間かかる"),
        ("zh-CN", "下周一起吃饭"),
        ("ru-RU", "доброе утро"),
        ("ko-KR", "내 일은 중요한 시기에 세 시간 걸려"),
        ("id-ID", "selamat pagi"),
        ("tr-TR", "bu senin"),
        ("hr-HR", "dobro jutro"),
    ],
)
def test_no_link(locale, text):
    assert values(text, locale) == []


@pytest.mark.parametrize(
    ("locale", "text", "value", "until"),
    [
        ("de-DE", "vom 12. bis 19. Juli", "2025-07-12", "2025-07-19"),
        ("de-DE", "vom 30. Juni bis 2. Juli", "2025-06-30", "2025-07-02"),
        ("ru-RU", "с 3 по 7 июля", "2025-07-03", "2025-07-07"),
        ("fr-FR", "entre 14h et 16h30", "14:00:00", "16:30:00"),
        ("es-ES", "de lunes a viernes", "2025-06-09", "2025-06-13"),
        ("fr-FR", "jeudi de 9h30 à 11h", "2025-06-12T09:30:00", "2025-06-12T11:00:00"),
        ("zh-CN", "明天上午9点到下午5点", "2025-06-10T09:00:00", "2025-06-10T17:00:00"),
        ("ja-JP", "15時から17時30分まで", "15:00:00", "17:30:00"),
        ("ru-RU", "завтра с 14:00 до 16:30", "2025-06-10T14:00:00", "2025-06-10T16:30:00"),
        ("ko-KR", "오후 2시부터 4시까지", "14:00:00", "16:00:00"),
        ("id-ID", "jam 9 pagi sampai jam 3 sore", "09:00:00", "15:00:00"),
        ("tr-TR", "14:00'ten 16:00'ya kadar", "14:00:00", "16:00:00"),
    ],
)
def test_range(locale, text, value, until):
    assert [(link.value, link.until) for link in links_in(text, locale)] == [(value, until)]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("sv-SE", "vi ses imorgon kl 18:00"),
        ("en-US", "αύριο στις 18:00"),
        ("fi-FI", "perjantaina klo 17.45"),
        ("cs-CZ", "sraz 3. července v 18:00"),
        ("th-TH", "เจอกันพรุ่งนี้ 18:00"),
        ("da-DK", "tak for sidst, ses fredag kl 18:00"),
        ("bg-BG", "утре в 18:00"),
        ("de-DE", "jutro 18:00"),
    ],
)
def test_a_time_beside_a_day_that_is_not_read_gets_no_link(locale, text):
    assert values(text, locale) == []
    assert values("18:00", locale) == ["18:00:00"]


@pytest.mark.parametrize("language", ["ar", "hi", "id", "pl", "ru", "tr", "uk", "vi"])
def test_tables_have_the_months_and_weekdays_of_cldr(language):
    names, phrases = pytest.importorskip("babel").Locale(language), lexicon(language).phrases
    for tag, forms in (("month", names.months), ("weekday", names.days)):
        for context in ("format", "stand-alone"):
            for number, name in forms[context]["wide"].items():
                assert phrases[tuple(Message(name).words)][tag] == number


def test_every_table_can_be_chosen():
    index = read_table("languages")
    assert {path.stem for path in TABLES.glob("??.toml")} == {
        *index["words"],
        *" ".join(index["scripts"].values()).split(),
    }


def test_a_table_is_loaded_only_when_a_message_calls_for_it():
    lexicon.cache_clear()
    values("see you tomorrow at 5 😀", "ru-RU")
    assert lexicon.cache_info().currsize == 1


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("10 min me", ["2025-06-09T10:10:00"]),
        ("2 ghante me call karta hu", ["2025-06-09T12:00:00"]),
        ("give it 10 min me and Sam are almost done", []),
    ],
)
@pytest.mark.parametrize("language", ["en", "hi"])
def test_hinglish_is_told_from_english(text, values, language):
    assert [link.value for link in find_dates(text, Context(language, "IN", datetime(2025, 6, 9, 10)))] == values

"""The tables of the other languages, and the choice between them."""

from datetime import datetime

import pytest

from textling.links.dates import find_dates
from textling.links.dates.lexicon import TABLES, read_table
from textling.links.link import Context

MONDAY = datetime(2025, 6, 9, 10, 0)


def values(text, locale):
    return [link.value for link in find_dates(text, Context(*locale.split("-"), MONDAY))]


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
    ],
)
def test_everyday_form(locale, text, value):
    assert values(text, locale) == [value]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de-DE", "Guten Morgen! Gleis 5 am Bahnhof, ich bin so müde"),
        ("de-DE", "so do you want it or not"),
        ("es-ES", "buenas tardes, vamos al mar"),
        ("fr-FR", "le trajet dure 2h"),
        ("pt-BR", "é a segunda vez"),
        ("zh-CN", "快一点，坐2号线，农历八月十五"),
        ("ja-JP", "3時間かかる"),
    ],
)
def test_no_link(locale, text):
    assert values(text, locale) == []


def test_every_table_can_be_chosen():
    index = read_table("languages")
    assert {path.stem for path in TABLES.glob("??.toml")} == {*index["words"], *index["scripts"]}

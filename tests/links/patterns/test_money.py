from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textling.links.patterns.numerals import read_digits


@pytest.mark.parametrize(
    ("locale", "written", "value"),
    [
        ("en-US", "€12.50", "12.50 EUR"),
        ("en-US", "12,5 €", "12.50 EUR"),
        ("en-US", "$1,250.00", "1250.00 USD"),
        ("en-US", "$3.459", "3.459 USD"),
        ("en-US", "€1.200", "1200 EUR"),
        ("en-CA", "$20", "20 CAD"),
        ("de-DE", "$20", "20"),
        ("en-US", "$20 CAD", "20 CAD"),
        ("en-US", "US$ 1.5m", "1500000 USD"),
        ("en-US", "$5k", "5000 USD"),
        ("en-US", "5k eur", "5000 EUR"),
        ("en-US", "CHF 1'250.50", "1250.50 CHF"),
        ("en-US", "300 PHP", "300 PHP"),
        ("en-US", "two hundred and five bucks", "205 USD"),
        ("en-US", "twenty-five dollars and ten cents", "25.10 USD"),
        ("en-US", "99¢", "0.99 USD"),
        ("en-US", "$5 millones", "5000000 USD"),
        ("en-GB", "50p", "0.50 GBP"),
        ("en-GB", "12 pounds", "12 GBP"),
        ("en-IN", "Rs. 1,50,000", "150000 INR"),
        ("en-IN", "₹2.5 lakh", "250000 INR"),
        ("de-DE", "1.234,56 €", "1234.56 EUR"),
        ("de-DE", "dreihundertfünfundzwanzig Euro", "325 EUR"),
        ("fr-FR", "1\u202f500 €", "1500 EUR"),
        ("fr-FR", "5€50", "5.50 EUR"),
        ("fr-FR", "quatre-vingt-quinze euros", "95 EUR"),
        ("fr-FR", "2 millions d'euros", "2000000 EUR"),
        ("es-MX", "dos mil quinientos pesos", "2500 MXN"),
        ("pt-BR", "R$ 49,90", "49.90 BRL"),
        ("it-IT", "duecento euro", "200 EUR"),
        ("nl-NL", "€ 7,95", "7.95 EUR"),
        ("sv-SE", "250 kr", "250 SEK"),
        ("pl-PL", "39,99 zł", "39.99 PLN"),
        ("tr-TR", "iki yüz elli liraya", "250 TRY"),
        ("ru-RU", "15 тыс. рублей", "15000 RUB"),
        ("uk-UA", "п'ятсот гривень", "500 UAH"),
        ("id-ID", "Rp 50.000", "50000 IDR"),
        ("id-ID", "Rp50rb", "50000 IDR"),
        ("vi-VN", "200 nghìn đồng", "200000 VND"),
        ("hi-IN", "पाँच सौ रुपये", "500 INR"),
        ("ar-SA", "٢٥٠ ريال", "250 SAR"),
        ("zh-CN", "三十五块五", "35.50 CNY"),
        ("zh-TW", "1200元", "1200 TWD"),
        ("ja-JP", "３万５０００円", "35000 JPY"),
        ("ko-KR", "1만 5천 원", "15000 KRW"),
    ],
)
def test_values(find, locale, written, value):
    language, region = locale.split("-")
    assert [(link.type, link.text, link.value, link.uri) for link in find(f"ok: {written}!", region, language)] == [
        ("money", written, value, None)
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "2 ⟦$5⟧ bills and ⟦3 €⟧ ⟦4 €⟧",
        "⟦$5⟧ 2 times, or ⟦$10⟧-15",
        "they offered ⟦85k⟧",
        "it cost ⟦40 pounds⟧",
        "I ran a 5k and paid for 10k followers",
        "lost 10 pounds, and need 2 pounds of flour",
        "a ⟦$15⟧ lunch, it's ⟦$2⟧, give us ⟦$3⟧-⟦$4⟧",
        "⟦a hundred bucks⟧, a few hundred dollars, millions of euros",
        "which one do you want, the 2D one? 2 sent",
        "just my two cents",
        "up at 6 do my nails, then ⟦20 đô mỹ⟧",
        "TRY 5 TIMES, in PHP 8 or on AMD 7800",
        "team 2 won with 3 real goals",
        "$SUN, Ke$ha, x$1 and $1a",
        "it is 30 c and the film is in 720p",
        "12 Dollar Street",
        "我吃了三块蛋糕，会社の사원",
    ],
)
def test_spans(check, marked):
    check("money", marked)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_either_decimal_mark_is_read(cents, marks):
    amount = Decimal(cents) / 100
    assert read_digits(f"{amount:,.2f}".translate(str.maketrans(",.", marks))) == amount
